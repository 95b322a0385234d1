"""What a task is, whether it is official, generated or the user's own."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from agent_envs.core.data import DataFile
from agent_envs.core.files import read_text
from agent_envs.sandbox import Entry, Result, Sandbox

HOME = "/root"
SCRIPT_SECONDS = 120
#: Below this there can be no file, whatever the agent does.
NO_BYTECODE_CACHE = "/proc/none"


@dataclass(frozen=True)
class Script:
    """Bash or Python that belongs to a task. An official file is fetched when its task is first played."""

    source: str | Path | DataFile
    language: str = "bash"

    def fetch(self) -> str | Path:
        """The script's text or its file. Raises SetupError if an official file cannot be had."""
        return self.source.fetch() if isinstance(self.source, DataFile) else self.source

    @property
    def code(self) -> str:
        source = self.fetch()
        return source if isinstance(source, str) else read_text(source)

    def run(self, box: Sandbox, *arguments: str, prelude: str = "", seconds: float = SCRIPT_SECONDS) -> Result:
        """Run it as a root process of its own. `prelude` is put before a bash script."""
        if self.language == "python":
            # Neither modules that the agent left in the working or home directory nor cached bytecode are imported.
            python = ["python3", "-I", "-X", f"pycache_prefix={NO_BYTECODE_CACHE}"]
            return box.execute([*python, "-c", self.code, *arguments], seconds)
        return box.execute(["bash", "-c", prelude + self.code, "--", *arguments], seconds)

    @property
    def as_command(self) -> str:
        """What to type into a shell to run it."""
        if self.language == "python":
            return f"python3 - <<'END_OF_PYTHON'\n{self.code}\nEND_OF_PYTHON"
        return self.code


class Grader:
    """Decides, outside the sandbox, whether an episode solved its task."""

    @property
    def runs_reference_first(self) -> bool:
        """Whether `prepared` runs a script, which may leave traces."""
        return False

    @property
    def late_scripts(self) -> tuple[Script, ...]:
        """The task's own scripts that `passes` runs."""
        return ()

    def prepared(self, box: Sandbox, open_twin: Callable[[], Sandbox]) -> Self:
        """This grader with all that it must learn before the agent acts. `open_twin` gives an untouched sandbox."""
        return self

    def known_answer(self) -> str | None:
        """The answer key, if the reference solution may use it."""
        return None

    def passes(self, box: Sandbox, answer: str | None) -> bool:
        """Grade a submission. `answer` is None when the agent finished without one."""
        raise NotImplementedError


@dataclass(frozen=True)
class Task:
    """Set-up runs in this order: `files` are written, each of `init` runs, and `start` is typed into the shell.

    The reference runs `solution`, a round for each, and then answers if `wants_answer`, or else finishes.
    `correction` is another goal in the same surroundings, which can still be met after any part of `solution`.
    """

    description: str
    grader: Grader
    solution: tuple[Script, ...] = ()
    wants_answer: bool = True
    files: tuple[Entry, ...] = ()
    init: tuple[Script, ...] = ()
    start: Script | None = None
    directory: str = HOME
    category: str = ""
    family: str = ""
    correction: "Task | None" = None

    @property
    def set_up_scripts(self) -> tuple[Script, ...]:
        return (*self.init, self.start) if self.start else self.init
