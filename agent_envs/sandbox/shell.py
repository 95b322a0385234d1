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
_TOKEN = os.urandom(8).hex()
_PRINT_MARKER = f"\\command printf '\\036%s:%d;' {_TOKEN} $?"
_MARKER = re.compile(rb"\x1e%s:(\d{1,3});" % _TOKEN.encode())
_INTERRUPT_SECONDS = 2.0
_START_SECONDS = 30.0
# Going through a spare descriptor makes bash restore its output after a command such as `exec >log`.
_REDIRECTIONS = "97>&1 >&97 2>&1 97>&- </dev/null"
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B|[\x00\x07\x1b]")
# Bash says this whenever a signal ends a child, since it is interactive and has no terminal.
_NO_TERMINAL = re.compile(r"bash: \[\d+: \d+ \(\d+\)\] tcsetattr: Inappropriate ioctl for device\n")
_KILLED = "The command was killed. It may have run out of memory."
_NEW_SHELL = "The next command starts in a new shell, with the first directory and variables."


class Shell:
    """Starts bash when it is first needed, and again after it has ended."""

    def __init__(self, sandbox: "Sandbox") -> None:
        self._sandbox = sandbox
        self._process: Process | None = None
        self._login = False
        self._last_code = 0
        self._early_output = b""

    def run(self, command: str, seconds: float) -> Result:
        if "\0" in command or len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
            return refusal()
        earlier = ""
        if self._process is not None and (breach := self._sandbox.breach()):
            earlier = f"{self._clear(breach)} This command ran in a new shell. "
        restore_code = f"(\\exit {self._last_code}) && \\: ; " if self._last_code else ""
        result = self._exchange(f"{restore_code}\\builtin eval -- {shlex.quote(command)} {_REDIRECTIONS}\n", seconds)
        output = _NO_TERMINAL.sub("", _TERMINAL_CODES.sub("", result.output))
        return result._replace(output=output, note=(earlier + result.note).strip())

    def start(self, script: str, login: bool) -> Result:
        if self._process is not None:
            self._sandbox.kill(self._process)
        self.close()
        self._login = login
        result = self._exchange("", _START_SECONDS)
        if result.stopped or not script:
            return result
        # The script keeps stdin, so a shell that it starts reads what we type next. Bash reads ahead, so nothing more
        # may be typed until it has taken this line.
        self._exchange("", _START_SECONDS, then=f"\\builtin eval -- {shlex.quote(script)}")
        result = self._exchange("", _START_SECONDS)
        if self._process is not None:
            self._adopt_inner_shell(self._process.pid)
        return result

    def _adopt_inner_shell(self, outer_pid: int) -> None:
        """A shell started by `su` is not interactive, may be sh, and on `exit` takes the pending marker with it."""
        become_bash = shlex.quote(f"{_PRINT_MARKER}; exec bash --norc {' '.join(_FLAGS)}")
        line = f"case $- in *i*) {_PRINT_MARKER};; *) exec bash -c {become_bash};; esac\n"
        self._exchange(line, _START_SECONDS, marked=False)
        self._exchange(f"[ $$ = {outer_pid} ] || trap {shlex.quote(_PRINT_MARKER)} EXIT\n", _START_SECONDS)

    def close(self) -> None:
        if self._process is not None:
            self._process.close()
        self._process, self._last_code, self._early_output = None, 0, b""

    def _exchange(self, lines: str, seconds: float, *, then: str = "", marked: bool = True) -> Result:
        """Type the lines and a marker, and wait for the marker."""
        if self._process is None:
            argv = ["/bin/bash", "--login" if self._login else "--norc", *_FLAGS]
            self._process = self._sandbox.spawn(argv, self._sandbox.cwd, interactive=True)
        process = self._process
        capture = Capture(self._sandbox, process, seconds)
        capture.add(STDOUT, self._early_output)
        if marked:
            lines += f"{_PRINT_MARKER}; {then}\n"
        stopped = capture.wait(lines.encode(errors="replace"), _MARKER)
        self._early_output = capture.after_marker
        if stopped in ("", "exit"):
            stopped = self._sandbox.breach() or stopped
        if not stopped:
            self._last_code = capture.marked_code or 0
            return capture.result(capture.marked_code, "", _KILLED if capture.marked_code == 137 else "")
        exit_code = None
        if stopped == "exit":
            exit_code = process.poll()
            self.close()
            note = f"The shell ended with status {exit_code}. {_NEW_SHELL}"
        elif stopped in ("processes", "disk"):
            note = f"{self._clear(stopped)} {_NEW_SHELL}"
        else:
            cause = f"timed out after {seconds:g} seconds" if stopped == "time" else "printed too much"
            note = f"The command {cause} and was stopped." + ("" if self._interrupt(process) else f" {_NEW_SHELL}")
        return capture.result(exit_code, stopped, note)

    def _clear(self, breach: Stop) -> str:
        """Kill everything, and say why."""
        self._sandbox.kill_all()
        self.close()
        if breach == "disk":
            return "No space left on device, so all processes were killed."
        return f"There were more than {self._sandbox.limits.processes} processes, so all were killed."

    def _interrupt(self, process: Process) -> bool:
        """Stop the command as Ctrl-C would, or else by force. Says whether the shell has survived."""
        self._sandbox.interrupt(process)
        if not Capture(self._sandbox, process, _INTERRUPT_SECONDS).wait(marker=_MARKER):
            self._last_code, self._early_output = 130, b""
            return True
        self._sandbox.kill(process)
        self.close()
        return False
