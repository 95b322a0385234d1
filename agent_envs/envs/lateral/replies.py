"""How a question is written in the text protocol."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from agent_envs.core.actions import Param, Syntax
from agent_envs.core.errors import Rejected

_LABELLED = re.compile(
    r"^[ \t>#*_`-]*+(?:question|问题|提问)(?: ?\d{1,3})?[*_` ]*+[:：][*_`\s]*+(.+)", re.IGNORECASE | re.MULTILINE
)
_DECORATION = " \t*_`>#-"


class QuestionSyntax(Syntax):
    """The line labelled `Question:`, or else the line with a question mark, or else the reply's only line."""

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        lines = _LABELLED.findall(text) or text.split("\n")
        lines = list(dict.fromkeys(filter(None, (line.strip(_DECORATION) for line in lines))))
        questions = [line for line in lines if "?" in line or "？" in line] or lines
        if len(questions) > 1:
            raise Rejected("invalid_format", "It is not clear which line is your one question. Label it 'Question:'.")
        if questions and questions[0].lower().startswith("action:"):
            return []  # The grammar then says which action does not exist.
        return [{params[0].name: question} for question in questions]

    def write(self, arguments: Mapping[str, Any]) -> str:
        (question,) = arguments.values()
        return str(question)

    def template(self, params: Sequence[Param]) -> str:
        return "Question: <question>"
