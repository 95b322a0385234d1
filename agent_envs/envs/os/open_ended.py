"""A shell for a person's own task: no checker, and the work outlives each episode."""

import random
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from agent_envs.core.actions import Call
from agent_envs.core.env import Outcome
from agent_envs.core.errors import BackendError
from agent_envs.core.text import excerpt
from agent_envs.envs.os.shell import BASH, ShellEnv
from agent_envs.envs.os.task import HOME, SCRIPT_SECONDS
from agent_envs.sandbox import Entry
from agent_envs.sandbox.base import SNAPSHOT_BYTES

WORK = f"{HOME}/work"

_BASH, _ANSWER, _FINISH = ShellEnv.actions
_PART = "/tmp/.work-part"
_SHOWN_OUTPUT = 400


class OpenEndedEnv(ShellEnv[str]):
    """Each episode is the agent's turn in a conversation: it ends when the agent hands back to the person.

    The caller sets `request` before `reset`. The sandbox stays as it is until `close`.

    Args:
        folder: A folder of the host, of which the agent gets a copy.
    """

    default_rounds = 40
    output_limit = 6000
    actions = (_BASH, replace(_ANSWER, description="Hand back to the user with your result, or a question."), _FINISH)

    def __init__(self, *, folder: Path | None = None, timeout: float | None = 120, **options: Any) -> None:
        super().__init__(timeout=timeout, **options)
        self.folder = folder
        self.request = ""
        #: What the person is shown of the agent's calls, in the same form under either protocol.
        self.activity: list[str] = []

    def describe(self) -> str:
        copy = "a copy of the user's folder" if self.folder else "an empty folder"
        return f"{super().describe()} You start in {WORK}, {copy}. The user receives only what you leave there."

    def generate(self, rng: random.Random, level: int, held_out: bool) -> str:
        return self.request

    def begin(self, task: str) -> str:
        if self._box is None:
            box = self.open_box()
            if self.folder is None:
                box.write([Entry(WORK, kind="dir")])
            else:
                box.copy_in(self.folder, WORK)
            box.start_shell(f"cd {WORK}")
        return f"Task: {task}"

    def act(self, call: Call) -> Outcome:
        outcome = super().act(call)
        if call.name == BASH:
            self.activity.append(f"$ {call.arguments['script']}\n{excerpt(outcome.text, _SHOWN_OUTPUT)}")
        return outcome

    def submit(self, answer: str | None) -> Outcome:
        self.activity.append(f"Agent: {answer or 'Done.'}")
        return Outcome("The user has your work.", done=True)

    def save(self, destination: Path) -> Path:
        """Copy the working folder to a new folder of the host, and return that.

        If it holds what is not safe to unpack, such as a link that leads outside, the result is a tar file instead.
        """
        archive = destination.with_name(f"{destination.name}.tar")
        archive.parent.mkdir(parents=True, exist_ok=True)
        self._download(archive)
        destination.mkdir()
        try:
            with tarfile.open(archive) as files:
                files.extractall(destination, filter="data")
        except (tarfile.TarError, OSError, TypeError):  # Python has the filter from 3.11.4.
            shutil.rmtree(destination, ignore_errors=True)
            return archive
        archive.unlink()
        return destination

    def _download(self, archive: Path) -> None:
        """In parts, because one read is bounded and the sandbox may have no room for a second copy."""
        with archive.open("xb") as file:
            while file.tell() <= 2 * self.limits.disk_bytes:
                pack = f"tar -cSf - -C {WORK} . | tail -c +{file.tell() + 1} | head -c {SNAPSHOT_BYTES}"
                result = self.box.execute(["bash", "-c", f"{pack} > {_PART}"], SCRIPT_SECONDS, cwd="/")
                part = self.box.read(_PART)
                if result.exit_code != 0 or part is None or not (part or file.tell()):
                    raise BackendError(f"The work cannot be read: {excerpt(result.note or result.stderr, 300)}")
                if file.write(part) < SNAPSHOT_BYTES:
                    return
        raise BackendError("The work cannot be read: it is larger than the sandbox's disk.")
