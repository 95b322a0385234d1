"""Effects as tables for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from agent_envs.evaluation.terminal import Json, interval, plain, table

_CONTRASTS_SHOWN = 45


def render_trial(trial: Json) -> Iterator[RenderableType]:
    """The arms of a stored trial, and the effects on each signal."""
    if trial["description"]:
        yield plain(trial["description"] + "\n")
    counts = ("drawn", "finished", "errors", "unplayed")
    yield table(
        ("Component", "Level", "Probability", *map(str.capitalize, counts)),
        (
            [arm["component"], arm["level"], f"{arm['probability']:.3g}", *(str(arm[name]) for name in counts)]
            for arm in trial["arms"]
        ),
    )
    for name, signal in trial["signals"].items():
        yield plain(f"\n{name}: {signal['description']} ({signal['better']} is better)", "bold")
        if signal["conditional"]:
            yield plain(
                f"Conditional: only where {signal['conditional']}, so arms may differ in their tasks.", "yellow"
            )
        yield from render_effects(signal)


def render_effects(analysis: Json) -> Iterator[RenderableType]:
    """The effects, contrasts and interactions of one outcome."""
    overall, half_life = analysis["overall"], analysis["half_life"]
    decay = "none" if half_life is None else f"{half_life:,.10g} s"
    mean = f"{_number(overall['mean'])} {_interval(overall, '.4f')}"
    yield plain(
        f"Overall mean {mean}; n {overall['n']:,}, clusters {overall['clusters']:,}, "
        f"effective sample size {overall['ess']:,.1f}, half-life {decay}"
    )
    headers = ("Component", "Level", "n", "Missing", "Clusters", "ESS", "Mean", "Against", "Effect", "95% CI")
    yield table(headers, (_effect(row, analysis) for row in analysis["effects"]))
    contrasts, interactions = analysis["contrasts"], analysis["interactions"]
    if len(contrasts) > _CONTRASTS_SHOWN:
        yield plain(f"--json lists the {len(contrasts):,} contrasts.")
        contrasts = []
    rows = [["contrast", _pair(row), str(row["n"] + row["versus_n"]), *_change(row)] for row in contrasts]
    rows += [
        ["interaction", f"{_pair(row)} by {_pair(row, 'other_')}", str(row["n"]), *_change(row)] for row in interactions
    ]
    if rows:
        yield ""
        yield table(("Comparison", "Levels", "n", "Effect", "95% CI"), rows)
    yield from (plain(note, "yellow") for note in analysis["notes"])


def _effect(row: Json, analysis: Json) -> list[str]:
    return [
        row["component"],
        row["level"],
        str(row["n"]),
        str(row["missing"] or ""),
        str(row["clusters"]) if analysis["overall"]["clusters"] < analysis["overall"]["n"] else "",
        f"{row['ess']:.1f}",
        _number(row["mean"]),
        _number(row["baseline"]) if row["rows"] < analysis["overall"]["n"] else "",
        *_change(row),
    ]


def _pair(row: Json, prefix: str = "") -> str:
    return f"{row[prefix + 'component']} ({row[prefix + 'level']} less {row[prefix + 'versus']})"


def _change(row: Json) -> list[str]:
    return [_number(row["effect"], "+.4f"), _interval(row, "+.4f")]


def _number(value: float | None, form: str = ".4f") -> str:
    return "none" if value is None else f"{value:{form}}"


def _interval(row: Json, form: str) -> str:
    if row["ci_low"] is None:
        return "no interval"
    return interval((row["ci_low"], row["ci_high"]), form).replace(" ", "\N{NO-BREAK SPACE}")
