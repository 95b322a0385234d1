"""Set operations, common table expressions and derived tables."""

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler import clauses, selects
from agent_envs.envs.db.embedded.compiler.coercion import as_text, literal_sql
from agent_envs.envs.db.embedded.compiler.scope import (
    Output,
    Query,
    Scope,
    Source,
    Value,
)
from agent_envs.envs.db.embedded.compiler.sources import renamed
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.parsing import Node, allow_only, name_of

SET_OPERATIONS = (exp.Union, exp.Intersect, exp.Except)
_MAX_RECURSION = 1000
_TAIL = ("with_", "order", "limit", "offset")


def query(node: Node, parent: Scope, *, nested: bool = True, outermost: bool = False) -> Query:
    """Translate a query. If it is `nested` it may use the columns of `parent`; otherwise only those around that."""
    scope = Scope(parent.statement, parent) if nested else parent.sibling()
    prefix = with_clause(node, scope)
    if type(node) is exp.Select:
        result = selects.select(node, scope, derived_table, outermost=outermost)
    elif type(node) in SET_OPERATIONS:
        result = _sorted(_set_operation(node, scope), node, scope)
    elif type(node) is exp.Subquery:
        result = query(node.this, scope)
        if node.args.get("order") or node.args.get("limit") or prefix:
            result = _sorted(result, node, scope)
    else:
        raise Malformed(node.name)
    return result._replace(sql=prefix + result.sql) if prefix else result


def derived_table(node: Node, scope: Scope) -> Query:
    was_derived, scope.derived = scope.derived, True
    result = query(node, scope, nested=False)
    scope.derived = was_derived
    return result


def with_clause(node: Node, scope: Scope) -> str:
    clause = node.args.get("with_")
    if not clause:
        return ""
    scope.ctes, recursive = dict(scope.ctes), False
    definitions: list[str] = []
    for cte in clause.expressions:
        allow_only(cte, "this", "alias")
        alias, body, weight = cte.args["alias"], cte.this, scope.statement.weight
        name, stored_as = name_of(alias.this), scope.statement.fresh_alias()
        if any(other.alias == name for other in clause.expressions[: len(definitions)]):
            raise error(1066, name)
        if clause.args.get("recursive") and type(body) is exp.Select and _mentions(body, name):
            raise error(3573, name)
        if clause.args.get("recursive") and type(body) is exp.Union and _mentions(body.expression, name):
            inner, recursive = _recursive(cte, stored_as, scope), True
        else:
            inner = renamed(derived_table(body, scope), alias)
        scope.ctes[name] = inner._replace(sql=stored_as, weight=len(inner.sql) + scope.statement.weight - weight)
        definitions.append(f"{stored_as} AS ({inner.sql})")
    return f"WITH {'RECURSIVE ' * recursive}{','.join(definitions)} "


def _mentions(node: Node, name: str) -> bool:
    return any(table.name == name for table in node.find_all(exp.Table))


def _deeper(depth: int) -> int:
    if depth >= _MAX_RECURSION:
        raise error(3636)
    return depth + 1


def _within(text: str, size: int, column: str) -> str:
    if len(text.rstrip(" ")) > size:
        raise error(1406, column)
    return text


def _fitted(value: Value, first: Node, name: str, scope: Scope) -> Value:
    """A column that starts as a quoted text is no wider than that text."""
    if not first.unalias().is_string:
        return value
    return Value(scope.call(_within, as_text(value, scope), len(first.unalias().name), literal_sql(name)), types.TEXT)


def _recursive(cte: Node, stored_as: str, scope: Scope) -> Query:
    """The columns take their types from the first part alone."""
    body, alias = cte.this, cte.args["alias"]
    anchor = renamed(derived_table(body.this, scope), alias)._replace(key=None)
    scope.ctes[name_of(alias.this)] = anchor._replace(sql=stored_as)
    step_scope = scope.sibling()
    if type(step := body.expression.unnest()) is not exp.Select:
        raise Malformed(step.name)
    rest, _, aggregated = selects.read_body(step, step_scope, derived_table)
    if aggregated or any(output.windowed for output in step_scope.outputs):
        raise error(3575, name_of(alias.this))
    values = [output.value for output in step_scope.outputs]
    if len(values) == len(anchor.types):
        values = [
            selects.materialised(value._replace(type=type_), scope)
            if value.type.kind == type_.kind == "decimal"
            else value
            for value, type_ in zip(values, anchor.types, strict=True)
        ]
    if len(values) == len(body.this.expressions) == len(anchor.names):
        values = [_fitted(*column, scope) for column in zip(values, body.this.expressions, anchor.names, strict=True)]
    columns = clauses.select_list(values, scope, anchor.types)
    union, depth = "UNION", "0"
    if not body.args.get("distinct"):  # Under DISTINCT a depth would make equal rows differ.
        earlier = next((source.alias for source in step_scope.sources if source.origin == stored_as), "")
        union, depth = "UNION ALL", scope.call(_deeper, f"{earlier}.depth")
    rest += clauses.limit_clause(body, scope)
    return anchor._replace(sql=f"SELECT *, 0 AS depth FROM ({anchor.sql}) {union} SELECT {columns},{depth}{rest}")


def _set_operation(node: Node, scope: Scope) -> Query:
    allow_only(node, "this", "expression", "distinct", *_TAIL)
    for side in (node.this, node.expression):
        if type(side) is exp.Select and (side.args.get("order") or side.args.get("limit")):
            raise Malformed(node.key)
    left, right = query(node.this, scope), query(node.expression, scope)
    if len(left.types) != len(right.types):
        raise error(1222)
    unified = [types.unify(pair) for pair in zip(left.types, right.types, strict=True)]
    sides = [
        f"SELECT {clauses.select_list(_columns(side), scope, unified)} FROM ({side.sql})" for side in (left, right)
    ]
    if type(node) is not exp.Union:
        columns = ",".join(f"c{index}" for index in range(len(unified)))
        if not node.args.get("distinct"):  # Numbering equal rows makes each of them count.
            sides = [f"SELECT *, row_number() OVER(PARTITION BY {columns}) FROM ({side})" for side in sides]
        return Query(f"SELECT {columns} FROM ({f' {node.key} '.join(sides)})", left.names, unified)
    sql = " UNION ALL ".join(sides)
    # SQLite's own UNION would sort the rows.
    return Query(f"SELECT DISTINCT * FROM ({sql})" if node.args.get("distinct") else sql, left.names, unified)


def _columns(inner: Query, prefix: str = "") -> list[Value]:
    return [Value(f"{prefix}c{i}", t, name) for i, (name, t) in enumerate(zip(inner.names, inner.types, strict=True))]


def _sorted(inner: Query, node: Node, scope: Scope) -> Query:
    """Apply the ORDER BY and LIMIT that follow a set operation or a parenthesised query."""
    alias = scope.statement.fresh_alias()
    columns = _columns(inner, f"{alias}.")
    scope.sources = [Source("", alias, {column.column.lower(): column for column in columns})]
    scope.outputs = [Output(column.column, column) for column in columns]
    return inner._replace(sql=f"SELECT * FROM ({inner.sql}) {alias}{clauses.order_and_limit(node, scope)}")
