"""SHOW and DESCRIBE."""

from sqlglot import exp

from agent_envs.envs.db.embedded.catalog import Catalog, Column
from agent_envs.envs.db.embedded.compiler.information_schema import PRIVILEGES, SCHEMAS
from agent_envs.envs.db.embedded.compiler.sources import table_name
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions.patterns import like
from agent_envs.envs.db.embedded.parsing import Node, allow_only, name_of
from agent_envs.envs.db.engine import COLLATION, DATABASE, NotEmulated, Row, quote_name, quote_text


def _column_row(column: Column, full: bool) -> Row:
    details = ("YES" if column.nullable else "NO", "", None if column.default is None else str(column.default), "")
    if not full:
        return (column.name, column.declared.encode(), *details)
    collation = COLLATION if column.type.kind == "text" else None
    return (column.name, column.declared.encode(), collation, *details, PRIVILEGES, "")


def _definition(column: Column) -> str:
    default = "" if column.default is None else f" DEFAULT {quote_text(str(column.default))}"
    if not column.nullable:
        default = f" NOT NULL{default}"
    elif not default and not column.declared.endswith("text"):
        default = " DEFAULT NULL"
    return f"  {quote_name(column.name)} {column.declared}{default}"


def describe(node: Node, catalog: Catalog) -> list[Row]:
    if type(node.this) is not exp.Table:
        raise NotEmulated("EXPLAIN")
    return [_column_row(column, False) for column in catalog.table(table_name(node.this)).columns]


def show(node: Node, catalog: Catalog, settings: dict[str, str | int]) -> list[Row]:
    allow_only(node, "this", "target", "full", "like", "db")
    what, full, pattern = node.name, bool(node.args.get("full")), node.args.get("like")
    if (database := node.args.get("db")) and database.name != DATABASE:
        raise error(1044, "another database")
    rows: list[Row]
    if what == "TABLES" and node.args.get("target") and node.args["target"].name != DATABASE:
        raise error(1044, "another database")
    if what == "TABLES":
        kinds = {name: "BASE TABLE" for name, _ in catalog.listed} | dict.fromkeys(catalog.views, "VIEW")
        rows = [(name, kinds[name]) if full else (name,) for name in sorted(kinds)]
    elif what == "DATABASES":
        rows = [(name,) for name in sorted(SCHEMAS)]
    elif what == "VARIABLES" and pattern and isinstance(settings.get(pattern.name), str):
        rows = [(pattern.name, settings[pattern.name])]
    elif what in ("WARNINGS", "ERRORS", "TRIGGERS"):
        rows = []
    elif what in ("COLUMNS", "CREATE TABLE", "INDEX"):
        if type(target := node.args.get("target")) is not exp.Identifier:
            raise Malformed(what)
        name = name_of(target)
        columns = catalog.table(name).columns
        if what == "CREATE TABLE":
            body = ",\n".join(map(_definition, columns))
            options = f"ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE={COLLATION}"
            return [(name, f"CREATE TABLE {quote_name(name)} (\n{body}\n) {options}")]
        rows = [_column_row(column, full) for column in columns if what == "COLUMNS"]
    else:
        raise NotEmulated(f"SHOW {what}")
    return [row for row in rows if not pattern or like(what != "COLUMNS", row[0], pattern.name, "\\")]
