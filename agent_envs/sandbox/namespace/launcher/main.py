"""The launcher: forks a sandbox for each request, and ends them all when its parent goes."""

import gc
import os
import select
import signal
import socket
from contextlib import suppress
from itertools import count
from typing import NoReturn

from . import linux, wire
from .ids import IdMap, fork_mapped
from .init import Init
from .memory import CGROUP_PREFIX, Cgroup
from .plan import Plan


class Launcher:
    def __init__(self, requests: socket.socket) -> None:
        self._requests = requests
        self._numbers = count()
        self._sandboxes: dict[int, tuple[int, Cgroup | None]] = {}
        self._events = select.poll()
        self._events.register(requests, select.POLLIN)

    def serve(self, parent: int) -> None:
        # A process forked from the parent may hold the channel open, so the parent itself is watched too.
        parent_end = linux.watch_process(parent)
        self._events.register(parent_end, select.POLLIN)
        try:
            while True:
                for descriptor, _ in self._events.poll():
                    if descriptor == parent_end:
                        return
                    if descriptor in self._sandboxes:
                        self._bury(descriptor)
                    else:
                        plan, (channel,) = wire.receive(self._requests)
                        self._launch(Plan(*plan), socket.socket(fileno=channel))
        except (EOFError, ConnectionError):
            return
        finally:
            for pid, _ in self._sandboxes.values():
                os.kill(pid, signal.SIGKILL)
            for descriptor in list(self._sandboxes):
                self._bury(descriptor)

    def _launch(self, plan: Plan, channel: socket.socket) -> None:
        cgroup = None
        with channel:
            try:
                if plan.cgroup_parent:
                    name = f"{CGROUP_PREFIX}{os.getpid()}-{next(self._numbers)}"
                    cgroup = Cgroup(f"{plan.cgroup_parent}/{name}", plan.memory_bytes)
                pid = fork_mapped(linux.NEW_NAMESPACES, IdMap(plan.users, plan.groups))
            except OSError as error:
                if cgroup:
                    cgroup.remove()
                with suppress(OSError):
                    wire.send(channel, (str(error), None))
                return
            if pid == 0:
                _become_init(plan, channel, cgroup)
        end = linux.watch_process(pid)
        self._sandboxes[end] = pid, cgroup
        self._events.register(end, select.POLLIN)

    def _bury(self, end: int) -> None:
        pid, cgroup = self._sandboxes.pop(end)
        os.waitpid(pid, 0)
        self._events.unregister(end)
        os.close(end)
        if cgroup:
            cgroup.remove()


def _become_init(plan: Plan, channel: socket.socket, cgroup: Cgroup | None) -> NoReturn:
    try:
        os.dup2(0, 2)  # From the host's terminal to /dev/null.
        linux.close_all_but(channel.fileno())
        os.setsid()
        channel.set_inheritable(False)
        try:
            if cgroup:
                cgroup.join()
            init = Init(plan)
        except OSError as error:
            wire.send(channel, (str(error), None))
        else:
            wire.send(channel, ("", None))
            init.serve(channel)
    finally:
        os._exit(0)


def main(parent: int) -> None:
    """Serve the requests that arrive on stdin."""
    requests = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    # Process 1 receives only the signals that it handles, and ignored ones would be inherited by the agent's shell.
    for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE, signal.SIGXFSZ}:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    linux.prctl(linux.PR_SET_NAME, b"agent-envs")
    gc.disable()  # A collection would touch, and so copy, every page that the sandboxes share.
    Launcher(requests).serve(parent)
