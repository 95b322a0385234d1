"""Runs one of the agent's statements."""

import re
from collections.abc import Callable

from sqlglot import exp

from agent_envs.envs.db.embedded import definitions, session, show, types, words, writes
from agent_envs.envs.db.embedded.catalog import Catalog
from agent_envs.envs.db.embedded.compiler import calls, queries, variables
from agent_envs.envs.db.embedded.compiler.scope import Scope, Statement
from agent_envs.envs.db.embedded.errors import Malformed
from agent_envs.envs.db.embedded.filesort import sort_rows
from agent_envs.envs.db.embedded.parsing import Node, check_syntax, locate, syntax_error
from agent_envs.envs.db.embedded.runtime import Runtime
from agent_envs.envs.db.embedded.shapes import parsed
from agent_envs.envs.db.engine import MAX_OBSERVATION, NotEmulated, Row, SqlError, quote_text

_CHANGES: dict[type, Callable[[Node, Scope], None]] = {
    exp.Insert: writes.insert,
    exp.Update: writes.update,
    exp.Delete: writes.delete,
    exp.Create: definitions.create,
    exp.Alter: definitions.alter,
    exp.TruncateTable: definitions.truncate,
    exp.Drop: definitions.drop,
}
_FIRST_WORD = re.compile(r"\s*+([A-Za-z]*+)")
_IGNORE = re.compile(r"(?i)\s++IGNORE\b")
_DESCRIBES_COLUMN = re.compile(
    r"(?i)\s*+DESC(?:RIBE)?\s++(?!TABLE\b|SELECT\b)(`[^`]++`|\w++)\s++(`[^`]++`|\w++)[\s;]*+"
)
# Statements that are another one under a different first word. With no keys, REPLACE only inserts.
_SYNONYMS = {"REPLACE": "INSERT", "TABLE": "SELECT * FROM", "DESC": "DESCRIBE"}
_NOT_PARSED = {"BEGIN", "COMMIT", "ROLLBACK", "SET", "START", "USE", "LOAD", *words.OTHER_STATEMENTS}
_MAX_SHOWN = MAX_OBSERVATION // len("(1,), ") + 2


def execute(sql: str, runtime: Runtime, catalog: Catalog) -> list[Row]:
    """The rows of the result, as far as an observation can show them."""
    first = _FIRST_WORD.match(sql)
    assert first is not None
    word = first[1].upper()
    setter = None
    if word == "SET" and (setting := session.SETTING.match(sql)):
        sql, setter = "SELECT " + sql[setting.end() :], session.set_mode if setting["mode"] else session.set_variables
    elif described := _DESCRIBES_COLUMN.fullmatch(sql):
        sql = f"SHOW COLUMNS FROM {described[1]} LIKE {quote_text(described[2].strip('`'))}"
    elif word in _SYNONYMS:
        sql = _SYNONYMS[word] + sql[first.end() :]
    elif word in _NOT_PARSED:
        session.run_unparsed(word, sql, runtime, catalog)
        return []
    runtime.meter.start()
    runtime.meter.ignores_warnings = _IGNORE.match(sql, first.end()) is not None
    try:
        with parsed(sql) as tree:
            scope = Scope(Statement(runtime, catalog, dict(runtime.variables.held)))
            try:
                if change := setter or _change(tree):
                    change(tree, scope)
                    return []
                return _read(tree, sql, scope)
            except SqlError:
                check_syntax(tree, calls.NAMES)
                raise
    except Malformed as malformed:
        raise locate(sql, malformed) from None
    except RecursionError:
        raise NotEmulated("a statement nested this deeply") from None


def _change(tree: Node) -> Callable[[Node, Scope], None] | None:
    return session.select_into if tree.args.get("into") else _CHANGES.get(type(tree))


def _read(tree: Node, sql: str, scope: Scope) -> list[Row]:
    kind = type(tree)
    if kind is exp.Select or kind is exp.Subquery or kind in queries.SET_OPERATIONS:
        query = queries.query(tree, scope, nested=False, outermost=True)
        rows = scope.statement.runtime.run(query.sql, None if query.sorting else _MAX_SHOWN)
        if query.sorting:
            rows = sort_rows(rows, query.sorting)[:_MAX_SHOWN]
        if all(type_ is types.TEXT for type_ in query.types):
            return rows
        return [tuple(map(types.present, row, query.types)) for row in rows]
    if kind is exp.Describe:
        return show.describe(tree, scope.statement.catalog)
    if kind is exp.Show:
        return show.show(tree, scope.statement.catalog, variables.settings(scope.statement.runtime))
    raise syntax_error(sql, 0)
