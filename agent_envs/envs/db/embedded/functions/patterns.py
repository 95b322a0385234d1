"""LIKE and regular expressions."""

import math
import re
from functools import lru_cache
from itertools import islice
from typing import Any

from agent_envs.envs.db.embedded.collation import fold
from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.embedded.functions.strings import check_length
from agent_envs.envs.db.engine import NotEmulated

_MATCH_SECONDS = 0.25
_MAX_PATTERN = 2000
# The regex package unrolls counted repeats, so nested ones multiply.
_MAX_UNROLLED = 500_000
#: MySQL's error for each sign in the regex package's message.
_FAULTS = {"min repeat": 3693, "range": 3697, "set": 3696, ")": 3691, "paren": 3691}
_COUNTED = re.compile(r"\{\s*([0-9]{1,9})")
_CODE_POINT = re.compile(r"\\x\{([0-9A-Fa-f]{1,6})\}")
_REPLACEMENT = re.compile(r"\\(.)|\$([0-9])", re.DOTALL)


@lru_cache(maxsize=64)
def _like_parts(pattern: str, escape: str) -> list[list[str | None]]:
    """The stretches between percent signs, as characters, with None for an underscore."""
    if len(pattern) > _MAX_PATTERN:
        raise NotEmulated("a pattern this long")
    parts: list[list[str | None]] = [[]]
    characters = iter(pattern)
    for character in characters:
        if character == escape:
            parts[-1].append(next(characters, escape))
        elif character == "%":
            parts.append([])
        else:
            parts[-1].append(None if character == "_" else character)
    return parts


@lru_cache(maxsize=64)
def _like_pattern(pattern: str, escape: str) -> re.Pattern[str]:
    first, *rest = ("".join(re.escape(c) if c else "." for c in part) for part in _like_parts(pattern, escape))
    # Atomic groups take the earliest place of each middle part, so matching never backtracks.
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    return re.compile(f"{first}{middle}.*{rest[-1]}" if rest else first, re.DOTALL)


def _fold_each(text: str) -> str:
    """LIKE compares character by character, so ß is not ss."""
    if text.isascii():
        return text.lower()
    return "".join(folded if len(folded := fold(character)) == 1 else character.lower()[0] for character in text)


def like(exact: int, text: str, pattern: str, escape: str) -> bool:
    if not exact:
        text, pattern, escape = _fold_each(text), _fold_each(pattern), escape.lower()
    inner = pattern[1:-1]
    if len(pattern) > 1 and pattern[0] == pattern[-1] == "%" and not any(mark in inner for mark in ("%", "_", escape)):
        return inner in text
    return _like_pattern(pattern, escape).fullmatch(text) is not None


@lru_cache(maxsize=32)
def _compile(pattern: str, options: str) -> Any:
    import regex

    if not pattern or "[[:<:]]" in pattern or "[[:>:]]" in pattern:
        raise error(3685)
    pattern = _CODE_POINT.sub(lambda found: f"\\U{found[1]:0>8}", pattern)
    unrolled = len(pattern) * math.prod(max(int(count), 1) for count in _COUNTED.findall(pattern[:_MAX_PATTERN]))
    if len(pattern) > _MAX_PATTERN or unrolled > _MAX_UNROLLED:
        raise NotEmulated("a regular expression this large")
    flags = regex.IGNORECASE if options.rfind("i") > options.rfind("c") else 0
    flags |= (regex.MULTILINE if "m" in options else 0) | (regex.DOTALL if "n" in options else 0)
    try:
        return regex.compile(pattern, flags, cache_pattern=False)
    except (regex.error, RecursionError) as failure:
        raise error(next((code for sign, code in _FAULTS.items() if sign in str(failure)), 3688)) from None


def _matches(exact: int, text: str, pattern: str, position: int, count: int | None, options: str) -> list[Any]:
    if not 1 <= position <= len(text) + 1:
        raise error(3686)
    compiled = _compile(pattern, ("c" if exact else "i") + options)
    try:
        return list(islice(compiled.finditer(text, position - 1, timeout=_MATCH_SECONDS), count))
    except (TimeoutError, MemoryError):
        raise error(3699) from None


def _match(exact: int, text: str, pattern: str, position: int, occurrence: int, options: str) -> Any:
    occurrence = max(occurrence, 1)
    found = _matches(exact, text, pattern, position, occurrence, options)
    return found[-1] if len(found) == occurrence else None


def regexp_like(exact: int, text: str, pattern: str, options: str = "") -> bool:
    return _match(exact, text, pattern, 1, 1, options) is not None


def regexp_substr(exact: int, text: str, pattern: str, position: int = 1, nth: int = 1, options: str = "") -> Any:
    found = _match(exact, text, pattern, position, nth, options)
    return found and found[0]


def regexp_instr(
    exact: int, text: str, pattern: str, position: int = 1, nth: int = 1, after: int = 0, options: str = ""
) -> int:
    found = _match(exact, text, pattern, position, nth, options)
    return int(found.span()[bool(after)]) + 1 if found else 0


def regexp_replace(
    exact: int, text: str, pattern: str, replacement: str, position: int = 1, nth: int = 0, options: str = ""
) -> str:
    found = _matches(exact, text, pattern, position, nth if nth > 0 else None, options) if text else []
    pieces, end, length = [], 0, 0
    for match in found[max(nth - 1, 0) :]:
        pieces += [text[end : match.start()], _expand(replacement, match)]
        end = match.end()
        length += max(len(pieces[-1]), len(replacement))
        check_length(length)
    return "".join(pieces) + text[end:]


def _expand(replacement: str, match: Any) -> str:
    def substitute(mark: re.Match[str]) -> str:
        if mark[1]:
            return mark[1]
        if int(mark[2]) > len(match.groups()):
            raise error(3686)
        return match[int(mark[2])] or ""

    if "$" not in replacement and "\\" not in replacement:
        return replacement
    check_length(replacement.count("$") * len(match[0]))
    return _REPLACEMENT.sub(substitute, replacement)
