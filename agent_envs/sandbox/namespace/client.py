"""This process's launcher, and the channels to the sandboxes that it forks."""

import atexit
import os
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agent_envs.core.errors import BackendError, SetupError
from agent_envs.sandbox.namespace import host
from agent_envs.sandbox.namespace.launcher import wire
from agent_envs.sandbox.namespace.launcher.plan import Plan

_REPLY_SECONDS = 120


def launcher_command(module: str, *arguments: object) -> list[str]:
    """The command that calls `main` of one of the launcher's modules in a bare interpreter."""
    code = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); from launcher.{module} import main"
    return [sys.executable, "-I", "-S", "-X", "utf8", "-c", f"{code}; main(*{arguments!a})"]


class Channel:
    """Requests to one sandbox's first process. The sandbox ends when this is closed or collected."""

    def __init__(self) -> None:
        self._socket, self.far_end = socket.socketpair()
        self._socket.settimeout(_REPLY_SECONDS)
        self.far_end.setblocking(True)  # Whatever the default timeout of sockets is.
        self.close = weakref.finalize(self, self._socket.close)

    def wait_until_ready(self) -> None:
        if failure := self._exchange()[0]:
            self.close()
            raise SetupError(host.explain(failure))

    def call(self, *request: object, descriptors: Sequence[int] = (), error: type[Exception] = BackendError) -> Any:
        failure, value = self._exchange(request, descriptors)
        if failure:
            raise error(f"The sandbox could not {request[0]}: {failure}")
        return value

    def _exchange(self, request: object = None, descriptors: Sequence[int] = ()) -> Any:
        try:
            if request:
                wire.send(self._socket, request, descriptors)
            return wire.receive(self._socket)[0]
        except BaseException as error:
            self.close()  # After any interruption, a late reply would answer the wrong request.
            if isinstance(error, OSError | EOFError):
                raise BackendError(f"The sandbox is closed or has died ({error!r}).") from error
            raise


class _Client:
    """Keeps one sandbox started ahead, so that building the next overlaps with the current episode."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._launcher: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._spare: tuple[Plan, Channel] | None = None
        self._channels: weakref.WeakSet[Channel] = weakref.WeakSet()

    def open(self, plan: Plan) -> Channel:
        with self._lock:
            if self._launcher and self._launcher[0].poll() is not None:
                self.stop()
            try:
                channel = self._spare[1] if self._spare and self._spare[0] == plan else self._request(plan)
                self._spare = None
                self._spare = plan, self._request(plan)
            except OSError as error:
                raise BackendError(f"The sandbox launcher cannot be reached: {error}") from error
        channel.wait_until_ready()
        return channel

    def stop(self) -> None:
        """End the launcher and every sandbox, and wait until they are gone."""
        if launcher := self._launcher:
            self.forget()
            launcher[0].wait()

    def forget(self) -> None:
        """Close this process's ends of all channels."""
        for channel in list(self._channels):
            channel.close()
        if self._launcher:
            self._launcher[1].close()
        self._launcher = self._spare = None

    def after_fork(self) -> None:
        """The child must neither use its parent's sandboxes nor keep them alive."""
        if self._launcher:
            self._launcher[0].poll()  # Not our child, so this marks it as ended.
        self.forget()
        self._lock = threading.Lock()

    def _request(self, plan: Plan) -> Channel:
        self._launcher = self._launcher or _start_launcher()
        channel = Channel()
        self._channels.add(channel)
        with channel.far_end:
            wire.send(self._launcher[1], tuple(plan), [channel.far_end.fileno()])
        return channel


def _start_launcher() -> tuple["subprocess.Popen[bytes]", socket.socket]:
    host.remove_abandoned_cgroups()
    ours, theirs = socket.socketpair()
    ours.setblocking(True)
    theirs.setblocking(True)
    # Some builds of Python find their own library only through this variable.
    environment = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}
    with theirs:
        # In its own session it outlives a kill of our process group just long enough to clean up.
        process = subprocess.Popen(
            launcher_command("main", os.getpid()),
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            cwd="/",
            env=environment,
            start_new_session=True,
        )
    return process, ours


CLIENT = _Client()
atexit.register(CLIENT.stop)
os.register_at_fork(after_in_child=CLIENT.after_fork)
