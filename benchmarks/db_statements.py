"""Draws MySQL statements about a table, and compares what two engines make of them."""

import math
import random
import re
from collections import Counter
from pathlib import Path

from agent_envs.envs.db.engine import MAX_OBSERVATION, Engine, SqlError, Table, quote_name, quote_text, show

TEMPLATES = [line for line in Path(__file__).with_suffix(".sql").read_text().splitlines() if not line.startswith("--")]
_NUMBERS = (
    "{x}",
    "{x} + 0",
    "CAST({x} AS UNSIGNED)",
    "CAST({x} AS SIGNED)",
    "CAST({x} AS DECIMAL(10,2))",
    "CAST({x} AS FLOAT)",
    "CAST(REPLACE({x}, ',', '') AS UNSIGNED)",
    "CAST(REPLACE(REPLACE({x}, '$', ''), ',', '') AS DECIMAL(15, 2))",
    "CONVERT(SUBSTRING_INDEX({x}, '-', 1), SIGNED INTEGER)",
    "CAST(REGEXP_SUBSTR({x}, '[0-9]+') AS UNSIGNED)",
    "CAST(NULLIF(REGEXP_REPLACE({x}, '[^0-9.]', ''), '') AS DOUBLE)",
)
_CONDITIONS = (
    "{c} = {v}",
    "LOWER(TRIM({c})) = LOWER({v})",
    "{c} LIKE {part}",
    "{c} NOT LIKE '%total%'",
    "{c} IN ({v}, 'other')",
    "{c} > {v}",
    "BINARY {c} = {v}",
    "{n} REGEXP '^[0-9]+$'",
    r"{n} REGEXP '^-?\\d+(\\.\\d+)?$'",
    "{c} NOT REGEXP '[[:digit:]]|^a'",
    "{N} > {k}",
    "{N} BETWEEN 2 AND {k}",
    "{n} = {k}",
    "{c} IS NOT NULL AND {c} != ''",
    "INSTR({c}, 'a') > 0",
)
_STRINGS = (
    "UPPER({c})",
    "SUBSTRING({c}, 1, LOCATE(' ', {c}) - 1)",
    "TRIM(SUBSTRING_INDEX(SUBSTRING_INDEX({c}, '(', 1), ',', -1))",
    "CONCAT_WS(' - ', {c}, {n})",
    "RIGHT({c}, 4)",
    "LPAD({n}, 5, '0')",
    "TRIM(BOTH '\"' FROM {c})",
    r"REGEXP_REPLACE({c}, '\\s*\\(.*\\)', '')",
    r"REPLACE({c}, '\\n', ' ')",
    "IFNULL(NULLIF({c}, ''), 'n/a')",
)
_DATES = ("%M %d, %Y", "%d %M %Y", "%Y-%m-%d", "%M %e , %Y", "%d %b %Y", "%M %d", "%m/%d/%Y")


def _likeliest(table: Table, pattern: str, rng: random.Random) -> int:
    """Mostly a column whose cells look like the pattern, since a model would pick such a one."""
    fitting = [i for i, cell in enumerate(rng.choice(table.rows)) if re.search(pattern, cell or "")]
    return rng.choice(fitting if fitting and rng.random() < 0.9 else range(len(table.columns)))


def draw(table: Table, rng: random.Random, templates: list[str] = TEMPLATES) -> str:
    names = [quote_name(column) for column in table.columns]
    first, second = rng.sample(range(len(names)), 2)
    value = rng.choice(table.rows)[first] or ""
    n, m = (names[_likeliest(table, r"^\W?\d", rng)] for _ in range(2))
    w = names[_likeliest(table, r"\d.*\d{4}|\d{4}-|[a-z] \d", rng)]
    fields = {"t": quote_name(table.name), "name": quote_text(table.name), "c": names[first], "d": names[second]}
    fields |= {"n": n, "m": m, "w": w, "v": quote_text(value), "part": quote_text(f"%{value[1:5]}%")}
    fields |= {"i": str(rng.randint(2, 9)), "k": str(rng.choice((1, 3, 10, 50, 2005)))}
    fields |= {"N": f"({rng.choice(_NUMBERS).format(x=n)})", "M": f"({rng.choice(_NUMBERS).format(x=m)})"}
    fields["D"] = rng.choice((f"STR_TO_DATE({w}, '{rng.choice(_DATES)}')",) * 5 + (f"DATE({w})",))
    for key, choices in (("P", _CONDITIONS), ("Q", _CONDITIONS), ("S", _STRINGS), ("S2", _STRINGS)):
        fields[key] = rng.choice(choices).format(**fields)
    return rng.choice(templates).format(**fields)


def outcome(engine: Engine, table: Table, sql: str) -> tuple[object, object]:
    """The error code or the rows, and the table afterwards. Of statements joined by ` ;; `, the last one's."""
    engine.load([table])
    for statement in sql.split(" ;; "):
        try:
            result: object = engine.execute(statement)
        except SqlError as error:
            result = str(error)
    return result, Counter(engine.contents(table))


def _text(row: tuple[object, ...]) -> str:
    return repr([f"{cell + 0:.10g}" if isinstance(cell, float) and math.isfinite(cell) else cell for cell in row])


def agree(sql: str, ours: tuple[object, object], real: tuple[object, object]) -> bool:
    """The same table afterwards, and the same error code or the same rows with the same types.

    Rows count as far as an observation shows them. Their order counts if the statement ends in an ORDER BY.
    """
    (left, left_table), (right, right_table) = ours, real
    if left_table != right_table:
        return False
    if not isinstance(left, list) or not isinstance(right, list):
        return str(left)[:4] == str(right)[:4] and "not emulated" not in str(left)
    if len(show(right)) > MAX_OBSERVATION:
        left = left[: len(right)]
    arrange = list if re.search(r"ORDER BY(?![^(]*\))", sql) else sorted
    return arrange(map(_text, left)) == arrange(map(_text, right))
