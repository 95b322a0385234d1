"""The statements that set variables and settings, or do nothing because every statement is committed."""

import re

from sqlglot import exp

from agent_envs.envs.db.embedded.catalog import Catalog
from agent_envs.envs.db.embedded.compiler import queries, variables
from agent_envs.envs.db.embedded.compiler.coercion import as_text, literal_sql
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value, translate
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.parsing import Node, allow_only, syntax_error
from agent_envs.envs.db.embedded.runtime import MAX_VALUE_BYTES, MODES, Runtime
from agent_envs.envs.db.engine import DATABASE, NotEmulated

#: The start of a SET whose rest is parsed as a select list.
SETTING = re.compile(r"(?i)\s*+SET\s*+(?:(?=@(?!@))|(?P<mode>(?:SESSION\s++|@@(?:SESSION\.)?)?sql_mode\s*+=))")
_NO_EFFECT = re.compile(
    rf"""\s*+(?:START\s+TRANSACTION|(?:BEGIN|COMMIT|ROLLBACK)(?:\s+WORK)?|USE\s+`?{DATABASE}`?
    |SET\s+(?:NAMES\s+'?utf8mb4'?|(?:SESSION\s+)?(?:SQL_SAFE_UPDATES\s*=\s*0|(?:FOREIGN_KEY_CHECKS|AUTOCOMMIT)\s*=\s*[01]))
    )[\s;]*+""",
    re.IGNORECASE | re.VERBOSE,
)
_RENAME = re.compile(r"(?i)\s*+RENAME\s++TABLE\s++(`[^`]++`|\w++)\s++TO\s++(`[^`]{1,64}`|\w{1,64})[\s;]*+")
_GROUP_CONCAT_LIMIT = re.compile(r"(?i)\s*+SET\s++(?:SESSION\s++|@@)?group_concat_max_len\s*+=\s*+([0-9]{1,20})[\s;]*+")


def run_unparsed(word: str, sql: str, runtime: Runtime, catalog: Catalog) -> None:
    """Run a statement that needs no parser, or say why it cannot run. `word` is its first."""
    if setting := _GROUP_CONCAT_LIMIT.fullmatch(sql):
        runtime.meter.group_concat_bytes = min(int(setting[1]), MAX_VALUE_BYTES // 2)
    elif names := _RENAME.fullmatch(sql):
        catalog.rename(names[1].strip("`"), names[2].strip("`"))
    elif not _NO_EFFECT.fullmatch(sql):
        if ";" in sql.rstrip("; \t\r\n"):
            raise syntax_error(sql, sql.index(";") + 1)
        if word == "USE":
            raise error(1044, "another database")
        needs_rights = word == "LOAD" or sql.upper().split()[:2] == ["SET", "GLOBAL"]
        raise error(1227) if needs_rights else NotEmulated(f"this {word} statement")


def set_variables(node: Node, scope: Scope) -> None:
    """`SET @a = 1, @b := 2`, parsed as a select list."""
    allow_only(node, "expressions")
    if any(type(item) not in (exp.EQ, exp.PropertyEQ) for item in node.expressions):
        raise NotEmulated("this SET statement")
    values = [variables.assign(item.this, translate(item.expression, scope), scope) for item in node.expressions]
    scope.statement.runtime.run(f"SELECT {','.join(value.sql for value in values)}")


def set_mode(node: Node, scope: Scope) -> None:
    """`SET sql_mode = ...`, to any of the default modes."""
    allow_only(node, "expressions")
    if len(node.expressions) > 1:
        raise NotEmulated("this SET statement")
    runtime, (item,) = scope.statement.runtime, node.expressions
    if type(item) is exp.Column:
        text = ",".join(MODES) if item.name.upper() == "DEFAULT" else item.name
    else:
        ((text,),) = runtime.run(f"SELECT {as_text(translate(item, scope), scope)}")
    wanted = set(str(text).upper().split(",")) - {""}
    if others := wanted.difference(MODES):
        raise NotEmulated(f"the mode {min(others)[:64]}")
    runtime.meter.modes = tuple(mode for mode in MODES if mode in wanted)


def select_into(node: Node, scope: Scope) -> None:
    node = node.copy()  # The tree is used again for statements of the same shape.
    target = node.args.pop("into").find(exp.Parameter)
    if target is None:
        raise Malformed("INTO")
    if len(node.expressions) > 1:
        raise NotEmulated("INTO with several variables")
    query, runtime = queries.query(node, scope, nested=False), scope.statement.runtime
    if len(query.types) > 1:
        raise error(1222)
    rows = runtime.run(query.sql, 2)
    for (cell,) in rows[:1]:
        runtime.run(f"SELECT {variables.assign(target, Value(literal_sql(cell), query.types[0]), scope).sql}")
    if len(rows) > 1:
        raise error(1172)
