"""The interface of a sandbox, and all that its backends have in common."""

import os
import posixpath
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from agent_envs.core.errors import InputError
from agent_envs.sandbox.hostfiles import read_folder
from agent_envs.sandbox.model import Entry, Limits, ProcessInfo, Result, Stop
from agent_envs.sandbox.process import MAX_COMMAND_BYTES, Capture, Process, refusal
from agent_envs.sandbox.shell import Shell

ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "USER": "root",
    "SHELL": "/bin/bash",
    "TERM": "dumb",
    "TZ": "UTC",
    "LC_CTYPE": "C.UTF-8",
}
HOSTNAME = "sandbox"
SNAPSHOT_BYTES = 16 * 2**20
SNAPSHOT_ENTRIES = 20_000
# The kernel's cap is a little above ours, so that passing ours is seen before anything stalls for good.
PROCESS_HEADROOM = 32

_COMMAND_FOLDERS = ENVIRONMENT["PATH"].split(":")
_SYSTEM_FOLDERS = {"/etc", "/etc/alternatives", "/usr", "/usr/local", *_COMMAND_FOLDERS}
_LIBRARY = re.compile(
    r"(/usr|/usr/local)?/(lib|share/perl)|/etc/(ld\.so|alternatives/|python|perl)"
    # Python looks for its standard library through these, beside its program and one folder up.
    r"|/usr(/local)?(/bin)?/(lib/|Modules/|pyvenv\.cfg$|pybuilddir\.txt$|[^/]*\._pth$)"
)


