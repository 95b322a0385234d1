"""What names mean at a place in a statement, and the dispatch that translates an expression there."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlglot import exp

from agent_envs.envs.db.embedded.catalog import Catalog, StoredTable
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.filesort import Sorting
from agent_envs.envs.db.embedded.parsing import Node, name_of
from agent_envs.envs.db.embedded.runtime import Runtime
from agent_envs.envs.db.embedded.types import Type
from agent_envs.envs.db.engine import NotEmulated

_MAX_WEIGHT = 1_000_000

FIELDS, WHERE, ON = "field list", "where clause", "on clause"
GROUP, HAVING, ORDER = "group statement", "having clause", "order clause"


class Value(NamedTuple):
    """A translated expression. `sql` needs no parentheses around it."""

    sql: str
    type: Type
    #: The name, if this is a plain column.
    column: str = ""
    #: The value, if this is a literal.
    literal: Any = None
    #: Whether this is a column's cell, picked by MIN, MAX or a subquery.
    picked: bool = False
    #: For a CASE over decimals, the SQL of its text, in which each branch keeps its own number of places.
    digits: str = ""


class Output(NamedTuple):
    """An item of a select list or ORDER BY. `loose` are the columns that it uses outside aggregates."""

    name: str
    value: Value
    loose: tuple[Value, ...] = ()
    aggregated: bool = False
    windowed: bool = False


class Query(NamedTuple):
    """A translated query, whose columns are c0, c1 and so on. The columns at `key` determine the others."""

    sql: str
    names: list[str]
    types: list[Type]
    key: list[int] | None = None
    #: For a common table expression, the length of its SQL with all that it refers to written out.
    weight: int = 0
    #: If given, the rows come unsorted, with their sort keys as further columns.
    sorting: Sorting | None = None


@dataclass(slots=True)
class Source:
    """A table in FROM. `columns` is by lower-case name."""

    name: str
    alias: str
    columns: dict[str, Value]
    stored: StoredTable | None = None
    key: list[str] | None = None
    #: SQLite's name for the common table expression, if this is one.
    origin: str = ""


@dataclass(slots=True)
class Statement:
    """What all scopes of one statement share."""

    runtime: Runtime
    catalog: Catalog
    #: The user variables as the statement found them, which fixes their types.
    variables_before: dict[str, tuple[Any, Type]]
    aliases: int = 0
    weight: int = 0
    #: Stored tables that subqueries read directly, which MySQL does not let a write change, with the names they use.
    read_by_subqueries: dict[str, set[str]] = field(default_factory=dict)

    def spend(self, length: int) -> None:
        """Count SQL as it is written. Aliases and repeated operands can make it grow exponentially."""
        self.weight += length
        if self.weight > _MAX_WEIGHT:
            raise NotEmulated("a statement this large")

    def fresh_alias(self) -> str:
        self.aliases += 1
        return f"s{self.aliases}"


class Scope:
    """One SELECT, or the body of a write."""

    def __init__(self, statement: Statement, parent: Scope | None = None) -> None:
        self.statement = statement
        self.call = statement.runtime.call
        self.parent = parent
        self.ctes: dict[str, Query] = parent.ctes if parent else {}
        self.derived: bool = parent.derived if parent else False
        self.sources: list[Source] = []
        #: What `*` means. Columns joined by USING are there once.
        self.star: list[Value] = []
        self.merged: dict[str, Value] = {}
        self.clause = FIELDS
        self.outputs: list[Output] = []
        self.groups: list[Value] = []
        #: Pairs of a column and the column that WHERE or ON makes it equal to; None for a constant.
        self.equalities: list[tuple[Value, Value | None]] = []
        #: The keys that are NULL at this level of a ROLLUP.
        self.rolled_up: Collection[str] = ()
        self.windows: dict[str, Node] = {}
        #: The keys of the first window that sorts, and whether each descends.
        self.window_keys: list[tuple[Value, bool]] = []
        self.loose: list[Value] = []
        self.aggregated = self.windowed = self.in_aggregate = self.in_window = self.assigns = False
        #: Whether an aggregate shows the order of its rows.
        self.concatenates = False

    def sibling(self) -> Scope:
        """An empty scope at the same place."""
        scope = Scope(self.statement, self.parent)
        scope.ctes, scope.derived = self.ctes, self.derived
        return scope

    def output(self, name: str, node: Node) -> Output:
        self.loose, self.aggregated, self.windowed = [], False, False
        value = translate(node, self)
        return Output(name, value, tuple(self.loose), self.aggregated, self.windowed)

    def resolve(self, table: str, name: str) -> Value:
        scope: Scope | None = self
        while scope is not None:
            if (value := scope._find(table, name)) is not None:
                return value
            scope = scope.parent
        raise error(1054, f"{table}.{name}" if table else name, self.clause)

    def _find(self, table: str, name: str) -> Value | None:
        if self.clause == HAVING and not self.in_aggregate:
            return self._find_for_having(table, name)
        if (value := self.find_column(table, name)) is not None:
            if not self.in_aggregate:
                self.loose.append(value)
            return value
        if not table and self.clause in (GROUP, HAVING, ORDER) and (output := self.find_output(name)):
            return self.use(output)
        return None

    def _find_for_having(self, table: str, name: str) -> Value | None:
        """HAVING sees only what is grouped or selected."""
        candidates = [source.columns.get(name.lower()) for source in self.sources if table in ("", source.name)]
        for value in candidates:
            if value in self.groups:
                return value
        if not table and (output := self.find_output(name)):
            return self.use(output)
        return next((output.value for output in self.outputs if output.value in candidates), None)

    def find_column(self, table: str, name: str) -> Value | None:
        wanted = name.lower()
        if not table and wanted in self.merged:
            return self.merged[wanted]
        found = None
        for source in self.sources:
            if wanted in source.columns and (not table or table == source.name):
                if found is not None:
                    raise error(1052, name, self.clause)
                found = source.columns[wanted]
        return found

    def find_output(self, name: str) -> Output | None:
        found = [output for output in self.outputs if output.name.lower() == name.lower()]
        if len({output.value.sql for output in found if output.value.column}) > 1:
            raise error(1052, name, self.clause)
        return next((output for output in found if not output.value.column), found[0] if found else None)

    def use(self, output: Output) -> Value:
        """Refer to an item of the select list."""
        if self.clause == GROUP and (output.aggregated or output.windowed):
            raise error(1056, output.name)
        if output.windowed and self.clause == HAVING:
            raise error(3594, output.name)
        if output.aggregated and self.in_aggregate:
            raise error(1111)
        self.statement.spend(len(output.value.sql))
        self.aggregated |= output.aggregated
        return output.value


Handler = Callable[[Node, Scope], Value]
_HANDLERS: dict[type, Handler] = {}


def translates(*kinds: type) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _HANDLERS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


def translate(node: Node, scope: Scope) -> Value:
    handler = _HANDLERS.get(type(node))
    if handler is None:
        if node is None or type(node) in (exp.Star, exp.Alias, exp.Select, exp.Distinct, exp.Order, exp.Interval):
            raise Malformed("*" if type(node) is exp.Star else getattr(node, "key", ""))
        raise error(1241, 1) if type(node) is exp.Tuple else NotEmulated(node.key.upper())
    value = handler(node, scope)
    scope.statement.spend(len(value.sql))
    if value.sql in scope.rolled_up and not scope.in_aggregate and scope.clause in (FIELDS, HAVING, ORDER):
        return Value("NULL", value.type, value.column)
    return value


@translates(exp.Column)
def _column(node: Node, scope: Scope) -> Value:
    table = node.args.get("table")
    return scope.resolve(name_of(table) if table else "", name_of(node.args["this"]))


@translates(exp.Paren)
def _parenthesised(node: Node, scope: Scope) -> Value:
    return translate(node.this, scope)
