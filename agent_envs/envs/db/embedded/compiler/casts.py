"""CAST, CONVERT and COLLATE."""

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler.coercion import as_datetime, as_integer, as_number, as_text, as_time, unquoted
from agent_envs.envs.db.embedded.compiler.scope import Scope, Value, translate, translates
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions import convert, dates, json_paths, numbers, strings
from agent_envs.envs.db.embedded.parsing import Node
from agent_envs.envs.db.engine import NotEmulated

_MAX_PRECISION = 65
_ENCODINGS = {"ascii": "ascii", "latin1": "cp1252"}


def type_sizes(data_type: Node) -> list[int]:
    """The numbers in DECIMAL(10, 2) or CHAR(5)."""
    sizes = [str(parameter.name) for parameter in data_type.expressions]
    if not all(size.isascii() and size.isdigit() and len(size) < 9 for size in sizes):
        raise Malformed(sizes[0])
    return list(map(int, sizes))


def as_decimal(value: Value, precision: int, scale: int, scope: Scope) -> Value:
    if scale > precision:
        raise error(1427)
    if precision > _MAX_PRECISION or scale > types.MAX_SCALE:
        raise NotEmulated(f"DECIMAL({precision}, {scale})")
    if value.type.kind in types.STRINGS:
        return Value(
            scope.call(convert.text_to_decimal, unquoted(value, scope).sql, precision, scale), types.decimal(scale)
        )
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
            if sizes[1:]:
                raise Malformed(str(sizes[1]))
            return Value(scope.call(convert.to_single, as_number(value, scope).sql), types.FLOAT)
        case "CHARACTER_SET":
            return _converted(value, target.text("kind").lower(), scope)
        case "CHAR" | "BINARY":
            text = scope.call(strings.left, as_text(value, scope), sizes[0]) if sizes else as_text(value, scope)
            return Value(text, types.BINARY if name == "BINARY" else types.TEXT)
        case "DATE":
            return Value(scope.call(dates.to_date, as_datetime(value, scope)), types.DATE)
        case "DATETIME" | "TIMESTAMP":
            return Value(as_datetime(value, scope), types.DATETIME)
        case "TIME":
            scale = min(sizes[0], 6) if sizes else 0
            return Value(scope.call(numbers.round_exact, as_time(value, scope), scale, 0), types.Type("time", scale))
        case "JSON":
            return Value(scope.call(json_paths.to_json, as_text(value, scope)), types.JSON)
        case "YEAR":
            if value.type.kind in types.DATES:
                return Value(scope.call(dates.year, value.sql), types.INTEGER)
            return Value(scope.call(dates.to_year, as_text(value, scope)), types.INTEGER)
    raise NotEmulated(f"the type {name}")


def _converted(value: Value, charset: str, scope: Scope) -> Value:
    text = as_text(value, scope)
    if charset in _ENCODINGS:
        return Value(scope.call(strings.narrowed, text, f"'{_ENCODINGS[charset]}'"), types.TEXT)
    if charset not in ("utf8", "utf8mb3", "utf8mb4", "binary"):
        raise NotEmulated("this character set")
    return Value(text, types.BINARY if charset == "binary" else types.TEXT)


@translates(exp.Collate)
def _collate(node: Node, scope: Scope) -> Value:
    name = node.expression.name.lower()
    if not name.startswith("utf8mb4_"):
        raise error(1253 if "_" in name or name == "binary" else 1273, node.expression.name[:64])
    return Value(as_text(translate(node.this, scope), scope), types.Type("text", exact=not name.endswith("_ci")))
