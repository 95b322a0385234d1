"""Strict mode's checks on a value that goes into a typed column."""

from typing import Any

from agent_envs.envs.db.embedded.errors import Warned, error
from agent_envs.envs.db.embedded.functions.convert import NUMBER, leading_double, takes_null


def fit_text(text: str, size: int, column: str) -> str:
    if len(text.rstrip(" ")) > size:
        raise Warned(text[:size], 1406, column)
    return text[:size]


def whole_number(text: str, kind: str, column: str) -> float:
    """The text as a number, which must be all that it holds."""
    if NUMBER.fullmatch(text.rstrip(" ")):
        return leading_double(text)
    if kind == "double" or (kind == "integer" and NUMBER.match(text)):
        raise Warned(leading_double(text), 1265, column)
    raise Warned(leading_double(text), 1366, kind, text, column, 1)


@takes_null
def not_null(value: Any, column: str) -> Any:
    if value is None:
        raise error(1048, column)
    return value
