"""A process in a sandbox, and collecting its output within the limits."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from agent_envs.sandbox.model import ProcessInfo, Result, Stop

if TYPE_CHECKING:
    from agent_envs.sandbox.base import Sandbox

MAX_COMMAND_BYTES = 120_000  # Linux allows 128 KiB for one argument.
STDOUT, STDERR = 1, 2

_FLOOD_BYTES = 32 * 2**20
_SILENCE_SECONDS = 0.02
_BREACH_CHECK_SECONDS = 0.25
_TAIL_BYTES = 64
_LAST_READS = 32


class Process(ABC):
    """What a backend gives for a process that it started."""

    pid: int
    """Its id in the sandbox, which is also its process group's; 0 if it could not be started."""
    at_end: bool = False
    """Whether every writer has closed its output."""

    @abstractmethod
    def send(self, data: bytes) -> int:
        """Write to stdin what fits without blocking, and return how much that was."""

    @abstractmethod
    def receive(self, timeout: float) -> list[tuple[int, bytes]]:
        """Output that arrives within the time, each piece with its stream."""

    @abstractmethod
    def poll(self) -> int | None:
        """The exit code, once it has ended."""

    @abstractmethod
    def close(self) -> None:
        """Release its streams."""


def parse_processes(records: Iterable[tuple[bytes, bytes]]) -> list[ProcessInfo]:
    """The live processes, from each one's `stat` and `cmdline` in /proc."""
    processes = []
    for status, command_line in records:
        found = re.match(r"(?s)(\d+) \((.*)\) (\S) (\d+) ", status.decode(errors="replace"))
        if found and found[3] not in "ZX":
            argv = tuple(command_line.decode(errors="replace").removesuffix("\0").split("\0"))
            processes.append(ProcessInfo(int(found[1]), int(found[4]), found[3], found[2], argv))
    return sorted(processes)


def refusal() -> Result:
    """The result of a command that cannot be passed to a program."""
    note = f"The command was not run: it must be at most {MAX_COMMAND_BYTES:,} bytes long and hold no NUL character."
    return Result("", None, stopped="refused", note=note)


class Capture:
    """The bounded output of one command."""

    def __init__(self, sandbox: "Sandbox", process: Process, seconds: float) -> None:
        self.seconds = seconds
        self.marked_code: int | None = None
        self.after_marker = b""
        self._sandbox = sandbox
        self._process = process
        self._kept = {STDOUT: bytearray(), STDERR: bytearray()}
        self._seen = {STDOUT: 0, STDERR: 0}
        self._tail = b""
        self._unsent = b""

    def wait(self, typed: bytes = b"", marker: re.Pattern[bytes] | None = None) -> Stop:
        """Type, then read until the marker (giving ""), the process's end or a limit."""
        self._unsent += typed
        deadline = time.monotonic() + self.seconds
        next_check = time.monotonic() + _BREACH_CHECK_SECONDS
        flood = sum(self._seen.values()) + max(_FLOOD_BYTES, self._sandbox.limits.output_bytes)
        while True:
            if self._unsent:
                self._unsent = self._unsent[self._process.send(self._unsent) :]
            pieces = self._process.receive(_SILENCE_SECONDS)
            if any(self.add(stream, data, marker) for stream, data in pieces):
                return ""
            now = time.monotonic()
            late = now > deadline or sum(self._seen.values()) > flood
            # A background job may hold the output open, so the output's end does not tell the process's.
            if (late or not pieces or now > next_check) and self._process.poll() is not None:
                self._drain()
                return "exit"
            if late:
                return "time" if now > deadline else "output"
            if now > next_check:
                if breach := self._sandbox.breach():
                    return breach
                next_check = time.monotonic() + _BREACH_CHECK_SECONDS

    def add(self, stream: int, data: bytes, marker: re.Pattern[bytes] | None = None) -> bool:
        """Keep what fits of the output, and say whether the marker has come."""
        kept = self._kept[stream]
        kept += data[: self._sandbox.limits.output_bytes - len(kept)]
        self._seen[stream] += len(data)
        if marker is None:
            return False
        window = self._tail + data
        found = marker.search(window)
        if found is None:
            self._tail = window[-_TAIL_BYTES:]
            return False
        self._seen[stream] -= len(window) - found.start()
        del kept[self._seen[stream] :]
        self.marked_code, self.after_marker, self._tail = int(found[1]), window[found.end() :], b""
        return True

    def _drain(self) -> None:
        """Read what an ended process has left, but not all that its background jobs go on to print."""
        for _ in range(_LAST_READS):
            pieces = self._process.receive(0)
            if not pieces:
                break
            for stream, data in pieces:
                self.add(stream, data)

    def result(self, exit_code: int | None, stopped: Stop, note: str = "") -> Result:
        output, stderr = (self._kept[stream].decode(errors="replace") for stream in (STDOUT, STDERR))
        truncated = any(self._seen[stream] > len(kept) for stream, kept in self._kept.items())
        return Result(output, exit_code, stderr, truncated, stopped, note)
