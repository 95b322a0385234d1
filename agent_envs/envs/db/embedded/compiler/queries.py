"""SELECT, set operations and common table expressions."""

from collections.abc import Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler import grouping
from agent_envs.envs.db.embedded.compiler.coercion import as_type, collated
from agent_envs.envs.db.embedded.compiler.operators import condition
from agent_envs.envs.db.embedded.compiler.scope import (
    FIELDS,
    GROUP,
    HAVING,
    ORDER,
    WHERE,
    Output,
    Query,
    Scope,
    Source,
    Value,
)
from agent_envs.envs.db.embedded.compiler.sources import FromClause, renamed
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions import numbers
from agent_envs.envs.db.embedded.parsing import Node, allow_only, name_of

SET_OPERATIONS = (exp.Union, exp.Intersect, exp.Except)
_TAIL = ("with_", "order", "limit", "offset")
_SELECT_PARTS = ("expressions", "from_", "joins", "where", "group", "having", "windows", "distinct", "locks", *_TAIL)
_MAX_ROWS = 2**62


def query(node: Node, parent: Scope, *, nested: bool = True) -> Query:
    """Translate a query. If it is `nested` it may use the columns of `parent`; otherwise only those around that."""
    scope = Scope(parent.statement, parent if nested else parent.parent)
    scope.ctes, scope.derived = parent.ctes, parent.derived
    prefix = with_clause(node, scope)
    if type(node) is exp.Select:
        result = _select(node, scope)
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
    scope.ctes, definitions, recursive = dict(scope.ctes), [], False
    for cte in clause.expressions:
        allow_only(cte, "this", "alias")
        alias, body, weight = cte.args["alias"], cte.this, scope.statement.weight
        name, stored_as = name_of(alias.this), scope.statement.fresh_alias()
        if clause.args.get("recursive") and type(body) is exp.Union and _mentions(body.expression, name):
            inner, recursive = _recursive(cte, stored_as, scope), True
        else:
            inner = renamed(derived_table(body, scope), alias)
        scope.ctes[name] = inner._replace(sql=stored_as, weight=len(inner.sql) + scope.statement.weight - weight)
        definitions.append(f"{stored_as} AS ({inner.sql})")
    return f"WITH {'RECURSIVE ' * recursive}{','.join(definitions)} "


def _mentions(node: Node, name: str) -> bool:
    return any(table.name == name for table in node.find_all(exp.Table))


def _recursive(cte: Node, stored_as: str, scope: Scope) -> Query:
    """The columns take their types from the first part alone."""
    body, alias = cte.this, cte.args["alias"]
    anchor = renamed(derived_table(body.this, scope), alias)._replace(key=None)
    scope.ctes[name_of(alias.this)] = anchor._replace(sql=stored_as)
    step_scope = Scope(scope.statement, scope.parent)
    step_scope.ctes, step_scope.derived = scope.ctes, True
    if type(step := body.expression.unnest()) is not exp.Select:
        raise Malformed(step.name)
    step_sql = _select(step, step_scope, anchor.types).sql
    union = "UNION" if body.args.get("distinct") else "UNION ALL"
    return anchor._replace(sql=f"SELECT * FROM ({anchor.sql}) {union} {step_sql}{limit_clause(body)}")


def _set_operation(node: Node, scope: Scope) -> Query:
    allow_only(node, "this", "expression", *_TAIL, *(["distinct"] if node.args.get("distinct") else []))
    for side in (node.this, node.expression):
        if type(side) is exp.Select and (side.args.get("order") or side.args.get("limit")):
            raise Malformed(node.key)
    left, right = query(node.this, scope), query(node.expression, scope)
    if len(left.types) != len(right.types):
        raise error(1222)
    unified = [types.unify(pair) for pair in zip(left.types, right.types, strict=True)]
    sides = [f"SELECT {_select_list(_columns(side), scope, unified)} FROM ({side.sql})" for side in (left, right)]
    if type(node) is not exp.Union:
        return Query(f" {node.key} ".join(sides), left.names, unified)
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
    order = order_clause(order_items(node, scope), node)
    return inner._replace(sql=f"SELECT * FROM ({inner.sql}) {alias}{order}{limit_clause(node) or _fence(scope)}")


def _fence(scope: Scope) -> str:
    """An OFFSET stops SQLite from merging a subquery into its parent, which can multiply its expressions."""
    return " LIMIT -1 OFFSET 0" if scope.derived else ""


def _select_list(values: Sequence[Value], scope: Scope, targets: Sequence[types.Type] | None = None) -> str:
    if targets is not None:
        if len(targets) != len(values):
            raise error(1222)
        values = [Value(as_type(value, target, scope), target) for value, target in zip(values, targets, strict=True)]
    return ",".join(f"{collated(value)} AS c{index}" for index, value in enumerate(values))


