"""Graders of generated tasks. They inspect the sandbox from outside, so no program in it can mislead them."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from agent_envs.envs.os.checkers import Checker
from agent_envs.envs.os.task import Grader
from agent_envs.sandbox import Entry, Sandbox, WriteError

Tree = dict[str, Entry]
#: An entry (its mode is free if None), or a test of a regular file's bytes.
Wanted = Entry | Callable[[bytes], bool]

_CASE_SECONDS = 10
_EXIT_POLLS, _EXIT_POLL_SECONDS = 25, 0.02


@dataclass(frozen=True)
class Answer(Grader):
    """A value that was worked out when the task was drawn. The reference never sees it."""

    value: int | str

    def passes(self, box: Sandbox, answer: str | None) -> bool:
        if answer is None:
            return False
        if isinstance(self.value, int):
            return Checker("integer-match").accepts(answer, str(self.value))
        return answer.strip().removesuffix("/") == self.value  # A directory's path may end in a slash.


@dataclass(frozen=True)
class TreeIs(Grader):
    """`root` holds exactly what is `wanted`. Times are not compared."""

    root: str
    wanted: dict[str, Wanted]

    def passes(self, box: Sandbox, answer: str | None) -> bool:
        found = box.snapshot(self.root)
        return found.keys() == self.wanted.keys() and all(_fits(found[path], self.wanted[path]) for path in found)


def _fits(found: Entry, wanted: Wanted) -> bool:
    if not isinstance(wanted, Entry):
        return found.kind == "file" and found.data is not None and wanted(found.data)
    if found.kind != wanted.kind:
        return False
    if wanted.kind == "symlink":
        return found.target.rstrip("/") == wanted.target
    return wanted.mode in (None, found.mode) and (wanted.kind == "dir" or found.data == wanted.data)


@dataclass(frozen=True)
class RunningAre(Grader):
    """The live processes of the scripts in `folder` are exactly `wanted`: each a script's path and its arguments."""

    folder: str
    wanted: frozenset[tuple[str, ...]]

    def passes(self, box: Sandbox, answer: str | None) -> bool:
        for _ in range(_EXIT_POLLS):
            commands = (process.argv[1:] for process in box.processes())
            running = {command for command in commands if command and command[0].startswith(f"{self.folder}/")}
            if not running > self.wanted:
                return running == self.wanted
            time.sleep(_EXIT_POLL_SECONDS)  # A process that was sent a signal takes a moment to end.
        return False


class Case(NamedTuple):
    """An input that the agent never sees, and the output that it must give."""

    files: tuple[Entry, ...]
    arguments: tuple[str, ...]
    output: str


@dataclass(frozen=True)
class ScriptPasses(Grader):
    """The script prints the right words in every case. The expected output never enters the sandbox."""

    path: str
    cases: tuple[Case, ...]

    def passes(self, box: Sandbox, answer: str | None) -> bool:
        for case in self.cases:
            try:
                box.write(case.files)
            except WriteError:
                return False  # The agent filled the disk or blocked the path, which is no fault of the backend.
            result = box.execute([self.path, *case.arguments], _CASE_SECONDS)
            if result.exit_code != 0 or _words(result.output) != _words(case.output):
                return False
        return True


def _words(text: str) -> list[list[str]]:
    return [line.split() for line in text.strip().split("\n")]
