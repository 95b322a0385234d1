"""Literals, and MySQL's implicit conversions."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value, translates
from agent_envs.envs.db.embedded.errors import Warned, error
from agent_envs.envs.db.embedded.functions import convert, dates, json_paths
from agent_envs.envs.db.embedded.parsing import Node
from agent_envs.envs.db.engine import NotEmulated

NULL = Value("NULL", types.NULL)


def literal_sql(value: Any) -> str:
    if not isinstance(value, str):
        return "NULL" if value is None else f"({value!r})"
    if "\0" in value:
        return f"CAST(x'{value.encode().hex()}' AS TEXT)"
    return "'" + value.replace("'", "''") + "'"


def literal_rows(rows: Iterable[Sequence[str]], width: int, scope: Scope) -> str:
    """A query for these rows, whose cells are SQL."""
    written = []
    for row in rows:
        written.append(f"({','.join(row)})")
        scope.statement.spend(len(written[-1]))
    values = ",".join(written) or f"({','.join(['NULL'] * width)})"
    selected = ",".join(f"column{index + 1} AS c{index}" for index in range(width))
    return f"SELECT {selected} FROM (VALUES {values}) LIMIT {len(written)}"


def constant(value: Any, type_: types.Type) -> Value:
    return Value(literal_sql(value), type_, "", value)


@translates(exp.Literal)
def _literal(node: Node, scope: Scope) -> Value:
    text = node.args["this"]
    if node.args["is_string"]:
        scope.statement.runtime.meter.width = max(scope.statement.runtime.meter.width, len(text))
        return constant(text, types.TEXT)
    if text.isdigit() and len(text) < 21 and int(text) < 2**64:
        return constant(convert.storable(int(text)), types.INTEGER if int(text) < 2**63 else types.UNSIGNED)
    if math.isinf(float(text)):
        raise error(1690, "DOUBLE")
    return constant(float(text), types.DOUBLE if "e" in text.lower() else types.decimal(len(text.partition(".")[2])))


@translates(exp.HexString)
def _hex_literal(node: Node, scope: Scope) -> Value:
    try:
        return constant(bytes.fromhex(node.this).decode(), types.BINARY)
    except ValueError:
        raise NotEmulated("binary data that is not text") from None


@translates(exp.Null)
def _null(node: Node, scope: Scope) -> Value:
    return NULL


@translates(exp.Boolean)
def _boolean(node: Node, scope: Scope) -> Value:
    return constant(int(node.this), types.INTEGER)


def _hex_number(value: Value) -> Value | None:
    """A literal such as 0x41 is a number where one is wanted."""
    if value.type is not types.BINARY or value.literal is None:
        return None
    return constant(convert.storable(int.from_bytes(value.literal.encode()[-8:])), types.UNSIGNED)


def unquoted(value: Value, scope: Scope) -> Value:
    """A JSON string as its text, for conversions and comparisons."""
    return Value(scope.call(json_paths.json_unquote, value.sql), types.TEXT) if value.type.json else value


def as_number(value: Value, scope: Scope) -> Value:
    kind = value.type.kind
    if number := _hex_number(value):
        return number
    if kind in types.STRINGS:
        value = unquoted(value, scope)
        function = convert.leading_double if value.column or value.picked else convert.text_to_double
        return Value(scope.call(function, value.sql), types.DOUBLE)
    if kind in types.DATES or kind == "time":
        return Value(f"CAST({scope.call(convert.digits, as_text(value, scope))} AS INTEGER)", types.INTEGER)
    return value


def as_integer(value: Value, scope: Scope, unsigned: bool = False) -> str:
    if value.type.kind in types.STRINGS and not _hex_number(value):
        return scope.call(convert.text_to_integer, unquoted(value, scope).sql, int(unsigned))
    number = as_number(value, scope)
    if number.type.kind == "integer":
        if number.type.unsigned == unsigned:
            return number.sql
        return scope.call(convert.wrap_integer, number.sql, int(unsigned))
    rounded = scope.call(convert.nearest_integer, number.sql, int(number.type.kind == "double"))
    return scope.call(convert.wrap_integer, rounded, 1) if unsigned else rounded


def as_text(value: Value, scope: Scope) -> str:
    match value.type.kind:
        case "integer":
            return f"CAST({value.sql} AS TEXT)"
        case "decimal":
            return scope.call(convert.decimal_text, value.sql, value.type.scale)
        case "double":
            return scope.call(convert.double_text, value.sql, value.type.scale)
        case "time":
            return scope.call(dates.time_text, value.sql, value.type.scale)
    return value.sql


def as_datetime(value: Value, scope: Scope) -> str:
    if value.type.kind == "time":
        return scope.call(dates.today_at, value.sql)
    return value.sql if value.type.kind == "datetime" else scope.call(dates.to_datetime, as_text(value, scope))


def as_time(value: Value, scope: Scope) -> str:
    if value.type.kind in types.DATES:
        return scope.call(dates.time_of_day, value.sql)
    return value.sql if value.type.kind == "time" else scope.call(dates.to_time, as_text(value, scope))


def as_condition(value: Value, scope: Scope) -> str:
    return as_number(value, scope).sql


def as_type(value: Value, target: types.Type, scope: Scope) -> str:
    """The value as the type that `types.unify` chose."""
    if target.kind in types.STRINGS:
        return as_text(value, scope)
    return as_datetime(value, scope) if target.kind == "datetime" else value.sql


def collated(value: Value) -> str:
    """The SQL to sort, group or compare by."""
    if value.type.kind not in types.STRINGS:
        return value.sql
    return f"{value.sql} COLLATE {'binary' if value.type.exact else 'mysql'}"


def comparable(values: Sequence[Value], scope: Scope) -> list[str]:
    """The values converted so that SQLite compares them as MySQL would."""
    scope.statement.spend(len(values[0].sql))  # CASE and IN repeat their subject for each item.
    kinds = {value.type.kind for value in values} - {"null"}
    if kinds <= types.STRINGS:
        collation = "binary" if any(value.type.exact or value.type.json for value in values) else "mysql"
        return [f"{unquoted(value, scope).sql} COLLATE {collation}" for value in values]
    if kinds & types.DATES and kinds <= types.DATES | types.STRINGS:
        for value in values:
            _check_date_literal(value, "DATE" if "date" in kinds else "DATETIME")
        return [as_datetime(value, scope) for value in values]
    if "time" in kinds and kinds <= {"time", *types.STRINGS}:
        return [as_time(value, scope) for value in values]
    return [as_number(value, scope).sql for value in values]


def _check_date_literal(value: Value, kind: str) -> None:
    if isinstance(value.literal, str):
        try:
            dates.to_datetime(value.literal)
        except Warned:
            raise error(1525, kind, value.literal) from None
