"""Arithmetic, comparisons, logic and CASE."""

from collections.abc import Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler.coercion import (
    NULL,
    as_condition,
    as_datetime,
    as_integer,
    as_number,
    as_text,
    as_type,
    comparable,
    constant,
    literal_sql,
)
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value, translate, translates
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions import dates, encodings, numbers, patterns
from agent_envs.envs.db.embedded.parsing import Node
from agent_envs.envs.db.engine import NotEmulated

_ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%", exp.IntDiv: "DIV"}
_BITWISE = {
    exp.BitwiseAnd: "&",
    exp.BitwiseOr: "|",
    exp.BitwiseXor: "^",
    exp.BitwiseLeftShift: "<<",
    exp.BitwiseRightShift: ">>",
}
DIVISION_PLACES = 4
# MySQL computes decimals in words of nine digits.
_WORD = 9


def truth(sql: str) -> Value:
    return Value(f"({sql})", types.INTEGER)


def whole_words(places: int) -> int:
    return -(-places // _WORD) * _WORD


def calculate(symbol: str, left: Value, right: Value, scope: Scope) -> Value:
    left, right = as_number(left, scope), as_number(right, scope)
    operands = (f"'{symbol}'", left.sql, right.sql)
    kinds = {left.type.kind, right.type.kind}
    if symbol == "DIV" or (kinds == {"integer"} and symbol != "/"):
        unsigned = left.type.unsigned or (right.type.unsigned and symbol != "%")
        sql = scope.call(numbers.integer_arithmetic, *operands, int(unsigned))
        return Value(sql, types.UNSIGNED if unsigned else types.INTEGER)
    if not kinds <= types.EXACT_NUMBERS:
        return Value(scope.call(numbers.double_arithmetic, *operands), types.DOUBLE)
    scales = (left.type.scale, right.type.scale)
    places = max(sum(map(whole_words, scales)), whole_words(sum(scales) + DIVISION_PLACES))
    scale = {"*": sum(scales), "/": scales[0] + DIVISION_PLACES}.get(symbol, max(scales))
    return Value(scope.call(numbers.decimal_arithmetic, *operands, places), types.decimal(scale))


@translates(*_ARITHMETIC)
def _arithmetic(node: Node, scope: Scope) -> Value:
    symbol, left, right = _ARITHMETIC[type(node)], node.this, node.expression
    if symbol == "+" and type(left) is exp.Interval:
        left, right = right, left
    if symbol in "+-" and type(right) is exp.Interval:
        return shift_date(left, right.this, time_unit(right.args.get("unit"), compound=True), symbol, scope)
    return calculate(symbol, translate(left, scope), translate(right, scope), scope)


def time_unit(node: Node, compound: bool = False) -> str:
    unit = str(node.name if node else "").upper()
    if unit not in dates.MONTHS_IN and unit not in dates.SECONDS_IN and not (compound and unit in dates.PARTS_OF):
        raise NotEmulated(f"the unit {unit} here") if unit in dates.PARTS_OF else Malformed(unit)
    return unit


def shift_date(start: Node, amount: Node, unit: str, symbol: str, scope: Scope) -> Value:
    value = translate(start, scope)
    if unit in dates.PARTS_OF:
        total = scope.call(dates.interval_total, as_text(translate(amount, scope), scope), f"'{unit}'")
        count, unit = f"({symbol}{total})", unit.partition("_")[2]
    else:
        count = f"({symbol}{as_integer(translate(amount, scope), scope)})"
    if value.type.kind == "time":
        return Value(f"({value.sql}+{count}*{dates.SECONDS_IN.get(unit, 'NULL')})", value.type)
    if value.type.kind not in types.DATES:
        return Value(scope.call(dates.shift_text, as_text(value, scope), count, f"'{unit}'"), types.TEXT)
    shifted = scope.call(dates.shift, as_datetime(value, scope), count, f"'{unit}'")
    if value.type.kind == "date" and dates.keeps_date(unit):
        return Value(scope.call(dates.to_date, shifted), types.DATE)
    return Value(shifted, types.DATETIME)


@translates(exp.Neg)
def _negative(node: Node, scope: Scope) -> Value:
    value = as_number(translate(node.this, scope), scope)
    type_ = value.type._replace(unsigned=False)
    if isinstance(value.literal, int | float):
        return constant(-value.literal, type_)
    return Value(f"(-{value.sql})", type_)


@translates(*_BITWISE)
def _bitwise(node: Node, scope: Scope) -> Value:
    operands = (as_integer(translate(side, scope), scope) for side in (node.this, node.expression))
    return Value(scope.call(encodings.bitwise, f"'{_BITWISE[type(node)]}'", *operands), types.UNSIGNED)


@translates(exp.BitwiseNot)
def _inverted(node: Node, scope: Scope) -> Value:
    return Value(
        scope.call(encodings.bitwise, "'^'", as_integer(translate(node.this, scope), scope), -1), types.UNSIGNED
    )


def compare(symbol: str, left: Sequence[Value], right: Sequence[Value], scope: Scope) -> str:
    """Compare two values, or two rows of them."""
    if len(left) != len(right):
        raise error(1241, len(left))
    if len(left) == 1:
        return f" {symbol} ".join(comparable((left[0], right[0]), scope))
    pairs = [comparable(pair, scope) for pair in zip(left, right, strict=True)]
    return f" {symbol} ".join(f"({','.join(side)})" for side in zip(*pairs, strict=True))


def condition(node: Node, scope: Scope) -> str:
    return as_condition(translate(node, scope), scope)


@translates(exp.And, exp.Or)
def _logic(node: Node, scope: Scope) -> Value:
    kind, terms = type(node), []
    while type(node) is kind:
        terms.append(node.args["expression"])
        node = node.args["this"]
    tests = [(term, condition(term, scope)) for term in (node, *terms[::-1])]
    if kind is exp.Or:
        return truth(" OR ".join(sql for _, sql in tests))
    # MySQL tests `column = 'text'` first, which spares a strict write the bad values of other rows.
    tests.sort(key=lambda test: not _equals_text(test[0].unnest()))
    return truth(" AND ".join(sql for _, sql in tests))


def _equals_text(node: Node) -> bool:
    return type(node) is exp.EQ and type(node.this) is exp.Column and node.expression.is_string


@translates(exp.Xor)
def _xor(node: Node, scope: Scope) -> Value:
    return truth(f"(NOT {condition(node.this, scope)}) <> (NOT {condition(node.expression, scope)})")


@translates(exp.Not)
def _not(node: Node, scope: Scope) -> Value:
    return truth(f"NOT {condition(node.this, scope)}")


@translates(exp.Is)
def _is(node: Node, scope: Scope) -> Value:
    value, negation = translate(node.this, scope), "NOT " if node.args.get("negate") else ""
    if type(node.expression) is exp.Boolean:
        return truth(f"{as_condition(value, scope)} IS {negation}{node.expression.this}")
    return truth(f"{value.sql} IS {negation}NULL")


@translates(exp.Between)
def _between(node: Node, scope: Scope) -> Value:
    value, low, high = comparable([translate(node.args[part], scope) for part in ("this", "low", "high")], scope)
    return truth(f"{value} BETWEEN {low} AND {high}")


@translates(exp.Like, exp.Escape)
def _like(node: Node, scope: Scope) -> Value:
    escape = "\\"
    if type(node) is exp.Escape:
        node, escape = node.this, node.expression.name or escape
        if len(escape) > 1:
            raise error(1210, "ESCAPE")
    text, pattern = translate(node.this, scope), translate(node.expression, scope)
    exact = int(text.type.exact or pattern.type.exact)
    sql = scope.call(patterns.like, exact, as_text(text, scope), as_text(pattern, scope), literal_sql(escape))
    return truth(f"NOT {sql}" if node.args.get("negate") else sql)


def choose(conditions: Sequence[str], results: Sequence[Value], scope: Scope) -> Value:
    """A CASE. The last result is the default."""
    type_ = types.unify(result.type for result in results)
    sql = _case_sql(conditions, [as_type(result, type_, scope) for result in results])
    if type_.kind == "decimal" and any(result.type not in (type_, types.NULL) for result in results):
        return Value(sql, type_, digits=_case_sql(conditions, [as_text(result, scope) for result in results]))
    return Value(sql, type_)


def _case_sql(conditions: Sequence[str], results: Sequence[str]) -> str:
    whens = " ".join(f"WHEN {test} THEN {branch}" for test, branch in zip(conditions, results[:-1], strict=True))
    return f"CASE {whens} ELSE {results[-1]} END"


@translates(exp.Case)
def _case(node: Node, scope: Scope) -> Value:
    subject = [translate(node.this, scope)] if node.this else None
    conditions, results = [], []
    for branch in node.args["ifs"]:
        test = translate(branch.this, scope)
        conditions.append(compare("=", subject, [test], scope) if subject else as_condition(test, scope))
        results.append(translate(branch.args["true"], scope))
    default = node.args.get("default")
    return choose(conditions, [*results, translate(default, scope) if default else NULL], scope)
