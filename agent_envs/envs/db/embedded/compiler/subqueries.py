"""Comparisons and IN, and the subqueries that stand in expressions."""

from sqlglot import exp

from agent_envs.envs.db.embedded.compiler.coercion import comparable
from agent_envs.envs.db.embedded.compiler.operators import compare, truth
from agent_envs.envs.db.embedded.compiler.queries import query
from agent_envs.envs.db.embedded.compiler.scope import ON, WHERE, Query, Scope, Value, translate, translates
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions.aggregates import OnlyRow
from agent_envs.envs.db.embedded.parsing import Node, function_name

_COMPARISONS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_COMPARISONS |= {exp.NullSafeEQ: "IS"}
_OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def _only_row(inner: Query, scope: Scope) -> list[Value]:
    scope.statement.spend(len(inner.sql) * len(inner.types))
    return [
        Value(f"(SELECT {scope.call(OnlyRow, f'c{index}')} FROM ({inner.sql}))", type_, picked=True)
        for index, type_ in enumerate(inner.types)
    ]


def _row(node: Node, scope: Scope) -> list[Value]:
    if type(node) is exp.Tuple or (function_name(node) == "ROW" and node.expressions):
        return [translate(item, scope) for item in node.expressions]
    return _only_row(query(node, scope), scope) if type(node) is exp.Subquery else [translate(node, scope)]


@translates(exp.Subquery)
def _scalar(node: Node, scope: Scope) -> Value:
    values = _row(node, scope)
    if len(values) > 1:
        raise error(1241, 1)
    return values[0]


@translates(exp.Exists)
def _exists(node: Node, scope: Scope) -> Value:
    return truth(f"EXISTS({query(node.this, scope).sql})")


@translates(*_COMPARISONS)
def _comparison(node: Node, scope: Scope) -> Value:
    symbol, left, other = _COMPARISONS[type(node)], _row(node.args["this"], scope), node.args["expression"]
    if type(other) in (exp.Any, exp.All) and symbol in _OPPOSITES:
        if type(other) is exp.All:
            return truth(_holds_for_all(symbol, left, other.this, scope))
        return truth(f"NOT ({_holds_for_all(_OPPOSITES[symbol], left, other.this, scope)})")
    loose = len(scope.loose)
    right = _row(other, scope)
    if symbol == "=" and scope.clause in (WHERE, ON) and len(left) == len(right) == 1 and _always_holds(node):
        if len(scope.loose) == loose:
            scope.equalities.append((left[0], None))
        elif left[0].column and right[0].column:
            scope.equalities += [(left[0], right[0]), (right[0], left[0])]
    return truth(compare(symbol, left, right, scope))


def _always_holds(node: Node) -> bool:
    while type(node.parent) in (exp.And, exp.Paren):
        node = node.parent
    return type(node.parent) in (exp.Where, exp.Join)


@translates(exp.In)
def _in(node: Node, scope: Scope) -> Value:
    left = _row(node.this, scope)
    if node.args.get("query"):
        return truth(f"NOT ({_holds_for_all('<>', left, node.args['query'], scope)})")
    rows = [_row(item, scope) for item in node.expressions]
    if not rows:
        raise Malformed(")")
    if len(left) == 1 and all(len(row) == 1 and row[0].type.kind == rows[0][0].type.kind for row in rows):
        subject, *items = comparable([*left, *(row[0] for row in rows)], scope)
        return truth(f"{subject} IN ({','.join(items)})")
    return truth(" OR ".join(compare("=", left, row, scope) for row in rows))


def _holds_for_all(symbol: str, left: list[Value], node: Node, scope: Scope) -> str:
    """`left symbol ALL (node)`. The left side stays outside the subquery, since it may hold an aggregate."""
    if node.unnest().args.get("limit"):
        raise error(1235, "LIMIT & IN/ALL/ANY/SOME subquery")
    inner = query(node, scope)
    if len(inner.types) != len(left) or (len(left) > 1 and symbol != "<>"):
        raise error(1241, len(left) if symbol == "<>" else 1)
    columns = [Value(f"c{index}", type_, picked=True) for index, type_ in enumerate(inner.types)]
    pairs = [comparable(pair, scope) for pair in zip(left, columns, strict=True)]
    subject, item = (",".join(side) for side in zip(*pairs, strict=True))
    if symbol == "<>":
        return f"({subject}) NOT IN (SELECT {item} FROM ({inner.sql}))"
    extremes = {"=": ("min", "max"), "<": ("min",), ">": ("max",)}[symbol[0]]
    tests = " AND ".join(f"{subject} {symbol} (SELECT {extreme}({item}) FROM ({inner.sql}))" for extreme in extremes)
    has_null = f"EXISTS(SELECT 1 FROM ({inner.sql}) WHERE c0 IS NULL)"
    return f"NOT EXISTS({inner.sql}) OR ({tests} AND CASE WHEN {has_null} THEN NULL ELSE 1 END)"
