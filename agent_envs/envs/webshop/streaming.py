"""Reads a JSON list or object that is too large for memory, one member at a time.

Upstream reads its scraped files with Python's `json`, which accepts `NaN` and lone surrogates. Streaming parsers
refuse both, so the same decoder is used here.
"""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

from agent_envs.core.errors import InputError

#: No member may be longer: this much text is always kept ahead of the decoder.
_WINDOW = 2**22
_PUNCTUATION = re.compile(r"\s*(\S?)\s*")


class _Scanner:
    def __init__(self, file: TextIO, report: Callable[[int], object]) -> None:
        self._file, self._report = file, report
        self._decoder = json.JSONDecoder()
        self._text, self._position = "", 0
        self._exhausted = False

    def expect(self, *marks: str) -> str:
        """The next punctuation mark, which is empty at the end of the file."""
        if not self._exhausted and len(self._text) - self._position < _WINDOW:
            more = self._file.read(2 * _WINDOW)
            self._text, self._position, self._exhausted = self._text[self._position :] + more, 0, not more
            self._report(self._file.buffer.tell())
        found = _PUNCTUATION.match(self._text, self._position)
        if found is None or found[1] not in marks:
            expected = " or ".join(repr(mark) if mark else "the end of the file" for mark in marks)
            raise json.JSONDecodeError(f"Expecting {expected}", "", 0)
        self._position = found.end()
        return found[1]

    def sees(self, mark: str) -> bool:
        return self._text.startswith(mark, self._position)

    def value(self) -> Any:
        value, self._position = self._decoder.raw_decode(self._text, self._position)
        return value


def members(path: Path, brackets: str, report: Callable[[int], object]) -> Iterator[Any]:
    """The items of a list (`brackets="[]"`) or the pairs of an object (`"{}"`). `report` gets the bytes read so far."""
    opener, closer = brackets[0], brackets[1]
    number = 1
    try:
        with path.open(encoding="utf-8-sig") as file:
            scanner = _Scanner(file, report)
            scanner.expect(opener)
            mark = scanner.expect(closer) if scanner.sees(closer) else ","
            while mark == ",":
                member = scanner.value()
                if opener == "{":
                    scanner.expect(":")
                    member = member, scanner.value()
                yield member
                number += 1
                mark = scanner.expect(",", closer)
            scanner.expect("")
    except json.JSONDecodeError as error:
        causes = f"The file may be incomplete, or the item longer than {_WINDOW:,} characters."
        raise InputError(f"{path}, item {number}: not the expected JSON ({error.msg}). {causes}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
