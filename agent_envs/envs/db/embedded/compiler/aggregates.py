"""Aggregate functions, over a group or a window."""

import math

from sqlglot import exp

from agent_envs.envs.db.embedded import types, words
from agent_envs.envs.db.embedded.compiler import documents
from agent_envs.envs.db.embedded.compiler.coercion import as_integer, as_number, as_text, collated, literal_sql
from agent_envs.envs.db.embedded.compiler.operators import DIVISION_PLACES, calculate
from agent_envs.envs.db.embedded.compiler.scope import (
    FIELDS,
    GROUP,
    HAVING,
    ORDER,
    Scope,
    Value,
    translate,
    translates,
)
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions import aggregates, numbers
from agent_envs.envs.db.embedded.parsing import Node, function_name
from agent_envs.envs.db.engine import NotEmulated


@translates(exp.GroupConcat)
def aggregate(node: Node, scope: Scope) -> Value:
    if scope.clause == GROUP:
        raise error(1056, function_name(node))
    if scope.in_aggregate or scope.clause not in (FIELDS, HAVING, ORDER):
        raise error(1111)
    scope.in_aggregate = True
    value = _group_concat(node, scope) if type(node) is exp.GroupConcat else summarise(node, scope, "")
    scope.in_aggregate, scope.aggregated = False, True
    return value


def summarise(node: Node, scope: Scope, over: str) -> Value:
    """The aggregate itself. `over` is its window, if it has one."""
    name, arguments = function_name(node), node.expressions
    distinct = "DISTINCT " if arguments and type(arguments[0]) is exp.Distinct else ""
    if distinct and name.startswith("JSON_"):
        raise Malformed("DISTINCT")
    if distinct and over:
        raise error(1235, "<window function>(DISTINCT ..)")
    if distinct:
        arguments = [*arguments[0].expressions, *arguments[1:]]
    if name.startswith("JSON_"):
        return _collect(name, [translate(argument, scope) for argument in arguments], over, scope)
    if len(arguments) != 1 and not (arguments and distinct and name == "COUNT"):
        raise Malformed("," if arguments else ")")
    if name == "COUNT" and type(arguments[0]) is exp.Star and not distinct:
        return Value(f"count(*){over}", types.INTEGER)
    value, *others = (translate(argument, scope) for argument in arguments)
    if others:
        value = Value(
            "(" + "||char(0x3000,35,0x3000)||".join(as_text(v, scope) for v in (value, *others)) + ")", types.TEXT
        )
    if name == "COUNT":
        return Value(f"count({distinct}{collated(value)}){over}", types.INTEGER)
    if name in ("MIN", "MAX"):
        return Value(f"{name}({collated(value)}){over}", value.type, picked=True)
    if name.startswith("BIT_"):
        if over:
            raise NotEmulated(f"{name} over a window")
        bits = scope.call(aggregates.Bits, as_integer(value, scope), f"'{name}'")
        return Value(f"coalesce({bits},{literal_sql(str(2**64 - 1) if name == 'BIT_AND' else 0)})", types.UNSIGNED)
    number = as_number(value, scope)
    if name in words.SPREADS:
        return _spread(name, number.sql, over, scope)
    total, count = f"sum({distinct}{number.sql}*1.0){over}", f"count({distinct}{number.sql}){over}"
    if number.type.kind not in types.EXACT_NUMBERS:
        return Value(total if name == "SUM" else f"avg({distinct}{number.sql}){over}", types.DOUBLE)
    exact_total = Value(scope.call(numbers.tidy, total), types.decimal(number.type.scale))
    if name == "SUM":
        return exact_total
    mean = calculate("/", exact_total, Value(count, types.INTEGER), scope)
    return Value(mean.sql, types.decimal(number.type.scale + DIVISION_PLACES))


def _collect(name: str, values: list[Value], over: str, scope: Scope) -> Value:
    if over:
        raise NotEmulated(f"{name} over a window")
    if len(values) != (1 if name == "JSON_ARRAYAGG" else 2):
        raise Malformed(")")
    parts = documents.members(values, scope) if values[1:] else [documents.as_json(values[0], scope)]
    scope.concatenates = True
    return Value(scope.call(aggregates.JsonCollection, *parts), types.JSON)


def _spread(name: str, number: str, over: str, scope: Scope) -> Value:
    sample = int(name.endswith("SAMP"))
    if over:
        count, mean = f"count({number}){over}", f"avg({number}){over}"
        variance = f"max((avg({number}*1.0*{number}){over}-{mean}*{mean})*{count}/({count}-{sample}),0.0)"
    else:
        variance = scope.call(aggregates.Variance, number, sample)
    return Value(scope.call(math.sqrt, variance) if name.startswith("STD") else variance, types.DOUBLE)


def _group_concat(node: Node, scope: Scope) -> Value:
    subject, order = node.this, []
    if type(subject) is exp.Order:
        subject, order = subject.this, subject.expressions
    distinct = type(subject) is exp.Distinct
    value = translate(subject.expressions[0] if distinct and subject.expressions else subject, scope)
    keys = [(value if item.this.is_int else translate(item.this, scope), item.args.get("desc")) for item in order]
    if distinct and not keys:
        keys = [(value, False)]
    if value.type.exact and distinct:
        raise NotEmulated("GROUP_CONCAT(DISTINCT) under this collation")
    directions = "".join(("AD" if key.type == types.TEXT else "ad")[bool(descending)] for key, descending in keys)
    separator = node.args.get("separator")
    if separator is not None and not separator.is_string:
        raise Malformed(separator.name)
    settings = (literal_sql(separator.this if separator else ","), int(distinct), f"'{directions}'")
    sql = scope.call(aggregates.GroupConcat, as_text(value, scope), *settings, *(key.sql for key, _ in keys))
    scope.concatenates = True
    return Value(sql, types.TEXT)
