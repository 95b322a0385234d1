"""The default engine."""

import sqlite3
from collections.abc import Sequence
from itertools import chain

from agent_envs.envs.db.embedded.catalog import Catalog, Column, StoredTable
from agent_envs.envs.db.embedded.runtime import Runtime
from agent_envs.envs.db.embedded.types import present
from agent_envs.envs.db.engine import Row, SqlError, Table, row_limit


class EmbeddedEngine:
    """A fresh in-memory SQLite database for each episode."""

    def __init__(self) -> None:
        self._runtime: Runtime | None = None
        self._catalog = Catalog()

    def load(self, tables: Sequence[Table]) -> None:
        runtime, catalog = Runtime(), Catalog()
        cells = width = 0
        for table in tables:
            columns = tuple(Column(name, catalog.fresh_name()) for name in table.columns)
            stored = catalog.tables[table.name] = StoredTable(catalog.fresh_name(), columns)
            runtime.run(stored.creation)
            runtime.write([(stored.insertion, table.rows)])
            cells += len(table.rows) * len(columns)
            width = max(width, max(map(len, filter(None, chain.from_iterable(table.rows))), default=0))
        runtime.confine(cells, width)
        self._runtime, self._catalog = runtime, catalog

    def execute(self, sql: str) -> list[Row]:
        # sqlglot takes a third of a second to import, which the first observation should not wait for.
        from agent_envs.envs.db.embedded import statements

        assert self._runtime is not None
        return statements.execute(sql, self._runtime, self._catalog)

    def contents(self, table: Table) -> list[Row] | None:
        assert self._runtime is not None
        try:
            stored = self._catalog.table(table.name)
            columns = [stored.column(name) for name in table.columns]
        except SqlError:
            return None
        self._runtime.meter.start(limited=False)
        sql = f"SELECT {','.join(column.stored_as for column in columns)} FROM {stored.stored_as}"
        rows = self._runtime.run(f"{sql} LIMIT {row_limit(table)}")
        if any(column.type.kind != "text" for column in columns):
            rows = [
                tuple(None if v is None else str(present(v, c.type)) for v, c in zip(row, columns, strict=True))
                for row in rows
            ]
        return rows if len(rows) < row_limit(table) else None

    def describe(self) -> str:
        from importlib.metadata import version

        return f"embedded (SQLite {sqlite3.sqlite_version}, sqlglot {version('sqlglot')})"

    def finish(self) -> None:
        self._runtime = None

    close = finish


def tables_after(tables: Sequence[Table], statements: Sequence[str]) -> tuple[Table, ...]:
    """The tables as these statements leave them."""
    engine = EmbeddedEngine()
    engine.load(tables)
    for sql in statements:
        engine.execute(sql)
    return tuple(table._replace(rows=tuple(engine.contents(table) or ())) for table in tables)
