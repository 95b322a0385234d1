"""AgentBench's tasks, and users' files in the same format."""

import json
import operator
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from agent_envs.core.data import DataFile, agentbench_file, fingerprint
from agent_envs.core.errors import InputError
from agent_envs.core.files import read_records
from agent_envs.core.lazy import LazyTasks
from agent_envs.core.text import well_formed
from agent_envs.envs.db import errata
from agent_envs.envs.db.embedded.engine import tables_after
from agent_envs.envs.db.engine import Cell, SqlError, Table, describe_tables
from agent_envs.envs.db.grading import HASHED_BYTES
from agent_envs.envs.db.task import WRITES, Task

_DEV = "eb941c58a7a5651357b19e46aa05070f6cd5a7d83ce70cefd24aa3581e1e1130"
_STANDARD = "cf8dec6fb8051f46e6171136824aaa8b8707c3affbb3185c0bad2b39bc6b71e2"
_STANDARD_PAPER = "d1ac4d67ec39fad083c38944972e392ff100257c755361ee63eaef608ddafcb3"
_TRAIN = agentbench_file("data/dbbench/db_out_new.jsonl", "")
#: By split, and by whether the rules are the paper's.
FILES = {
    ("dev", False): agentbench_file("data/dbbench/dev.jsonl", _DEV),
    ("dev", True): agentbench_file("data/dbbench/dev.jsonl", _DEV, paper=True),
    ("test", False): agentbench_file("data/dbbench/standard.jsonl", _STANDARD),
    ("test", True): agentbench_file("data/dbbench/standard.jsonl", _STANDARD_PAPER, paper=True),
    ("train", False): _TRAIN,
    ("train", True): _TRAIN,
}
DOWNLOADS: tuple[DataFile, ...] = tuple(file for file in FILES.values() if file.sha256)

_MAX_NAME = 64
_MAX_COLUMNS = 190
_MAX_ROW_BYTES = 65_535
_HASHED_ROWS = HASHED_BYTES // 6
_DIGEST = re.compile("[0-9a-f]{32}")


def load_split(split: str, paper: bool) -> Mapping[str, Task]:
    path = FILES[split, paper].fetch()
    return _load_split(path, fingerprint([path]), "std" if split == "test" else split, paper)


@lru_cache(maxsize=8)
def _load_split(path: Path, version: str, prefix: str, paper: bool) -> Mapping[str, Task]:
    """A task is finished when it is first played, since that may run its gold statement."""
    makers: dict[str, Callable[[], Task]] = {}
    for number, (place, record) in enumerate(read_records(path)):
        if record.get("user_sqlite"):
            continue  # Some training tasks are on SQLite files, in SQLite's dialect.
        task_id = f"{prefix}-{number}"
        task = read_task(record, place)
        if paper:
            makers[task_id] = partial(_with_key, task, place, paper)
        elif not task.defect and task_id not in errata.LEFT_OUT:
            makers[task_id] = partial(_corrected, task_id, task, place)
    return LazyTasks({task_id: cache(make) for task_id, make in makers.items()}, operator.call)


def _corrected(task_id: str, task: Task, place: str) -> Task:
    return _with_key(errata.repair(task_id, task), place, paper=False)


def load_file(path: Path, paper: bool) -> Mapping[str, Task]:
    tasks = {}
    for number, (place, record) in enumerate(read_records(path)):
        task = read_task(record, place)
        if task.defect and not paper:
            raise InputError(f"{place}: {task.defect}.")
        tasks[f"{path.stem}-{number}"] = _with_key(task, place, paper)
    return tasks


def _with_key(task: Task, place: str, paper: bool) -> Task:
    """Grade a write by what its gold statement does, where the hash is missing or cannot see the whole table."""
    hash_suffices = len(task.tables) == 1 and (paper or len(task.tables[0].rows) < _HASHED_ROWS)
    if not task.is_write or task.defect or (task.digest and (hash_suffices or not task.solution)):
        return task
    try:
        return task._replace(expected=tables_after(task.tables, task.solution), digest=None)
    except SqlError as error:
        raise InputError(f"{place}: the statement in label fails with {error}") from None