def _select(node: Node, scope: Scope, recursive_types: Sequence[types.Type] | None = None) -> Query:
    allow_only(node, *_SELECT_PARTS)
    parts = node.args
    group = parts.get("group")
    sql = ""
    if (source := parts.get("from_")) and source.this.name.upper() != "DUAL":
        sql = " FROM " + FromClause(scope, derived_table, bool(group)).read(source.this, parts.get("joins") or ())
    scope.windows = {name_of(window.this).lower(): window for window in parts.get("windows") or ()}
    scope.clause = FIELDS
    scope.outputs = _outputs(parts["expressions"], scope)
    sql += where_clause(node, scope)
    if group:
        allow_only(group, "expressions")
        scope.clause = GROUP
        scope.groups = [_item(key, scope).value for key in group.expressions]
        sql += " GROUP BY " + ",".join(_sort_term(key) for key in scope.groups)
    aggregated = bool(group) or any(output.aggregated for output in scope.outputs)
    if having := parts.get("having"):
        scope.clause, scope.aggregated = HAVING, False
        test = condition(having.this, scope)
        aggregated |= scope.aggregated
        sql += f" {'HAVING' if aggregated else 'AND' if parts.get('where') else 'WHERE'} {test}"
    order = order_items(node, scope)
    if aggregated:
        grouping.check_grouped(scope, order)
    elif number := next((number for number, item in enumerate(order, 1) if item.aggregated), 0):
        raise error(3029, number)
    distinct = "DISTINCT " if parts.get("distinct") else ""
    if distinct and (group or not aggregated):
        grouping.check_distinct_order(scope, order)
    if group or not aggregated:
        sql += order_clause(order, node, _group_order(node, scope) if group else "")
    values = [output.value for output in scope.outputs]
    if scope.derived and (aggregated or any(output.windowed for output in scope.outputs)):
        values = [_materialised(value, scope) for value in values]
    columns = _select_list(values, scope, recursive_types)
    if aggregated and not group and not any(output.aggregated for output in scope.outputs):
        columns = f"CASE WHEN count(*) >= 0 THEN {columns.replace(' AS c0', ' END AS c0', 1)}"
    sql = f"SELECT {distinct}{columns}{sql}{limit_clause(node) or ('' if recursive_types else _fence(scope))}"
    selected = [output.value for output in scope.outputs]
    key = [selected.index(value) for value in scope.groups] if group and set(scope.groups) <= set(selected) else None
    return Query(sql, [output.name for output in scope.outputs], [value.type for value in values], key)


def _materialised(value: Value, scope: Scope) -> Value:
    """A quotient loses its extra digits when MySQL puts it in a temporary table."""
    if value.type.kind != "decimal":
        return value
    return Value(scope.call(numbers.round_exact, value.sql, value.type.scale, 0), value.type)


def _group_order(node: Node, scope: Scope) -> str:
    """Groups come in the order of their first rows, unless an aggregate makes MySQL sort them."""
    sorts = any(
        type(part) is exp.GroupConcat or (type(part) is exp.Distinct and part.expressions)
        for clause in (*node.expressions, node.args.get("having"), node.args.get("order"))
        if clause is not None and type(clause) is not exp.Column
        for part in clause.walk()
    )
    if sorts or not scope.sources:
        return ",".join(_sort_term(key) for key in scope.groups)
    return f"min({scope.sources[0].alias}.rowid)"


def _outputs(items: Sequence[Node], scope: Scope) -> list[Output]:
    outputs = []
    if not items:
        raise Malformed("FROM")
    for index, item in enumerate(items):
        if type(item) is exp.Alias:
            outputs.append(scope.output(name_of(item.args["alias"]), item.this))
        elif type(item) is exp.Star or (type(item) is exp.Column and type(item.this) is exp.Star):
            outputs += [Output(value.column, value, (value,)) for value in _expand_star(item, index, scope)]
        else:
            output = scope.output("", item)
            name = output.value.column or output.value.literal or f"Name_exp_{index + 1}"
            outputs.append(Output(str(name), *output[1:]))
    return outputs


def _expand_star(item: Node, index: int, scope: Scope) -> list[Value]:
    if type(item) is exp.Column:
        for source in scope.sources:
            if source.name == item.table:
                return list(source.columns.values())
        raise error(1051, item.table)
    if index or any(item.args.values()):
        raise Malformed("*")
    if not scope.star:
        raise error(1096)
    return scope.star


def where_clause(node: Node, scope: Scope) -> str:
    where, scope.clause = node.args.get("where"), WHERE
    return f" WHERE {condition(where.this, scope)}" if where else ""


def _item(node: Node, scope: Scope) -> Output:
    """An item of GROUP BY or ORDER BY, which may be a position or name in the select list."""
    output = None
    if type(node) is exp.Literal and not node.is_string and node.this.isdigit():
        if len(node.this) > 9 or not 1 <= int(node.this) <= len(scope.outputs):
            raise error(1054, node.this, scope.clause)
        output = scope.outputs[int(node.this) - 1]
    elif scope.clause == ORDER and type(node) is exp.Column and not node.args.get("table"):
        output = scope.find_output(name_of(node.this))
    if output is None:
        return scope.output("", node)
    scope.use(output)
    return output


def order_items(node: Node, scope: Scope) -> list[Output]:
    order, scope.clause = node.args.get("order"), ORDER
    return [_item(item.this, scope) for item in order.expressions] if order else []


def _sort_term(value: Value) -> str:
    """SQLite would read an integer as a position."""
    return "NULL" if value.literal is not None else collated(value)


def order_clause(items: Sequence[Output], node: Node, tie_break: str = "") -> str:
    written = node.args["order"].expressions if items else []
    terms = [
        _sort_term(item.value) + " DESC" * bool(o.args.get("desc")) for item, o in zip(items, written, strict=True)
    ]
    if tie_break:
        terms.append(tie_break)
    return f" ORDER BY {','.join(terms)}" if terms else ""


def limit_clause(node: Node) -> str:
    limit, offset = node.args.get("limit"), node.args.get("offset")
    if not limit:
        if offset:
            raise Malformed("OFFSET")
        return ""
    allow_only(limit, "expression")
    return f" LIMIT {_count(limit.expression)} OFFSET {_count(offset.expression) if offset else 0}"


def _count(node: Node) -> int:
    if type(node) is not exp.Literal or node.is_string or not node.this.isdigit() or len(node.this) > 20:
        raise Malformed(getattr(node, "name", ""))
    return min(int(node.this), _MAX_ROWS)
