"""From a statement's text to sqlglot's tree."""

import logging
import re
from collections.abc import Container
from typing import Any

from sqlglot import exp
from sqlglot.dialects.mysql import MySQL
from sqlglot.errors import ErrorLevel, ParseError

from agent_envs.envs.db.embedded import words
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.lexer import CALL_MARK, Lexer
from agent_envs.envs.db.engine import NotEmulated, SqlError

#: A node of sqlglot's tree. Its children are untyped there too.
Node = Any

_DIALECT = MySQL()
# Counting the nodes that the parser makes stops it where its backtracking turns exponential.
_NODES_PER_TOKEN = 4
_SPARE_NODES = 20_000
_NAMELESS = (exp.Star, exp.Parameter, exp.JSONTable)

# sqlglot logs each statement that it gives up on. Ours are parsed with no source text, which tells them from others'.
logging.getLogger("sqlglot").addFilter(lambda record: not record.getMessage().startswith("'' contains unsupported"))


def syntax_error(sql: str, offset: int) -> SqlError:
    return error(1064, sql[offset:].rstrip("; \t\r\n")[:80], sql.count("\n", 0, offset) + 1)


def locate(sql: str, malformed: Malformed) -> SqlError:
    found = re.search(rf"(?<![\w`']){re.escape(str(malformed)[:80])}(?![\w`'])", sql, re.IGNORECASE)
    return syntax_error(sql, found.start() if found else 0)


def parse(sql: str, lexer: Lexer) -> Node:
    tokens = lexer.tokens[:-1]
    if not tokens:
        raise error(1065)
    parser = _DIALECT.parser(max_nodes=_SPARE_NODES + _NODES_PER_TOKEN * len(tokens))
    offset = lexer.first_invalid
    try:
        tree = parser.parse(tokens, "")[0]
    except ParseError as failure:
        if str(failure).startswith("Maximum"):
            raise NotEmulated("a statement nested this deeply") from None
        found = failure.errors[0].get("col") or 0 if failure.errors else 0
        raise syntax_error(sql, found if offset is None else min(found, offset)) from None
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        raise syntax_error(sql, offset or 0) from None  # sqlglot trips over some malformed statements.
    if offset is not None or tree is None:
        raise syntax_error(sql, offset or 0)
    return tree


def name_of(node: Node) -> str:
    """The name that an identifier spells."""
    if type(node) is not exp.Identifier:
        if type(node) is exp.Literal and node.is_string:
            return str(node.this)
        raise Malformed(getattr(node, "name", ""))
    name: str = node.args["this"].removesuffix(CALL_MARK)
    if not node.args.get("quoted") and name.upper() in words.RESERVED:
        raise Malformed(name)
    return name


def called(node: Node) -> str:
    """The name of a called function, as it was written."""
    return str(node.name).removesuffix(CALL_MARK)


def function_name(node: Node) -> str:
    """The name of a called function, in capitals; empty for anything else."""
    if type(node) is exp.Anonymous:
        return called(node).upper()
    return "GROUP_CONCAT" if type(node) is exp.GroupConcat else ""


def written(node: Node) -> str:
    """An expression as text, which is what MySQL names a column that has no alias."""
    return str(node.sql(_DIALECT, unsupported_level=ErrorLevel.IGNORE)).replace(CALL_MARK, "")


def check_syntax(tree: Node, native: Container[str]) -> None:
    """Find what only sqlglot accepts. MySQL reports syntax first, so this runs before any other error is shown."""
    for node in tree.walk():
        if type(node) is exp.Alias and type(node.parent) is not exp.Select:
            name = function_name(node.parent)
            if not name or name in words.RESERVED | words.FIXED_BY_GRAMMAR | words.AGGREGATES:
                raise Malformed(node.alias)
            raise error(1583 if name in native else 1584, called(node.parent))
        if type(node) is exp.EQ and type(node.parent) is exp.Update and type(node.this) is not exp.Column:
            raise Malformed(node.this.name)
        is_name = type(node) in (exp.Table, exp.Column) and type(node.this) not in _NAMELESS
        if is_name and node.name.upper() not in ("DUAL", "DEFAULT"):
            name_of(node.this)


def allow_only(node: Node, *parts: str) -> None:
    """Refuse a clause that the compiler would otherwise ignore."""
    for part, value in node.args.items():
        if value and part not in parts:
            raise NotEmulated(f"{part.strip('_').replace('_', ' ').upper()} here")
