"""What `rules="corrected"` does about the official tasks that cannot be won fairly. The lists are model-labelled."""

from collections.abc import Sequence

from agent_envs.envs.db.embedded.engine import tables_after
from agent_envs.envs.db.engine import Table, describe_tables, quote_name
from agent_envs.envs.db.task import Task


def _ids(prefix: str, numbers: str) -> frozenset[str]:
    return frozenset(f"{prefix}-{number}" for number in numbers.split())


_CONTRADICTED = _ids("dev", "0 11") | _ids("std", "15 21 22 23 24 25 28 29 40 47 55 67 75 84 87 88 91 93")
_DOUBTFUL = _ids("dev", "15") | _ids("std", "3 38 43 69 70 71")
#: Reads whose answer key does not follow from their table.
LEFT_OUT = _CONTRADICTED | _DOUBTFUL
#: Writes that store a value which the question does not spell out.
UNSTATED_VALUES = _ids("dev", "24 25 26 27 30 33 34 38 39 49") | _ids(
    "std",
    """
    101 104 105 106 107 108 111 113 114 117 120 121 124 125 126 133 136 138 141 143 145 148 149 150 151 154 157
    159 164 167 171 173 174 175 178 184 186 190 195 198 199 207 219 221 224 242 252 257 267 268 275 280
""",
)
WRONG_HASH = _ids("std", "225")
STALE_COLUMN_NAMES = _ids("std", "13 14")


def repair(task_id: str, task: Task) -> Task:
    if task_id in WRONG_HASH:
        return task._replace(digest=None)
    if task_id in STALE_COLUMN_NAMES:
        return task._replace(text=f"{task.text.rpartition(chr(10))[0]}\n{describe_tables(task.tables)}")
    if task_id in UNSTATED_VALUES:
        (before,), (after,) = task.tables, tables_after(task.tables, task.solution)
        values = (f'{quote_name(column)}: "{value}"' for column, value in _new_cells(before, after))
        return task._replace(text="\n".join((task.text, "Store these values exactly as written here:", *values)))
    return task


def _new_cells(before: Table, after: Table) -> Sequence[tuple[str, str]]:
    blank = (None,) * len(before.columns)
    cells = (
        (column, new)
        for number, row in enumerate(after.rows)
        for column, old, new in zip(before.columns, (*before.rows[number : number + 1], blank)[0], row, strict=True)
        if new is not None and new != old
    )
    return list(dict.fromkeys(cells))
