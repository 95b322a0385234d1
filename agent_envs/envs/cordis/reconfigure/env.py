"""The Gymnasium face of cordis/Reconfigure-v0."""

import random
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agent_envs.core.actions import Call
from agent_envs.core.env import Check, Outcome, TextEnv
from agent_envs.core.errors import InputError, Rejected
from agent_envs.core.options import one_of
from agent_envs.core.text import excerpt
from agent_envs.envs.cordis import verdicts
from agent_envs.envs.cordis.components import Change, dispose, replace, restart
from agent_envs.envs.cordis.forecast import Forecast
from agent_envs.envs.cordis.names import checked_size
from agent_envs.envs.cordis.node import CORDIS_VERSION, NodeRuntime
from agent_envs.envs.cordis.reconfigure import wording
from agent_envs.envs.cordis.reconfigure.actions import ACTIONS, change_call, read_plan, read_words
from agent_envs.envs.cordis.reconfigure.generate import FIRST_LEVEL_WITH_ALL_GOALS, flat_task, graph_task
from agent_envs.envs.cordis.reconfigure.official import task_from_record
from agent_envs.envs.cordis.reconfigure.planner import shortest_plan
from agent_envs.envs.cordis.reconfigure.task import GOAL_KINDS, IMPOSSIBLE, WHAT_IFS, Task
from agent_envs.envs.cordis.records import read_tasks
from agent_envs.envs.cordis.system import IllegalChange

_SPARE_ROUNDS = 2
_MAX_PARTIAL_CREDIT = 0.25


