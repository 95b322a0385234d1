"""A sandbox made of Linux namespaces."""

import io
import os
import select
import signal
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from agent_envs.core.errors import BackendError
from agent_envs.sandbox import base
from agent_envs.sandbox.model import Entry, Limits, ProcessInfo, WriteError
from agent_envs.sandbox.namespace import host
from agent_envs.sandbox.namespace.client import CLIENT, Channel
from agent_envs.sandbox.namespace.launcher.plan import Plan
from agent_envs.sandbox.process import STDERR, STDOUT, Process, parse_processes

_PIPE_BYTES = 2**16
_EXIT_PAUSE_SECONDS = 0.0003


class NamespaceSandbox(base.Sandbox):
    """Runs on `image`, the folder of a root file system, or else on the host's /usr."""

    def __init__(self, limits: Limits, cwd: str, image: Path | None = None) -> None:
        super().__init__(limits, cwd)
        host.require_kernel()
        ids = host.id_map(many=image is not None)
        self.has_users = host.has_users(ids)
        plan = Plan(
            users=ids.users,
            groups=ids.groups,
            image=str(image or ""),
            hidden=host.hidden_folders(),
            hostname=base.HOSTNAME,
            environment=base.ENVIRONMENT,
            processes=limits.processes + base.PROCESS_HEADROOM,
            # Files live in memory, and a full disk must leave room for processes.
            disk_bytes=min(limits.disk_bytes, limits.memory_bytes // 2),
            memory_bytes=limits.memory_bytes,
            cgroup_parent=host.cgroup_parent(),
        )
        self._channel = CLIENT.open(plan)

    def processes(self) -> list[ProcessInfo]:
        return parse_processes(self._channel.call("processes"))

    def spawn(self, argv: Sequence[str], cwd: str, *, interactive: bool) -> Process:
        try:
            return _PipedProcess(self._channel, argv, cwd, interactive)
        except OSError as error:
            raise BackendError(f"No pipe to the sandbox could be made ({error}). Check `ulimit -n`.") from error

    def signal(self, target: int, name: str) -> None:
        self._channel.call("signal", target, signal.Signals[f"SIG{name}"].value)

    def count_tasks(self) -> int:
        return int(self._channel.call("count_tasks"))

    def _write(self, entries: list[Entry]) -> None:
        self._channel.call("write", [tuple(entry) for entry in entries], error=WriteError)

    def _snapshot(self, path: str) -> Iterable[Entry]:
        return map(Entry._make, self._channel.call("snapshot", path, base.SNAPSHOT_BYTES, base.SNAPSHOT_ENTRIES))

    def _changes(self) -> dict[str, bool]:
        return dict(self._channel.call("changes"))

    def _change_times(self) -> dict[str, int]:
        return dict(self._channel.call("change_times"))

    def _had_command(self, path: str) -> bool:
        return bool(self._channel.call("in_image", path))

    def _destroy(self) -> None:
        self._channel.close()


class _PipedProcess(Process):
    def __init__(self, channel: Channel, argv: Sequence[str], cwd: str, interactive: bool) -> None:
        self._channel = channel
        self._events = select.poll()
        self._outputs: dict[int, tuple[int, io.FileIO]] = {}
        self._stdin: io.FileIO | None = None
        far_ends = []
        try:
            if interactive:
                far_end, near_end = os.pipe()
                far_ends.append(far_end)
                os.set_blocking(near_end, False)
                self._stdin = io.FileIO(near_end, "w")
            for stream in (STDOUT,) if interactive else (STDOUT, STDERR):
                near_end, far_end = os.pipe()
                far_ends.append(far_end)
                self._outputs[near_end] = stream, io.FileIO(near_end)
                self._events.register(near_end, select.POLLIN)
                os.fchmod(far_end, 0o622)  # So that any user in the sandbox can open /dev/stdout.
            self.pid = channel.call("spawn", [word.encode() for word in argv], cwd, interactive, descriptors=far_ends)
        except BaseException:
            self.close()
            raise
        finally:
            for far_end in far_ends:
                os.close(far_end)

    def send(self, data: bytes) -> int:
        assert self._stdin is not None
        try:
            return self._stdin.write(data) or 0
        except BrokenPipeError:
            return len(data)

    def receive(self, timeout: float) -> list[tuple[int, bytes]]:
        if self.at_end:
            time.sleep(min(timeout, _EXIT_PAUSE_SECONDS))
            return []
        pieces = []
        for descriptor, _ in self._events.poll(timeout * 1000):
            if data := os.read(descriptor, _PIPE_BYTES):
                pieces.append((self._outputs[descriptor][0], data))
            else:
                self._events.unregister(descriptor)
                self._outputs.pop(descriptor)[1].close()
        self.at_end = not self._outputs
        return pieces

    def poll(self) -> int | None:
        exit_code: int | None = self._channel.call("poll", self.pid)
        return exit_code

    def close(self) -> None:
        if self._stdin:
            self._stdin.close()
        for _, output in self._outputs.values():
            output.close()
