"""Calls of scalar functions."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types, words
from agent_envs.envs.db.embedded.compiler import aggregates, coercion
from agent_envs.envs.db.embedded.compiler.coercion import NULL, as_datetime, as_number, as_text, constant
from agent_envs.envs.db.embedded.compiler.operators import (
    DIVISION_PLACES,
    calculate,
    choose,
    compare,
    shift_date,
    time_unit,
    truth,
)
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value, translate, translates
from agent_envs.envs.db.embedded.compiler.signatures import SIGNATURES, Signature
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions import date_formats, dates, numbers, strings
from agent_envs.envs.db.embedded.parsing import Node, function_name
from agent_envs.envs.db.engine import DATABASE, NotEmulated

VERSION = "8.4.0"
_MANY = 100
_CONVERTERS: dict[str, Callable[[Value, Scope], str]] = {
    "s": as_text,
    "i": coercion.as_integer,
    "n": coercion.as_condition,
    "d": as_datetime,
    "t": coercion.as_time,
}

Special = Callable[[str, list[Value], Scope], Value]
_SPECIAL: dict[str, tuple[Special, int, int]] = {}


def _special(names: str, fewest: int, most: int) -> Callable[[Special], Special]:
    """Register a function whose result type depends on its arguments."""

    def register(handler: Special) -> Special:
        _SPECIAL.update(dict.fromkeys(names.split(), (handler, fewest, most)))
        return handler

    return register


def _check_count(name: str, count: int, fewest: int, most: int) -> None:
    if not fewest <= count <= most:
        raise Malformed(")") if name in words.FIXED_BY_GRAMMAR else error(1582, name)


def _apply(name: str, signature: Signature, values: Sequence[Value], scope: Scope) -> Value:
    required, _, optional = signature.takes.strip("=+").partition("|")
    letters = required + (required[-1] * _MANY if signature.takes.endswith("+") else optional)
    _check_count(name, len(values), len(required), len(letters))
    arguments = [_CONVERTERS[letter](value, scope) for letter, value in zip(letters, values, strict=False)]
    texts = types.unify([types.TEXT, *(value.type for value in values if value.type.exact)])
    if name.startswith("REGEXP") and len({value.type.kind for value in values[:2]} & types.STRINGS) > 1:
        raise error(3995, name.lower())
    if signature.takes.startswith("="):
        arguments.insert(0, str(int(texts.exact)))
    if texts.kind == "binary" and any(value.type.kind == "text" and value.literal is None for value in values):
        texts = types.TEXT  # A column's character set wins over that of CHAR(10) or 0x0A.
    return Value(
        scope.call(signature.function, *arguments), texts if signature.returns is types.TEXT else signature.returns
    )


def call(name: str, arguments: Sequence[Node], scope: Scope) -> Value:
    if name in SIGNATURES:
        return _apply(name, SIGNATURES[name], [translate(argument, scope) for argument in arguments], scope)
    if name in _SPECIAL:
        handler, fewest, most = _SPECIAL[name]
        _check_count(name, len(arguments), fewest, most)
        return handler(name, [translate(argument, scope) for argument in arguments], scope)
    if name in ("DATE_ADD", "DATE_SUB", "ADDDATE", "SUBDATE", "TIMESTAMPADD", "TIMESTAMPDIFF"):
        return _with_time_unit(name, arguments, scope)
    if name in words.OTHER_FUNCTIONS or name.startswith(("JSON_", "ST_")):
        raise NotEmulated(f"the function {name[:64]}")
    raise Malformed(")") if name in words.RESERVED else error(1305, name[:64])


@translates(exp.Anonymous)
def _function(node: Node, scope: Scope) -> Value:
    name = function_name(node)
    if name in words.AGGREGATES:
        return aggregates.aggregate(node, scope)
    if name in words.WINDOW_FUNCTIONS:
        raise Malformed(name)
    loose = len(scope.loose)
    value = call(name, node.expressions, scope)
    if name == "ANY_VALUE":
        del scope.loose[loose:]
    return value


@translates(exp.Substring)
def _substring(node: Node, scope: Scope) -> Value:
    return call("SUBSTRING", [node.args[part] for part in ("this", "start", "length") if node.args.get(part)], scope)


@translates(exp.StrPosition)
def _position(node: Node, scope: Scope) -> Value:
    return call("LOCATE", [node.args["substr"], node.this], scope)


@translates(exp.RegexpLike)
def _regexp(node: Node, scope: Scope) -> Value:
    return call("REGEXP_LIKE", [node.this, node.expression], scope)


@translates(exp.Concat)
def _adjacent_strings(node: Node, scope: Scope) -> Value:
    return call("CONCAT", node.expressions, scope)


@translates(exp.Chr)
def _characters(node: Node, scope: Scope) -> Value:
    if not (charset := node.args.get("charset")):
        return call("CHAR", node.expressions, scope)
    if not charset.name.lower().startswith("utf8"):
        raise NotEmulated("this character set")
    values = [translate(code, scope) for code in node.expressions]
    return _apply("CHAR", Signature(strings.decode_codes, "i+", types.TEXT), values, scope)


@translates(exp.Extract)
def _extract(node: Node, scope: Scope) -> Value:
    return call("YEAR_MONTH" if node.name.upper() == "YEAR_MONTH" else time_unit(node.this), [node.expression], scope)


@translates(exp.CurrentDate, exp.CurrentTimestamp)
def _now(node: Node, scope: Scope) -> Value:
    return call("CURDATE" if type(node) is exp.CurrentDate else "NOW", [], scope)


@translates(exp.Trim)
def _trim(node: Node, scope: Scope) -> Value:
    function = {"LEADING": strings.ltrim, "TRAILING": strings.rtrim}.get(node.args.get("position"), strings.trim)
    values = [translate(part, scope) for part in (node.this, node.expression) if part]
    return _apply("TRIM", Signature(function, "s|s", types.TEXT), values, scope)


def _with_time_unit(name: str, arguments: Sequence[Node], scope: Scope) -> Value:
    count = 3 if name.startswith("TIMESTAMP") else 2
    _check_count(name, len(arguments), count, count)
    if name == "TIMESTAMPDIFF":
        start, end = (as_datetime(translate(argument, scope), scope) for argument in arguments[1:])
        return Value(scope.call(dates.elapsed, start, end, f"'{time_unit(arguments[0])}'"), types.INTEGER)
    if name == "TIMESTAMPADD":
        return shift_date(arguments[2], arguments[1], time_unit(arguments[0]), "+", scope)
    (start, amount), symbol = arguments, "+" if "ADD" in name else "-"
    if type(amount) is exp.Interval:
        return shift_date(start, amount.this, time_unit(amount.args.get("unit")), symbol, scope)
    if "_" in name:
        raise Malformed(amount.name)
    return shift_date(start, amount, "DAY", symbol, scope)


@_special("IF", 3, 3)
def _if(name: str, values: list[Value], scope: Scope) -> Value:
    return choose([coercion.as_condition(values[0], scope)], values[1:], scope)


@_special("IFNULL", 2, 2)
@_special("COALESCE ANY_VALUE", 1, _MANY)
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


@_special("GREATEST LEAST", 2, _MANY)
def _extreme(name: str, values: list[Value], scope: Scope) -> Value:
    type_ = types.unify(value.type for value in values)
    operands = (coercion.collated(Value(coercion.as_type(value, type_, scope), type_)) for value in values)
    return Value(f"{'max' if name == 'GREATEST' else 'min'}({','.join(operands)})", type_)


@_special("FIELD", 2, _MANY)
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
    return Value(scope.call(dates.unix_time, moment), types.decimal(6) if from_text else types.INTEGER)


@_special("RAND", 0, 1)
def _rand(name: str, values: list[Value], scope: Scope) -> Value:
    if values:
        raise NotEmulated("RAND with a seed")
    return Value("(random()/18446744073709551616.0+0.5)", types.DOUBLE)


@_special("DATABASE SCHEMA VERSION", 0, 0)
def _session(name: str, values: list[Value], scope: Scope) -> Value:
    return constant(VERSION if name == "VERSION" else DATABASE, types.TEXT)
