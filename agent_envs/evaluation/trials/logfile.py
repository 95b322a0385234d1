"""Named columns of a CSV or JSON Lines file, as numbers, times or labels. Errors name the row."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from itertools import count
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from agent_envs.core.errors import InputError
from agent_envs.core.files import read_csv, read_records, read_text
from agent_envs.core.text import excerpt
from agent_envs.evaluation.intervals import Codes, Floats

_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]*,[0-9]+(?:e[+-]?[0-9]+)?")
_COMMA_OF_EITHER_KIND = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+\.[0-9]+|(?:,[0-9]{3}){2,})")
_FRACTION = re.compile(r"[0-9]{1,9}/[1-9][0-9]{0,8}")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_LINES_AT_ONCE = 2000

#: The wanted cells, row after row, and a function that says where a row is.
Cells = tuple[list[Any], Callable[[int], str]]


class LogFile:
    """The wanted columns of a file."""

    def __init__(self, path: Path, names: Sequence[str]) -> None:
        names = list(dict.fromkeys(names))
        text = read_text(path)
        is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson") or _JSON_START.match(text)
        cells, self._place = _json_cells(path, text, names) if is_json else _csv_cells(path, names)
        if not cells:
            raise InputError(f"{path} has no rows.")
        self._columns = {name: cells[index :: len(names)] for index, name in enumerate(names)}

    def require(self, name: str, valid: Any, expected: str) -> None:
        """Raise for the first row that is not `valid`."""
        if not valid.all():
            row = int(np.argmin(valid))
            cell = self._columns[name][row]
            found = "is empty" if _label(cell) == "" else f"is {excerpt(repr(cell))}"
            raise InputError(f"{self._place(row)}: {name} {found}. It must be {expected}.")

    def numbers(self, name: str) -> Floats:
        """NaN stands for a blank, and infinity for anything else that is no number."""
        cells = self._columns[name]
        with suppress(ValueError, TypeError, OverflowError):
            return np.fromiter(map(float, cells), float, len(cells))
        texts, codes = self._distinct(name)
        texts = [text.lower() for text in texts]
        digits = [text.rstrip("% \N{NO-BREAK SPACE}") for text in texts]
        ambiguous = np.array([bool(_COMMA_OF_EITHER_KIND.fullmatch(text)) for text in digits])
        if sum(1 for text in digits if _DECIMAL_COMMA.fullmatch(text)) == ambiguous.sum():
            self.require(name, ~ambiguous[codes], "written without a comma, which here may mark thousands or decimals")
        return np.array([_number(text) for text in texts])[codes]

    def times(self, name: str) -> Floats:
        """Numbers as they are, and dates in seconds. A date with no zone is taken as UTC."""
        if math.isfinite(_number(_label(self._columns[name][0]))):
            times = self.numbers(name)
        else:
            times = np.array([_timestamp(cell) for cell in self._columns[name]])
        self.require(name, np.isfinite(times), "a number in every row, or a date such as 2026-06-04 15:30:00")
        return times

    def labels(self, name: str) -> tuple[list[str], Codes]:
        """The distinct values as text, and each row's place among them."""
        texts, codes = self._distinct(name)
        if "" in texts:
            self.require(name, codes != texts.index(""), "given in every row")
        return texts, codes

    def groups(self, name: str) -> Codes:
        """Equal codes for equal values. With many distinct texts, sorting their hashes is far quicker than `labels`."""
        cells = self._columns[name]
        try:
            hashes = np.fromiter(map(hash, map(str.strip, cells)), np.int64, len(cells))
        except TypeError:
            return self.labels(name)[1]
        self.require(name, hashes != hash(""), "given in every row")
        _, first_rows, codes = np.unique(hashes, return_index=True, return_inverse=True)
        return np.asarray(first_rows[codes])  # So that sums are taken in the same order under any hash seed.

    def _distinct(self, name: str) -> tuple[list[str], Codes]:
        cells = self._columns[name]
        try:
            values, codes = _factorise(cells)
        except TypeError:  # JSON lists and objects cannot be keys.
            values, codes = _factorise([_label(cell) for cell in cells])
        texts = list(map(_label, values))
        if texts == values:
            return texts, codes
        texts, merged = _factorise(texts)
        return texts, merged[codes]


