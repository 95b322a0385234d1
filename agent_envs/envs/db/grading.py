"""Reading an agent's answer, and comparing answers and tables. Nothing here evaluates the agent's text."""

import ast
import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agent_envs.core.actions import Param
from agent_envs.core.errors import Rejected
from agent_envs.core.syntax import Line
from agent_envs.envs.db.engine import Row

TOLERANCE = 0.01
#: MySQL cuts the text that upstream hashes at this length, so the hash is blind to some rows of a longer table.
HASHED_BYTES = 1024
_MAX_LITERAL = 20_000
_NUMBER = re.compile(r"[+-]?(?:(?:[0-9]{1,3}(?:,[0-9]{3})++|[0-9]++)(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]{1,2})?")
_BARE_ITEM = re.compile(r"""\[([^][,"']*)\]""")


def literal(text: str) -> Any:
    """The value of a Python literal. Raises `ValueError` for anything else."""
    if len(text) > _MAX_LITERAL:
        raise ValueError("too long")
    try:
        return ast.literal_eval(text)
    except (SyntaxError, TypeError, MemoryError, RecursionError, OverflowError) as error:
        raise ValueError("not a literal") from error


@dataclass(frozen=True)
class AnswerLine(Line):
    """`Final Answer:`, then a list in JSON or Python, or one bare answer."""

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        (whole,) = super().read(text, reply, params)[0].values()
        (line,) = Line(self.label).read(whole, reply, params)[0].values()
        return [{params[0].name: _items(whole if line == "[" or line.endswith(",") else line, line)}]

    def template(self, params: Sequence[Param]) -> str:
        return self.write({"answers": ["first answer", "second answer"]})

    def write(self, arguments: Mapping[str, Any]) -> str:
        (answers,) = arguments.values()
        return super().write({"answers": [answers] if isinstance(answers, str) else answers})


def _items(text: str, line: str) -> list[str]:
    if not text.startswith("["):
        return [line]
    try:
        items = json.JSONDecoder(parse_float=str, parse_int=str).raw_decode(text)[0]
    except (ValueError, RecursionError):
        try:
            items = list(literal(text[: text.rfind("]") + 1]))
        except ValueError:
            if not (bare := _BARE_ITEM.match(text)):
                raise Rejected("invalid_format", 'Write the answers as a JSON list, such as ["a", "b"].') from None
            items = [bare[1]]
    try:
        return [str(cell) for item in items for cell in (item if isinstance(item, list | tuple) else [item])]
    except (ValueError, RecursionError):
        raise Rejected("invalid_format", "Each answer must be a short text or number.") from None


def _normal(answer: str, units: Sequence[str]) -> str | float:
    text = " ".join(answer.split()).strip("\"' ")
    number = text.removesuffix("%")
    for unit in units:
        number = number.removeprefix(unit).removesuffix(unit)
    return float(number.replace(",", "")) if _NUMBER.fullmatch(number) else text.casefold()


def answers_match(given: Iterable[str], key: Iterable[str], units: Sequence[str] = ()) -> bool:
    """Lists of numbers match one to one, within a tolerance. Others match as sets."""
    sides = [[_normal(item, units) for item in side] for side in (given, key)]
    numbers = [sorted(item for item in side if isinstance(item, float)) for side in sides]
    if any(len(found) < len(side) for found, side in zip(numbers, sides, strict=True)):
        return set(sides[0]) == set(sides[1])
    return len(sides[0]) == len(sides[1]) and all(abs(a - b) <= TOLERANCE + 1e-9 for a, b in zip(*numbers, strict=True))


def paper_answers_match(given: Sequence[Any], key: Sequence[str]) -> bool:
    if len(given) == len(key) == 1:
        try:
            return float(given[0]) == float(key[0])
        except (ValueError, TypeError, OverflowError):
            return bool(given[0] == key[0])
    return all(isinstance(item, str) for item in given) and set(given) == set(key)


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def table_digest(rows: Sequence[Row]) -> str | None:
    """Upstream's hash of a table. It ignores row order and NULLs."""
    hashes = sorted(_md5(",".join(cell for cell in row if cell is not None))[:5] for row in rows)
    return _md5(",".join(hashes)[:HASHED_BYTES]) if hashes else None
