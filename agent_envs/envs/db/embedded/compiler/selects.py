"""One SELECT."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler import clauses, grouping, ties, variables
from agent_envs.envs.db.embedded.compiler.coercion import NULL, constant
from agent_envs.envs.db.embedded.compiler.operators import condition
from agent_envs.envs.db.embedded.compiler.scope import FIELDS, GROUP, HAVING, Query, Scope, Value
from agent_envs.envs.db.embedded.compiler.sources import Derive, FromClause
from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.embedded.filesort import Sorting
from agent_envs.envs.db.embedded.functions import numbers
from agent_envs.envs.db.embedded.parsing import Node, allow_only, function_name, name_of
from agent_envs.envs.db.engine import NotEmulated

_PARTS = ("with_", "distinct", "expressions", "from_", "joins", "where", "group", "having", "windows")
_MAX_ROLLUP = 4
_SORTING_AGGREGATES = ("GROUP_CONCAT", "JSON_ARRAYAGG", "JSON_OBJECTAGG")


class Body(NamedTuple):
    """A SELECT without its select list, ORDER BY and LIMIT. The outputs and groups are in the scope."""

    sql: str
    order: list[Value]
    aggregated: bool


def read_body(node: Node, scope: Scope, derive: Derive, kept: Sequence[Value] | None = None) -> Body:
    """`kept` are the keys to group by, for one level of a ROLLUP."""
    allow_only(node, *_PARTS, "order", "limit", "offset", "locks")
    parts, tables = node.args, ""
    group, checked = parts.get("group"), "ONLY_FULL_GROUP_BY" in scope.statement.runtime.meter.modes
    if (source := parts.get("from_")) and source.this.name.upper() != "DUAL":
        tables = FromClause(scope, derive, bool(group) or not checked).read(source.this, parts.get("joins") or ())
    scope.windows = {name_of(window.this).lower(): window for window in parts.get("windows") or ()}
    scope.clause = FIELDS
    scope.outputs = clauses.read_outputs(parts["expressions"], scope)
    sql = where = clauses.where_clause(node, scope)
    if group:
        allow_only(group, "expressions", "rollup")
        scope.clause = GROUP
        scope.groups = [clauses.read_item(key, scope).value for key in group.expressions]
        if keys := scope.groups if kept is None else kept:
            sql += " GROUP BY " + ",".join(map(clauses.sort_term, keys))
    aggregated = bool(group) or any(output.aggregated for output in scope.outputs)
    if having := parts.get("having"):
        scope.clause, scope.aggregated = HAVING, False
        test = condition(having.this, scope)
        aggregated |= scope.aggregated
        sql += f" {'HAVING' if aggregated else 'AND' if parts.get('where') else 'WHERE'} {test}"
    order = clauses.order_items(node, scope)
    if aggregated and not checked and tables:
        # SQLite takes ungrouped columns from the row of the last min(), and MySQL from the first row.
        sql += f" {'AND' if having else 'HAVING'} coalesce(min({scope.sources[0].alias}.rowid+0),1)"
    elif aggregated and kept is None:
        grouping.check_grouped(scope, order)
    elif not aggregated and (number := next((n for n, item in enumerate(order, 1) if item.aggregated), 0)):
        raise error(3029, number)
    if aggregated and not group:
        order = []
    if parts.get("distinct") and checked:
        grouping.check_distinct_order(scope, order)
    if scope.window_keys and not aggregated:
        tables = ties.presorted(tables, where, scope.window_keys, scope)
    elif scope.groups and scope.concatenates:
        tables = ties.presorted(tables, where, [(key, False) for key in scope.groups], scope)
    return Body(f" FROM {tables}{sql}" if tables else sql, [item.value for item in order], aggregated)


def select(node: Node, scope: Scope, derive: Derive, *, outermost: bool) -> Query:
    """The outermost query leaves its sorting to the caller."""
    first_alias = scope.statement.aliases
    body, group = read_body(node, scope, derive), node.args.get("group")
    names, values = [output.name for output in scope.outputs], [output.value for output in scope.outputs]
    if outermost and not (group or node.args.get("distinct") or scope.window_keys or scope.assigns):
        values = [Value(value.digits, types.DIGITS) if value.digits else value for value in values]
    result_types = [value.type for value in values]
    if scope.assigns:
        if body.aggregated and (group or body.order):
            raise NotEmulated("an assignment with GROUP BY")
        return Query(variables.assigning_select(node, body.sql, body.order, scope), names, result_types)
    if group and group.args.get("rollup"):
        return Query(_rollup(node, scope, derive, body, first_alias), names, result_types)
    key = [values.index(value) for value in scope.groups] if group and set(scope.groups) <= set(values) else None
    if scope.derived and (body.aggregated or any(output.windowed for output in scope.outputs)):
        values = [materialised(value, scope) for value in values]
    if body.aggregated and not group and not any(output.aggregated for output in scope.outputs):
        # SQLite sees an aggregate query only by its select list.
        values[0] = Value(f"CASE WHEN count(*) >= 0 THEN {values[0].sql} END", values[0].type)
    distinct, descending = "DISTINCT " * bool(node.args.get("distinct")), clauses.directions(node)
    arrival, sorting = _group_order(node, scope) if group else "", None
    # For one narrow row MySQL uses a priority queue, which keeps the first of equals.
    uses_queue = group and clauses.row_range(node) == (0, 1) and result_types.count(types.TEXT) < 2
    if outermost and not uses_queue and any(key.literal is None for key in body.order):
        keys = [(key.type == types.TEXT, down) for key, down in zip(body.order, descending, strict=True)]
        sorting, tail = Sorting(keys, *clauses.row_range(node)), clauses.order_clause((), (), arrival)
        values += body.order
    else:
        tail = clauses.order_clause(body.order, descending, arrival) + clauses.limit_clause(node, scope)
    sql = f"SELECT {distinct}{clauses.select_list(values, scope)}{body.sql}{tail}"
    return Query(sql, names, result_types, key, sorting=sorting)


def _rollup(node: Node, scope: Scope, derive: Derive, body: Body, first_alias: int) -> str:
    """The query once for each level, in a union. Columns after the visible ones put the rows in order."""
    groups, width, levels = scope.groups, len(scope.outputs), []
    nested = any(inner is not node for inner in node.find_all(exp.Select) if not inner.find_ancestor(exp.CTE))
    if len(groups) > _MAX_ROLLUP or nested or node.find(exp.Window) or node.args.get("distinct"):
        raise NotEmulated("ROLLUP in a query this complex")
    for kept in range(len(groups), -1, -1):
        level = scope.sibling()
        level.rolled_up, scope.statement.aliases = {key.sql for key in groups[kept:]}, first_alias
        body = read_body(node, level, derive, groups[:kept])
        values = [*(output.value for output in level.outputs), *body.order]
        for index, key in enumerate(groups):
            values += [constant(int(index >= kept), types.INTEGER), key if index < kept else NULL]
        levels.append(f"SELECT {clauses.select_list(values, scope)},count(*) AS size{body.sql}")
    count = len(body.order) + 2 * len(groups)
    hidden = [*body.order, *(value for key in groups for value in (NULL, key))]
    keys = [Value(f"c{width + index}", hidden[index].type) for index in range(count)]
    tail = clauses.order_clause(keys, [*clauses.directions(node), *[False] * count]) + clauses.limit_clause(node, scope)
    visible = ",".join(f"c{index}" for index in range(width))
    return f"SELECT {visible} FROM ({' UNION ALL '.join(levels)}) WHERE size{tail}"


def materialised(value: Value, scope: Scope) -> Value:
    """A quotient loses its extra digits when MySQL puts it in a temporary table."""
    if value.type.kind != "decimal":
        return value
    return Value(scope.call(numbers.round_exact, value.sql, value.type.scale, 0), value.type)


def _group_order(node: Node, scope: Scope) -> str:
    """Groups come in the order of their first rows, unless an aggregate makes MySQL sort them."""
    sorts = any(
        function_name(part) in _SORTING_AGGREGATES or (type(part) is exp.Distinct and part.expressions)
        for clause in (*node.expressions, node.args.get("having"), node.args.get("order"))
        if clause is not None and type(clause) is not exp.Column
        for part in clause.walk()
    )
    if sorts or not scope.sources:
        return ",".join(clauses.sort_term(key) for key in scope.groups)
    return f"min({scope.sources[0].alias}.rowid)"
