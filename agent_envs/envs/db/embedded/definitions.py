"""CREATE, ALTER, TRUNCATE and DROP, for views and for tables without keys."""

from collections.abc import Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.catalog import Column, StoredTable
from agent_envs.envs.db.embedded.compiler import coercion, queries
from agent_envs.envs.db.embedded.compiler.casts import type_sizes
from agent_envs.envs.db.embedded.compiler.scope import Query, Scope, translate
from agent_envs.envs.db.embedded.compiler.sources import check_distinct, table_name, view_query
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.parsing import Node, allow_only, name_of
from agent_envs.envs.db.embedded.writes import insert_query, stored
from agent_envs.envs.db.engine import DATABASE, NotEmulated

_TYPES = dict.fromkeys(("text", "mediumtext", "longtext", "varchar", "char"), types.TEXT)
_TYPES |= dict.fromkeys(("int", "bigint", "smallint", "tinyint", "mediumint", "boolean"), types.INTEGER)
_TYPES |= {"float": types.FLOAT, "double": types.DOUBLE, "date": types.DATE, "datetime": types.DATETIME}
_TYPES |= {"time": types.TIME, "decimal": types.decimal(0)}
_DECLARED = {"integer": "bigint", "binary": "blob", "null": "text"}


def _column(node: Node, scope: Scope) -> Column:
    if type(node) is not exp.ColumnDef:
        raise NotEmulated("keys and constraints")
    if not (data_type := node.args.get("kind")):
        raise Malformed(node.name)
    declared, sizes = data_type.this.name.lower(), type_sizes(data_type)
    if declared not in _TYPES:
        raise NotEmulated(f"the type {declared.upper()}")
    column = Column(name_of(node.this), scope.statement.catalog.fresh_name(), _TYPES[declared], declared)
    if declared == "decimal":
        size, scale = sizes[0] if sizes else 10, sizes[1] if sizes[1:] else 0
        column = column._replace(type=types.decimal(scale), size=size, declared=f"decimal({size},{scale})")
    elif declared.endswith("char"):
        if not sizes and declared == "varchar":
            raise Malformed(declared)
        column = column._replace(size=(sizes or [1])[0], declared=f"{declared}({(sizes or [1])[0]})")
    for constraint in node.constraints:
        if type(constraint.kind) is exp.NotNullColumnConstraint:
            column = column._replace(nullable=bool(constraint.kind.args.get("allow_null")))
        elif type(constraint.kind) is exp.DefaultColumnConstraint:
            ((default,),) = scope.statement.runtime.run(
                f"SELECT {stored(translate(constraint.kind.this, scope), column, scope)}"
            )
            if default is not None and declared.endswith("text"):
                raise error(1101, column.name)
            column = column._replace(default=default)
        else:
            raise NotEmulated("keys and constraints")
    return column


def _build(name: str, columns: Sequence[Column], rows: Query | None, temporary: bool, scope: Scope) -> None:
    """Make a table, or replace the one of that name. A failure leaves all as it was."""
    catalog, runtime = scope.statement.catalog, scope.statement.runtime
    check_distinct([column.name for column in columns])
    table = StoredTable(catalog.fresh_name(), tuple(columns), temporary)
    runtime.run(table.creation)
    runtime.meter.begin_write()
    try:
        if rows is not None:
            insert_query(table, columns, rows, scope)
    except Exception:
        runtime.discard(table.stored_as)
        raise
    if name in catalog.tables:
        runtime.discard(catalog.tables[name].stored_as)
    catalog.tables[name] = table


