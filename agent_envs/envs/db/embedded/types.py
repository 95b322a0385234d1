"""MySQL's types, which the compiler tracks, and how SQLite holds a value of each.

Decimals are floats, exact to 15 digits. Dates are ISO text and times are seconds. An unsigned integer past SQLite's
range is its digits as text, which SQLite sorts after every number.
"""

from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from agent_envs.envs.db.embedded.functions import convert


class Type(NamedTuple):
    kind: str
    scale: int = 0
    #: Text that is compared as it is, not by the default collation.
    exact: bool = False
    unsigned: bool = False
    #: Text that is a JSON document.
    json: bool = False


NULL = Type("null")
INTEGER = Type("integer")
UNSIGNED = Type("integer", unsigned=True)
DOUBLE = Type("double")
#: A double that is shown to six digits.
FLOAT = Type("double", scale=6)
TEXT = Type("text")
JSON = Type("text", json=True)
#: A decimal that is held as its text, to be shown as it is.
DIGITS = Type("digits")
BINARY = Type("binary", exact=True)
DATE = Type("date")
DATETIME = Type("datetime")
TIME = Type("time")

STRINGS = frozenset({"text", "binary"})
EXACT_NUMBERS = frozenset({"integer", "decimal"})
DATES = frozenset({"date", "datetime"})
MAX_SCALE = 30


def decimal(scale: int) -> Type:
    return Type("decimal", min(max(scale, 0), MAX_SCALE))


def unify(types: Iterable[Type]) -> Type:
    """The type of a CASE, COALESCE or UNION over these."""
    known = {type_ for type_ in types if type_.kind != "null"}
    if len(known) < 2:
        return known.pop() if known else NULL
    kinds = {type_.kind for type_ in known}
    if kinds <= EXACT_NUMBERS:  # Also for signed and unsigned integers, since no integer type holds both.
        return decimal(max(type_.scale for type_ in known))
    if kinds <= {*EXACT_NUMBERS, "double"}:
        return DOUBLE
    if kinds <= DATES:
        return DATETIME
    if kinds == {"time"}:
        return TIME
    return BINARY if "binary" in kinds else Type("text", exact=any(type_.exact for type_ in known))


_PRESENTERS: dict[str, Callable[[Any], Any]] = {
    "integer": int,
    "double": float,
    "digits": Decimal,
    "binary": str.encode,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "time": lambda seconds: timedelta(seconds=seconds),
}


def present(value: Any, type_: Type) -> Any:
    """The value as a MySQL driver returns it."""
    if value is None or type_.kind == "text":
        return value
    if type_.kind == "double" and type_.scale:
        return float(f"{value:.{type_.scale}g}")
    return convert.quantize(value, type_.scale) if type_.kind == "decimal" else _PRESENTERS[type_.kind](value)