def _factorise(values: Sequence[Any]) -> tuple[list[Any], Codes]:
    places: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, values), np.int64, len(values))
    return list(places), codes


def _label(cell: Any) -> str:
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    return "" if cell is None else str(cell) if type(cell) is int else json.dumps(cell)


def _number(text: str) -> float:
    if text in _BLANKS:
        return math.nan
    if text in _WORDS:
        return _WORDS[text]
    if _FRACTION.fullmatch(text):
        return float(Fraction(text))
    digits, scale = (text[:-1].rstrip(), 100) if text.endswith("%") else (text, 1)
    try:
        return float(digits.replace(",", "" if _GROUPED.fullmatch(digits) else ".")) / scale
    except ValueError:
        return math.inf


def _timestamp(cell: Any) -> float:
    try:
        moment = datetime.fromisoformat(_label(cell).replace("/", "-"))
    except ValueError:
        return math.nan
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _csv_cells(path: Path, names: list[str]) -> Cells:
    wanted = {name.strip().casefold() for name in names}
    fewest_absent = wanted

    def is_header(row: list[str]) -> bool:
        nonlocal fewest_absent
        fewest_absent = min(fewest_absent, wanted - {cell.casefold() for cell in row}, key=len)
        return not fewest_absent

    try:
        header, rows = read_csv(path, is_header, f"the columns {', '.join(names)}")
    except InputError as error:
        absent = [name for name in names if name.strip().casefold() in fewest_absent]
        raise InputError(f"There is no column {', '.join(absent)}. {error}") from None
    pick = itemgetter(*(_column(path, header, name) for name in names))
    width, repeated_header = len(header), pick(header)
    cells: list[Any] = []
    lines = []
    for line, row in rows:
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise InputError(
                    f"{path}, line {line}: {len(row)} cells under a header of {width}. Is a quote missing?"
                )
            row += [""] * (width - len(row))
        if (picked := pick(row)) != repeated_header and (picked[0].strip() or "".join(row).strip()):
            cells += picked
            lines.append(line)
    return cells, lambda index: f"{path}, line {lines[index]}"


def _column(path: Path, header: list[str], name: str) -> int:
    exact = [index for index, cell in enumerate(header) if cell == name]
    found = exact or [index for index, cell in enumerate(header) if cell.casefold() == name.strip().casefold()]
    if len(found) > 1:
        raise InputError(f"{path} has {len(found)} columns named {name}.")
    return found[0]


def _json_cells(path: Path, text: str, names: list[str]) -> Cells:
    pick = itemgetter(*names)
    with suppress(ValueError, KeyError, TypeError, RecursionError):  # The general reader below says what is wrong.
        return _well_formed_lines(path, text.split("\n"), pick)
    cells: list[Any] = []
    places = []
    for place, record in read_records(path):
        try:
            cells += pick(record)
        except KeyError as error:
            raise InputError(
                f"{place}: there is no column {error}. It has: {excerpt(', '.join(record), 300)}"
            ) from None
        places.append(place)
    return cells, places.__getitem__


def _well_formed_lines(path: Path, lines: list[str], pick: Callable[[Any], Any]) -> Cells:
    """Parsing many lines in one call is about three times as fast as a call for each."""
    cells: list[Any] = []
    for start in range(0, len(lines), _LINES_AT_ONCE):
        filled = list(filter(str.strip, lines[start : start + _LINES_AT_ONCE]))
        for _, record in zip(filled, json.loads(f"[{','.join(filled)}]"), strict=True):
            cells += pick(record)
    return cells, lambda index: f"{path}, line {[n for n, line in enumerate(lines, 1) if line.strip()][index]}"