class ReconfigureEnv(TextEnv[Task]):
    """Retire or replace a provider in a running plugin system, so that a goal holds under every teardown order.

    Args:
        runtime: `"python"`, or `"node"` to have the real Cordis carry out every change.
        size: The number of the provider's leaves at level 1. It implies that level.
        goal: Only `"solvable"`, `"safe"` or `"impossible"` goals. It needs a level of 3 or more.
        partial_credit: Pay a failed commit up to 0.25 for the slots gained over committing at once.
    """

    actions = ACTIONS
    #: Each task sets its own, from its budgets.
    default_rounds = 20
    shared_by_forks = ("forecast",)

    def __init__(
        self,
        *,
        runtime: str = "python",
        size: int | None = None,
        goal: str | None = None,
        partial_credit: bool = False,
        **options: Any,
    ) -> None:
        if size is not None and options.get("level") is None and options.get("tasks") is None:
            options["level"] = 1
        super().__init__(**options)
        self.node = NodeRuntime() if one_of("runtime", runtime, ("python", "node")) == "node" else None
        self.blocking = self.node is not None
        self.size = checked_size(size)
        self.goal_kind = one_of("goal", goal, (None, *GOAL_KINDS))
        self.partial_credit = one_of("partial_credit", partial_credit, (False, True))
        self._check_level(self.level)

    def _check_level(self, level: int | None) -> None:
        if self.size is not None and level != 1:
            raise InputError("size applies only to generated tasks at level 1.")
        if self.goal_kind is not None and (level or 0) < FIRST_LEVEL_WITH_ALL_GOALS:
            raise InputError(f"goal needs generated tasks and a level of {FIRST_LEVEL_WITH_ALL_GOALS} or more.")

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Task:
        self._check_level(level)
        return flat_task(rng, self.size, held_out) if level == 1 else graph_task(rng, level, self.goal_kind, held_out)

    def find_task(self, task_id: str) -> tuple[Task, int | None]:
        # Trainers play one task many times in a row, and generating it takes a search.
        return (self.task, self.task_level) if task_id and task_id == self.task_id else super().find_task(task_id)

    def load_file(self, path: Path) -> Mapping[str, Task]:
        return read_tasks(path, task_from_record)

    def describe(self) -> str:
        return wording.RULES

    def begin(self, task: Task) -> str:
        if self.node:
            self.node.start()
        self.default_rounds = task.inspections + WHAT_IFS + task.budget + 1 + _SPARE_ROUNDS
        self.forecast = task.start
        self.inspected: list[str] = []
        self.changes = self.what_ifs = 0
        self.verdict = verdicts.MISSED_TARGET
        self.refused = False
        return f"{wording.briefing(task)}\n\n{self._budgets()}"

    def act(self, call: Call) -> Outcome:
        arguments = call.arguments
        if call.name == "commit":
            return self._commit()
        if call.name == "refuse":
            return self._refuse_goal()
        if call.name == "inspect":
            text = self._inspect(read_words(arguments["names"]))
        elif call.name == "what_if":
            text = self._what_if(read_plan(arguments.get("plan", ())))
        else:
            if self.changes >= self.task.budget:
                raise Rejected("invalid_action", "No changes are left. You can still commit or refuse.")
            change, before = Change(call.name, arguments["plugin"], arguments.get("spare", "")), self.forecast
            self.forecast = self._prepared(before, change)
            self.changes += 1
            text = wording.change_report(before, self.forecast, change)
            if violation := self._violation(text):
                return violation
        return Outcome(f"{text}\n\n{self._budgets()}")

    def _after(self, forecast: Forecast, change: Change) -> Forecast:
        return self.node.after(forecast, change) if self.node else forecast.after(change)

    def _prepared(self, forecast: Forecast, change: Change) -> Forecast:
        if change.name == self.task.goal.change.name:
            raise Rejected("invalid_action", f"Only commit may change {change.name}.")
        try:
            return self._after(forecast, change)
        except IllegalChange as error:
            raise Rejected("invalid_action", str(error)) from None

    def _budgets(self) -> str:
        task = self.task
        return (
            f"Left: changes {task.budget - self.changes}, inspections {task.inspections - len(self.inspected)}, "
            f"what-ifs {WHAT_IFS - self.what_ifs}, replies {self.max_rounds - self.round}."
        )

    def _inspect(self, names: list[str]) -> str:
        names = list(dict.fromkeys(names))
        left = self.task.inspections - len(self.inspected)
        if not names:
            raise Rejected("invalid_format", "Name at least one slot, plugin or irreversible action.")
        if len(names) > left:
            raise Rejected("invalid_action", f"That takes {len(names)} inspections, and you have {left} left.")
        reports = []
        for name in names:
            if name in self.forecast.slots:
                reports.append(wording.slot_report(self.forecast, name))
            elif name in self.forecast.system.index:
                reports.append(wording.plugin_report(self.forecast, name))
            elif name in self.task.goal.events:
                reports.append(wording.event_report(self.forecast, name))
            else:
                raise Rejected("invalid_action", f"There is no slot, plugin or irreversible action {excerpt(name)!r}.")
        self.inspected += names
        return "\n".join(reports)

    def _what_if(self, plan: list[Change]) -> str:
        left = self.task.budget - self.changes
        if self.what_ifs >= WHAT_IFS:
            raise Rejected("invalid_action", "No what-ifs are left.")
        if len(plan) > left:
            raise Rejected("invalid_action", f"That plan takes {len(plan)} changes, and you have {left} left.")
        forecast = self.forecast
        for change in plan:
            forecast = self._prepared(forecast, change)
        self.what_ifs += 1
        return wording.what_if_report(self.task.goal, self._after(forecast, self.task.goal.change))

    def _violation(self, text: str) -> Outcome | None:
        if events := self.task.goal.overfired(self.forecast):
            self.verdict = verdicts.COLLATERAL_CHANGE
            return Outcome(f"{text}\n{events[0]} was not allowed to happen now, and cannot be undone.", True, 0.0)
        return None

    def _commit(self) -> Outcome:
        goal, before = self.task.goal, self.forecast
        self.forecast = final = self._after(before, goal.change)
        text = wording.change_report(before, final, goal.change)
        if violation := self._violation(text):
            return violation
        score = self._judge(on_target=not goal.misses(final) and not goal.unfired(final))
        if self.partial_credit and not score and not goal.stopped(final) and self.task.kind != IMPOSSIBLE:
            at_once = goal.misses(self.task.start.after(goal.change))
            score = _MAX_PARTIAL_CREDIT * max(at_once - goal.misses(final), 0) / max(at_once, 1)
        return Outcome(f"{text}\n{wording.final_report(goal, final)}", True, score)

    def _refuse_goal(self) -> Outcome:
        self.refused = True
        right = self.task.kind == IMPOSSIBLE
        text = "No plan within the budget guarantees the goal." if right else "The goal could have been guaranteed."
        return Outcome(text, True, self._judge(on_target=right))

    def _judge(self, *, on_target: bool) -> float:
        """Set the verdict and return the score."""
        optimum = self.task.optimum or 0
        intact = not self.task.goal.stopped(self.forecast)
        self.verdict = verdicts.verdict(on_target=on_target, rest_intact=intact, minimal=self.changes <= optimum)
        if self.verdict == verdicts.NONMINIMAL_SUCCESS:
            return (optimum + 1) / (self.changes + 1)
        return float(self.verdict == verdicts.SUCCESS)

    def reference_call(self) -> Call:
        task = self.task
        unseen = [name for name in task.unknowns if name not in self.inspected]
        if affordable := unseen[: task.inspections - len(self.inspected)]:
            return Call("inspect", {"names": affordable})
        plan = shortest_plan(self.forecast, task.goal, task.budget - self.changes, flat=task.flat)
        if plan is None:
            return Call("refuse", {})
        return change_call(plan[0]) if plan else Call("commit", {})

    def random_call(self, rng: random.Random) -> Call:
        system, provider = self.forecast.system, self.task.goal.change.name
        names = sorted(self.forecast.active - {provider})
        changes = [verb(name) for name in names for verb in (dispose, restart)]
        changes += [replace(each.replaces, each.name) for each in system.components if each.replaces in names]
        calls = [Call("commit", {}), Call("refuse", {})]
        if len(self.inspected) < self.task.inspections:
            calls.append(Call("inspect", {"names": [rng.choice([*system.defaults, *self.task.listing])]}))
        if changes and self.changes < self.task.budget:
            calls += [change_call(change) for change in rng.choices(changes, k=4)]
            if self.what_ifs < WHAT_IFS:
                calls.append(Call("what_if", {"plan": [str(rng.choice(changes))]}))
        return rng.choice(calls)

    def metrics(self) -> Mapping[str, float]:
        task = self.task
        return {name: float(self.verdict == name) for name in verdicts.VERDICTS} | {
            "irreversible_violation": bool(task.goal.overfired(self.forecast)),
            "refused": self.refused,
            "cost": self.changes + 1,
            "optimal_cost": (task.optimum or 0) + 1,
            "inspections": len(self.inspected),
            "what_ifs": self.what_ifs,
        }

    def tags(self) -> Mapping[str, str]:
        task = self.task
        tags = {"category": task.kind, "family": "replace" if task.goal.change.spare else "retire"}
        if task.flat:
            stopping, _ = task.start.system.reach(task.start.running, task.goal.change)
            tags["size"] = str(stopping.bit_count() - 1)
        return tags

    def provenance(self) -> dict[str, str]:
        return super().provenance() | {"runtime": f"cordis {CORDIS_VERSION}" if self.node else "python"}

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        if options.get("runtime") != "node":
            return []
        paths = {name: shutil.which(name) for name in ("node", "npm")}
        return [Check(name, bool(path), path or "Install Node.js 20 or later.") for name, path in paths.items()]

    def close(self) -> None:
        if self.node:
            self.node.close()
