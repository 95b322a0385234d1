"""AgentBench's stock comparisons of an answer with its key. They run here, never in the sandbox."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

_PREFIXES = "KMGTP"
_PAPER_SIZE = re.compile(r"(.*?)(B|Byte|[KMGTP]|)", re.DOTALL)
_SIZE = re.compile(r"([0-9]{1,30}(?:\.[0-9]{1,30})?) ?(?:([KMGTP])(?:i?B)?|B|Bytes?|)", re.IGNORECASE)


def _text(value: str) -> str:
    return value.replace("\r\n", "\n").replace("\r", "\n").strip()


def _scale(prefix: str | None) -> int:
    return 1 << 10 * (_PREFIXES.find(prefix.upper()) + 1) if prefix else 1


def _size(value: str) -> Fraction:
    parts = _SIZE.fullmatch(value.strip())
    if parts is None:
        raise ValueError("not a size")
    return Fraction(parts[1]) * _scale(parts[2])


def _paper_size(value: str) -> int:
    """Upstream reads whole numbers only, and takes the B of `KB` for the whole unit."""
    parts = _PAPER_SIZE.fullmatch(value.strip())
    assert parts is not None
    return int(parts[1]) * _scale(parts[2])


_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "integer-match": lambda answer, key: int(answer) == int(key),
    "string-match": lambda answer, key: _text(answer) == _text(key),
    "size-match": lambda answer, key: _size(answer) == _size(key),
    "containing": lambda answer, key: _text(key) in _text(answer),
    "in": lambda answer, key: bool(_text(answer)) and _text(answer) in _text(key),
}
_PAPER_COMPARISONS = _COMPARISONS | {
    "size-match": lambda answer, key: _paper_size(answer) == _paper_size(key),
    "in": lambda answer, key: _text(answer) in _text(key),
}


@dataclass(frozen=True)
class Checker:
    """A comparison, by the name of upstream's file. A value that it cannot read fails."""

    name: str
    paper: bool = False

    def accepts(self, answer: str, key: str) -> bool:
        try:
            return (_PAPER_COMPARISONS if self.paper else _COMPARISONS)[self.name](answer, key)
        except ValueError:
            return False
