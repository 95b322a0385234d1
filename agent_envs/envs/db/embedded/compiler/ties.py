"""Feeds rows to a window or to GROUP_CONCAT in the order that MySQL's unstable sort leaves them."""

from collections.abc import Sequence

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value
from agent_envs.envs.db.embedded.filesort import INSERTION_SORTED, MAX_ROWS, Sorting, sort_rows


def presorted(tables: str, where: str, keys: Sequence[tuple[Value, bool]], scope: Scope) -> str:
    """The FROM clause, reading in MySQL's order. SQLite's own sort is stable, so it keeps that order among ties.

    The order is found by a query of its own, so only for one stored table, and where nothing outside is in sight.
    """
    if len(scope.sources) != 1 or not scope.sources[0].stored or scope.ctes or scope.assigns:
        return tables
    if "random()" in where:  # A second run would choose other rows.
        return tables
    outer = scope.parent
    while outer:
        if outer.sources:
            return tables
        outer = outer.parent
    alias, selected = scope.sources[0].alias, ",".join(key.sql for key, _ in keys)
    rows = scope.statement.runtime.run(f"SELECT {alias}.rowid,{selected} FROM {tables}{where} LIMIT {MAX_ROWS + 1}")
    if not INSERTION_SORTED < len(rows) <= MAX_ROWS:
        return tables
    sorting = Sorting([(key.type == types.TEXT, descending) for key, descending in keys], 0, len(rows))
    order = [rowid for (rowid,) in sort_rows(rows, sorting)]
    return f"json_each('{order}') place CROSS JOIN {tables} ON {alias}.rowid=place.value"
