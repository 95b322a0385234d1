"""Replies as the authors of CordisBench parse them, quirks included."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from agent_envs.envs.cordis.questions.question import INTEGER, STRING_SET

_ANSWER_PHRASE = re.compile(r"answer\s*+(?:is|[:=])", re.IGNORECASE)
_FLAT_BRACES = re.compile(r"\{[^{}]*+\}")
_WHOLE_INTEGER = re.compile(r"[-+]?\d+")
_DIGIT_RUN = re.compile(r"(?<![\w.])[-+]?\d[\d,]*+")
_TOUCHING = re.compile(r"[\w.]")
_SCALARS = (str, int, float, bool)


def parse_reply(reply: str, answer_type: str, observables: Sequence[str] = ()) -> Any:
    """The answer in a reply, or None. A set comes back as a sorted list."""
    reply = reply.strip()
    phrase = _ANSWER_PHRASE.search(reply)
    text = (reply[phrase.end() :].strip() if phrase else "") or reply
    if answer_type == INTEGER:
        return _integer(reply, text)
    items = next((value for value in map(_json, _array_candidates(text)) if isinstance(value, list)), None)
    if answer_type == STRING_SET:
        if items is None:
            lists = (_json(f"[{braces[1:-1]}]") for braces in _brace_candidates(text))
            items = next((value for value in lists if isinstance(value, list)), None)
        if items is None or not all(isinstance(item, _SCALARS) for item in items):
            return None
        return sorted(set(map(str, items)))
    if not _is_flat(items):
        found = next((value for value in map(_json, _brace_candidates(text)) if isinstance(value, dict)), {})
        items = [found[key] for key in observables] if found and set(found) == set(observables) else None
    return items if _is_flat(items) else None


def _is_flat(items: list[Any] | None) -> bool:
    return items is not None and all(item is None or isinstance(item, _SCALARS) for item in items)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _whole_and_last_line(text: str) -> list[str]:
    return [text, text.splitlines()[-1].strip()] if text else []


def _array_candidates(text: str) -> list[str]:
    return [*_whole_and_last_line(text), text[text.find("[") : text.rfind("]") + 1] if "[" in text else ""]


def _brace_candidates(text: str) -> Iterator[str]:
    yield from (part for part in _whole_and_last_line(text) if part.startswith("{") and part.endswith("}"))
    yield from dict.fromkeys(reversed(_FLAT_BRACES.findall(text)))


def _integer(reply: str, text: str) -> int | None:
    digits = reply.replace(",", "")
    if not _WHOLE_INTEGER.fullmatch(digits):
        digits = ""
        for run in _DIGIT_RUN.finditer(text):
            # A run that touches a letter or a full stop still counts up to its last comma.
            digits = (run[0].rpartition(",")[0] if _TOUCHING.match(text, run.end()) else run[0]) or digits
    try:
        return int(digits.replace(",", ""))
    except ValueError:
        return None
