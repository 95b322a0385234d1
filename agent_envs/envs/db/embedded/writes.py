"""INSERT, UPDATE and DELETE. Each computes its new rows with a query first, then stores them all or none."""

from collections.abc import Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.catalog import Column, StoredTable
from agent_envs.envs.db.embedded.compiler import clauses, coercion, queries
from agent_envs.envs.db.embedded.compiler.casts import as_decimal
from agent_envs.envs.db.embedded.compiler.operators import whole_words
from agent_envs.envs.db.embedded.compiler.scope import FIELDS, Query, Scope, Source, Value, translate
from agent_envs.envs.db.embedded.compiler.sources import FromClause, row_call, table_name
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions import convert, dates, storing
from agent_envs.envs.db.embedded.parsing import Node, allow_only, name_of
from agent_envs.envs.db.engine import NotEmulated


def stored(value: Value, column: Column, scope: Scope) -> str:
    """The value converted to the column's type, with the checks of strict mode."""
    kind, name = column.type.kind, coercion.literal_sql(column.name)
    if kind in types.STRINGS:
        sql = coercion.as_text(value, scope)
        sql = scope.call(storing.fit_text, sql, column.size, name) if column.size is not None else sql
    elif kind in types.DATES:
        sql = coercion.as_datetime(value, scope)
        sql = scope.call(dates.to_date, sql) if kind == "date" else sql
    elif kind == "time":
        sql = coercion.as_time(value, scope)
    else:
        if value.type.kind in types.STRINGS:
            value = Value(scope.call(storing.whole_number, value.sql, f"'{kind}'", name), types.decimal(0))
        if kind == "integer":
            sql = scope.call(convert.nearest_integer, coercion.as_number(value, scope).sql, 0)
        elif kind == "decimal":
            sql = as_decimal(value, column.size or 65, column.type.scale, scope).sql
        else:
            sql = f"({coercion.as_number(value, scope).sql}*1.0)"
    return sql if column.nullable else scope.call(storing.not_null, sql, name)


def _new_value(node: Node, column: Column, scope: Scope) -> str:
    is_bare_word = type(node) is exp.Var or (type(node) is exp.Column and not node.this.args.get("quoted"))
    if is_bare_word and node.name.upper() == "DEFAULT":
        return _default(column)
    scope.clause, scope.in_aggregate = FIELDS, True  # No aggregate may stand here.
    value = translate(node, scope)
    if value.type.kind == "decimal" and type(node.unnest()) is exp.Div:  # A quotient is stored with all its digits.
        value = value._replace(type=types.decimal(whole_words(value.type.scale)))
    return stored(value, column, scope)


def _default(column: Column) -> str:
    if column.default is None and not column.nullable:
        raise error(1364, column.name)
    return coercion.literal_sql(column.default)


def insert(node: Node, scope: Scope) -> None:
    if node.args.get("with_"):
        raise Malformed("INSERT")
    if (conflict := node.args.get("conflict")) and not conflict.args.get("duplicate"):
        raise Malformed("CONFLICT")
    allow_only(node, "this", "expression", "ignore", "conflict")  # With no keys, no row is ever a duplicate.
    target, source = node.this, node.expression
    listed = target.expressions if type(target) is exp.Schema else []
    target = target.this if type(target) is exp.Schema else target
    if text := next((column for column in listed if type(column) is exp.Literal), None):
        raise Malformed(f"'{text.name}'")
    name, names = table_name(target), [name_of(column) for column in listed]
    if source is None or target.args.get("alias"):
        raise Malformed(target.alias)
    table = scope.statement.catalog.table(name)
    columns = [table.column(column) for column in names] or list(table.columns)
    is_values = type(source) is exp.Values
    rows = [row_call(row) or row.expressions for row in source.expressions] if is_values else []
    if rows and not names and not any(rows):
        columns = []  # VALUES () is a row of defaults.
    for number, row in enumerate(rows, 1):
        if len(row) != len(columns):
            raise error(1136, number)
    if len(set(columns)) < len(columns):
        raise error(1110, next(column.name for column in columns if columns.count(column) > 1))
    if not node.args.get("ignore"):
        scope.statement.runtime.meter.begin_write()
    if not is_values:
        insert_query(table, columns, queries.query(source, scope, nested=False), scope)
        return
    scope.sources = [Source(name, "", {column.name.lower(): coercion.NULL for column in table.columns})]
    sql = ",".join(
        f"({_whole_row(table, {c: _new_value(item, c, scope) for c, item in zip(columns, row, strict=True)})})"
        for row in rows
    )
    if name in scope.statement.read_by_subqueries.get(table.stored_as, ()):  # An alias gets around this.
        raise error(1093, name)
    _append(table, f"VALUES {sql}", scope)


