"""Reading JSON documents by path."""

import json
import re
from typing import Any

from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.embedded.functions.documents import json_array, json_object, json_quote, ordered_keys, parsed
from agent_envs.envs.db.embedded.functions.strings import check_length
from agent_envs.envs.db.engine import NotEmulated

_STEP = re.compile(
    r"""\s*+(?:\.(?P<key>[^\W\d][\w$]*+|"[^"\\]*+"|\*)
    |\[\s*+(?:(?P<index>[0-9]{1,9}|\*)|last(?:\s*+-\s*+(?P<back>[0-9]{1,9}))?)\s*+\])""",
    re.VERBOSE,
)
_TYPES = {dict: "OBJECT", list: "ARRAY", str: "STRING", int: "INTEGER", float: "DOUBLE", bool: "BOOLEAN"}
_MAX_DEPTH = 100
# One call cannot be interrupted, so its work is bounded.
_MAX_PAIRS = 1_000_000


def _write(value: Any, depth: int = 0) -> str:
    if depth > _MAX_DEPTH:
        raise error(3157)
    if isinstance(value, list):
        return json_array(*(_write(item, depth + 1) for item in value))
    if isinstance(value, dict):
        return json_object(*(part for key, item in value.items() for part in (key, _write(item, depth + 1))))
    return json_quote(value) if isinstance(value, str) else json.dumps(value)


def _follow(value: Any, step: re.Match[str]) -> list[Any]:
    if key := step["key"]:
        members = value if isinstance(value, dict) else {}
        return [
            members[name] for name in (ordered_keys(members) if key == "*" else [key.strip('"')]) if name in members
        ]
    if step["index"] == "*":
        return value if isinstance(value, list) else []
    items = value if isinstance(value, list) else [value]
    index = int(step["index"]) if step["index"] else len(items) - 1 - int(step["back"] or 0)
    return items[index : index + 1] if index >= 0 else []


def _find(document: Any, path: str) -> list[Any]:
    path, found, position = path.strip(), [document], 1
    if not path.startswith("$"):
        raise error(3143, position)
    while position < len(path):
        if not (step := _STEP.match(path, position)):
            raise NotEmulated("this JSON path") if "**" in path or " to " in path else error(3143, position)
        found, position = [item for value in found for item in _follow(value, step)], step.end()
    return found


def json_extract(text: str, *paths: str) -> str | None:
    document = parsed(text, "json_extract")
    found, length = [], 0
    for path in paths:
        for value in _find(document, path):
            found.append(_write(value))
            check_length(length := length + len(found[-1]))
    if not found:
        return None
    return json_array(*found) if paths[1:] or "*" in paths[0] else found[0]


def json_unquote(text: str) -> str:
    return str(parsed(text, "json_unquote")) if len(text) > 1 and text[0] == text[-1] == '"' else text


def to_json(text: str) -> str:
    return _write(parsed(text, "cast_as_json"))


def json_type(text: str) -> str:
    return _TYPES.get(type(parsed(text, "json_type")), "NULL")


def json_length(text: str, path: str = "$") -> int | None:
    found = _find(parsed(text, "json_length"), path)
    if not found:
        return None
    value = found if "*" in path else found[0]
    return len(value) if isinstance(value, list | dict) else 1


def json_keys(text: str, path: str = "$") -> str | None:
    found = _find(parsed(text, "json_keys"), path)
    return _write(ordered_keys(found[0])) if found and isinstance(found[0], dict) else None


def _contains(whole: Any, part: Any, depth: int = 0) -> bool:
    if depth > _MAX_DEPTH:
        raise error(3157)
    if isinstance(whole, list):
        wanted = part if isinstance(part, list) else [part]
        return all(any(_contains(item, each, depth + 1) for item in whole) for each in wanted)
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(key in whole and _contains(whole[key], each, depth + 1) for key, each in part.items())
    return bool(whole == part) and isinstance(whole, bool) == isinstance(part, bool)


def json_contains(text: str, candidate: str, path: str = "$") -> bool | None:
    found = _find(parsed(text, "json_contains"), path)
    if len(text) * len(candidate) > _MAX_PAIRS:
        raise NotEmulated("JSON_CONTAINS of documents this large")
    return _contains(found[0], parsed(candidate, "json_contains")) if found else None
