"""The functions whose result type, or translation, depends on their arguments."""

from collections.abc import Callable

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler import coercion, documents
from agent_envs.envs.db.embedded.compiler.coercion import NULL, as_datetime, as_number, as_text, constant
from agent_envs.envs.db.embedded.compiler.operators import (
    DIVISION_PLACES,
    calculate,
    choose,
    compare,
    truth,
)
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value
from agent_envs.envs.db.embedded.compiler.variables import VERSION
from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.embedded.functions import date_formats, dates, numbers, strings
from agent_envs.envs.db.embedded.functions.documents import json_array, json_object
from agent_envs.envs.db.engine import COLLATION, DATABASE, NotEmulated

MANY = 100

Special = Callable[[str, list[Value], Scope], Value]
SPECIAL: dict[str, tuple[Special, int, int]] = {}


def _special(names: str, fewest: int, most: int) -> Callable[[Special], Special]:
    def register(handler: Special) -> Special:
        SPECIAL.update(dict.fromkeys(names.split(), (handler, fewest, most)))
        return handler

    return register


@_special("IF", 3, 3)
def _if(name: str, values: list[Value], scope: Scope) -> Value:
    return choose([coercion.as_condition(values[0], scope)], values[1:], scope)


@_special("IFNULL", 2, 2)
@_special("COALESCE ANY_VALUE", 1, MANY)
def _coalesce(name: str, values: list[Value], scope: Scope) -> Value:
    type_ = types.unify(value.type for value in values)
    return Value(f"coalesce({','.join(coercion.as_type(value, type_, scope) for value in values)},NULL)", type_)


@_special("NULLIF", 2, 2)
def _nullif(name: str, values: list[Value], scope: Scope) -> Value:
    return choose([compare("=", values[:1], values[1:], scope)], [NULL, values[0]], scope)


@_special("GROUPING", 1, 1)
def _grouping(name: str, values: list[Value], scope: Scope) -> Value:
    return constant(int(values[0].sql == "NULL"), types.INTEGER)


@_special("ISNULL", 1, 1)
def _is_null(name: str, values: list[Value], scope: Scope) -> Value:
    return truth(f"{values[0].sql} IS NULL")


@_special("GREATEST LEAST", 2, MANY)
def _extreme(name: str, values: list[Value], scope: Scope) -> Value:
    type_ = types.unify(value.type for value in values)
    operands = (coercion.collated(Value(coercion.as_type(value, type_, scope), type_)) for value in values)
    return Value(f"{'max' if name == 'GREATEST' else 'min'}({','.join(operands)})", type_)


@_special("FIELD", 2, MANY)
def _field(name: str, values: list[Value], scope: Scope) -> Value:
    subject, *items = coercion.comparable(values, scope)
    whens = " ".join(f"WHEN {item} THEN {number}" for number, item in enumerate(items, 1))
    return Value(f"CASE {subject} {whens} ELSE 0 END", types.INTEGER)


@_special("MOD", 2, 2)
def _mod(name: str, values: list[Value], scope: Scope) -> Value:
    return calculate("%", values[0], values[1], scope)


@_special("ABS", 1, 1)
def _abs(name: str, values: list[Value], scope: Scope) -> Value:
    number = as_number(values[0], scope)
    return number if number.type.unsigned else Value(f"abs({number.sql})", number.type)


@_special("FLOOR CEIL CEILING", 1, 1)
def _floor(name: str, values: list[Value], scope: Scope) -> Value:
    number = as_number(values[0], scope)
    if number.type.kind == "integer":
        return number
    sql = scope.call(numbers.floor if name == "FLOOR" else numbers.ceiling, number.sql)
    if number.type.kind != "decimal":
        return Value(sql, types.DOUBLE)
    # A quotient of integers has too many digits for MySQL to call its floor an integer.
    is_quotient = number.type.scale == DIVISION_PLACES
    return Value(sql, types.decimal(0)) if is_quotient else Value(f"CAST({sql} AS INTEGER)", types.INTEGER)


@_special("ROUND", 1, 2)
@_special("TRUNCATE", 2, 2)
def _round(name: str, values: list[Value], scope: Scope) -> Value:
    number, places = as_number(values[0], scope), values[1] if values[1:] else constant(0, types.INTEGER)
    arguments = (number.sql, coercion.as_integer(places, scope), int(name == "TRUNCATE"))
    if number.type.kind not in types.EXACT_NUMBERS:
        return Value(scope.call(numbers.round_double, *arguments), types.DOUBLE)
    sql = scope.call(numbers.round_exact, *arguments)
    if number.type.kind == "integer":
        return Value(f"CAST({sql} AS INTEGER)", number.type)
    scale = number.type.scale
    return Value(sql, types.decimal(min(places.literal, scale) if isinstance(places.literal, int) else scale))


