"""A sandbox's first process. It starts programs and inspects files for the library, out of the agent's reach.

The agent cannot signal it (it is process 1 and handles nothing that matters), trace it or open its descriptors (it is
not dumpable). When it ends, the kernel kills everything else in the sandbox.
"""

import fcntl
import os
import resource
import select
import signal
import socket
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from . import files, linux, memory, seccomp, wire
from .ids import become_root, write_text
from .plan import Plan
from .rootfs import Root

_SET_INTERFACE_FLAGS = 0x8914
_LOOPBACK_UP = struct.pack("16sH22x", b"lo", 1)
_WATCH_BUSY_SECONDS, _WATCH_IDLE_SECONDS = 0.03, 0.25
_CANNOT_START = 127


class Init:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._exit_codes: dict[int, int | None] = {}
        self._next_watch = time.monotonic() + _WATCH_BUSY_SECONDS
        if plan.image:
            os.chdir(plan.image)  # While we still are the user who may enter the cache.
        become_root()
        self._root = Root(plan)
        socket.sethostname(plan.hostname)
        with socket.socket() as probe:
            fcntl.ioctl(probe, _SET_INTERFACE_FLAGS, _LOOPBACK_UP)
        _limit(resource.RLIMIT_NPROC, plan.processes)
        _limit(resource.RLIMIT_CORE, 0)
        if not plan.cgroup_parent:
            _limit(resource.RLIMIT_DATA, plan.memory_bytes)
        os.environ["PATH"] = plan.environment["PATH"]
        seccomp.install()
        linux.drop_capabilities()
        linux.prctl(linux.PR_SET_DUMPABLE, 0)

    def serve(self, channel: socket.socket) -> None:
        """Answer requests until the library closes the channel."""
        operations: dict[str, Callable[..., Any]] = {
            "spawn": self._spawn,
            "poll": self._poll,
            "signal": _signal,
            "count_tasks": self._count_tasks,
            "processes": _processes,
            "write": files.write,
            "snapshot": files.snapshot,
            "changes": self._root.changes,
            "change_times": self._root.change_times,
            "in_image": self._root.in_image,
        }
        signal.signal(signal.SIGCHLD, lambda *_: self._reap())
        while True:
            if not self._plan.cgroup_parent:
                self._watch_memory(channel)
            (name, *arguments), descriptors = wire.receive(channel)
            try:
                reply = ("", operations[name](*arguments, *descriptors))
            except OSError as error:
                reply = (str(error), None)
            for descriptor in descriptors:
                os.close(descriptor)
            wire.send(channel, reply)

    def _watch_memory(self, channel: socket.socket) -> None:
        """Keep watch until a request comes."""
        requests = select.poll()
        requests.register(channel, select.POLLIN)
        while True:
            if time.monotonic() >= self._next_watch:
                pids = _pids()
                memory.kill_largest_until_within(self._plan.memory_bytes, pids)
                # A lone process is held by its own limit.
                self._next_watch = time.monotonic() + (_WATCH_BUSY_SECONDS if len(pids) > 1 else _WATCH_IDLE_SECONDS)
            if requests.poll(1000 * max(0, self._next_watch - time.monotonic())):
                self._next_watch = min(self._next_watch, time.monotonic() + _WATCH_BUSY_SECONDS)
                return

    def _spawn(self, argv: list[bytes], cwd: str, interactive: bool, *streams: int) -> int:
        """Start a program and return its id. Streams: stdin and stdout if interactive, else stdout and stderr."""
        for stream in streams:
            os.set_inheritable(stream, False)
        null = 0  # Our own stdin.
        stdio = (*streams, null) if interactive else (null, *streams)
        try:
            os.chdir(cwd)
        except OSError:
            os.chdir("/")
        # Until its id is recorded, its end must not be handled.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        try:
            pid = os.posix_spawnp(
                argv[0],
                argv,
                self._plan.environment,
                file_actions=[(os.POSIX_SPAWN_DUP2, stdio[number], number) for number in (2, 1, 0)],
                setpgroup=0,
                setsigmask=(),
                setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
            )
            self._exit_codes[pid] = None
        except OSError as error:
            os.write(streams[-1], argv[0] + f": {error.strerror}\n".encode())
            return 0
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        with suppress(OSError):  # When memory runs out, the kernel should pick the agent's processes, not this one.
            write_text(f"/proc/{pid}/oom_score_adj", "1000")
        return pid

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] in self._exit_codes:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self._exit_codes[ended[0]] = code if code >= 0 else 128 - code

    def _poll(self, pid: int) -> int | None:
        self._reap()
        return self._exit_codes.get(pid, _CANNOT_START)

    def _count_tasks(self) -> int:
        """Processes and threads: the kernel's limit counts both."""
        count = 0
        for pid in _pids():
            with suppress(OSError):
                count += os.stat(f"/proc/{pid}/task").st_nlink - 2
        return count


def _limit(kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def _pids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]


def _signal(target: int, number: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(target, number)


def _processes() -> list[tuple[bytes, bytes]]:
    """The `stat` and `cmdline` of each process."""
    found = []
    for pid in _pids():
        with suppress(OSError):
            found.append((files.read(f"/proc/{pid}/stat", 4096), files.read(f"/proc/{pid}/cmdline", 4096)))
    return found
