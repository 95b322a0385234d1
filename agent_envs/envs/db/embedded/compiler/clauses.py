"""The select list, WHERE, ORDER BY and LIMIT."""

from collections.abc import Sequence

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler.coercion import as_type, collated
from agent_envs.envs.db.embedded.compiler.operators import condition
from agent_envs.envs.db.embedded.compiler.scope import ORDER, WHERE, Output, Scope, Value
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.parsing import Node, allow_only, name_of, written
from agent_envs.envs.db.engine import NotEmulated

_MAX_ROWS = 2**62
_MAX_COLUMNS = 1000


def read_outputs(items: Sequence[Node], scope: Scope) -> list[Output]:
    outputs: list[Output] = []
    if not items:
        raise Malformed("FROM")
    for index, item in enumerate(items):
        if len(outputs) > _MAX_COLUMNS:
            raise NotEmulated("this many columns")
        if type(item) is exp.Alias:
            outputs.append(scope.output(name_of(item.args["alias"]), item.this))
        elif type(item) is exp.Star or (type(item) is exp.Column and type(item.this) is exp.Star):
            outputs += [Output(value.column, value, (value,)) for value in _expand_star(item, index, scope)]
        else:
            output = scope.output("", item)
            name = output.value.column or output.value.literal or (written(item) if scope.derived else f"#{index}")
            outputs.append(Output(str(name), *output[1:]))
    return outputs


def _expand_star(item: Node, index: int, scope: Scope) -> list[Value]:
    if type(item) is exp.Column:
        for source in scope.sources:
            if source.name == item.table:
                return list(source.columns.values())
        raise error(1051, item.table)
    if index or any(item.args.values()):
        raise Malformed("*")
    if not scope.star:
        raise error(1096)
    return scope.star


def where_clause(node: Node, scope: Scope) -> str:
    where, scope.clause = node.args.get("where"), WHERE
    return f" WHERE {condition(where.this, scope)}" if where else ""


def read_item(node: Node, scope: Scope) -> Output:
    """An item of GROUP BY or ORDER BY, which may be a position or name in the select list."""
    output = None
    if type(node) is exp.Literal and not node.is_string and node.this.isdigit():
        if len(node.this) > 9 or not 1 <= int(node.this) <= len(scope.outputs):
            raise error(1054, node.this, scope.clause)
        output = scope.outputs[int(node.this) - 1]
    elif scope.clause == ORDER and type(node) is exp.Column and not node.args.get("table"):
        output = scope.find_output(name_of(node.this))
    if output is None:
        return scope.output("", node)
    scope.use(output)
    return output


def order_items(node: Node, scope: Scope) -> list[Output]:
    order, scope.clause = node.args.get("order"), ORDER
    return [read_item(item.this, scope) for item in order.expressions] if order else []


def select_list(values: Sequence[Value], scope: Scope, targets: Sequence[types.Type] | None = None) -> str:
    if targets is not None:
        if len(targets) != len(values):
            raise error(1222)
        values = [Value(as_type(value, target, scope), target) for value, target in zip(values, targets, strict=True)]
    return ",".join(f"{collated(value)} AS c{index}" for index, value in enumerate(values))


def sort_term(value: Value) -> str:
    """SQLite would read an integer as a position."""
    return "NULL" if value.literal is not None else collated(value)


def directions(node: Node) -> list[bool]:
    """For each item of ORDER BY, whether it descends."""
    order = node.args.get("order")
    return [bool(item.args.get("desc")) for item in order.expressions] if order else []


def order_clause(keys: Sequence[Value], descending: Sequence[bool], tie_break: str = "") -> str:
    terms = [sort_term(key) + " DESC" * down for key, down in zip(keys, descending, strict=False)]
    if tie_break:
        terms.append(tie_break)
    return f" ORDER BY {','.join(terms)}" if terms else ""


def order_and_limit(node: Node, scope: Scope) -> str:
    return order_clause([item.value for item in order_items(node, scope)], directions(node)) + limit_clause(node, scope)


def row_range(node: Node) -> tuple[int, int]:
    """The offset and the limit."""
    limit, offset = node.args.get("limit"), node.args.get("offset")
    if not limit:
        if offset:
            raise Malformed("OFFSET")
        return 0, _MAX_ROWS
    allow_only(limit, "expression")
    return _count(offset.expression) if offset else 0, _count(limit.expression)


def limit_clause(node: Node, scope: Scope) -> str:
    """An OFFSET also stops SQLite from merging a derived table into its parent, which can multiply expressions."""
    offset, limit = row_range(node)
    return f" LIMIT {limit} OFFSET {offset}" if scope.derived or limit < _MAX_ROWS or offset else ""


def _count(node: Node) -> int:
    if type(node) is not exp.Literal or node.is_string or not node.this.isdigit() or len(node.this) > 20:
        raise Malformed(getattr(node, "name", ""))
    return min(int(node.this), _MAX_ROWS)
