"""The Gymnasium face of the OS environment."""

import random
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from agent_envs import sandbox
from agent_envs.core.actions import Call
from agent_envs.core.chat import Message
from agent_envs.core.data import data_hashes, file_hash
from agent_envs.core.env import Outcome
from agent_envs.core.errors import BackendError, NoReference, SetupError, UnplayableTask
from agent_envs.envs.os import official, upstream
from agent_envs.envs.os.errata import ERRATA_FILE
from agent_envs.envs.os.generate import generate_task, word_correction
from agent_envs.envs.os.grading import failure
from agent_envs.envs.os.rehearsal import rehearse
from agent_envs.envs.os.shell import ANSWER, BASH, FINISH, ShellEnv
from agent_envs.envs.os.task import Task
from agent_envs.envs.os.taskfile import read_own_tasks
from agent_envs.sandbox import Entry, Result

_ADDS_USERS = re.compile(r"\b(?:useradd|adduser)\b")
_WORKING_FOLDERS = ("/root", "/home", "/tmp")


class OSEnv(ShellEnv[Task]):
    """Answer a question about a Linux machine, or change it, through a persistent bash.

    The reward is 1 for a submission that passes, and otherwise 0. docs/environments/os.md is the manual.
    """

    official_splits = ("train", "dev", "test")
    data_files = (*official.DATA_FILES, upstream.PROMPT_FILE)
    prompt_files = (upstream.PROMPT_FILE,)

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Task:
        return generate_task(rng, level, held_out)

    def load_split(self, split: str) -> Mapping[str, Task]:
        return official.load_official(split, self.paper)

    def load_file(self, path: Path) -> Mapping[str, Task]:
        return read_own_tasks(path, self.paper)

    def begin(self, task: Task) -> str:
        try:
            self._rehearse_without_image(task)
            self._set_up(task)
            before = self._working_files() if task.grader.runs_reference_first else None
            self._pursue(task)
            if before is not None and before != self._working_files():
                self._set_up(task)  # What the reference left behind would spoil the task or give its answer away.
        except BaseException:
            self.close_box()
            raise
        return f"Task: {task.description}"

    @cached_property
    def _uses_full_image(self) -> bool:
        """Official tasks need the image. A user's own get it if this machine has it."""
        if self.tasks_path is None:
            return not self.generated
        try:
            self.new_box(full=True).close()
        except SetupError:
            return False
        return True

    @cached_property
    def _rehearsed(self) -> set[str]:
        return set()

    def _rehearse_without_image(self, task: Task) -> None:
        if self.generated or self._uses_full_image or self.task_id in self._rehearsed:
            return
        rehearse(self.task_id, task, self.open_box(directory=task.directory))
        self._rehearsed.add(self.task_id)

    def _set_up(self, task: Task) -> None:
        box = self.open_box(full=self._uses_full_image, directory=task.directory)
        box.write(task.files)
        if not box.has_users and any(_ADDS_USERS.search(script.code) for script in task.set_up_scripts):
            raise SetupError(
                f"{self.task_id} adds users, which needs the full image and a subordinate id range. "
                "`agent-envs doctor` says what is missing."
            )
        for index, script in enumerate(task.init):
            seed = zlib.crc32(f"{self.task_id} {index}".encode()) % 32768
            result = script.run(box, prelude=f"RANDOM={seed}; ")
            if result.exit_code != 0:
                hint = "" if self._uses_full_image or self.generated else " It may need `agent-envs image build`."
                error = BackendError if self.generated else UnplayableTask
                raise error(f"The set-up of {self.task_id} failed: {failure(result)}{hint}")
        if not self.generated:
            box.start_shell(task.start.as_command if task.start else "", login=True)

    def _working_files(self) -> list[Entry]:
        entries = (entry for folder in _WORKING_FOLDERS for entry in self.box.snapshot(folder).values())
        return sorted(entry._replace(mtime=0, size=0) if entry.kind == "dir" else entry for entry in entries)

    def _pursue(self, goal: Task) -> None:
        open_twin = partial(self.new_box, full=self._uses_full_image)
        self._goal = replace(goal, grader=goal.grader.prepared(self.box, open_twin))
        self._solution_steps_done = 0
        self._solution_output = ""

    def change_requirement(self, rng: random.Random) -> str | None:
        correction = self._goal.correction
        if correction is None:
            return None
        self._pursue(correction)
        return word_correction(rng, correction)

    def run(self, script: str) -> Result:
        result = super().run(script)
        if script.strip() == self._next_solution_step():
            self._solution_steps_done += 1
            self._solution_output = result.output
        return result

    def submit(self, answer: str | None) -> Outcome:
        passed = self._goal.grader.passes(self.box, answer)
        self.close_box()
        return Outcome("The task is solved." if passed else "The task is not solved.", done=True, score=float(passed))

    def settle(self) -> Outcome:
        self.close_box()
        return Outcome("")

    def _next_solution_step(self) -> str | None:
        remaining = self._goal.solution[self._solution_steps_done :]
        return remaining[0].as_command.strip() if remaining else None

    def reference_call(self) -> Call:
        key = self._goal.grader.known_answer()
        if key is None and not self._goal.solution:
            raise NoReference(f"{self.task_id} has no example solution.")
        if script := self._next_solution_step():
            return Call(BASH, {"script": script})
        answer = self._solution_output.strip() if key is None else key
        return Call(ANSWER, {"answer": answer}) if answer and self._goal.wants_answer else Call(FINISH, {})

    def read_paper(self, reply: str) -> Call:
        return upstream.read_reply(reply)

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        return upstream.upstream_messages(self.task.description, messages)

    def metrics(self) -> Mapping[str, float]:
        commands = [turn for turn in self.turns if turn.action == BASH]
        return {"commands": len(commands), "failed_commands": sum(turn.failed for turn in commands)}

    def tags(self) -> Mapping[str, str]:
        tags = {"category": self.task.category, "family": self.task.family}
        return {name: value for name, value in tags.items() if value}

    def provenance(self) -> dict[str, str]:
        found = super().provenance()
        if not self.generated and self.tasks_path is None:
            found |= data_hashes(official.task_files(self.split, self.paper))
            found[ERRATA_FILE.name] = file_hash(ERRATA_FILE)
        full = self._uses_full_image
        return found | sandbox.describe(backend=self.backend, full=full, image=self.image, runtime=self.runtime)
