"""Calls of scalar functions."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types, words
from agent_envs.envs.db.embedded.compiler import aggregates, coercion
from agent_envs.envs.db.embedded.compiler.coercion import as_datetime, as_text
from agent_envs.envs.db.embedded.compiler.operators import (
    shift_date,
    time_unit,
)
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value, translate, translates
from agent_envs.envs.db.embedded.compiler.signatures import LONGER_FORMS, SIGNATURES, Signature
from agent_envs.envs.db.embedded.compiler.special import MANY, SPECIAL
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions import dates, strings
from agent_envs.envs.db.embedded.parsing import Node, called, function_name
from agent_envs.envs.db.engine import NotEmulated

_WITH_TIME_UNIT = ("DATE_ADD", "DATE_SUB", "ADDDATE", "SUBDATE", "TIMESTAMPADD", "TIMESTAMPDIFF")
#: MySQL's own scalar functions.
NAMES = frozenset((*SIGNATURES, *SPECIAL, *_WITH_TIME_UNIT, *words.OTHER_FUNCTIONS))
_CONVERTERS: dict[str, Callable[[Value, Scope], str]] = {
    "s": as_text,
    "i": coercion.as_integer,
    "n": coercion.as_condition,
    "d": as_datetime,
    "t": coercion.as_time,
}


def _check_count(name: str, count: int, fewest: int, most: int) -> None:
    if not fewest <= count <= most:
        raise Malformed(")") if name in words.FIXED_BY_GRAMMAR else error(1582, name)


def _apply(name: str, signature: Signature, nodes: Sequence[Node], scope: Scope) -> Value:
    required, _, optional = signature.takes.strip("=+").partition("|")
    letters = required + (required[-1] * MANY if signature.takes.endswith("+") else optional)
    _check_count(name, len(nodes), len(required), len(letters))
    values = [translate(node, scope) for node in nodes]
    arguments = [_CONVERTERS[letter](value, scope) for letter, value in zip(letters, values, strict=False)]
    texts = types.unify([types.TEXT, *(value.type for value in values if value.type.exact)])
    if name.startswith("REGEXP") and len({value.type.kind for value in values[:2]} & types.STRINGS) > 1:
        raise error(3995, name.lower())
    if name == "REGEXP_REPLACE" and values[3:] and values[3].type.kind == "text":
        raise error(1583, name.lower())  # PostgreSQL has its flags there.
    if signature.takes.startswith("="):
        arguments.insert(0, str(int(texts.exact)))
    if texts.kind == "binary" and any(value.type.kind == "text" and value.literal is None for value in values):
        texts = types.TEXT  # A column's character set wins over that of CHAR(10) or 0x0A.
    return Value(
        scope.call(signature.function, *arguments),
        texts if signature.returns is types.TEXT and "s" in letters else signature.returns,
    )


def call(name: str, arguments: Sequence[Node], scope: Scope) -> Value:
    if (name, len(arguments)) in LONGER_FORMS:
        return _apply(name, LONGER_FORMS[name, len(arguments)], arguments, scope)
    if name in SIGNATURES:
        return _apply(name, SIGNATURES[name], arguments, scope)
    if name in SPECIAL:
        handler, fewest, most = SPECIAL[name]
        _check_count(name, len(arguments), fewest, most)
        return handler(name, [translate(argument, scope) for argument in arguments], scope)
    if name in _WITH_TIME_UNIT:
        return _with_time_unit(name, arguments, scope)
    raise NotEmulated(f"the function {name[:64]}")


@translates(exp.Anonymous)
def _function(node: Node, scope: Scope) -> Value:
    name = function_name(node)
    if name in words.AGGREGATES:
        return aggregates.aggregate(node, scope)
    if name in words.WINDOW_FUNCTIONS:
        raise Malformed(name)
    if name.endswith(" "):  # With a space before its parenthesis, SUM names a stored function.
        if node.find(exp.Star, exp.Distinct):
            raise Malformed(name.rstrip())
        raise error(1630, called(node).rstrip())
    if name not in NAMES and not name.startswith(("JSON_", "ST_")):
        raise Malformed(")") if name in words.RESERVED else error(1305, called(node)[:64])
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


@translates(exp.Soundex)
def _sounds_like(node: Node, scope: Scope) -> Value:
    return call("SOUNDEX", [node.this], scope)


@translates(exp.Concat)
def _adjacent_strings(node: Node, scope: Scope) -> Value:
    return call("CONCAT", node.expressions, scope)


@translates(exp.Chr)
def _characters(node: Node, scope: Scope) -> Value:
    if not (charset := node.args.get("charset")):
        return call("CHAR", node.expressions, scope)
    if not charset.name.lower().startswith("utf8"):
        raise NotEmulated("this character set")
    return _apply("CHAR", Signature(strings.decode_codes, "i+", types.TEXT), node.expressions, scope)


@translates(exp.Extract)
def _extract(node: Node, scope: Scope) -> Value:
    return call("YEAR_MONTH" if node.name.upper() == "YEAR_MONTH" else time_unit(node.this), [node.expression], scope)


@translates(exp.CurrentDate, exp.CurrentTimestamp)
def _now(node: Node, scope: Scope) -> Value:
    return call("CURDATE" if type(node) is exp.CurrentDate else "NOW", [], scope)


@translates(exp.Trim)
def _trim(node: Node, scope: Scope) -> Value:
    function = {"LEADING": strings.ltrim, "TRAILING": strings.rtrim}.get(node.args.get("position"), strings.trim)
    parts = [part for part in (node.this, node.expression) if part]
    return _apply("TRIM", Signature(function, "s|s", types.TEXT), parts, scope)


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
        return shift_date(start, amount.this, time_unit(amount.args.get("unit"), compound=True), symbol, scope)
    if "_" in name:
        raise Malformed(amount.name)
    return shift_date(start, amount, "DAY", symbol, scope)
