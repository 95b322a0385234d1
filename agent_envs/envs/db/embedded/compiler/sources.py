"""FROM: tables, derived tables and joins."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler import documents
from agent_envs.envs.db.embedded.compiler.coercion import as_type, literal_rows
from agent_envs.envs.db.embedded.compiler.information_schema import system_table
from agent_envs.envs.db.embedded.compiler.operators import compare, condition
from agent_envs.envs.db.embedded.compiler.scope import ON, Query, Scope, Source, Value, translate
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.parsing import Node, allow_only, function_name, name_of
from agent_envs.envs.db.engine import DATABASE, NotEmulated

#: Translates the query of a derived table.
Derive = Callable[[Node, Scope], Query]


def table_name(node: Node) -> str:
    """The name of a table of the episode's database."""
    if type(node) is not exp.Table:
        raise Malformed(node.name if node else "")
    if node.args.get("db") and node.db != DATABASE:
        raise error(1142, node.name)
    return name_of(node.this)


def renamed(inner: Query, alias: Node) -> Query:
    """The query under the column names that follow an alias, if there are any."""
    names = [name_of(column) for column in alias.columns] or inner.names
    if len(names) != len(inner.names):
        raise error(1353)
    check_distinct(names)
    return inner._replace(names=names)


def check_distinct(names: Sequence[str]) -> None:
    seen = set()
    for name in names:
        if name.lower() in seen:
            raise error(1060, name)
        seen.add(name.lower())


def view_query(view: Node, derive: Derive, scope: Scope) -> Query:
    """`view` is its CREATE statement. It sees nothing of the query that uses it."""
    inner = derive(view.expression, Scope(scope.statement))
    return renamed(inner, exp.TableAlias(columns=[name.copy() for name in view.this.expressions]))


def _label(alias: Node) -> str:
    if not alias:
        raise error(1248)
    return name_of(alias.this)


def _by_name(columns: Sequence[Value]) -> dict[str, Value]:
    return {column.column.lower(): column for column in columns}


def row_call(row: Node) -> list[Node]:
    """The items of a row of VALUES, if it is written as ROW(...)."""
    is_call = len(row.expressions) == 1 and function_name(row.expressions[0]) == "ROW"
    return list(row.expressions[0].expressions) if is_call else []


def _listed_rows(node: Node, scope: Scope) -> Query:
    """VALUES ROW(...), ROW(...)."""
    calls = [row_call(row) for row in node.expressions]
    if not calls or not all(calls):
        raise Malformed("VALUES")
    rows = [[translate(item, scope.sibling()) for item in items] for items in calls]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise error(1136, number)
    unified = [types.unify(value.type for value in column) for column in zip(*rows, strict=True)]
    cells = ([as_type(value, type_, scope) for value, type_ in zip(row, unified, strict=True)] for row in rows)
    return Query(literal_rows(cells, len(unified), scope), [f"column_{i}" for i in range(len(unified))], unified)


