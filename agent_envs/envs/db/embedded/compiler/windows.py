"""Window functions."""

from sqlglot import exp

from agent_envs.envs.db.embedded import types, words
from agent_envs.envs.db.embedded.compiler import aggregates
from agent_envs.envs.db.embedded.compiler.coercion import NULL, as_type, collated
from agent_envs.envs.db.embedded.compiler.operators import time_unit
from agent_envs.envs.db.embedded.compiler.scope import FIELDS, ORDER, Scope, Value, translate, translates
from agent_envs.envs.db.embedded.errors import Malformed, error
from agent_envs.envs.db.embedded.functions.dates import SECONDS_IN
from agent_envs.envs.db.embedded.parsing import Node, function_name, name_of
from agent_envs.envs.db.engine import NotEmulated

_RANKINGS = dict.fromkeys(("ROW_NUMBER", "RANK", "DENSE_RANK"), types.UNSIGNED)
_RANKINGS |= dict.fromkeys(("PERCENT_RANK", "CUME_DIST"), types.DOUBLE)
_SIDES = ("PRECEDING", "ROW", "FOLLOWING")
_ARGUMENT_COUNTS = {"NTILE": [1], "FIRST_VALUE": [1], "LAST_VALUE": [1], "NTH_VALUE": [2]}
_ARGUMENT_COUNTS |= {"LAG": [1, 2, 3], "LEAD": [1, 2, 3]}


@translates(exp.Window)
def _window(node: Node, scope: Scope) -> Value:
    function = node.this
    name = function_name(function)
    if name == "GROUP_CONCAT":
        raise error(1235, "group_concat as window function")
    if name not in words.AGGREGATES and name not in words.WINDOW_FUNCTIONS:
        raise Malformed("OVER")
    if scope.clause not in (FIELDS, ORDER) or scope.in_aggregate or scope.in_window:
        raise error(3593, name.lower())
    scope.in_window = True
    over = f" OVER({_definition(node, scope)})"
    value = (
        aggregates.summarise(function, scope, over) if name in words.AGGREGATES else _analytic(function, over, scope)
    )
    scope.in_window, scope.windowed = False, True
    return value._replace(sql=f"({value.sql})")


def _analytic(function: Node, over: str, scope: Scope) -> Value:
    name, values = function_name(function), [translate(argument, scope) for argument in function.expressions]
    if len(values) not in _ARGUMENT_COUNTS.get(name, [0]):
        raise Malformed(")")
    if name in _RANKINGS:
        return Value(f"{name}(){over}", _RANKINGS[name])
    for count in values if name == "NTILE" else values[1:2]:
        if isinstance(count.literal, int) and count.literal < 0:
            raise Malformed(str(count.literal))
        if not isinstance(count.literal, int) or count.literal < (name not in ("LAG", "LEAD")):
            raise error(1210, name.lower())
    if name == "NTILE":
        return Value(f"ntile({values[0].sql}){over}", types.UNSIGNED)
    type_ = types.unify([values[0].type, (values[2:] or [NULL])[0].type])
    arguments = (value.sql if index == 1 else as_type(value, type_, scope) for index, value in enumerate(values))
    return Value(f"{name}({','.join(arguments)}){over}", type_)


def _parts(node: Node, scope: Scope) -> dict[str, Node]:
    """A window's clauses, with those of the window that it names."""
    parts = {part: value for part, value in node.args.items() if value}
    if "alias" not in parts:
        return parts
    name = name_of(parts["alias"])
    if name.lower() not in scope.windows:
        raise error(3579, name)
    return _parts(scope.windows[name.lower()], scope) | parts


def _definition(node: Node, scope: Scope) -> str:
    parts, clauses = _parts(node, scope), []
    if partition := [translate(key, scope) for key in parts.get("partition_by", ())]:
        clauses.append("PARTITION BY " + ",".join(map(collated, partition)))
    order = parts["order"].expressions if "order" in parts else []
    if any(key.is_int for key in (*parts.get("partition_by", ()), *(item.this for item in order))):
        raise error(3592)
    keys = [translate(item.this, scope) for item in order]
    frame = parts.get("spec")
    if frame and exp.Interval in (type(frame.args.get("start")), type(frame.args.get("end"))):
        if len(keys) != 1 or keys[0].type.kind not in types.DATES:
            raise error(3587)
        keys = [Value(f"CAST(strftime('%s',{keys[0].sql}) AS INTEGER)", types.INTEGER)]
    sorting = [(key, bool(item.args.get("desc"))) for key, item in zip(keys, order, strict=True)]
    scope.window_keys = scope.window_keys or [*((key, False) for key in partition), *sorting]
    if sorting:
        clauses.append("ORDER BY " + ",".join(collated(key) + " DESC" * down for key, down in sorting))
    if frame:
        kind, start, end = frame.text("kind").upper(), _bound(frame, "start"), _bound(frame, "end")
        if kind not in ("ROWS", "RANGE"):
            raise Malformed(kind)
        if start == "UNBOUNDED FOLLOWING" or end == "UNBOUNDED PRECEDING":
            raise error(3584 if start == "UNBOUNDED FOLLOWING" else 3585)
        if _SIDES.index(start.split()[-1]) > _SIDES.index(end.split()[-1]):
            raise error(3586)
        has_offset = kind == "RANGE" and (start[0].isdigit() or end[0].isdigit())
        if has_offset and (len(keys) != 1 or keys[0].type.kind in types.STRINGS):
            raise error(3587)
        clauses.append(f"{kind} BETWEEN {start} AND {end}")
    return " ".join(clauses)


def _bound(frame: Node, which: str) -> str:
    bound, side = frame.args.get(which), frame.text(f"{which}_side").upper()
    if bound in (None, "CURRENT ROW"):
        return "CURRENT ROW"
    if side not in ("PRECEDING", "FOLLOWING"):
        raise Malformed(side)
    if bound == "UNBOUNDED":
        return f"UNBOUNDED {side}"
    if type(bound) is exp.Interval and (unit := time_unit(bound.args.get("unit"))) in SECONDS_IN:
        amount = bound.this.name
        if amount.isascii() and amount.isdigit() and len(amount) < 10:
            return f"{int(amount) * SECONDS_IN[unit]} {side}"
    if type(bound) is not exp.Literal or bound.is_string:
        raise NotEmulated("this window frame")
    return f"{bound.this} {side}"
