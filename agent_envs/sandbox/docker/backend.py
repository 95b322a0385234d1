"""A sandbox that is a Docker container."""

import base64
import json
import os
import posixpath
import threading
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from agent_envs.core.errors import BackendError
from agent_envs.sandbox.base import Sandbox
from agent_envs.sandbox.docker import archive
from agent_envs.sandbox.docker.container import Container, Exec
from agent_envs.sandbox.docker.engine import REPLY_SECONDS, engine_errors
from agent_envs.sandbox.model import Entry, Limits, ProcessInfo, Stop, WriteError
from agent_envs.sandbox.process import Process, parse_processes

_DISK_CHECK_SECONDS = 1.0
_SLACK_BYTES = 2**20  # One file stopped by the limit on file size is no reason to kill.
_MODIFIED, _ADDED = 0, 1
_FOLDER_BIT = 1 << 31
# The engine reports these as its own errors, but they mean that the agent has left nothing at the path.
_NOTHING_THERE = ("not a directory", "too many links", "too many levels", "file name too long")


class DockerSandbox(Sandbox):
    has_users = True

    def __init__(self, api: Any, image: str, runtime: str | None, limits: Limits, cwd: str) -> None:
        super().__init__(limits, cwd)
        self._container = Container(api, image, runtime, limits)
        self._disk = _DiskWatch(self._container, limits.disk_bytes)
        self._finalizer = weakref.finalize(self, _discard, self._container, self._disk, os.getpid())
        self._disk.start()

    def processes(self) -> list[ProcessInfo]:
        fields = self._container.ask("processes")
        return parse_processes(zip(fields[::2], fields[1::2], strict=False))

    def spawn(self, argv: Sequence[str], cwd: str, *, interactive: bool) -> Process:
        return Exec(self._container, argv, cwd, interactive)

    def signal(self, target: int, name: str) -> None:
        self._container.ask(f"signal {target} {name}")

    def count_tasks(self) -> int:
        return int(self._container.ask("count")[0])

    def breach(self) -> Stop:
        if self._disk.overflowed.is_set():
            self._disk.overflowed.clear()
            return "disk"
        return super().breach()

    def _write(self, entries: list[Entry]) -> None:
        try:
            with engine_errors("write files"):
                self._container.api.put_archive(self._container.id, "/", archive.pack(entries))
        except BackendError as error:
            self._container.ask("ready")  # If the container is gone, that is the error to report.
            raise WriteError(str(error)) from error

    def _snapshot(self, path: str) -> Iterable[Entry]:
        with engine_errors(f"read {path}"), self._request_archive("GET", path) as response:
            if response.ok:
                return archive.unpack(response.raw, path, 2 * self.limits.disk_bytes)
            if response.status_code != 404 and not any(cause in response.text for cause in _NOTHING_THERE):
                response.raise_for_status()
        self._container.ask("ready")  # A missing container gives 404 too.
        return []

    def _changes(self) -> dict[str, bool]:
        with engine_errors("list changed files"):
            kinds = {change["Path"]: change["Kind"] for change in self._container.api.diff(self._container.id) or []}
            parents = {posixpath.dirname(path) for path in kinds}
            return {
                path: kind == _ADDED
                for path, kind in kinds.items()
                if path not in parents and not (kind == _MODIFIED and self._is_folder(path))
            }

    def _is_folder(self, path: str) -> bool:
        with self._request_archive("HEAD", path) as response:
            status = response.headers.get("X-Docker-Container-Path-Stat")
        return bool(status and json.loads(base64.b64decode(status))["mode"] & _FOLDER_BIT)

    def _request_archive(self, method: str, path: str) -> Any:
        """The SDK has no call for HEAD, and gives no way to stop reading an archive early."""
        api = self._container.api
        url = f"{api.base_url}/v{api.api_version}/containers/{self._container.id}/archive"
        query, headers = {"path": path.encode(errors="surrogateescape")}, {"Accept-Encoding": "identity"}
        return api.request(method, url, params=query, headers=headers, stream=True, timeout=REPLY_SECONDS)

    def _had_command(self, path: str) -> bool:
        return path in self._stock_commands

    @cached_property
    def _stock_commands(self) -> set[str]:
        return {path.decode(errors="replace") for path in self._container.ask("stock")}

    def _destroy(self) -> None:
        self._finalizer()


class _DiskWatch(threading.Thread):
    """Kills everything when the container's files grow past the limit. Few storage drivers can set a quota."""

    def __init__(self, container: Container, limit: int) -> None:
        super().__init__(name="agent-envs disk watch", daemon=True)
        self.overflowed = threading.Event()
        self.finished = threading.Event()
        self._container = container
        self._limit = limit

    def run(self) -> None:
        allowed = self._limit + _SLACK_BYTES
        while not self.finished.wait(_DISK_CHECK_SECONDS):
            with suppress(OSError, BackendError):  # The sandbox's own calls report a failing engine.
                for row in self._container.api.containers(size=True, filters={"id": self._container.id}):
                    size = row.get("SizeRw", 0)
                    if size > allowed:
                        self.overflowed.set()
                        self._container.ask("signal -1 KILL")
                    # Only further growth counts, so that the agent can still look around and clean up.
                    allowed = max(size, self._limit + _SLACK_BYTES)


def _discard(container: Container, disk: _DiskWatch, owner: int) -> None:
    if os.getpid() == owner:
        disk.finished.set()
        container.remove()
