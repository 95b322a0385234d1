"""Reading `Answer: <JSON>` under the corrected rules."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agent_envs.core.actions import Action, Param, Syntax
from agent_envs.core.errors import Rejected
from agent_envs.envs.cordis.questions.question import INTEGER, SCALAR_SEQUENCE, STRING_SET

_DRESSING = re.compile(r"""(?:<answer>|[\s*`$<]|(?<=```)json|\\boxed\{|\\[(\[]|\{\s*+"answer"\s*+:)*+""", re.IGNORECASE)
_CLOSING = re.compile(r"(?:</answer>|[\s.*`$}>]|\\[)\]])*+", re.IGNORECASE)
_ANSWER_IS = re.compile(r"answer is:?", re.IGNORECASE)
# A list as Python or prose writes it, such as ['a', 'b'] or [a, b].
_LOOSE_LIST = re.compile(r"\[(?:\s*+['‘“]?-?\w++['’”]?\s*+(?:,|(?=\])))++\s*+\]")
_LOOSE_ITEM = re.compile(r"-?\w+")
# A number that goes on as a decimal, a power or a product is not yet an answer.
_COUNT = re.compile(r"(-?\d++(?:,\d{3})*+)(?![\w^]|[.,] ?\d|[ \t]*+(?:\*\*?|[x×^+=/-])[ \t]*+\d)", re.ASCII)
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")
_EXPECTED = {STRING_SET: "a JSON list of names", SCALAR_SEQUENCE: "a JSON list of integers", INTEGER: "an integer"}
_decode = json.JSONDecoder().raw_decode


def _undressed(text: str) -> str:
    return _DRESSING.sub("", text, count=1)


def leading_value(text: str) -> tuple[Any, str]:
    """The JSON value at the start of `text`, inside any emphasis or fence, and the text that follows it."""
    text = _undressed(text)
    try:
        if count := _COUNT.match(text):
            return int(count[1].replace(",", "")), text[count.end() :]
        if text.startswith(("[", '"')):
            value, end = _decode(text)
            return value, text[end:]
    except (ValueError, RecursionError):
        if loose := _LOOSE_LIST.match(text):
            return _LOOSE_ITEM.findall(loose[0]), text[loose.end() :]
    raise Rejected("invalid_format", "The answer must be a JSON list or an integer written out in full.")


def bare_value(reply: str) -> Any:
    """The value of a reply that is, or ends with, nothing but the answer, as the authors' prompts ask. Else None."""
    reply = reply.rstrip().rstrip("`").rstrip()
    last_block, last_line = reply.rpartition("```")[2].removeprefix("json"), reply.rpartition("\n")[2]
    for part in (reply, last_block, last_line, _ANSWER_IS.split(reply)[-1]):
        try:
            value, rest = leading_value(part)
        except Rejected:
            continue
        if _CLOSING.fullmatch(rest):
            return value
    return None


def checked(value: Any, answer_type: str) -> Any:
    """The value in the canonical form of its type. Raises `Rejected` if it has another type."""
    if isinstance(value, str):
        value = bare_value(value)
    if answer_type == INTEGER and isinstance(number := _integer(value), int):
        return number
    if isinstance(value, list):
        if answer_type == STRING_SET and all(isinstance(item, str) for item in value):
            return sorted(set(value))
        if answer_type == SCALAR_SEQUENCE and not any(isinstance(item, list | dict) for item in value):
            return [_integer(item) for item in value]
    raise Rejected("invalid_format", f"The answer must be {_EXPECTED[answer_type]}.")


def _integer(value: Any) -> int | None:
    if (isinstance(value, float) and value.is_integer()) or (isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value)):
        return int(value)
    return value if type(value) is int else None


@dataclass(frozen=True)
class JsonAfterLabel(Syntax):
    """`Label: <JSON>`, followed by anything."""

    label: str = "Answer"

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        start = _undressed(text)[:1]
        if not start or start.isalpha():  # A heading over prose; the answer itself comes later.
            return []
        return [{params[0].name: leading_value(text)[0]}]

    def write(self, arguments: Mapping[str, Any]) -> str:
        (value,) = arguments.values()
        return f"{self.label}: {json.dumps(value)}"

    def template(self, params: Sequence[Param]) -> str:
        return f"{self.label}: <JSON>"


ANSWER = Action(
    "answer",
    "Give your answer, at the end of the reply.",
    JsonAfterLabel(),
    (Param("answer", "A list of names, a list of integers or an integer, as the question asks", "json"),),
    final=True,
)