def insert_query(table: StoredTable, columns: Sequence[Column], inner: Query, scope: Scope) -> None:
    if len(inner.types) != len(columns):
        raise error(1136, 1)
    given = {c: stored(Value(f"c{i}", inner.types[i]), c, scope) for i, c in enumerate(columns)}
    _append(table, f"SELECT {_whole_row(table, given)} FROM ({inner.sql})", scope)


def _whole_row(table: StoredTable, given: dict[Column, str]) -> str:
    return ",".join(given[column] if column in given else _default(column) for column in table.columns)


def _append(table: StoredTable, sql: str, scope: Scope) -> None:
    runtime = scope.statement.runtime
    runtime.write([(table.insertion, runtime.run(sql))])


def _chosen_rows(node: Node, scope: Scope) -> str:
    """WHERE, ORDER BY and LIMIT."""
    if len(scope.sources) > 1 and (node.args.get("order") or node.args.get("limit")):
        raise error(1221, "ORDER BY" if node.args.get("order") else "LIMIT")
    where = clauses.where_clause(node, scope)
    if node.args.get("limit") and node.args["limit"].args.get("offset"):
        raise Malformed(",")
    return where + clauses.order_and_limit(node, scope)


def _writable(source: Source, scope: Scope) -> StoredTable:
    if source.name in scope.statement.catalog.views:
        raise NotEmulated("a change through a view")
    if source.stored is None:
        raise error(1288, source.name)
    if source.stored.stored_as in scope.statement.read_by_subqueries:
        raise error(1093, source.name)
    return source.stored


def update(node: Node, scope: Scope) -> None:
    if node.args.get("from_") or not node.expressions:
        raise Malformed("FROM")
    allow_only(node, "this", "expressions", "where", "order", "limit", "with_")
    prefix = queries.with_clause(node, scope)
    tables = FromClause(scope, queries.derived_table).read(node.this)
    chosen = _chosen_rows(node, scope)
    changes: dict[str, str] = {}
    target = None
    for assignment in node.expressions:
        left, right = _sides(assignment)
        scope.clause = FIELDS
        old = translate(left, scope)
        source = next(source for source in scope.sources if old in source.columns.values())
        if target not in (None, source):
            raise NotEmulated("changing two tables in one UPDATE")
        target, column = source, _writable(source, scope).column(old.column)
        changes[column.stored_as] = _new_value(right, column, scope)
        if len(scope.sources) == 1:  # Later assignments see the new value.
            source.columns[column.name.lower()] = Value(changes[column.stored_as], column.type, column.name)
    assert target is not None
    if scope.assigns and node.args.get("order"):
        raise NotEmulated("an assignment in an UPDATE with ORDER BY")
    table, runtime = _writable(target, scope), scope.statement.runtime
    runtime.meter.begin_write()
    rows = runtime.run(f"{prefix}SELECT {','.join(changes.values())},{target.alias}.rowid FROM {tables}{chosen}")
    # A row that a join finds twice takes the first match.
    runtime.write([(f"UPDATE {table.stored_as} SET {'=?,'.join(changes)}=? WHERE rowid=?", rows[::-1])])


def _sides(assignment: Node) -> tuple[Node, Node]:
    """The column and its value. `SET a = 1 AND b = 2` assigns a condition, which sqlglot groups otherwise."""
    if type(assignment) is not exp.EQ:
        assignment = assignment.copy()  # The tree is used again for statements of the same shape.
    equality = assignment
    while isinstance(equality, exp.Binary | exp.Xor) and type(equality.this) is not exp.Column:
        equality = equality.this
    if type(equality) is not exp.EQ:
        raise Malformed(getattr(equality, "name", ""))
    column, value = equality.this, equality.expression
    if equality is assignment:
        return column, value
    equality.replace(value)
    return column, assignment


def delete(node: Node, scope: Scope) -> None:
    allow_only(node, "this", "tables", "using", "where", "order", "limit", "with_")
    using = node.args.get("using") or ()
    source, targets = (using[0], [node.this]) if using else (node.this, node.args.get("tables") or ())
    named = [table_name(table) for table in targets]
    if using[1:] or (using and node.this.args.get("joins")):
        raise NotEmulated("this form of DELETE")
    if not source or (source.args.get("joins") and not named):
        raise Malformed("JOIN")
    prefix = queries.with_clause(node, scope)
    tables = FromClause(scope, queries.derived_table).read(source)
    sources = {table.name: table for table in scope.sources}
    for name in named:
        if name not in sources:
            raise error(1109, name)
    chosen, runtime = _chosen_rows(node, scope), scope.statement.runtime
    runtime.meter.begin_write()
    changes = [
        (
            f"DELETE FROM {_writable(sources[name], scope).stored_as} WHERE rowid=?",
            runtime.run(f"{prefix}SELECT {sources[name].alias}.rowid FROM {tables}{chosen}"),
        )
        for name in named or sources
    ]
    runtime.write(changes)
