"""Number bases, bits and checksums."""

import base64
import hashlib
import zlib
from itertools import takewhile

from agent_envs.envs.db.embedded.functions.convert import storable

_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_WORD = 2**64


def change_base(text: str, source: int, target: int) -> str | None:
    if not text or not (2 <= abs(source) <= 36 and 2 <= abs(target) <= 36):
        return None
    text = text.strip().upper()
    digits = "".join(takewhile(_DIGITS[: abs(source)].__contains__, text.lstrip("+-0")[:65]))
    number = min(int(digits or "0", abs(source)), _WORD - 1) * (-1 if text.startswith("-") else 1) % _WORD
    negative = target < 0 and number >= _WORD // 2
    number, written = _WORD - number if negative else number, ""
    while number:
        number, digit = divmod(number, abs(target))
        written = _DIGITS[digit] + written
    return "-" * negative + (written or "0")


def in_binary(text: str) -> str | None:
    return change_base(text, 10, 2)


def in_octal(text: str) -> str | None:
    return change_base(text, 10, 8)


def bitwise(symbol: str, left: int, right: int) -> int | str:
    left, right = left % _WORD, right % _WORD
    places = min(right, 64)
    results = {"&": left & right, "|": left | right, "^": left ^ right, "<<": left << places, ">>": left >> places}
    return storable(results[symbol] % _WORD)


def bit_count(number: int) -> int:
    return (number % _WORD).bit_count()


def bit_length(text: str) -> int:
    return 8 * len(text.encode())


def crc32(text: str) -> int:
    return zlib.crc32(text.encode())


def sha1(text: str) -> str:
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest()


def sha2(text: str, bits: int) -> str:
    return hashlib.new(f"sha{bits or 256}", text.encode()).hexdigest()


def to_base64(text: str) -> str:
    return base64.encodebytes(text.encode()).decode().rstrip("\n")
