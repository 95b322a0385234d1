"""The functions that build JSON, and JSON_TABLE, which agents use to split a cell into rows."""

from collections.abc import Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler.coercion import as_integer, as_text
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value, translate
from agent_envs.envs.db.embedded.functions import documents
from agent_envs.envs.db.embedded.parsing import Node, allow_only, name_of
from agent_envs.envs.db.engine import NotEmulated


def as_json(value: Value, scope: Scope) -> str:
    if value.type.kind == "double":
        sql = scope.call(documents.json_double, value.sql)
    elif value.type.json or value.type.kind in types.EXACT_NUMBERS:
        sql = as_text(value, scope)
    else:
        sql = scope.call(documents.json_quote, as_text(value, scope))
    return f"coalesce({sql},'null')"


def members(values: Sequence[Value], scope: Scope) -> list[str]:
    """The keys and values of an object, in turn."""
    return [(as_json if index % 2 else as_text)(value, scope) for index, value in enumerate(values)]


def json_table(node: Node, alias: str, scope: Scope) -> tuple[str, list[Value]]:
    """The SQL of the table, which goes by `alias`, and its columns."""
    allow_only(node, "this", "path", "schema")
    if node.text("path") != "$[*]":
        raise NotEmulated("this JSON path")
    elements = scope.call(documents.json_elements, as_text(translate(node.this, scope), scope))
    return f"json_each({elements})", [_column(column, alias, scope) for column in node.args["schema"].expressions]


def _column(node: Node, alias: str, scope: Scope) -> Value:
    allow_only(node, "this", "kind", "path", "ordinality")
    name, kind = name_of(node.this), node.args.get("kind")
    if node.args.get("ordinality"):
        return Value(f"({alias}.key+1)", types.UNSIGNED, name)
    element = Value(f"{alias}.value", types.TEXT, name)
    if node.text("path") == "$" and kind and kind.this in exp.DataType.TEXT_TYPES:
        return element
    if node.text("path") == "$" and kind and kind.this in exp.DataType.INTEGER_TYPES:
        return Value(as_integer(element, scope), types.INTEGER, name)
    raise NotEmulated("this column of JSON_TABLE")