@_special("HEX", 1, 1)
def _hex(name: str, values: list[Value], scope: Scope) -> Value:
    if values[0].type.kind in types.STRINGS:
        return Value(scope.call(strings.hex_text, values[0].sql), types.TEXT)
    return Value(scope.call(strings.hex_integer, coercion.as_integer(values[0], scope)), types.TEXT)


@_special("STR_TO_DATE", 2, 2)
def _str_to_date(name: str, values: list[Value], scope: Scope) -> Value:
    sql = scope.call(date_formats.str_to_date, *(as_text(value, scope) for value in values))
    if not isinstance(layout := values[1].literal, str):
        return Value(scope.call(dates.to_datetime, f"CAST({sql} AS TEXT)"), types.DATETIME)
    has_date, has_time = date_formats.parts_of(layout)
    if not has_date:
        return Value(sql, types.Type("time", 6 if "%f" in layout else 0))
    return Value(sql, types.DATETIME if has_time else types.DATE)


@_special("TIME SEC_TO_TIME", 1, 1)
def _time(name: str, values: list[Value], scope: Scope) -> Value:
    seconds = coercion.as_time(values[0], scope) if name == "TIME" else as_number(values[0], scope).sql
    scale = 6 if values[0].type.kind in ("text", "double") and values[0].literal is None else values[0].type.scale
    rounded = scope.call(numbers.round_exact, seconds, scale, 0) if values[0].type.kind == "decimal" else seconds
    return Value(scope.call(dates.clamp_time, rounded), types.Type("time", min(scale, 6)))


@_special("UNIX_TIMESTAMP", 0, 1)
def _unix_timestamp(name: str, values: list[Value], scope: Scope) -> Value:
    moment = as_datetime(values[0], scope) if values else scope.call(dates.now)
    from_text = bool(values) and values[0].type.kind == "text" and values[0].literal is None
    sql = scope.call(dates.unix_time, moment)
    if from_text:  # Text that is no date gives 0.
        return Value(f"coalesce({sql},0*length({values[0].sql}))", types.decimal(6))
    return Value(sql, types.INTEGER)


@_special("RAND", 0, 1)
def _rand(name: str, values: list[Value], scope: Scope) -> Value:
    if values:
        raise NotEmulated("RAND with a seed")
    return Value("(random()/18446744073709551616.0+0.5)", types.DOUBLE)


@_special("DATABASE SCHEMA VERSION", 0, 0)
def _session(name: str, values: list[Value], scope: Scope) -> Value:
    return constant(VERSION if name == "VERSION" else DATABASE, types.TEXT)


@_special("ROW_COUNT LAST_INSERT_ID", 0, 0)
def _last_change(name: str, values: list[Value], scope: Scope) -> Value:
    """The statement before is always a COMMIT, and no table has a key."""
    return constant(0, types.INTEGER)


@_special("ADDTIME SUBTIME", 2, 2)
def _add_time(name: str, values: list[Value], scope: Scope) -> Value:
    start, seconds = values[0], f"({'-' if name == 'SUBTIME' else '+'}{coercion.as_time(values[1], scope)})"
    if start.type.kind == "time":
        return Value(scope.call(dates.clamp_time, f"{start.sql}+{seconds}"), start.type)
    if start.type.kind in types.DATES:
        return Value(scope.call(dates.shift, start.sql, seconds, "'SECOND'"), types.DATETIME)
    return Value(scope.call(dates.add_to_text, as_text(start, scope), seconds), types.TEXT)


@_special("JSON_ARRAY", 0, MANY)
def _json_array(name: str, values: list[Value], scope: Scope) -> Value:
    return Value(scope.call(json_array, *(documents.as_json(value, scope) for value in values)), types.JSON)


@_special("JSON_OBJECT", 0, MANY)
def _json_object(name: str, values: list[Value], scope: Scope) -> Value:
    if len(values) % 2:
        raise error(1582, name)
    return Value(scope.call(json_object, *documents.members(values, scope)), types.JSON)


@_special("CHARSET COLLATION", 1, 1)
def _character_set(name: str, values: list[Value], scope: Scope) -> Value:
    if values[0].type.kind != "text":
        return constant("binary", types.TEXT)
    collation = "utf8mb4_bin" if values[0].type.exact else COLLATION
    return constant("utf8mb4" if name == "CHARSET" else collation, types.TEXT)