class Sandbox(ABC):
    """An isolated Linux system with one persistent bash. Use it from one thread at a time, and close it."""

    has_users: bool
    """Whether there are user ids besides root's, as `useradd`, `su` and `chown` need."""

    def __init__(self, limits: Limits, cwd: str) -> None:
        self.limits = limits
        self.cwd = cwd
        self._shell = Shell(self)
        self._scripts: list[Process] = []

    def run(self, command: str, timeout: float | None = None) -> Result:
        """Run the agent's command in the persistent shell. Whatever it does, the result is an observation."""
        return self._shell.run(command, timeout or self.limits.seconds)

    def start_shell(self, script: str = "", *, login: bool = False) -> Result:
        """Replace the shell by a new one and run `script` in it. A shell that the script enters with `su` stays."""
        return self._shell.start(script, login)

    def execute(self, argv: Sequence[str], timeout: float | None = None, cwd: str | None = None) -> Result:
        """Run a program as root, apart from the agent's shell. What it leaves in the background lives on."""
        encoded = [argument.encode(errors="replace") for argument in argv]
        if any(b"\0" in argument or len(argument) > MAX_COMMAND_BYTES for argument in encoded):
            return refusal()
        process = self.spawn([argument.decode() for argument in encoded], cwd or self.cwd, interactive=False)
        capture = Capture(self, process, timeout or self.limits.seconds)
        stopped = capture.wait()
        if stopped in ("processes", "disk"):
            self.kill_all()
        elif stopped != "exit":
            self.kill(process)
        if process.at_end:
            process.close()
        else:
            self._scripts.append(process)  # Closing its output would kill its daemons with SIGPIPE.
        return capture.result(process.poll(), "") if stopped == "exit" else capture.result(None, stopped)

    def write(self, entries: Iterable[Entry]) -> None:
        """Create files, folders and links, in order, with any missing parents.

        Raises WriteError if the disk is full or something is in the way, which can be the agent's doing.
        """
        complete = []
        for entry in entries:
            default_mode = 0o755 if entry.kind == "dir" else 0o644
            mode = default_mode if entry.mode is None else entry.mode
            complete.append(entry._replace(path=_normalised(entry.path), mode=mode, data=entry.data or b""))
        self._write(complete)

    def copy_in(self, folder: str | os.PathLike[str], destination: str) -> None:
        """Copy a folder of the host to `destination`. Links are copied as links; nothing is ever written back."""
        self.write(read_folder(Path(folder), _normalised(destination), self.limits.disk_bytes))

    def snapshot(self, path: str) -> dict[str, Entry]:
        """`path` and all below it, sorted, without following links or running any program of the sandbox."""
        return {entry.path: entry for entry in sorted(self._snapshot(_normalised(path)), key=lambda entry: entry.path)}

    def read(self, path: str) -> bytes | None:
        """The content of a regular file, read as by `snapshot`; None if there is no such file or it is too large."""
        entry = self.snapshot(path).get(_normalised(path))
        return entry.data if entry and entry.kind == "file" else None

    def altered_tools(self) -> frozenset[str]:
        """Programs, libraries and loader settings that were changed, removed or shadowed.

        New commands do not count, nor does new bytecode, which Python caches whenever it runs.
        """
        altered = set()
        for path, added in self._changes().items():
            folder, name = posixpath.split(path)
            if _LIBRARY.match(path) or path in _SYSTEM_FOLDERS:
                counts = not (added and folder.endswith("/__pycache__"))
            else:
                counts = folder in _COMMAND_FOLDERS and (not added or self._is_command_name(name))
            if counts:
                altered.add(path)
        return frozenset(altered)

    def tools_stamp(self) -> object:
        """A value that differs once a program or library has been touched, even if it was then put back."""
        return {
            path: changed
            for path, changed in self._change_times().items()
            if _LIBRARY.match(path) or path in _COMMAND_FOLDERS or posixpath.dirname(path) in _COMMAND_FOLDERS
        }

    def interrupt(self, process: Process) -> None:
        """Do what Ctrl-C does."""
        if process.pid:
            self.signal(-process.pid, "INT")

    def kill(self, process: Process) -> None:
        """Kill a process's group and its descendants, of which some, such as `timeout`, have left the group."""
        if not process.pid:
            return
        parents = {found.pid: found.parent for found in self.processes()}
        self.signal(-process.pid, "KILL")
        generation = [process.pid]
        while generation := [pid for pid, parent in parents.items() if parent in generation]:
            for pid in generation:
                del parents[pid]
                self.signal(pid, "KILL")

    def kill_all(self) -> None:
        """Kill every process at once, and wait until there is room for new ones."""
        self.signal(-1, "KILL")
        deadline = time.monotonic() + self.limits.seconds
        while self.count_tasks() and time.monotonic() < deadline:
            time.sleep(0.005)

    def breach(self) -> Stop:
        """The limit for which all processes must be killed, if any."""
        return "processes" if self.count_tasks() > self.limits.processes else ""

    def close(self) -> None:
        """End every process and discard every file."""
        self._shell.close()
        while self._scripts:
            self._scripts.pop().close()
        self._destroy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def processes(self) -> list[ProcessInfo]:
        """The live processes, found without running any program of the sandbox."""

    @abstractmethod
    def spawn(self, argv: Sequence[str], cwd: str, *, interactive: bool) -> Process:
        """Start a process in a group of its own. An interactive one has a stdin and no stderr."""

    @abstractmethod
    def signal(self, target: int, name: str) -> None:
        """Send a signal, such as "INT". `target` is as for kill(2)."""

    @abstractmethod
    def count_tasks(self) -> int:
        """How many processes and threads there are."""

    @abstractmethod
    def _write(self, entries: list[Entry]) -> None: ...

    @abstractmethod
    def _snapshot(self, path: str) -> Iterable[Entry]: ...

    @abstractmethod
    def _changes(self) -> dict[str, bool]:
        """The files and links that differ from the image, and for each whether it is new."""

    def _is_command_name(self, name: str) -> bool:
        return any(self._had_command(f"{folder}/{name}") for folder in _COMMAND_FOLDERS)

    def _change_times(self) -> dict[str, int]:
        """The ctime of each changed file and folder, if the backend can tell."""
        return {}

    @abstractmethod
    def _had_command(self, path: str) -> bool:
        """Whether this path, in a folder of PATH, was there at the start."""

    @abstractmethod
    def _destroy(self) -> None: ...


def _normalised(path: str) -> str:
    if not path.startswith("/") or "\0" in path:
        raise InputError(f"A path in the sandbox must be absolute and hold no NUL: {path!r}")
    return posixpath.normpath("/" + path.lstrip("/"))
