"""The Gymnasium face of Household."""

import random
import re
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any

from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.chat import Message
from agent_envs.core.env import Info, Outcome, Step, TextEnv
from agent_envs.core.errors import InputError, Rejected
from agent_envs.core.syntax import Line
from agent_envs.core.tasks import GENERATED_TEST
from agent_envs.envs.household import official, upstream
from agent_envs.envs.household.commands import command_forms, interpret
from agent_envs.envs.household.game import FAMILY_NAMES, Dialect, Game
from agent_envs.envs.household.generate import correct_goal, generate
from agent_envs.envs.household.snapping import snap
from agent_envs.envs.household.solver import next_command
from agent_envs.envs.household.world import NOTHING_HAPPENS, World

_TAKE_ACTION = "take_action"
_PAPER_ACTION = re.compile(r"ACTION:(.*)")
_REPEATS = 3


@cache
def _rules(forms: str) -> str:
    return (
        "You are in a room of a house and have one chore to do. The episode ends as soon as it is done.\n"
        "You see what is at a place only by going there, and what is inside a closed one only by opening it. "
        "You can carry one thing at a time. To clean, heat or cool a thing, carry it to a place that can do that. "
        "To look at a thing under a lamp, carry it to the lamp's place and use the lamp. "
        "When a chore asks for two things, both must end up in or on the very same place.\n"
        f"Write each name as you see it, with its number. The commands are: {forms}."
    )


class HouseholdEnv(TextEnv[Game]):
    """ALFWorld's household chores: find things, treat them and put them away. A win scores 1, anything else 0.

    Args:
        show_actions: Whether each observation ends with the admissible commands. `info` always has them.

    Besides the common keys, `info` has `feedback` (the game's own text), `command` (the admissible command that
    ran, if any), `snapped` (whether the paper's rules chose it by similarity) and `reason` (why nothing happened).
    """

    label = "ACTION"
    actions = (
        Action(_TAKE_ACTION, "Carry out one command.", Line(label), (Param("action", "The command, as plain text."),)),
    )
    default_rounds = 35
    official_splits = official.SPLITS
    data_files = official.FILES
    prompt_files = (upstream.TASK_FILE, upstream.EXAMPLES_FILE)

    world: World

    def __init__(self, *, show_actions: bool = True, **options: Any) -> None:
        super().__init__(**options)
        if not isinstance(show_actions, bool):
            raise InputError(f"show_actions must be True or False, not {show_actions!r}.")
        self.show_actions = show_actions
        self._dialect = Dialect()
        self._reply = ""

    def describe(self) -> str:
        return _rules(command_forms(self._dialect))

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Game:
        return generate(rng, level, held_out)

    def load_split(self, split: str) -> Mapping[str, Game]:
        return official.load_split(split)

    def load_file(self, path: Path) -> Mapping[str, Game]:
        return official.load_own(path.absolute())

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        if options and options.get("task_id") is not None and self.task_ids:
            options = options | {"task_id": self._listed_id(options["task_id"])}
        return super().reset(seed=seed, options=options)

    def _listed_id(self, wanted: object) -> str:
        """A game can also be picked by its index, or by its path with or without the release's folder."""
        if isinstance(wanted, Integral) and 0 <= int(wanted) < len(self.task_ids):
            return self.task_ids[int(wanted)]
        path, prefix = str(wanted), f"{official.RELEASE}/"
        return next((name for name in (path, prefix + path, path.removeprefix(prefix)) if name in self.task_ids), path)

    def begin(self, task: Game) -> str:
        self.world = World(task)
        self._dialect = task.dialect
        self._failures = self._snaps = 0
        self._record(self.world.introduction)
        return self._with_actions(self._feedback)

    def step(self, action: str) -> Step:
        self._reply = action
        self._record("")
        return super().step(action)

    def read_paper(self, reply: str) -> Call:
        found = _PAPER_ACTION.search(reply)
        return Call(_TAKE_ACTION, {"action": found[1] if found else ""})

    def act(self, call: Call) -> Outcome:
        asked = call.arguments["action"].strip()
        text = self._run_snapped(asked.lower()) if self.paper else self._run_as_asked(asked)
        self._failures += not self._command
        if self.paper and self._repeats_itself():
            raise Rejected("invalid_action", f"The same reply came three times in a row.\n{text}", fatal=True)
        won = self.world.won
        return Outcome(self._with_actions(text), done=won, score=float(won), failed=not self._command)

    def _run_as_asked(self, asked: str) -> str:
        if asked in self.world.admissible:
            self._record(self.world.run(asked), asked)
            return self._feedback
        self._record(NOTHING_HAPPENS)
        command, reason = interpret(asked, self.world)
        if not command:
            self._reason = reason
            return f"{NOTHING_HAPPENS} {reason}"
        self._record(self.world.run(command), command)
        return f'(Understood as "{command}".)\n{self._feedback}'

    def _run_snapped(self, asked: str) -> str:
        if not asked:
            raise Rejected("invalid_action", "The reply has no command after 'ACTION:'.")
        command = snap(asked, self.world.admissible)
        if command in self.world.admissible:
            self._record(self.world.run(command), command, snapped=command != asked)
            self._snaps += self._snapped
        else:
            self._record(NOTHING_HAPPENS)
            self._reason = "No admissible command is similar."
        return self._feedback

    def _repeats_itself(self) -> bool:
        """Upstream's ending for a stuck agent. It applies from the fourth round on, even to a winning reply."""
        earlier = [event.argument for event in self.events if event.method == "step"]
        return len(earlier) >= _REPEATS and all(reply == self._reply for reply in earlier[1 - _REPEATS :])

    def _record(self, feedback: str, command: str = "", *, snapped: bool = False) -> None:
        self._feedback, self._command, self._snapped, self._reason = feedback, command, snapped, ""

    def _with_actions(self, text: str) -> str:
        return text + upstream.ACTIONS_HEADING + "\n".join(self.world.admissible) if self.show_actions else text

    def refuse(self, rejection: Rejected) -> Outcome:
        self._reason = rejection.reason
        outcome = super().refuse(rejection)
        return outcome._replace(text=self._with_actions(outcome.text))

    def change_requirement(self, rng: random.Random) -> str | None:
        if not self.generated:
            return None
        return correct_goal(rng, self.world, self.max_rounds - self.round, self.split == GENERATED_TEST)

    def reference_call(self) -> Call:
        # Official houses are too large to search within the round limit, so there the reference knows every place.
        known = self.world.seen if self.generated else self.task.places
        return Call(_TAKE_ACTION, {"action": next_command(self.world, known)})

    def random_call(self, rng: random.Random) -> Call:
        return Call(_TAKE_ACTION, {"action": rng.choice(self.world.admissible)})

    def available_actions(self) -> tuple[str, ...]:
        return self.world.admissible

    def extra_info(self) -> Info:
        return {"feedback": self._feedback, "command": self._command, "snapped": self._snapped, "reason": self._reason}

    def metrics(self) -> Mapping[str, float]:
        return {"failed_commands": self._failures, "snapped_commands": self._snaps, "places_seen": len(self.world.seen)}

    def tags(self) -> Mapping[str, str]:
        return {"family": FAMILY_NAMES[self.task.goal.family]}

    def provenance(self) -> dict[str, str]:
        if self.generated or self.tasks_path:
            return super().provenance()
        return official.split_hashes(self.split)

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        return upstream.upstream_chat(self.task, self.world.introduction, messages)
