"""ONLY_FULL_GROUP_BY: which columns a grouped or DISTINCT query may use."""

from collections.abc import Sequence

from agent_envs.envs.db.embedded.compiler.scope import Output, Scope, Value
from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.engine import DATABASE


def _determined(scope: Scope) -> set[str]:
    """What has one value in each group."""
    known = {value.sql for value in scope.groups}
    while True:
        found = {
            column.sql for column, other in scope.equalities if column.column and (not other or other.sql in known)
        }
        for source in scope.sources:
            if source.key and known.issuperset(source.key):
                found.update(value.sql for value in source.columns.values())
        if found <= known:
            return known
        known |= found


def _first_stray(items: Sequence[Output], allowed: set[str], scope: Scope) -> tuple[int, str] | None:
    for number, item in enumerate(items, 1):
        if item.value.sql not in allowed:
            for column in item.loose:
                if column.sql not in allowed:
                    return number, _full_name(column, scope)
    return None


def _full_name(column: Value, scope: Scope) -> str:
    for source in scope.sources:
        if column in source.columns.values():
            return f"{DATABASE + '.' if source.stored else ''}{source.name}.{column.column}"
    return column.column


def check_grouped(scope: Scope, order: Sequence[Output]) -> None:
    allowed = _determined(scope)
    for place, items in (("SELECT list", scope.outputs), ("ORDER BY clause", order if scope.groups else ())):
        if stray := _first_stray(items, allowed, scope):
            raise error(1055 if scope.groups else 1140, stray[0], place, stray[1])


def check_distinct_order(scope: Scope, order: Sequence[Output]) -> None:
    selected = {output.value.sql for output in scope.outputs}
    if stray := _first_stray(order, selected, scope):
        raise error(3065, *stray)
    for number, item in enumerate(order, 1):
        if item.aggregated and item.loose == () and item.value.sql not in selected and not item.name:
            raise error(3066, number)
