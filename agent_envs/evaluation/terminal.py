"""A report as tables for the terminal. Every cell is plain text, never markup."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from agent_envs.core.registry import short_name
from agent_envs.core.text import excerpt, printable

Json = Mapping[str, Any]

_PAPER_MODELS_SHOWN = 5


def plain(text: str, style: str = "") -> Text:
    """Text that the terminal shows as it is."""
    return Text(printable(text), style)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A table of plain text, without the columns that are empty in every row. Its first column is never broken."""
    cells = list(rows)
    used = [index for index in range(len(headers)) if any(row[index] for row in cells)]
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1, 0, 0))
    for index in used:
        result.add_column(plain(headers[index]), no_wrap=index == 0, overflow="fold")
    for row in cells:
        result.add_row(*(plain(row[index]) for index in used))
    return result


def interval(ci: Sequence[float] | None, form: str = ".3f") -> str:
    """`[low, high]`, or nothing."""
    return f"[{ci[0]:{form}}, {ci[1]:{form}}]" if ci else ""


def render(report: Json, details: bool = False) -> RenderableType:
    """The tables. `details` adds metrics and scores by tag."""
    parts = [part for run in report["runs"] for part in _run(run, details)]
    for comparison in report["comparisons"]:
        parts += [plain(f"\n{comparison['run']} less {comparison['baseline']}", "bold"), _comparison(comparison)]
    if report["paper"]:
        parts += _beside_the_paper(report)
    parts += [plain(f"Not run: {env_id}. {why}", "yellow") for env_id, why in report.get("skipped", {}).items()]
    return Group(*parts, *(plain(reason, "yellow") for reason in report.get("stopped", ())))


def _run(run: Json, details: bool) -> Iterator[RenderableType]:
    results, policy = run["environments"], run["settings"].get("policy", "")
    yield plain(f"\n{policy}" + (f" in {run['name']}" if run["folders"] else ""), "bold")
    yield table(("Environment", "Split", "Episodes", "Score", "95% CI", "Endings"), map(_scores, results.items()))
    if details or any(result["input_tokens"] or result["pass@k"] for result in results.values()):
        yield ""
        headers = ("Environment", "Rounds each", "Tokens each", "Tokens", "Cost", "Cut by length", "pass@k", "pass^k")
        yield table(headers, map(_spending, results.items()))
    if details:
        yield ""
        rows = [row for item in results.items() for row in _breakdown(*item)]
        yield table(("Environment", "Metric or tag", "Episodes", "Value", "95% CI"), rows)
    yield ""
    for env_id, result in results.items():
        for message, count in result["error_messages"].items():
            yield plain(f"{short_name(env_id)}: {count} without a score: {excerpt(message, 700)}", "red")
    if run["trial"]:
        from agent_envs.evaluation.trials.tables import render_trial  # It is built from this module's tables.

        yield from render_trial(run["trial"])
    else:
        yield plain(overall_line(run))


def _scores(item: tuple[str, Json]) -> list[str]:
    env_id, result = item
    done, planned = result["episodes"], result["planned"]
    return [
        short_name(env_id),
        result["split"],
        str(done) if done >= planned else f"{done}/{planned}",
        "none" if result["score"] is None else f"{result['score']:.3f}",
        interval(result["ci"], ".2f").replace(" ", "\N{NO-BREAK SPACE}"),
        "\n".join(f"{outcome} {count}" for outcome, count in result["outcomes"].items()),
    ]


def _spending(item: tuple[str, Json]) -> list[str]:
    env_id, result = item
    each, tokens, k = result["per_episode"], result["input_tokens"] + result["output_tokens"], len(result["pass@k"])
    return [
        short_name(env_id),
        f"{each.get('rounds', 0):.1f}",
        f"{each['tokens']:,.0f}" if "tokens" in each else "",
        f"{tokens:,}" if tokens else "",
        "" if result["cost"] is None else f"{result['cost']:.4g}",
        str(result["cut_replies"] or ""),
        *(f"{result[name][str(k)]:.3f} (k={k})" if k else "" for name in ("pass@k", "pass^k")),
    ]


def _breakdown(env_id: str, result: Json) -> Iterator[list[str]]:
    name = short_name(env_id)
    for metric, value in result["metrics"].items():
        yield [name, metric, str(value["episodes"]), f"{value['mean']:.3f}", interval(value["ci"])]
    for tag, groups in result["by_tag"].items():
        for label, group in groups.items():
            yield [name, f"{tag}={label}", str(group["episodes"]), f"{group['score']:.3f}", interval(group["ci"])]


def overall_line(run: Json) -> str:
    """The overall score with its label, or what is missing for it."""
    if run["overall"] is not None:
        label = "the paper's protocol" if run["comparable_with_paper"] else "not comparable with the paper"
        return f"AgentBench overall score: {run['overall']:.2f} {interval(run['overall_ci'], '.2f')} ({label})"
    gaps: dict[str, list[str]] = {}
    for env_id, gap in run["overall_missing"].items():
        gaps.setdefault(gap, []).append(short_name(env_id))
    missing = "; ".join(f"{', '.join(names)}: {gap}" for gap, names in gaps.items())
    return f"No AgentBench overall score, which needs all eight official test splits ({missing})."


def _comparison(comparison: Json) -> Table:
    rows = (
        [
            short_name(env_id),
            str(change["tasks"]),
            *(f"{score:.3f}" for score in change["scores"]),
            f"{change['difference']:+.3f}",
            interval(change["ci"], "+.3f"),
        ]
        for env_id, change in comparison["environments"].items()
    )
    return table(("Environment", "Shared tasks", "Baseline", "Run", "Paired difference", "95% CI"), rows)


def _beside_the_paper(report: Json) -> Iterator[RenderableType]:
    env_ids = list(report["paper"][0]["environments"])
    runs = [run for run in report["runs"] if run["caveats"]]
    rows = []
    for run in runs:
        results = run["environments"].items()
        scores = {env_id: result["score"] for env_id, result in results if result["official_test"]}
        rows.append((excerpt(run["settings"].get("policy", run["name"]), 24), run["overall"], scores))
    rows += [(row["model"], row["overall"], row["environments"]) for row in report["paper"][:_PAPER_MODELS_SHOWN]]
    whole = any(run["overall"] is not None for run in runs)
    yield plain("\nBeside the best models of the AgentBench paper", "bold")
    yield table(
        ("Model", "Overall", *map(short_name, env_ids)),
        (
            [
                name,
                f"{overall:.2f}" if whole and overall is not None else "",
                *("" if scores.get(env_id) is None else f"{scores[env_id]:.3f}" for env_id in env_ids),
            ]
            for name, overall, scores in rows
        ),
    )
    yield plain("The comparison is inexact:")
    for caveat in dict.fromkeys(caveat for run in runs for caveat in run["caveats"]):
        yield plain(f"- {caveat}")
