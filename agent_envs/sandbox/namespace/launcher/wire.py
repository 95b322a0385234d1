"""Messages between the library and a sandbox's first process: plain values, with open descriptors."""

import marshal
import socket
from collections.abc import Sequence
from typing import Any

_HEADER_BYTES = 8
_MAX_DESCRIPTORS = 3


def send(channel: socket.socket, message: Any, descriptors: Sequence[int] = ()) -> None:
    body = marshal.dumps(message)
    packet = len(body).to_bytes(_HEADER_BYTES) + body
    sent = socket.send_fds(channel, [packet], descriptors) if descriptors else 0
    if sent < len(packet):
        channel.sendall(memoryview(packet)[sent:])


def receive(channel: socket.socket) -> tuple[Any, list[int]]:
    """The next message and its descriptors. Raises EOFError when the other side has gone."""
    header, descriptors, _, _ = socket.recv_fds(channel, _HEADER_BYTES, _MAX_DESCRIPTORS)
    if len(header) < _HEADER_BYTES:
        raise EOFError
    body = bytearray(int.from_bytes(header))
    missing = memoryview(body)
    while missing:
        count = channel.recv_into(missing)
        if not count:
            raise EOFError
        missing = missing[count:]
    return marshal.loads(body), descriptors
