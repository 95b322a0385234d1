"""The limit on a whole sandbox's memory: a cgroup where one can be had, else a watchdog."""

import os
import signal
from contextlib import suppress

from .files import read
from .ids import write_text

CGROUP_PREFIX = "agent-envs-"


class Cgroup:
    """A memory cgroup of either version."""

    def __init__(self, folder: str, limit: int) -> None:
        self.folder = folder
        os.mkdir(folder)
        if os.path.exists(f"{folder}/memory.max"):
            settings, self._members = {"memory.max": limit, "memory.swap.max": 0}, "cgroup.procs"
        else:
            # Moving one thread, unlike a process, takes no system-wide lock.
            settings, self._members = {"memory.limit_in_bytes": limit, "memory.memsw.limit_in_bytes": limit}, "tasks"
        for name, value in settings.items():
            if os.path.exists(f"{folder}/{name}"):
                write_text(f"{folder}/{name}", str(value))

    def join(self) -> None:
        write_text(f"{self.folder}/{self._members}", "0")

    def remove(self) -> None:
        with suppress(OSError):
            os.rmdir(self.folder)


def kill_largest_until_within(limit: int, pids: list[int]) -> None:
    """One round of the watchdog."""
    sizes = sorted((_private_bytes(pid), pid) for pid in pids)
    total = sum(size for size, _ in sizes)
    while total > limit:
        size, pid = sizes.pop()
        total -= size
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def _private_bytes(pid: int) -> int:
    """Memory that no file on the host backs."""
    try:
        lines = read(f"/proc/{pid}/status", 8192).splitlines()
    except OSError:
        return 0
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith((b"RssAnon", b"RssShmem", b"VmSwap")))
