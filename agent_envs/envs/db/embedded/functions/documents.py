"""JSON, as MySQL writes it. A document is its text."""

import json
from typing import Any

from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.embedded.functions.convert import takes_null
from agent_envs.envs.db.engine import NotEmulated, SqlError


def json_quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def json_double(number: float) -> str:
    return repr(float(number))


def json_array(*documents: str) -> str:
    return f"[{', '.join(documents)}]"


def ordered_keys(members: dict[str, Any]) -> list[str]:
    """MySQL puts short keys first."""
    return sorted(members, key=lambda key: (len(key.encode()), key.encode()))


@takes_null
def json_object(*parts: Any) -> str:
    """Keys alternate with documents. The last value of each key is kept."""
    members = dict(zip(parts[::2], parts[1::2], strict=True))
    if None in members:
        raise error(3158)
    return "{" + ", ".join(f"{json_quote(key)}: {members[key]}" for key in ordered_keys(members)) + "}"


def parsed(text: str, function: str, number: type | None = None) -> Any:
    try:
        return json.loads(text, parse_int=number, parse_float=number)
    except (ValueError, RecursionError):
        raise error(3141, function) from None


def json_valid(text: str) -> bool:
    try:
        parsed(text, "json_valid")
    except SqlError:
        return False
    return True


def json_elements(text: str) -> str:
    """The rows of JSON_TABLE, as an array of strings for SQLite's json_each."""
    document = parsed(text, "json_table", str)
    items = document if isinstance(document, list) else []
    if not all(item is None or isinstance(item, str) for item in items):
        raise NotEmulated("JSON_TABLE over other values than text and numbers")
    return json.dumps(items, ensure_ascii=False).encode(errors="replace").decode()
