"""Applies errata.toml, whose header explains its fields."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from agent_envs.envs.os.checkers import Checker
from agent_envs.envs.os.grading import Checks
from agent_envs.envs.os.task import Script, Task

ERRATA_FILE = Path(__file__).with_name("errata.toml")


@cache
def errata(paper: bool) -> dict[str, dict[str, Any]]:
    """The entry for each task that has one under these rules."""
    entries = tomllib.loads(ERRATA_FILE.read_text(encoding="utf-8"))["paper" if paper else "corrected"]
    return {task_id: entry for entry in entries for task_id in entry["tasks"]}


def apply_errata(tasks: dict[str, Task], paper: bool) -> dict[str, Task]:
    """The tasks, repaired, without those that are left out."""
    entries = errata(paper)
    return {
        task_id: _repaired(task, entries[task_id]) if task_id in entries else task
        for task_id, task in tasks.items()
        if not entries.get(task_id, {}).get("omit")
    }


def _repaired(task: Task, entry: dict[str, Any]) -> Task:
    scripts = {name: Script(entry[name]) for name in ("init", "more_init", "start", "reference") if name in entry}
    init = (scripts["init"],) if "init" in scripts else task.init
    grader = task.grader
    if isinstance(grader, Checks):
        steps = grader.steps
        if "check" in entry:
            steps = (Script(entry["check"]),)
        if "checker" in entry:
            steps = (Checker(entry["checker"]),)
        reference = scripts.get("reference", grader.reference) if grader.reference else None
        grader = replace(grader, steps=steps, reference=reference, key_after_acting="key_after_acting" in entry)
    return replace(
        task,
        description=f"{task.description}\n\n{entry['note']}" if "note" in entry else task.description,
        grader=grader,
        solution=(scripts["reference"],) if "reference" in scripts else task.solution,
        init=(*init, scripts["more_init"]) if "more_init" in scripts else init,
        start=scripts.get("start", task.start),
        directory=entry.get("directory", task.directory),
    )