def _field(record: Any, name: str, kind: Any, place: str, default: Any = None) -> Any:
    value = record.get(name) if isinstance(record, dict) else None
    value = default if value is None else value
    if not isinstance(value, kind):
        expected = {str: "text", list: "a list", dict: "an object"}.get(kind, "a list")
        raise InputError(f"{place}: {name} is missing or is not {expected}.")
    return well_formed(value) if isinstance(value, str) else value


def _cell(value: Any, place: str) -> Cell:
    if isinstance(value, list | dict):
        raise InputError(f"{place}: a cell or an answer must be text, a number or null, not {json.dumps(value)[:60]}.")
    return None if value is None else well_formed(str(int(value) if isinstance(value, bool) else value))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _read_table(record: Any, place: str) -> Table:
    info = _field(record, "table_info", dict, place)
    columns = tuple(_field(column, "name", str, place) for column in _field(info, "columns", list, place))
    rows = _field(info, "rows", list, place)
    if not all(isinstance(row, list) for row in rows):
        raise InputError(f"{place}: each item of rows must be a list of cells.")
    cells = tuple(tuple(_cell(value, place) for value in row) for row in rows)
    return Table(_field(record, "table_name", str, place), columns, cells)


def _defect(table: Table) -> str:
    for name in (table.name, *table.columns):
        if not 0 < len(name) <= _MAX_NAME or name.endswith(" ") or "\0" in name:
            return f"MySQL does not allow the name {name!r}: it needs 1 to {_MAX_NAME} characters and no last space"
    if not 0 < len(table.columns) <= _MAX_COLUMNS:
        return f"the table {table.name} needs 1 to {_MAX_COLUMNS} columns"
    name, count = Counter(column.lower() for column in table.columns).most_common(1)[0]
    if count > 1:
        return f"the table {table.name} has the column {name!r} twice"
    for number, row in enumerate(table.rows, 1):
        if len(row) != len(table.columns):
            return f"row {number} of {table.name} has {len(row)} cells for {len(table.columns)} columns"
        if len("".join(filter(None, row)).encode()) > _MAX_ROW_BYTES:
            return f"row {number} of {table.name} is over the limit of {_MAX_ROW_BYTES:,} bytes"
    return ""


def read_task(record: dict[str, Any], place: str) -> Task:
    if record.get("user_sqlite"):
        raise InputError(f"{place}: tasks on SQLite files are not supported. Put the rows under table.")
    tables = tuple(_read_table(table, place) for table in _listed(record.get("table")))
    categories, labels = _listed(record.get("type")), [_cell(label, place) for label in _listed(record.get("label"))]
    if not tables or len({table.name for table in tables}) < len(tables):
        raise InputError(f"{place}: table is missing, or names one table twice.")
    if not categories or not isinstance(category := categories[0], str):
        raise InputError(f'{place}: type must name a category, such as ["counting"] or ["INSERT"].')
    if not (question := _field(record, "description", str, place)).strip():
        raise InputError(f"{place}: description is empty.")
    parts = (
        question,
        _field(record, "evidence", str, place, ""),
        _field(record, "add_description", str, place, "") or describe_tables(tables),
    )
    category = category.strip()
    category = category.upper() if category.upper() in WRITES else category
    task = Task("\n".join(filter(None, parts)), tables, category, defect=next(filter(None, map(_defect, tables)), ""))
    digest = _DIGEST.search(str(record.get("answer_md5")))
    if task.is_write and not digest and isinstance(record.get("sql"), dict):
        labels = [_field(record["sql"], "query", str, place)]
    if not labels and not (task.is_write and digest):
        raise InputError(f"{place}: label is missing. It lists the answers of a read, or the statement of a write.")
    if task.is_write:
        return task._replace(solution=tuple(map(str, labels[:1])), digest=digest[0] if digest else None)
    return task._replace(answer=tuple(map(str, labels)))
