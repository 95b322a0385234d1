"""The connection to Docker, and the streams of its containers."""

import os
import struct
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from agent_envs.core.errors import BackendError, SetupError, require

LABEL = "agent-envs.sandbox"
REPLY_SECONDS = 120

_FRAME_HEADER = struct.Struct(">BxxxI")
_CHUNK_BYTES = 2**16
_SHORTEST_WAIT_SECONDS = 0.001
_ABANDONED_AFTER_SECONDS = 600


def connect() -> Any:
    """This process's low-level client for the engine that DOCKER_HOST names, or for the local one."""
    return _client(os.getpid(), os.environ.get("DOCKER_HOST"))


@cache
def _client(pid: int, host: str | None) -> Any:
    docker = require("docker")
    try:
        api = docker.from_env(timeout=REPLY_SECONDS).api
        # A container removes itself once started; one whose maker was killed before that stays behind.
        for container in api.containers(all=True, filters={"label": LABEL, "status": "created"}):
            if container["Created"] < time.time() - _ABANDONED_AFTER_SECONDS:
                with suppress(docker.errors.APIError):
                    api.remove_container(container["Id"], v=True)
    except (docker.errors.DockerException, OSError) as error:
        raise SetupError(
            f"No Docker engine answers at {host or 'the default socket'}. Start Docker, check that your user may use "
            f"it (`docker ps`), or set DOCKER_HOST. ({error})"
        ) from error
    return api


@contextmanager
def engine_errors(action: str) -> Iterator[None]:
    """Report a failure of the engine as a fault of the backend."""
    from urllib3.exceptions import HTTPError

    try:
        yield
    except (require("docker").errors.DockerException, HTTPError, OSError) as error:
        raise BackendError(f"Docker could not {action}: {getattr(error, 'explanation', None) or error}") from error


class Stream:
    """An attached connection: bytes in, frames of stdout and stderr out."""

    _open: "weakref.WeakSet[Stream]" = weakref.WeakSet()

    def __init__(self, connection: Any) -> None:
        self.at_end = False
        self._connection = connection
        self._socket = getattr(connection, "_sock", connection)  # The SDK wraps some kinds in a read-only file.
        self._received = bytearray()
        self._open.add(self)

    def send(self, data: bytes) -> int:
        """Write what fits, and return how much that was."""
        try:
            self._socket.settimeout(_SHORTEST_WAIT_SECONDS)
            return int(self._socket.send(data[:_CHUNK_BYTES]))
        except TimeoutError:
            return 0
        except OSError:
            return len(data)  # The reader has ended, which `receive` reports.

    def receive(self, timeout: float) -> list[tuple[int, bytes]]:
        try:
            self._socket.settimeout(max(timeout, _SHORTEST_WAIT_SECONDS))
            data = self._socket.recv(_CHUNK_BYTES)
        except TimeoutError:
            return []
        except OSError:
            data = b""
        self.at_end = not data
        self._received += data
        frames = []
        while len(self._received) >= _FRAME_HEADER.size:
            stream, size = _FRAME_HEADER.unpack_from(self._received)
            end = _FRAME_HEADER.size + size
            if len(self._received) < end:
                break
            frames.append((stream, bytes(self._received[_FRAME_HEADER.size : end])))
            del self._received[:end]
        return frames

    def close(self) -> None:
        if response := getattr(self._connection, "_response", None):
            response.close()
        self._connection.close()
        self._socket.close()

    @classmethod
    def release_all(cls) -> None:
        """A forked child must not keep its parent's containers alive."""
        for stream in list(cls._open):
            with suppress(OSError):
                os.close(stream._socket.detach())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=Stream.release_all)
