"""AgentBench's workbooks, and users' own puzzles in the same layout."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

from agent_envs.core.data import agentbench_file, fingerprint
from agent_envs.core.errors import InputError
from agent_envs.core.files import read_csv
from agent_envs.envs.lateral.puzzle import Puzzle

Rows = Iterator[tuple[int, list[str]]]

WORKBOOKS = {
    key: agentbench_file(f"data/{path}.xlsx", sha256, paper=True)
    for key, path, sha256 in (
        (
            ("en", "dev"),
            "lateralthinkingpuzzle/dev",
            "6cc6fdb088680ea4f2a5d667cf498497e01a4498f0ae40fedd724d839c74d0cd",
        ),
        (
            ("en", "test"),
            "lateralthinkingpuzzle/standard",
            "592abbe55828bca4ead1be860cfc27e0b5a9e4c38ea20f4df27d3d20fb7e5994",
        ),
        (
            ("zh", "dev"),
            "lateralthinkingpuzzle_zh/dev",
            "8dc1ceecfab05504421ea579a0c6220108cb6eb537084b4708e423e1a0fbb1b2",
        ),
        (
            ("zh", "test"),
            "lateralthinkingpuzzle_zh/standard",
            "f2b09240e54f59751d36b7fd9eb2f4e2c693df4383922b664e07d1e77e6ffb21",
        ),
    )
}
ID_PREFIXES = {"dev": "dev", "test": "std"}

_COLUMNS = ("story", "answer", "story keys", "answer keys")
_OTHER_NAMES = {"汤面": "story", "汤底": "answer", "truth": "answer", "key points": "answer keys"}
_EXPECTED = "the columns story, answer, Story keys and Answer keys"
_LABEL = re.compile(r"[\w ()-]{1,30}")
_LIST_MARKER = re.compile(r"\A(?:\d{1,2}[.)、](?!\d)|[-•])\s*")


def load(path: Path, prefix: str, paper: bool) -> dict[str, Puzzle]:
    """The puzzles of a workbook or CSV file, numbered from 0 after `prefix`."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Puzzles come in an .xlsx workbook or a CSV file.")
    return _load(path, prefix, paper, fingerprint([path]))


@lru_cache(maxsize=16)
def _load(path: Path, prefix: str, paper: bool, version: str) -> dict[str, Puzzle]:
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods")
    header, rows = _read_workbook(path) if is_workbook else read_csv(path, _is_header, _EXPECTED)
    places = _column_places(header)
    puzzles: dict[str, Puzzle] = {}
    for number, row in rows:
        cells = {name: row[place].strip() if place < len(row) else "" for name, place in places.items()}
        if any(cell.strip() for cell in row[len(header) :]):
            raise InputError(
                f"{path}, row {number}: more cells than the header has. Quote text that holds a separator."
            )
        if any(cells.values()) and [cell.strip() for cell in row] != header:
            puzzles[f"{prefix}-{len(puzzles)}"] = _puzzle(cells, paper, f"{path}, row {number}")
    return puzzles


def _puzzle(cells: dict[str, str], paper: bool, place: str) -> Puzzle:
    key_lines = cells["answer keys"].split("\n")
    key_points = _items(key_lines, paper)
    for name, value in (("story", cells["story"]), ("answer", cells["answer"]), ("Answer keys", key_points)):
        if not value:
            raise InputError(f"{place}: the {name} cell is empty.")
    story_facts = _items(cells.get("story keys", "").split("\n"), paper)
    return Puzzle(cells["story"], cells["answer"], key_points, story_facts, len(key_lines) - len(key_points))


def _items(lines: Iterable[str], paper: bool) -> tuple[str, ...]:
    """The lines of a cell without their list markers."""
    lines = filter(None, map(str.strip, lines))
    if paper:
        return tuple(line.partition(" ")[2] if "." in line[1:3] or line[0] == "-" else line for line in lines)
    return tuple(filter(None, (_LIST_MARKER.sub("", line) for line in lines)))


def _column_places(header: list[str]) -> dict[str, int]:
    """Columns by name, or else by position as upstream reads them. Empty if the row is no header."""
    names = [" ".join(cell.lower().replace("_", " ").split()) for cell in header]
    names = [_OTHER_NAMES.get(name, name) for name in names]
    named = {name: names.index(name) for name in _COLUMNS if name in names}
    if named.keys() >= {"story", "answer", "answer keys"}:
        return named
    by_position = {name: place for place, name in enumerate(_COLUMNS)}
    labels = [name for name in names if name]
    is_header = len(labels) == len(_COLUMNS) and labels == names[: len(labels)] and all(map(_LABEL.fullmatch, labels))
    return by_position if is_header and named.items() <= by_position.items() else {}


def _is_header(row: list[str]) -> bool:
    return bool(_column_places(row))


def _read_workbook(path: Path) -> tuple[list[str], Rows]:
    import openpyxl
    from openpyxl.utils.exceptions import InvalidFileException

    try:
        sheet = openpyxl.load_workbook(path, data_only=True).worksheets[0]
    except (BadZipFile, InvalidFileException, KeyError, OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a workbook. Save it as .xlsx or CSV.") from error
    rows = enumerate((["" if cell is None else str(cell) for cell in row] for row in sheet.values), 1)
    for _, row in rows:
        if _is_header(row):
            return [cell.strip() for cell in row], rows
    raise InputError(f"The first sheet of {path} has no header row with {_EXPECTED}.")
