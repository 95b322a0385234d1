"""The tables of information_schema that agents use to look around."""

from typing import Any

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.catalog import Catalog
from agent_envs.envs.db.embedded.compiler.coercion import literal_rows, literal_sql
from agent_envs.envs.db.embedded.compiler.scope import Query, Scope
from agent_envs.envs.db.engine import COLLATION, DATABASE, NotEmulated

SCHEMAS = ("information_schema", "performance_schema", DATABASE)
PRIVILEGES = "select,insert,update,references"
_TEXT_BYTES = 65_535
_NAME = types.Type("text", exact=True)
_TABLE = {"TABLE_CATALOG": _NAME, "TABLE_SCHEMA": _NAME, "TABLE_NAME": _NAME}
_TABLES = _TABLE | dict.fromkeys(("TABLE_TYPE", "ENGINE", "TABLE_COLLATION", "TABLE_COMMENT"), types.TEXT)
_TABLES |= {"TABLE_ROWS": types.INTEGER}
_SCHEMATA = {"CATALOG_NAME": _NAME, "SCHEMA_NAME": _NAME}
_COLUMNS = _TABLE | {
    "COLUMN_NAME": types.TEXT,
    "ORDINAL_POSITION": types.INTEGER,
    "COLUMN_DEFAULT": types.TEXT,
    "IS_NULLABLE": types.TEXT,
    "DATA_TYPE": types.TEXT,
    "CHARACTER_MAXIMUM_LENGTH": types.INTEGER,
    "CHARACTER_OCTET_LENGTH": types.INTEGER,
    "NUMERIC_PRECISION": types.INTEGER,
    "NUMERIC_SCALE": types.INTEGER,
    "DATETIME_PRECISION": types.INTEGER,
    "CHARACTER_SET_NAME": types.TEXT,
    "COLLATION_NAME": types.TEXT,
    "COLUMN_TYPE": types.TEXT,
    "COLUMN_KEY": types.TEXT,
    "EXTRA": types.TEXT,
    "PRIVILEGES": types.TEXT,
    "COLUMN_COMMENT": types.TEXT,
    "GENERATION_EXPRESSION": types.TEXT,
    "SRS_ID": types.INTEGER,
}


def _column_rows(catalog: Catalog) -> list[list[str]]:
    rows = []
    for name, table in catalog.listed:
        for position, column in enumerate(table.columns, 1):
            is_text = column.type.kind == "text"
            lengths: tuple[Any, ...] = (column.size or _TEXT_BYTES,) * 2 if is_text else (None, None)
            row = (
                *("def", DATABASE, name, column.name, position, column.default, "YES" if column.nullable else "NO"),
                *(column.declared.partition("(")[0], *lengths, None, None, None),
                *(("utf8mb4", COLLATION) if is_text else (None, None)),
                *(column.declared, "", "", PRIVILEGES, "", "", None),
            )
            rows.append(list(map(literal_sql, row)))
    return rows


def _table_rows(catalog: Catalog) -> list[list[str]]:
    return [
        [
            *map(literal_sql, ("def", DATABASE, name, "BASE TABLE", "InnoDB", COLLATION, "")),
            f"(SELECT count(*) FROM {table.stored_as})",
        ]
        for name, table in catalog.listed
    ]


def _schema_rows(catalog: Catalog) -> list[list[str]]:
    return [[literal_sql("def"), literal_sql(name)] for name in SCHEMAS]


_LAYOUTS = {
    "columns": (_COLUMNS, _column_rows),
    "tables": (_TABLES, _table_rows),
    "schemata": (_SCHEMATA, _schema_rows),
}


def system_table(name: str, scope: Scope) -> Query:
    if name.lower() not in _LAYOUTS:
        raise NotEmulated(f"information_schema.{name[:64]}")
    columns, read = _LAYOUTS[name.lower()]
    rows = read(scope.statement.catalog)
    return Query(literal_rows(rows, len(columns), scope), list(columns), list(columns.values()))
