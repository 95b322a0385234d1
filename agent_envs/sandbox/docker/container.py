"""One container: its limits, its first process, and the processes started in it."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent_envs.core.errors import BackendError
from agent_envs.sandbox.base import ENVIRONMENT, HOSTNAME, PROCESS_HEADROOM
from agent_envs.sandbox.docker.engine import LABEL, REPLY_SECONDS, Stream, engine_errors
from agent_envs.sandbox.model import Limits
from agent_envs.sandbox.process import STDOUT, Process

_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "NET_BIND_SERVICE"]
_CONTROL_SCRIPT = Path(__file__).with_name("control.sh").read_text().encode()
# It waits for a line first, since the SDK loses output that arrives together with the response's headers.
_WRAPPER = """
read -r; echo $$; trap '' XFSZ
{ echo 1000 >/proc/self/oom_score_adj; cd -- "$1" || cd /; } 2>/dev/null
shift; unset OLDPWD
"""
_AS_SCRIPT = 'exec "$@" </dev/null'
_AS_SHELL = 'exec 2>/dev/null; chmod 622 /proc/$$/fd/1; exec "$@"'  # So that any user can open /dev/stdout.
_POLL_SECONDS = 0.1
_CANNOT_START = 127


class Container:
    """It lives for as long as its first process's stdin is open, and then removes itself."""

    def __init__(self, api: Any, image: str, runtime: str | None, limits: Limits) -> None:
        self.api = api
        self._lock = threading.Lock()
        with engine_errors("start a container"):
            self.id: str = api.create_container_from_config(_config(api, image, runtime, limits))["Id"]
            try:
                self._control = Stream(api.attach_socket(self.id, {"stdin": 1, "stdout": 1, "stream": 1}))
                api.start(self.id)
                self._unsent = _CONTROL_SCRIPT
                self.ask("ready")
            except BaseException:
                self.remove()
                raise

    def ask(self, request: str) -> list[bytes]:
        """The fields of the first process's answer to a request."""
        token = os.urandom(8).hex().encode()
        answer = bytearray()
        deadline = time.monotonic() + REPLY_SECONDS
        with self._lock:
            # The first line end closes anything that the agent has written to the same stream.
            self._unsent += b"\n%s %s\n" % (token, request.encode())
            while not answer.endswith(token + b"."):
                if self._control.at_end or time.monotonic() > deadline:
                    raise BackendError("The container is closed or has died.")
                if self._unsent:
                    self._unsent = self._unsent[self._control.send(self._unsent) :]
                for _, data in self._control.receive(_POLL_SECONDS):
                    answer += data
        return bytes(answer).split(token + b",")[1:-1]

    def remove(self) -> None:
        # If this fails, it is gone or going already, or closing its stdin will see to it.
        with suppress(OSError):
            self.api.remove_container(self.id, v=True, force=True)
        if hasattr(self, "_control"):
            self._control.close()


def _config(api: Any, image: str, runtime: str | None, limits: Limits) -> dict[str, Any]:
    host_config = api.create_host_config(
        auto_remove=True,
        network_mode="none",
        extra_hosts={HOSTNAME: "127.0.0.1"},
        runtime=runtime,
        init=False,
        cap_drop=["ALL"],
        cap_add=[*_CAPABILITIES, "AUDIT_WRITE"],  # Without the last, sudo prints a warning.
        mem_limit=limits.memory_bytes,
        memswap_limit=limits.memory_bytes,
        pids_limit=limits.processes + PROCESS_HEADROOM,
        ulimits=[
            {"name": "fsize", "soft": limits.disk_bytes, "hard": limits.disk_bytes},
            {"name": "core", "soft": 0, "hard": 0},
        ],
        log_config={"type": "none"},
    )
    return {
        "Image": image,
        "Entrypoint": ["/bin/bash"],
        "Cmd": ["-s"],
        "User": "0:0",
        "Hostname": HOSTNAME,
        "WorkingDir": "/",
        "Env": [f"{name}={value}" for name, value in ENVIRONMENT.items()],
        "Labels": {LABEL: ""},
        "Healthcheck": {"Test": ["NONE"]},
        "OpenStdin": True,
        "StdinOnce": True,
        "HostConfig": host_config,
    }


class Exec(Process):
    """A process started with `docker exec`."""

    def __init__(self, container: Container, argv: Sequence[str], cwd: str, interactive: bool) -> None:
        self._container, api = container, container.api
        self._ended_at: float | None = None
        wrapper = _WRAPPER + (_AS_SHELL if interactive else _AS_SCRIPT)
        with engine_errors("start a process"):
            self._id = api.exec_create(container.id, ["/bin/bash", "-c", wrapper, "bash", cwd, *argv], stdin=True)
            self._stream = Stream(api.exec_start(self._id, socket=True))
        self._stream.send(b"\n")
        first = b""
        self._early: list[tuple[int, bytes]] = []
        deadline = time.monotonic() + REPLY_SECONDS
        while b"\n" not in first and not self._stream.at_end:
            if time.monotonic() > deadline:
                raise BackendError("Docker could not start a process in time.")
            for stream, data in self._stream.receive(_POLL_SECONDS):
                if stream == STDOUT:
                    first += data
                else:
                    self._early.append((stream, data))
        line, _, rest = first.partition(b"\n")
        # Anything but a number is the engine's complaint: the agent has broken bash.
        self.pid = int(line) if line.isdigit() else 0
        self._early.append((STDOUT, rest if self.pid else first))

    def send(self, data: bytes) -> int:
        return self._stream.send(data)

    def receive(self, timeout: float) -> list[tuple[int, bytes]]:
        if self.at_end:
            time.sleep(min(timeout, 0.001))
        pieces, self._early = self._early or self._stream.receive(timeout), []
        self.at_end = self._stream.at_end
        return pieces

    def poll(self) -> int | None:
        if not self.pid:
            return _CANNOT_START
        if self._ended_at is None:
            # The engine can take seconds to notice, while an earlier process's background jobs hold its streams.
            if self._container.ask(f"alive {self.pid}"):
                return None
            self._ended_at = time.monotonic()
        if not self.at_end and time.monotonic() < self._ended_at + _POLL_SECONDS:
            return None  # Its last output may still be on the way.
        with engine_errors("inspect a process"):
            while (state := self._container.api.exec_inspect(self._id))["Running"]:
                if time.monotonic() > self._ended_at + REPLY_SECONDS:
                    raise BackendError("Docker did not report the end of a process.")
                time.sleep(0.01)
        return int(state["ExitCode"])

    def close(self) -> None:
        self._stream.close()