class FromClause:
    """Adds tables to a scope, and writes their SQL. With `numbered`, every table has a rowid."""

    def __init__(self, scope: Scope, derive: Derive, numbered: bool = False) -> None:
        self.scope = scope
        self.derive = derive
        self.numbered = numbered

    def read(self, first: Node, joins: Sequence[Node] = ()) -> str:
        start = len(self.scope.star)
        sql = self._table(first)
        for join in (*(first.args.get("joins") or ()), *joins):
            sql += self._join(join, start)
        return sql

    def _table(self, node: Node) -> str:
        scope, alias = self.scope, node.args.get("alias")
        if type(node) is exp.Subquery:
            if type(node.this) is exp.Table:
                return f"({self.read(node.this)})"
            return self._derived(_label(alias), renamed(self.derive(node.this, scope), alias))
        if type(node) is exp.Values:
            return self._derived(_label(alias), renamed(_listed_rows(node, scope), alias))
        if type(node) is exp.Lateral and type(node.this) is exp.Subquery:
            return self._lateral(node.this.this, alias or node.this.args.get("alias"))
        if type(node.this) is exp.JSONTable:
            stored_as = scope.statement.fresh_alias()
            sql, values = documents.json_table(node.this, stored_as, scope)
            self._add(Source(_label(alias), stored_as, _by_name(values)))
            return f"{sql} {stored_as}"
        if type(node) is not exp.Table:
            raise NotEmulated(node.key.upper())
        allow_only(node, "this", "db", "alias", "joins")
        if alias and alias.columns:
            raise Malformed(alias.columns[0].name)
        label = name_of(alias.this if alias else node.this)
        if node.args.get("db") and node.db.lower() == "information_schema":
            return self._derived(label, system_table(name_of(node.this), scope))
        name = table_name(node)
        if name in scope.ctes:
            return self._common(label, scope.ctes[name])
        if view := scope.statement.catalog.views.get(name):
            return self._derived(label, view_query(view, self.derive, scope))
        table, stored_as = scope.statement.catalog.table(name), scope.statement.fresh_alias()
        if scope.parent and not scope.derived:
            scope.statement.read_by_subqueries.setdefault(table.stored_as, set()).add(label)
        columns = {c.name.lower(): Value(f"{stored_as}.{c.stored_as}", c.type, c.name) for c in table.columns}
        self._add(Source(label, stored_as, columns, table))
        return f"{table.stored_as} {stored_as}"

    def _lateral(self, node: Node, alias: Node) -> str:
        """SQLite lets only a table function see the tables before it, so the rows pass through one as JSON."""
        label, stored_as = _label(alias), self.scope.statement.fresh_alias()
        inner = renamed(self.derive(node, Scope(self.scope.statement, self.scope)), alias)
        values = [
            Value(f"json_extract({stored_as}.value,'$[{index}]')", type_, name)
            for index, (name, type_) in enumerate(zip(inner.names, inner.types, strict=True))
        ]
        self._add(Source(label, stored_as, _by_name(values)))
        row = ",".join(f"c{index}" for index in range(len(values)))
        return f"json_each((SELECT json_group_array(json_array({row})) FROM ({inner.sql}))) {stored_as}"

    def _common(self, label: str, cte: Query) -> str:
        # SQLite copies a common table expression for each mention, before any limit of its own applies.
        self.scope.statement.spend(cte.weight)
        return self._derived(label, cte, cte.sql)

    def _derived(self, label: str, inner: Query, sql: str = "") -> str:
        alias = self.scope.statement.fresh_alias()
        values = [
            Value(f"{alias}.c{i}", t, name) for i, (name, t) in enumerate(zip(inner.names, inner.types, strict=True))
        ]
        key = None if inner.key is None else [values[index].sql for index in inner.key]
        self._add(Source(label, alias, _by_name(values), None, key, sql))
        sql = sql or f"({inner.sql})"
        return f"(SELECT *, row_number() OVER() AS rowid FROM {sql}) {alias}" if self.numbered else f"{sql} {alias}"

    def _add(self, source: Source) -> None:
        if any(other.name == source.name for other in self.scope.sources):
            raise error(1066, source.name)
        self.scope.statement.spend(sum(len(value.sql) for value in source.columns.values()))
        self.scope.sources.append(source)
        self.scope.star += source.columns.values()

    def _join(self, join: Node, start: int) -> str:
        scope, middle = self.scope, len(self.scope.star)
        allow_only(join, "this", "on", "using", "side", "kind", "method")
        sql = f"({self.read(join.this)})" if join.this.args.get("joins") else self._table(join.this)
        names = [name_of(name.this if type(name) is exp.Column else name) for name in join.args.get("using") or ()]
        if join.method:
            right = {value.column.lower() for value in scope.star[middle:]}
            names = [value.column for value in scope.star[start:middle] if value.column.lower() in right]
        if join.args.get("on"):
            scope.clause = ON
            test = condition(join.args["on"], scope)
        elif join.side and not names and not join.method:
            raise Malformed(join.side)
        else:
            test = self._merge(names, start, middle, join.side == "RIGHT")
        return f" {join.side} JOIN {sql} ON {test}"

    def _merge(self, names: Sequence[str], start: int, middle: int, right_first: bool) -> str:
        """The condition of USING. Its columns move to the front of `*`."""
        if not names:
            return "1"
        scope, tests, shared = self.scope, [], []
        sides = [scope.star[start:middle], scope.star[middle:]][:: -1 if right_first else 1]
        for name in names:
            first, second = ([value for value in side if value.column.lower() == name.lower()] for side in sides)
            if len(first) != 1 or len(second) != 1:
                raise error(1052 if first and second else 1054, name, "from clause")
            tests.append(compare("=", first, second, scope))
            scope.equalities += [(first[0], second[0]), (second[0], first[0])]
            scope.merged[name.lower()] = first[0]
            shared += [*first, *second]
        rest = [value for side in sides for value in side if value not in shared]
        scope.star[start:] = [*(value for value in sides[0] if value in shared), *rest]
        return " AND ".join(tests)
