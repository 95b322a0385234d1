"""The reply: a letter, an operation and a value, each on a labelled line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agent_envs.core.actions import Action, Call, Param, Syntax
from agent_envs.core.errors import Rejected
from agent_envs.envs.web.browsing.runoff import LETTERS, NONE
from agent_envs.envs.web.browsing.step import OPERATIONS

_LABELS = {"choice": "Answer", "operation": "Action", "value": "Value"}
_LETTER = re.compile(
    r"[\s*_`(\[]*+(?:option )?([a-z])(?![a-z0-9])([*_`)\]. ]*+(?:or|and|,|/) ?[a-f]\b)?", re.IGNORECASE
)
_WORD = re.compile(r"[a-z]++", re.IGNORECASE)
_PAPER = {
    "choice": re.compile(r"Answer: ([A-F])"),
    "operation": re.compile(r"Action: (CLICK|SELECT|TYPE)"),
    "value": re.compile(r"Value: (.*)"),
}


def _labelled(label: str, reply: str) -> set[str]:
    """What follows a label on its line. Labels that start a line win over those within one."""
    for start in (r"^[ \t>#-]*+(?:[*+] |\d\. )?", r"(?<!\w)"):
        pattern = rf"{start}([*_`]{{0,3}}){label}([*_`]{{0,3}}) ?[:：]([*_`]{{1,3}}(?=\s))?(.*)"
        found = re.findall(pattern, reply, re.IGNORECASE | re.MULTILINE)
        if found:
            return {rest.strip().removesuffix("" if a or b else opened).strip() for opened, a, b, rest in found}
    return set()


def _only(label: str, values: set[str]) -> str | None:
    if len(values) > 1:
        raise Rejected("invalid_format", f"The reply holds more than one '{label}:'. Send exactly one.")
    return next(iter(values), None)


@dataclass(frozen=True)
class _Choice(Syntax):
    label: str = "Answer"

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        letter = _LETTER.match(text)
        if letter is None or letter[2]:
            raise Rejected("invalid_format", "Write the letter of one option after 'Answer:'.")
        if letter[1].upper() == NONE:
            return [{"choice": NONE}]
        words = {word[0].upper() for line in _labelled("Action", reply) if (word := _WORD.search(line))}
        operation = _only("Action", words)
        value = None if operation == "CLICK" else _only("Value", _labelled("Value", reply))
        return [{"choice": letter[1], "operation": operation, "value": value}]

    def write(self, arguments: Mapping[str, Any]) -> str:
        return "\n".join(f"{_LABELS[name]}: {value}" for name, value in arguments.items())

    def template(self, params: Sequence[Param]) -> str:
        return self.write({param.name: f"<{param.description}>" for param in params})


ANSWER = Action(
    "answer",
    "Choose an option. For any but A, also say what to do with the element.",
    _Choice(),
    (
        Param("choice", "the option's letter", choices=LETTERS),
        Param("operation", "CLICK, TYPE or SELECT", required=False, choices=OPERATIONS),
        Param("value", "the text to type or the option to select; not for CLICK", required=False),
    ),
)


def read_as_upstream(reply: str) -> Call:
    """The first match of each label, anywhere. No answer means A."""
    reply = reply.strip()
    found = {name: match[1] for name, pattern in _PAPER.items() if (match := pattern.search(reply))}
    return Call(ANSWER.name, {"choice": NONE} | found)


def unquoted(value: str) -> str:
    """A value without the quotes or emphasis that a model put around it."""
    for mark in ("**", "`", '"', "'"):
        if len(value) > 2 * len(mark) and value.startswith(mark) and value.endswith(mark):
            value = value[len(mark) : -len(mark)]
    return value
