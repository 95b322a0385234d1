"""String functions. Positions start at 1. `exact` says that the collation tells case apart."""

import hashlib

from agent_envs.envs.db.embedded import collation
from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.embedded.functions.convert import takes_null
from agent_envs.envs.db.embedded.runtime import MAX_VALUE_BYTES

_SOUNDS = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "01230120022455012623010202", strict=True))


def check_length(length: int) -> None:
    """Refuse a value before it is built."""
    if length > MAX_VALUE_BYTES:
        raise error(1301, MAX_VALUE_BYTES)


def concat(*parts: str) -> str:
    return "".join(parts)


@takes_null
def concat_ws(separator: str | None, *parts: str | None) -> str | None:
    return None if separator is None else separator.join(part for part in parts if part is not None)


def replace(text: str, old: str, new: str) -> str:
    if not old:
        return text
    check_length(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def substring(text: str, position: int, length: int = MAX_VALUE_BYTES) -> str:
    start = position - 1 if position > 0 else len(text) + position
    return text[start : start + length] if start >= 0 and length > 0 else ""


def substring_index(text: str, delimiter: str, count: int) -> str:
    if not delimiter or not count:
        return ""
    if count > 0:
        return delimiter.join(text.split(delimiter)[:count])
    return delimiter.join(text.rsplit(delimiter)[count:])


def left(text: str, length: int) -> str:
    return text[: max(length, 0)]


def right(text: str, length: int) -> str:
    return text[-length:] if length > 0 else ""


def ltrim(text: str, padding: str = " ") -> str:
    start = 0
    while padding and text.startswith(padding, start):
        start += len(padding)
    return text[start:]


def rtrim(text: str, padding: str = " ") -> str:
    return reverse(ltrim(reverse(text), reverse(padding)))


def trim(text: str, padding: str = " ") -> str:
    return rtrim(ltrim(text, padding), padding)


def reverse(text: str) -> str:
    return text[::-1]


def upper(text: str) -> str:
    return text.upper() if text.isascii() else "".join(c if len(c.upper()) > 1 else c.upper() for c in text)


def lower(text: str) -> str:
    return text.lower() if text.isascii() else "".join(character.lower()[0] for character in text)


def byte_length(text: str) -> int:
    return len(text.encode())


def char_length(text: str) -> int:
    return len(text)


def repeat(text: str, count: int) -> str:
    check_length(len(text) * count)
    return text * count


def space(count: int) -> str:
    return repeat(" ", count)


def _filling(text: str, length: int, padding: str) -> str:
    if length < 0:
        raise ValueError(length)
    missing = max(length - len(text), 0)
    return repeat(padding, missing // len(padding) + 1)[:missing] if padding else ""


def lpad(text: str, length: int, padding: str) -> str:
    return _filling(text, length, padding) + text[:length]


def rpad(text: str, length: int, padding: str) -> str:
    return text[:length] + _filling(text, length, padding)


def insert(text: str, position: int, length: int, new: str) -> str:
    if not 1 <= position <= len(text):
        return text
    return text[: position - 1] + new + (text[position - 1 + length :] if length >= 0 else "")


def locate(exact: int, needle: str, text: str, start: int = 1) -> int:
    if not exact:
        needle, text = lower(needle), lower(text)
    return text.find(needle, start - 1) + 1 if start > 0 else 0


def instr(exact: int, text: str, needle: str) -> int:
    return locate(exact, needle, text)


def strcmp(exact: int, first: str, second: str) -> int:
    return (first > second) - (first < second) if exact else collation.compare(first, second)


def find_in_set(exact: int, needle: str, items: str) -> int:
    listed = (items if exact else collation.fold(items)).split(",") if items else []
    needle = needle if exact else collation.fold(needle)
    return listed.index(needle) + 1 if needle in listed else 0


@takes_null
def elt(index: int | None, *items: str | None) -> str | None:
    return items[index - 1] if index is not None and 1 <= index <= len(items) else None


@takes_null
def make_set(bits: int | None, *items: str | None) -> str | None:
    return None if bits is None else concat_ws(",", *(item for index, item in enumerate(items) if bits >> index & 1))


def first_byte(text: str) -> int:
    return text.encode()[0] if text else 0


def first_character(text: str) -> int:
    return int.from_bytes(text[:1].encode())


def _bytes(codes: tuple[int, ...]) -> bytes:
    return b"".join(code.to_bytes(4).lstrip(b"\0") or b"\0" for code in codes)


def _as_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise error(3854, "".join(f"\\x{byte:02X}" for byte in data[:6])) from None


def from_codes(*codes: int) -> str:
    return _as_text(_bytes(codes))


def decode_codes(*codes: int) -> str:
    """CHAR(... USING utf8mb4), which is NULL for bytes that are not text."""
    return _bytes(codes).decode()


def hex_text(text: str) -> str:
    return text.encode().hex().upper()


def hex_integer(number: int) -> str:
    return f"{number % 2**64:X}"


def unhex(text: str) -> str:
    return _as_text(bytes.fromhex(text))


def quote(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def soundex(text: str) -> str:
    """MySQL's has no length limit, and drops vowels before it drops repeats."""
    letters = [letter.upper() if letter.isascii() else letter for letter in text if letter.isalpha()]
    if not letters:
        return ""
    code, last = letters[0], _SOUNDS.get(letters[0])
    for letter in letters[1:]:
        if (sound := _SOUNDS.get(letter, "0")) not in ("0", last):
            code, last = code + sound, sound
    return code.ljust(4, "0")


def narrowed(text: str, encoding: str) -> str:
    """The text with a question mark for each character that the encoding lacks."""
    return text.encode(encoding, "replace").decode(encoding)
