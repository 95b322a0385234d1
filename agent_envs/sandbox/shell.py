"""The agent's persistent bash, on any backend.

Each command is quoted and given to `eval` with no stdin, so open quotes, here-documents and `cat` cannot swallow what
follows: a line that prints a random marker and the exit code. The shell is interactive, so that SIGINT abandons a
command and keeps the directory and the variables. Its own stderr, with the prompts, is discarded.
"""

import os
import re
import shlex
from typing import TYPE_CHECKING

from agent_envs.sandbox.model import Result, Stop
from agent_envs.sandbox.process import MAX_COMMAND_BYTES, STDOUT, Capture, Process, refusal

if TYPE_CHECKING:
    from agent_envs.sandbox.base import Sandbox

_FLAGS = ["--noediting", "+H", "+o", "history", "-i"]
_INTERRUPT_SECONDS = 1.0
_START_SECONDS = 30.0
# Going through a spare descriptor makes bash restore its output after a command such as `exec >log`.
_REDIRECTIONS = "97>&1 >&97 2>&1 97>&- </dev/null"
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B|[\x00\x07\x1b]")
_NEW_SHELL = "The next command starts in a new shell, with the first directory and variables."


class Shell:
    """Starts bash when it is first needed, and again after it has ended."""

    def __init__(self, sandbox: "Sandbox") -> None:
        self._sandbox = sandbox
        self._process: Process | None = None
        self._login = False
        self._last_code = 0
        self._early_output = b""
        self._prefix = os.urandom(8).hex()
        self._marker = re.compile(rb"\x1e%s:(\d+);" % self._prefix.encode())

    def run(self, command: str, seconds: float) -> Result:
        if "\0" in command or len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
            return refusal()
        earlier = ""
        if self._process is not None and self._sandbox.is_crowded():
            earlier = self._recover(self._process, "processes", seconds).removesuffix(_NEW_SHELL)
            earlier += "This command ran in a new shell. "
        restore_code = f"(\\exit {self._last_code}) && \\: ; " if self._last_code else ""
        result = self._exchange(f"{restore_code}\\builtin eval -- {shlex.quote(command)} {_REDIRECTIONS}\n", seconds)
        output = _TERMINAL_CODES.sub("", result.output)
        return result._replace(output=output, note=(earlier + result.note).strip())

    def start(self, script: str, login: bool) -> Result:
        if self._process is not None:
            self._sandbox.signal_group(self._process, "KILL")
        self.close()
        self._login = login
        result = self._exchange("", _START_SECONDS)
        if result.stopped or not script:
            return result
        # The script keeps stdin, so a shell that it starts reads what we type next. Bash reads ahead, so nothing more
        # may be typed until it has taken this line.
        self._exchange("", _START_SECONDS, then=f"\\builtin eval -- {shlex.quote(script)}")
        result = self._exchange("", _START_SECONDS)
        if not result.stopped:
            # A shell started by `su` is not interactive, and may be sh.
            become_bash = f"{self._print_marker()}; exec bash --norc {' '.join(_FLAGS)}"
            line = f"case $- in *i*) {self._print_marker()};; *) exec bash -c {shlex.quote(become_bash)};; esac\n"
            self._exchange(line, _START_SECONDS, marked=False)
        self._last_code = 0
        return result

    def close(self) -> None:
        if self._process is not None:
            self._process.close()
        self._process, self._last_code, self._early_output = None, 0, b""

    def _print_marker(self) -> str:
        return f"\\command printf '\\036%s:%d;' {self._prefix} $?"

    def _exchange(self, lines: str, seconds: float, *, then: str = "", marked: bool = True) -> Result:
        """Type the lines and a marker, and wait for the marker."""
        if self._process is None:
            argv = ["/bin/bash", "--login" if self._login else "--norc", *_FLAGS]
            self._process = self._sandbox.spawn(argv, self._sandbox.cwd, interactive=True)
        process = self._process
        capture = Capture(self._sandbox, process, seconds)
        capture.add(STDOUT, self._early_output)
        if marked:
            lines += f"{self._print_marker()}; {then}\n"
        stopped = capture.wait(lines.encode(errors="replace"), self._marker)
        self._early_output = capture.after_marker
        if stopped == "exit":
            exit_code = process.poll()
            self.close()
            return capture.result(exit_code, stopped, f"The shell ended with status {exit_code}. {_NEW_SHELL}")
        if not stopped and self._sandbox.is_crowded():
            stopped = "processes"
        if stopped:
            return capture.result(None, stopped, self._recover(process, stopped, seconds))
        self._last_code = capture.marked_code or 0
        return capture.result(capture.marked_code, "")

    def _recover(self, process: Process, stopped: Stop, seconds: float) -> str:
        """Make the next command work, and say what happened."""
        limits = self._sandbox.limits
        if stopped == "processes":
            self._sandbox.kill_all()
            self.close()
            return f"There were more than {limits.processes} processes, so all were killed. {_NEW_SHELL}"
        note = {
            "time": f"The command timed out after {seconds:g} seconds and was stopped.",
            "output": "The command was stopped because it printed too much.",
            "disk": "The command was stopped: No space left on device.",
        }[stopped]
        self._sandbox.signal_group(process, "INT")
        rest = Capture(self._sandbox, process, _INTERRUPT_SECONDS)
        if not rest.wait(marker=self._marker):
            self._last_code, self._early_output = 130, b""
            return note
        self._sandbox.signal_group(process, "KILL")
        self.close()
        return f"{note} {_NEW_SHELL}"
