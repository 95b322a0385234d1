"""The port that a server listens on."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from agent_envs.core.errors import InputError, SetupError
from agent_envs.integrations.serving.guard import MAX_REQUEST_BYTES, Guard, is_loopback

_SHUTDOWN_SECONDS = 5


class Listener:
    """A bound port, which serves an app behind a `Guard`.

    Args:
        host: The address to bind. Any but a loopback address requires a token.
        port: 0 takes a free one.
        token: What clients must send as `Authorization: Bearer TOKEN`.
    """

    def __init__(self, host: str = "127.0.0.1", port: int = 0, token: str | None = None) -> None:
        self.token = (token or "").strip() or None
        if not (self.token or is_loopback(host)):
            raise InputError(
                f"Serving on {host!r}, which is not a loopback address, requires a token: "
                "set AGENT_ENVS_TOKEN or pass --token."
            )
        ipv6 = ":" in host
        try:
            self._socket = socket.create_server((host, port), family=socket.AF_INET6 if ipv6 else socket.AF_INET)
        except OSError as error:
            raise SetupError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
        # Connections inherit this. Without it, each HTTP response waits 40 ms for a delayed acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{f'[{host}]' if ipv6 else host}:{self._socket.getsockname()[1]}"

    def serve(self, app: ASGIApp) -> None:
        """Serve until the process is told to stop."""
        self._server(app).run([self._socket])

    @contextmanager
    def in_background(self, app: ASGIApp) -> Iterator[str]:
        """Serve from a thread for the length of a `with` block, which gets the address."""
        server = self._server(app)
        thread = threading.Thread(target=server.run, args=([self._socket],), daemon=True)
        thread.start()
        try:
            yield self.url
        finally:
            server.should_exit = True
            thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._socket.close()

    def _server(self, app: ASGIApp) -> uvicorn.Server:
        config = uvicorn.Config(
            Guard(app, self.token),
            log_config=None,
            access_log=False,
            proxy_headers=False,
            ws_max_size=MAX_REQUEST_BYTES,
            ws_per_message_deflate=False,
            # A client whose event loop is busy generating cannot answer pings. The idle timeout finds dead ones.
            ws_ping_interval=None,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        return uvicorn.Server(config)
