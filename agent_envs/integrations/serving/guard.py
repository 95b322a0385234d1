"""Decides which requests reach a server."""

import base64
import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

#: Enough for the longest reply that an environment reads, with every character escaped.
MAX_REQUEST_BYTES = 32 * 2**20


class Guard:
    """ASGI middleware that turns away other sites' pages, oversized requests, and clients without the token.

    With no token, a request must be addressed to a loopback name, which defeats DNS rebinding.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        if refusal is None:
            await self.app(scope, _limited(receive) if scope["type"] == "http" else receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before the handshake, this answers 403.
        else:
            await refusal(scope, receive, send)

    def _refusal(self, headers: Headers) -> PlainTextResponse | None:
        host = headers.get("host", "")
        own_origins = (None, f"http://{host}", f"https://{host}")
        if headers.get("origin") not in own_origins or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return PlainTextResponse("Pages of other origins may not use this server.", 403)
        if not self.token:
            if not is_loopback(_hostname(host)):
                return PlainTextResponse("Without a token, this server answers only to a loopback name.", 421)
        elif not secrets.compare_digest(_offered_token(headers.get("authorization", "")), self.token.encode()):
            return PlainTextResponse(
                "Send the header Authorization: Bearer TOKEN.", 401, {"WWW-Authenticate": "Bearer"}
            )
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return PlainTextResponse(f"A request may have at most {MAX_REQUEST_BYTES:,} bytes.", 413)
        return None


def is_loopback(host: str) -> bool:
    """Whether this is `localhost` or a loopback address. No other name is trusted to resolve to one."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _hostname(host_header: str) -> str:
    try:
        return urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        return ""


def _offered_token(authorization: str) -> bytes:
    """A bearer token, or the password of `http://name:TOKEN@host`, for clients that take nothing but an address."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode("latin-1")
    try:
        return base64.b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _limited(receive: Receive) -> Receive:
    """Cuts off a body that did not declare its length and outgrows the limit."""
    received = 0

    async def limited() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        return message if received <= MAX_REQUEST_BYTES else {"type": "http.disconnect"}

    return limited
