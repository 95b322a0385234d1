"""`run_trial`: plays a design on environments, with a fresh draw for each episode."""

import os
import random
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent_envs.core.chat import ChatFunction
from agent_envs.core.errors import InputError
from agent_envs.core.options import positive
from agent_envs.evaluation.budget import Budget
from agent_envs.evaluation.episode import Episode
from agent_envs.evaluation.jobs import Env, Job, Lane, Setup, storable
from agent_envs.evaluation.plan import make_plan, options_by_env, with_policies
from agent_envs.evaluation.player import Player
from agent_envs.evaluation.report import Report, report_on
from agent_envs.evaluation.run import DEFAULT_CONCURRENCY
from agent_envs.evaluation.scheduler import Scheduler
from agent_envs.evaluation.store import Store, StoredEnvironment
from agent_envs.evaluation.trials.design import Design, Levels
from agent_envs.evaluation.trials.ledger import Ledger
from agent_envs.evaluation.trials.signals import PROBES, measure
from agent_envs.evaluation.trials.trialfile import read_design


def run_trial(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    episodes: int | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    store: str | None = None,
    budget_tokens: int | None = None,
    progress: bool = True,
) -> Report:
    """Play a trial and return the report, whose run has the effects under `trial`. The same call resumes.

    Args:
        file: The trial's TOML file.
        out: The run folder. By default it is in runs/, named after the file.
        episodes: Episodes per environment over all runs of the trial, in place of the file's number.
        concurrency: Episodes in flight.
        store: A PostgreSQL address to use in place of SQLite in `out`.
        budget_tokens: Start no episode that would take the trial past this many tokens.
        progress: Show progress on standard error.
    """
    design, budget = read_design(file), Budget(budget_tokens)
    if not design.environments:
        raise InputError(f'{file} names no environment to run. Add a line such as: environments = ["OS", "DB"]')
    count, judge = positive("episodes", episodes) or design.episodes, design.make_judge()
    parts = [_Part(design, env_id, count, judge) for env_id in design.environments]
    with Store(out or default_folder(file), store, write=True) as results:
        known = results.environments
        ledger = Ledger(results, design, {part.env_id: part.stored(known.get(part.env_id)) for part in parts})
        lanes = [Lane(part.env_id, part.jobs(ledger, results.finished(part.env_id)), count) for part in parts]
        stopped = Scheduler(lanes, results, Player(), concurrency, budget).run(progress)
        report = report_on([results])
    if not report["runs"][0]["trial"]["periods"][-1]["drawn"]:
        stopped.append(
            "Nothing was drawn with the present arms and probabilities. "
            "Raise episodes to go on with this trial, or choose another folder (--out) to start afresh."
        )
    report.update(stopped=stopped)
    return report


def default_folder(file: str | os.PathLike[str]) -> Path:
    """Where a trial is stored unless the user says otherwise."""
    return Path("runs", Path(file).stem)


class _Part:
    """The trial in one environment. Making it proves that every draw can be played there."""

    def __init__(self, design: Design, env_id: str, episodes: int, judge: ChatFunction | None) -> None:
        self.env_id = env_id
        self._design, self._episodes, self._judge = design, episodes, judge
        self._setups: dict[object, Setup] = {}
        self._task_ids: dict[str, list[str]] = {}
        self._facts: dict[str, Any] = {}
        for levels in design.combinations():
            self._tasks_for(levels)

    def stored(self, earlier: StoredEnvironment | None) -> StoredEnvironment:
        shared = self._options({})
        varied = any(self._options(levels) != shared for levels in self._design.combinations())
        settings = storable(self._facts | {"trial": True, "options": shared, "varied": varied})
        if earlier and earlier.settings.get("options") == settings["options"] and earlier.settings.get("trial"):
            # Facts such as the tools depend on the arms that set options, and those may come and go.
            settings = earlier.settings if varied or earlier.settings["varied"] else settings
        return StoredEnvironment(settings, max(self._episodes, earlier.planned if earlier else 0))

    def jobs(self, ledger: Ledger, finished: set[int]) -> Iterator[Job]:
        for number in range(self._episodes):
            if number in finished:
                continue
            rng = random.Random(f"trial {self._design.seed} {self.env_id} {number}")
            assignment = ledger.assignments.get((self.env_id, number)) or ledger.record(
                self.env_id, number, self._design.draw(rng), self._draw_probe(rng)
            )
            if self._design.lists(assignment.levels):
                task_ids = self._tasks_for(assignment.levels)
                repeat, place = divmod(number, len(task_ids))
                seed = zlib.crc32(f"{self._design.seed} {number}".encode())
                setup = self._setup(assignment.levels, assignment.probe)
                yield Job(setup, number, task_ids[place], seed, repeat, assignment._asdict())

    def _draw_probe(self, rng: random.Random) -> str:
        shares = self._design.probes
        return rng.choices(["", *shares], [max(1 - sum(shares.values()), 0), *shares.values()])[0]

    def _options(self, levels: Levels) -> dict[str, Any]:
        return options_by_env(self._design.environments, self._design.options_of(levels))[self.env_id]

    def _setup(self, levels: Levels, probe: str = "") -> Setup:
        key = frozenset(levels.items()), probe
        if key not in self._setups:
            settings = self._design.settings_of(levels)
            self._setups[key] = Setup(
                self.env_id,
                self._design.policy_of(levels),
                with_policies(self.env_id, self._options(levels), settings.get("base_url")),
                settings.get("system"),
                wrappers=[PROBES[probe]] if probe else [],
                annotate=self._annotate,
            )
        return self._setups[key]

    def _annotate(self, env: Env, episode: Episode) -> dict[str, Any]:
        return {"signals": measure(env, episode, self._judge)}

    def _tasks_for(self, levels: Levels) -> list[str]:
        """Tasks depend on options such as `level`. The list only grows at its end when the trial is extended."""
        setup, key = self._setup(levels), repr(self._design.options_of(levels))
        if key not in self._task_ids:
            plan = make_plan(setup, self._episodes, seed=self._design.seed)
            task_ids = list(plan.task_ids())
            if plan.facts["split_size"]:
                task_ids = list(make_plan(setup).task_ids())
                random.Random(self._design.seed).shuffle(task_ids)
            self._task_ids[key] = task_ids
            self._facts = plan.facts | self._facts
        return self._task_ids[key]
