"""The two kinds of evaluation in AgentBench's task files: `match` and `check`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from agent_envs.core.errors import UnplayableTask
from agent_envs.core.text import excerpt
from agent_envs.envs.os.checkers import Checker
from agent_envs.envs.os.task import NO_BYTECODE_CACHE, Grader, Script
from agent_envs.sandbox import Result, Sandbox

_MAX_ARGUMENT_BYTES = 100_000  # Linux refuses an argument of 128 KiB.
# Through ~/.local or cached bytecode, the agent could hook every python3 that a check starts.
_IGNORE_USER_MODULES = f"export PYTHONNOUSERSITE=1 PYTHONPYCACHEPREFIX={NO_BYTECODE_CACHE}; "


@dataclass(frozen=True)
class Match(Grader):
    """The answer equals `expected`, or with `regex` holds a match for it."""

    expected: str
    regex: bool = False
    strip: bool = True

    def known_answer(self) -> str | None:
        return None if self.regex else self.expected

    def passes(self, box: Sandbox, answer: str | None) -> bool:
        if answer is None:
            return False
        answer = answer.strip() if self.strip else answer
        return re.search(self.expected, answer) is not None if self.regex else answer == self.expected


class _ToolGuard:
    """Notices when the agent has swapped a program or library that a check could run. A new mode or owner is fine."""

    def __init__(self, box: Sandbox, open_twin: Callable[[], Sandbox]) -> None:
        self._after_set_up = {path: _content(box, path) for path in box.altered_tools()}
        self._open_twin = open_twin

    def confirms(self, box: Sandbox, check: Callable[[], bool]) -> bool:
        """Whether the check passes with the true tools. A background job could swap one just while the check runs."""
        stamp = box.tools_stamp()
        return self._intact(box) and check() and self._intact(box) and box.tools_stamp() == stamp

    def _intact(self, box: Sandbox) -> bool:
        if any(_content(box, path) != content for path, content in self._after_set_up.items()):
            return False
        if not (touched := box.altered_tools() - self._after_set_up.keys()):
            return True
        with self._open_twin() as twin:
            return all((data := box.read(path)) is not None and data == twin.read(path) for path in touched)


def _content(box: Sandbox, path: str) -> list[tuple[str, str, bytes | None]]:
    return [(entry.path, entry.target, entry.data) for entry in box.snapshot(path).values()]


@dataclass(frozen=True)
class Checks(Grader):
    """Steps that must all succeed. Each gets the answer and the output of the steps before it as arguments.

    `reference`, if there is one, is the first step, and its output is the key. It runs before the agent acts, unless
    `key_after_acting`. A script that runs afterwards counts only if the system's programs are as they were.
    """

    steps: tuple[Script | Checker, ...]
    reference: Script | None = None
    key_after_acting: bool = False
    paper: bool = False
    _key: Result | None = None
    _guard: _ToolGuard | None = None

    @property
    def runs_reference_first(self) -> bool:
        return self.reference is not None and not self.key_after_acting

    @property
    def _late_steps(self) -> tuple[Script | Checker, ...]:
        return (self.reference, *self.steps) if self.reference and self.key_after_acting else self.steps

    @property
    def late_scripts(self) -> tuple[Script, ...]:
        return tuple(step for step in self._late_steps if isinstance(step, Script))

    def prepared(self, box: Sandbox, open_twin: Callable[[], Sandbox]) -> Self:
        for script in self.late_scripts:
            script.fetch()  # A missing file should stop the episode before it is played, not at its end.
        key = self.reference.run(box) if self.reference and self.runs_reference_first else None
        if key is not None and key.exit_code != 0 and not self.paper:
            raise UnplayableTask(f"The script that computes the answer failed: {failure(key)}")
        return replace(self, _key=key, _guard=_ToolGuard(box, open_twin) if self.late_scripts else None)

    def known_answer(self) -> str | None:
        return None if self._key is None else self._key.output.strip()

    def passes(self, box: Sandbox, answer: str | None) -> bool:
        arguments = [answer if answer is not None else "None" if self.paper else ""]
        if self._key is not None:
            if self._key.exit_code != 0:
                return False
            arguments.append(self._printed(self._key))
        steps_succeed = partial(self._steps_succeed, box, arguments)
        return steps_succeed() if self._guard is None else self._guard.confirms(box, steps_succeed)

    def _steps_succeed(self, box: Sandbox, arguments: list[str]) -> bool:
        for step in self._late_steps:
            if isinstance(step, Checker):
                if len(arguments) < 2 or not step.accepts(arguments[0], arguments[1]):
                    return False
                arguments.append("")
                continue
            if any("\0" in argument or len(argument.encode()) > _MAX_ARGUMENT_BYTES for argument in arguments):
                return False
            result = step.run(box, *arguments, prelude=_IGNORE_USER_MODULES)
            if result.exit_code != 0:
                return False
            arguments.append(self._printed(result))
        return True

    def _printed(self, result: Result) -> str:
        return result.output + result.stderr if self.paper else result.output


def failure(result: Result) -> str:
    """Why a task's own script failed, for an error message."""
    said = (result.stderr or result.output).strip().rpartition("\n")[2]
    return f"{result.note or f'exit status {result.exit_code}.'} {excerpt(said, 200)}".strip()
