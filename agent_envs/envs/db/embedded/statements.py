"""Runs one of the agent's statements."""

import re
from collections.abc import Callable

from sqlglot import exp

from agent_envs.envs.db.embedded import definitions, show, types, words, writes
from agent_envs.envs.db.embedded.catalog import Catalog
from agent_envs.envs.db.embedded.compiler import queries
from agent_envs.envs.db.embedded.compiler.scope import Scope, Statement
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.filesort import sort_rows
from agent_envs.envs.db.embedded.parsing import Node, check_syntax, locate, syntax_error
from agent_envs.envs.db.embedded.runtime import MAX_VALUE_BYTES, Runtime
from agent_envs.envs.db.embedded.shapes import parsed
from agent_envs.envs.db.engine import DATABASE, MAX_OBSERVATION, NotEmulated, Row, SqlError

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
# Every statement is committed, so transactions change nothing.
_NO_EFFECT = re.compile(
    rf"""\s*+(?:START\s+TRANSACTION|(?:BEGIN|COMMIT|ROLLBACK)(?:\s+WORK)?|USE\s+`?{DATABASE}`?
    |SET\s+(?:NAMES\s+'?utf8mb4'?|(?:SESSION\s+)?(?:SQL_SAFE_UPDATES\s*=\s*0|(?:FOREIGN_KEY_CHECKS|AUTOCOMMIT)\s*=\s*[01]))
    )[\s;]*+""",
    re.IGNORECASE | re.VERBOSE,
)
_GROUP_CONCAT_LIMIT = re.compile(r"(?i)\s*+SET\s++(?:SESSION\s++|@@)?group_concat_max_len\s*+=\s*+([0-9]{1,20})[\s;]*+")
# Statements that are another one under a different first word. With no keys, REPLACE only inserts.
_SYNONYMS = {"REPLACE": "INSERT", "TABLE": "SELECT * FROM", "DESC": "DESCRIBE"}
_NOT_PARSED = {"BEGIN", "COMMIT", "ROLLBACK", "SET", "START", *words.OTHER_STATEMENTS}
_MAX_SHOWN = MAX_OBSERVATION // len("(1,), ") + 2


def execute(sql: str, runtime: Runtime, catalog: Catalog) -> list[Row]:
    """The rows of the result, as far as an observation can show them."""
    first = _FIRST_WORD.match(sql)
    assert first is not None
    word = first[1].upper()
    if word in _SYNONYMS:
        sql = _SYNONYMS[word] + sql[first.end() :]
    elif word in _NOT_PARSED or word in ("USE", "LOAD"):
        return _unparsed(word, sql, runtime)
    runtime.meter.start()
    try:
        with parsed(sql) as tree:
            try:
                return _run(tree, sql, Scope(Statement(runtime, catalog)))
            except SqlError:
                check_syntax(tree)
                raise
    except Malformed as malformed:
        raise locate(sql, malformed) from None
    except RecursionError:
        raise NotEmulated("a statement nested this deeply") from None


def _unparsed(word: str, sql: str, runtime: Runtime) -> list[Row]:
    if setting := _GROUP_CONCAT_LIMIT.fullmatch(sql):
        runtime.meter.group_concat_bytes = min(int(setting[1]), MAX_VALUE_BYTES // 2)
        return []
    if _NO_EFFECT.fullmatch(sql):
        return []
    if ";" in sql.rstrip("; \t\r\n"):
        raise syntax_error(sql, sql.index(";") + 1)
    if word == "USE":
        raise error(1044, "another database")
    raise error(1227) if word == "LOAD" else NotEmulated(f"this {word} statement")


def _run(tree: Node, sql: str, scope: Scope) -> list[Row]:
    kind = type(tree)
    if kind is exp.Select or kind is exp.Subquery or kind in queries.SET_OPERATIONS:
        query = queries.query(tree, scope, nested=False, outermost=True)
        rows = scope.statement.runtime.run(query.sql, None if query.sorting else _MAX_SHOWN)
        if query.sorting:
            rows = sort_rows(rows, query.sorting)[:_MAX_SHOWN]
        if all(type_ is types.TEXT for type_ in query.types):
            return rows
        return [tuple(map(types.present, row, query.types)) for row in rows]
    if kind in _CHANGES:
        _CHANGES[kind](tree, scope)
        return []
    if kind is exp.Describe:
        return show.describe(tree, scope.statement.catalog)
    if kind is exp.Show:
        return show.show(tree, scope.statement.catalog)
    raise syntax_error(sql, 0)
