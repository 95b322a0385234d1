"""utf8mb4_0900_ai_ci: blind to case and accents, with punctuation before digits before letters."""

import unicodedata
from functools import lru_cache
from typing import Any

# Characters below the digits, in the order of MySQL's WEIGHT_STRING.
_SYMBOLS = "\t\n\v\f\r _-‐‒–—―,;:!¡?¿.·'‘’‚\"“”„«»()[]{}§¶@*/\\&#%†‡•′`´^°©®→+±÷×<=>¬|~−⁄★✓¢$£¥€"
_WEIGHTS = {symbol: f"\0{chr(rank)}" for rank, symbol in enumerate(_SYMBOLS, 1)}
_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "ħ": "h", "ı": "i\U0010ffff"}
_CACHED_LENGTH = 200


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        parts = chr(code) if chr(code) in _WEIGHTS else unicodedata.normalize("NFKD", chr(code)).casefold()
        folded = "".join(_LETTERS.get(part, part) for part in parts if not _ignored(part))
        if code < 0x3000:
            self[code] = folded
        return folded


def _ignored(character: str) -> bool:
    return character not in _WEIGHTS and unicodedata.category(character) in ("Mn", "Cf", "Cc")


_FOLDING = _Folding()
_ORDERING = str.maketrans(_WEIGHTS)


def fold(text: str) -> str:
    """A form in which texts that the collation holds equal are the same."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def sort_key(text: str) -> str:
    return fold(text).translate(_ORDERING)


_cached_key = lru_cache(maxsize=2048)(sort_key)


def compare(left: str, right: str) -> int:
    if left == right:
        return 0
    key = _cached_key if len(left) + len(right) < _CACHED_LENGTH else sort_key
    left, right = key(left), key(right)
    return (left > right) - (left < right)


def value_key(value: Any, collated: bool) -> tuple[int, Any]:
    """Sorts any of SQLite's values as SQLite would: NULL, numbers, text."""
    if isinstance(value, str):
        return 2, sort_key(value) if collated else value
    return (0, 0) if value is None else (1, value)
