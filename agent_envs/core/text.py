"""Small operations on the text that agents send."""

import re

from agent_envs.core.errors import Rejected

MAX_REPLY_LENGTH = 4_000_000

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def well_formed(text: str) -> str:
    """Replace lone surrogates, which no file, pipe or database accepts, with `?`."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def printable(text: str) -> str:
    """Text that is safe for a terminal: control characters, which could move the cursor or worse, are spelt out."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", well_formed(text).replace("\r\n", "\n"))


def excerpt(text: object, limit: int = 80) -> str:
    """The start of an agent's text, for quoting in an observation that must stay short."""
    shown = str(text)
    return shown if len(shown) <= limit else shown[:limit] + "..."


def without_reasoning(reply: str) -> str:
    """Remove `<think>` blocks. A lone closing tag ends reasoning that the chat template opened."""
    if "<" not in reply:
        return reply
    visible: list[str] = []
    start: int | None = 0
    for tag in _THINK_TAG.finditer(reply):
        if tag[1]:
            if start is not None:
                visible.clear()
            start = tag.end()
        elif start is not None:
            visible.append(reply[start : tag.start()])
            start = None
    if start is None:
        raise Rejected("invalid_format", "The <think> block is never closed, so the reply has no action.")
    return "".join(visible) + reply[start:]
