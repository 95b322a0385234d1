"""User variables, which agents number rows with, and the server's settings."""

from sqlglot import exp

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.compiler import clauses
from agent_envs.envs.db.embedded.compiler.coercion import as_text, constant, literal_rows, literal_sql
from agent_envs.envs.db.embedded.compiler.scope import FIELDS, Scope, Value, translate, translates
from agent_envs.envs.db.embedded.parsing import Node
from agent_envs.envs.db.embedded.runtime import Runtime
from agent_envs.envs.db.engine import COLLATION, NotEmulated

VERSION = "8.4.0"
_SETTINGS: dict[str, str | int] = {
    "version": VERSION,
    "autocommit": 1,
    "sql_safe_updates": 0,
    "lower_case_table_names": 0,
    **dict.fromkeys(("collation_connection", "collation_database"), COLLATION),
    **dict.fromkeys((f"character_set_{part}" for part in ("client", "connection", "database", "results")), "utf8mb4"),
}
_ASSIGNMENT = "my_assign("


def settings(runtime: Runtime) -> dict[str, str | int]:
    meter = runtime.meter
    return _SETTINGS | {"sql_mode": ",".join(meter.modes), "group_concat_max_len": meter.group_concat_bytes}


@translates(exp.Parameter)
def _variable(node: Node, scope: Scope) -> Value:
    name = node.name.lower()
    if name.startswith("@"):
        setting = settings(scope.statement.runtime).get(name[1:].removeprefix("session."))
        if setting is None:
            raise NotEmulated(f"the setting @{name[:64]}")
        return constant(setting, types.TEXT if isinstance(setting, str) else types.INTEGER)
    _, type_ = scope.statement.variables_before.get(name, (None, types.TEXT))
    return Value(scope.call(scope.statement.runtime.variables.recall, literal_sql(name), f"'{type_.kind}'"), type_)


@translates(exp.PropertyEQ)
def _assignment(node: Node, scope: Scope) -> Value:
    return assign(node.this, translate(node.expression, scope), scope)


def assign(target: Node, value: Value, scope: Scope) -> Value:
    if type(target) is not exp.Parameter or target.name.startswith("@"):
        raise NotEmulated("this assignment")
    if value.type.kind not in (*types.EXACT_NUMBERS, "double"):
        value = Value(as_text(value, scope), types.TEXT)
    scope.assigns = True
    arguments = (literal_sql(target.name.lower()), value.sql, f"'{value.type.kind}'", value.type.scale)
    return Value(scope.call(scope.statement.runtime.variables.assign, *arguments), value.type)


def assigning_select(node: Node, body: str, order: list[Value], scope: Scope) -> str:
    """A SELECT that assigns, so that each assignment runs once for a row, and in MySQL's order of rows."""
    if node.args.get("having") or node.args.get("distinct"):
        raise NotEmulated("an assignment with HAVING or DISTINCT")
    if any(_ASSIGNMENT in key.sql for key in order):
        sql = _assigned_then_sorted(node, body, order, scope)
    elif order and scope.sources:
        sql = _sorted_then_assigned(node, body, order, scope)
    else:
        values = [output.value for output in scope.outputs]
        sql = f"SELECT {clauses.select_list(values, scope)}{body}{clauses.limit_clause(node, scope)}"
    if not scope.derived:
        return sql
    # A derived table runs now: SQLite could put it off, or skip a column that nothing reads.
    rows = scope.statement.runtime.run(sql)
    return literal_rows(([literal_sql(cell) for cell in row] for row in rows), len(scope.outputs), scope)


def _assigned_then_sorted(node: Node, body: str, order: list[Value], scope: Scope) -> str:
    values = [output.value for output in scope.outputs]
    values += [key for key in order if key not in values]
    keys = [Value(f"c{values.index(key)}", key.type) for key in order]
    tail = clauses.order_clause(keys, clauses.directions(node)) + clauses.limit_clause(node, scope)
    visible = ",".join(f"c{index}" for index in range(len(scope.outputs)))
    return f"SELECT {visible} FROM (SELECT {clauses.select_list(values, scope)}{body} LIMIT -1 OFFSET 0){tail}"


def _sorted_then_assigned(node: Node, body: str, order: list[Value], scope: Scope) -> str:
    columns = [column for source in scope.sources for column in source.columns.values()]
    offset, limit = clauses.row_range(node)
    tail = f"{clauses.order_clause(order, clauses.directions(node))} LIMIT {limit} OFFSET {offset}"
    rows = f"SELECT {clauses.select_list(columns, scope)}{body}{tail}"
    alias = scope.statement.fresh_alias()
    moved = {column: column._replace(sql=f"{alias}.c{index}") for index, column in enumerate(columns)}
    for names in (scope.merged, *(source.columns for source in scope.sources)):
        names.update({name: moved[column] for name, column in names.items()})
    scope.star, scope.clause = [moved[column] for column in scope.star], FIELDS
    values = [output.value for output in clauses.read_outputs(node.expressions, scope)]
    return f"SELECT {clauses.select_list(values, scope)} FROM ({rows}) {alias}"
