"""Readers for users' text, JSON and CSV files, whose errors name the file and the line."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from agent_envs.core.errors import InputError

MAX_FILE_BYTES = 2**30
_SEPARATORS = ",;\t|"
_HEADER_SEARCH_ROWS = 20


def read_text(path: Path) -> str:
    """A UTF-8 file, with or without a byte order mark, with any line ends."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20:,} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _parse_json(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {first_line + error.lineno - 1}: not valid JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path}, line {first_line}: not usable JSON ({error}).") from error


def read_json(path: Path) -> Any:
    """The one JSON value in a file."""
    return _parse_json(read_text(path), path, 1)


def read_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects in a file that holds one, a JSON list of them, or one a line; each with its place, for errors."""
    text = read_text(path)
    lines = text.split("\n")
    first = next((line.strip() for line in lines if line.strip()), "")
    records: Iterator[tuple[str, Any]]
    if not first or (first.startswith("{") and (first.endswith("}") or path.suffix == ".jsonl") and first != "{"):
        numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
        records = ((f"{path}, line {number}", _parse_json(line, path, number)) for number, line in numbered)
    else:
        value = _parse_json(text, path, 1)
        items = value if isinstance(value, list) else [value]
        records = ((f"{path}, item {number}", item) for number, item in enumerate(items, 1))
    for place, record in records:
        if not isinstance(record, dict):
            raise InputError(f"{place}: expected a JSON object, found {type(record).__name__}.")
        yield place, record


def read_csv(
    path: Path, is_header: Callable[[list[str]], bool], expected: str
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header and the numbered, non-blank rows below it.

    The header is the first row that `is_header` accepts under any common separator, so titles above it are skipped.
    `expected` describes it for the error.
    """
    text = read_text(path)
    for separator in _SEPARATORS:
        rows = _csv_rows(text, separator, path)
        try:
            for _, row in islice(rows, _HEADER_SEARCH_ROWS):
                header = [cell.strip() for cell in row]
                if is_header(header):
                    return header, rows
        except InputError:
            continue  # Under the wrong separator, quotes land in the middle of cells.
    first_line = text.lstrip().partition("\n")[0][:200]
    raise InputError(f"{path} has no header row with {expected}. It starts with: {first_line!r}")


def _csv_rows(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(row):
                yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from error
