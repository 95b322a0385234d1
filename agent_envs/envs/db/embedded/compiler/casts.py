"""CAST, CONVERT and COLLATE."""

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler.coercion import as_datetime, as_integer, as_number, as_text, as_time
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value, translate, translates
from agent_envs.envs.db.embedded.errors import Malformed
from agent_envs.envs.db.embedded.functions import convert, dates, numbers, strings
from agent_envs.envs.db.embedded.parsing import Node
from agent_envs.envs.db.engine import NotEmulated

_MAX_PRECISION = 65


def type_sizes(data_type: Node) -> list[int]:
    """The numbers in DECIMAL(10, 2) or CHAR(5)."""
    sizes = [str(parameter.name) for parameter in data_type.expressions]
    if not all(size.isascii() and size.isdigit() and len(size) < 9 for size in sizes):
        raise Malformed(sizes[0])
    return list(map(int, sizes))


def as_decimal(value: Value, precision: int, scale: int, scope: Scope) -> Value:
    if not scale <= precision <= _MAX_PRECISION or scale > types.MAX_SCALE:
        raise NotEmulated(f"DECIMAL({precision}, {scale})")
    if value.type.kind in types.STRINGS:
        return Value(scope.call(convert.text_to_decimal, value.sql, precision, scale), types.decimal(scale))
    return Value(scope.call(convert.to_decimal, as_number(value, scope).sql, precision, scale), types.decimal(scale))


@translates(exp.Cast)
def _cast(node: Node, scope: Scope) -> Value:
    value, target = translate(node.this, scope), node.args["to"]
    sizes = type_sizes(target)
    match name := target.this.name:
        case "BIGINT" | "UBIGINT":
            if sizes:
                raise Malformed(f"({sizes[0]})")
            unsigned = name == "UBIGINT"
            return Value(as_integer(value, scope, unsigned), types.UNSIGNED if unsigned else types.INTEGER)
        case "DECIMAL":
            return as_decimal(value, sizes[0] if sizes else 10, sizes[1] if sizes[1:] else 0, scope)
        case "DOUBLE":
            return Value(f"({as_number(value, scope).sql}*1.0)", types.DOUBLE)
        case "FLOAT":
            return Value(scope.call(convert.to_single, as_number(value, scope).sql), types.FLOAT)
        case "CHAR" | "CHARACTER_SET" | "BINARY":
            text = scope.call(strings.left, as_text(value, scope), sizes[0]) if sizes else as_text(value, scope)
            return Value(text, types.BINARY if name == "BINARY" else types.TEXT)
        case "DATE":
            return Value(scope.call(dates.to_date, as_datetime(value, scope)), types.DATE)
        case "DATETIME" | "TIMESTAMP":
            return Value(as_datetime(value, scope), types.DATETIME)
        case "TIME":
            scale = min(sizes[0], 6) if sizes else 0
            return Value(scope.call(numbers.round_exact, as_time(value, scope), scale, 0), types.Type("time", scale))
        case "YEAR":
            if value.type.kind in types.DATES:
                return Value(scope.call(dates.year, value.sql), types.INTEGER)
            return Value(scope.call(dates.to_year, as_text(value, scope)), types.INTEGER)
    raise NotEmulated(f"the type {name}")


@translates(exp.Collate)
def _collate(node: Node, scope: Scope) -> Value:
    name = node.expression.name.lower()
    if not name.startswith("utf8mb4_"):
        raise NotEmulated(f"the collation {name[:64]}")
    return Value(as_text(translate(node.this, scope), scope), types.Type("text", exact=not name.endswith("_ci")))
