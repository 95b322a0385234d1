"""The report on one or more run folders, as JSON-ready values."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any

from rich.console import Console, RenderableType

from agent_envs.core.errors import InputError
from agent_envs.core.tasks import GENERATED, GENERATED_TEST
from agent_envs.evaluation.budget import Prices
from agent_envs.evaluation.columns import Columns
from agent_envs.evaluation.overall import is_official_test, judge_overall
from agent_envs.evaluation.paper import PAPER_SCORES, overall_score
from agent_envs.evaluation.scores import paired_difference, summarise
from agent_envs.evaluation.store import Store
from agent_envs.evaluation.terminal import render
from agent_envs.evaluation.trials.ledger import is_trial
from agent_envs.evaluation.trials.summary import summarise_trial


class Report(dict[str, Any]):
    """A dict with `runs`, `comparisons` and `paper`, which prints as tables."""

    @property
    def errors(self) -> int:
        """Episodes that have no score because the environment or the policy failed."""
        return sum(result["errors"] for run in self["runs"] for result in run["environments"].values())

    def to_json(self) -> str:
        return json.dumps(self, indent=2)

    def __rich__(self) -> RenderableType:
        return render(self)

    def __str__(self) -> str:
        console = Console(width=120, color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(self)
        return captured.get()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def load_report(*folders: str | os.PathLike[str], store: str | None = None) -> Report:
    """The report on run folders. `store` repeats a PostgreSQL address, with the password that folders never hold."""
    if not folders:
        raise InputError("Name at least one run folder.")
    with ExitStack() as stack:
        return report_on([stack.enter_context(Store(folder, store)) for folder in folders])


def report_on(stores: Sequence[Store]) -> Report:
    """The report on open stores. Each later run is compared with the first."""
    scored = [_score_run(parts) for parts in merge_parts(stores)]
    runs = [run for run, _ in scored]
    comparisons = [
        {"baseline": runs[0]["name"], "run": run["name"], "environments": differences}
        for run, columns in scored[1:]
        if (differences := _compare(runs[0], scored[0][1], run, columns))
    ]
    official = {env_id for run in runs for env_id, result in run["environments"].items() if result["official_test"]}
    paper = [
        {
            "model": model,
            "overall": overall_score(scores),
            "environments": {env_id: score for env_id, score in scores.items() if env_id in official},
        }
        for model, scores in PAPER_SCORES.items()
        if official
    ]
    return Report(runs=runs, comparisons=comparisons, paper=paper)


def merge_parts(stores: Iterable[Store]) -> list[list[Store]]:
    """Group folders into runs: those in which one agent played different AgentBench test splits are one run."""
    groups: list[list[Store]] = []
    for store in stores:
        for group in groups:
            if all(_are_parts_of_one_run(store, part) for part in group):
                group.append(store)
                break
        else:
            groups.append([store])
    return groups


def _are_parts_of_one_run(first: Store, second: Store) -> bool:
    ours, theirs = first.environments, second.environments
    # The same model may be served at another address on another day.
    same_agent = first.settings | {"base_url": None} == second.settings | {"base_url": None}
    official = all(
        any(is_official_test(env_id, env.settings) for env_id, env in envs.items()) for envs in (ours, theirs)
    )
    return same_agent and official and not ours.keys() & theirs.keys()


def _score_run(parts: Sequence[Store]) -> tuple[dict[str, Any], dict[str, Columns]]:
    results, columns = {}, {}
    for store in parts:
        prices = Prices(*given) if (given := store.details.get("prices")) else None
        tokens = store.tokens()
        for env_id, (settings, planned) in store.environments.items():
            columns[env_id] = Columns(store.episodes(env_id, transcripts=False))
            input_tokens, output_tokens = tokens.get(env_id, (0, 0))
            results[env_id] = {
                "split": settings["split"],
                "generated": settings["split"] in (GENERATED, GENERATED_TEST),
                "official_test": is_official_test(env_id, settings),
                "planned": planned,
                **summarise(columns[env_id], prices),
                "input_tokens": input_tokens,
                "output_tokens": output_tokens,
                "cost": prices.cost(input_tokens, output_tokens) if prices else None,
                "settings": settings,
            }
    folders = [str(store.folder) for store in parts]
    run = {
        "name": " + ".join(folders),
        "folders": folders,
        "settings": parts[0].settings,
        "versions": sorted({version for store in parts for version in store.details.get("versions", ())}),
        **judge_overall(parts[0].settings, results),
        "environments": results,
        "trial": summarise_trial(parts[0]) if is_trial(parts[0]) else None,
    }
    if len(addresses := {store.settings.get("base_url", "the default") for store in parts}) > 1:
        run["caveats"].insert(0, f"These folders are taken for one model, served at {' and '.join(sorted(addresses))}.")
    return run, columns


def _compare(
    first: dict[str, Any], before: dict[str, Columns], second: dict[str, Any], after: dict[str, Columns]
) -> dict[str, Any]:
    def source(run: dict[str, Any], env_id: str) -> tuple[str, Any]:
        settings = run["environments"][env_id]["settings"]
        return settings["split"], settings["options"].get("tasks")  # Ids recur between splits and between files.

    shared = [env_id for env_id in before if env_id in after and source(first, env_id) == source(second, env_id)]
    return {env_id: change for env_id in shared if (change := paired_difference(before[env_id], after[env_id]))}