def create(node: Node, scope: Scope) -> None:
    catalog = scope.statement.catalog
    if node.kind in ("DATABASE", "SCHEMA"):
        raise error(1044, "another database")
    if node.kind == "INDEX" and node.this.args.get("table"):
        table = catalog.table(table_name(node.this.args["table"]))
        for key in node.find_all(exp.Ordered):
            if type(key.this) is exp.Column and table.column(key.this.name).declared.endswith("text"):
                raise error(1170, key.this.name)
    if node.kind not in ("TABLE", "VIEW"):
        raise NotEmulated(f"CREATE {node.kind}")
    definitions = node.this.expressions if type(node.this) is exp.Schema else []
    name = table_name(node.this.this if type(node.this) is exp.Schema else node.this)
    if name in catalog.tables or (name in catalog.views and not node.args.get("replace")):
        if node.args.get("exists"):
            return
        raise error(1050, name)
    if node.kind == "VIEW" and node.expression:
        view_query(node, queries.derived_table, scope)  # A mistake in it is reported now.
        catalog.views[name] = node.copy()
        return
    allow_only(node, "this", "kind", "exists", "properties", "expression")
    columns, rows = [_column(definition, scope) for definition in definitions], None
    if like := node.find(exp.LikeProperty):
        columns = list(catalog.table(table_name(like.this)).columns)
    elif node.expression:
        if columns:
            raise NotEmulated("CREATE TABLE with both columns and a query")
        rows = queries.derived_table(node.expression, scope)
        columns = [
            Column(column, catalog.fresh_name(), type_, _DECLARED.get(type_.kind, type_.kind))
            for column, type_ in zip(
                rows.names, (types.TEXT if t == types.NULL else t for t in rows.types), strict=True
            )
        ]
    if not columns:
        raise Malformed(name)
    _build(name, columns, rows, node.find(exp.TemporaryProperty) is not None, scope)


def alter(node: Node, scope: Scope) -> None:
    catalog, name = scope.statement.catalog, table_name(node.this)
    table = catalog.table(name)
    # Each column of the new table, with the SQL and type of its values.
    plan = [(column, column.stored_as, column.type) for column in table.columns]

    def place(column_name: Node) -> int:
        now = table._replace(columns=tuple(column for column, *_ in plan))
        return now.columns.index(now.column(column_name.name, name))

    for action in node.args["actions"]:
        if type(action) is exp.ColumnDef:
            column, position = _column(action, scope), action.args.get("position")
            index = len(plan) if not position else place(position.this) + 1 if position.this else 0
            plan.insert(index, (column, coercion.literal_sql(column.default), column.type))
        elif type(action) is exp.Drop and action.kind == "COLUMN":
            (dropped,) = action.args.get("tables") or [action.this]
            if all(column.name.lower() != dropped.name.lower() for column, *_ in plan):
                raise error(1091, dropped.name)
            del plan[place(dropped)]
        elif type(action) is exp.RenameColumn:
            index = place(action.this)
            plan[index] = (plan[index][0]._replace(name=action.args["to"].name), *plan[index][1:])
        elif action.key == "modifycolumn":
            index = place(action.args.get("rename_from") or action.this.this)
            plan[index] = (_column(action.this, scope), *plan[index][1:])
        else:
            raise NotEmulated("this form of ALTER TABLE")
    if not plan:
        raise error(1090)
    selected = ",".join(f"{sql} AS c{index}" for index, (_, sql, _) in enumerate(plan))
    rows = Query(f"SELECT {selected} FROM {table.stored_as}", [], [type_ for *_, type_ in plan])
    _build(name, [column for column, *_ in plan], rows, table.temporary, scope)


def truncate(node: Node, scope: Scope) -> None:
    name = table_name(node.expressions[0])
    table = scope.statement.catalog.table(name)
    _build(name, table.columns, None, table.temporary, scope)


def drop(node: Node, scope: Scope) -> None:
    if node.kind not in ("TABLE", "VIEW"):
        raise NotEmulated(f"DROP {node.kind}")
    catalog = scope.statement.catalog
    names = [table_name(table) for table in node.args.get("tables") or [node.this]]
    if node.kind == "VIEW" and (tables := [name for name in names if name in catalog.tables]):
        raise error(1347, tables[0])
    existing = catalog.views if node.kind == "VIEW" else catalog.tables
    missing = [f"{DATABASE}.{name}" for name in names if name not in existing]
    if missing and not node.args.get("exists"):
        raise error(1051, ",".join(missing))
    for name in names:
        if node.kind == "VIEW":
            catalog.views.pop(name, None)
        elif table := catalog.tables.pop(name, None):
            scope.statement.runtime.discard(table.stored_as)
