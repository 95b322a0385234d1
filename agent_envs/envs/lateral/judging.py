"""A model as the host: one call answers the question, and one more credits key points."""

import json
import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from agent_envs.core.chat import ChatFunction, Message, ask, policy_name
from agent_envs.core.errors import BackendError, Rejected
from agent_envs.core.text import well_formed, without_reasoning
from agent_envs.envs.lateral.puzzle import Puzzle, Ruling, Verdict
from agent_envs.envs.lateral.wording import Wording

#: Sends messages to the host and returns its text.
Consult = Callable[[list[Message]], str]

_VERDICT = re.compile(
    r"[\W_]*+(?:(?:final |the )?(?:answer|verdict|host|回答|答案)(?: is)?[\W_]++)?(?:"
    r"(?P<irrelevant>(?:irrelevant|not relevant|unknown|no (?:idea|information|way to))\b|无关|不相关|没有?关系)"
    r"|(?P<yes>(?:yes|correct)\b|是(?![否不])|对的?\b)"
    r"|(?P<no>(?:no|incorrect)\b|不是|不对|否))",
    re.IGNORECASE,
)
_NUMBERS = re.compile(r"[\W_]*+(?:(?:key )?points?|关键点)?(?:[^\w\n]*+(?:and |和)?\d{1,3}+)++", re.IGNORECASE)


def spoken_text(reply: str) -> str:
    """A host's reply without its reasoning. Empty if the reasoning never ends."""
    try:
        return without_reasoning(well_formed(reply)).strip()
    except Rejected:
        return ""


def consult(host: ChatFunction, messages: list[Message]) -> str:
    """What the host says to these messages. A host that says nothing has failed."""
    text = spoken_text(ask(host, messages, "host").text)
    if not text:
        raise BackendError(f"The host ({policy_name(host)}) gave no answer. Its token limit may be too low.")
    return text


def answer_messages(
    puzzle: Puzzle, wording: Wording, question: str, earlier: Sequence[dict[str, str]] = ()
) -> list[Message]:
    """The call that answers a question."""
    prompt = wording.answer_prompt.format(story=puzzle.story, truth=puzzle.truth)
    return _messages(prompt, {"earlier": earlier, "question": question})


def read_verdict(reply: str) -> Verdict | None:
    """The verdict that opens the reply, or else its last line."""
    found = _find_verdict(reply)
    return Verdict(str(found.lastgroup)) if found else None


def _find_verdict(reply: str) -> re.Match[str] | None:
    return _VERDICT.match(reply) or _VERDICT.match(reply.rpartition("\n")[2])


def _messages(prompt: str, data: dict[str, object]) -> list[Message]:
    return [{"role": "system", "content": prompt}, {"role": "user", "content": json.dumps(data, ensure_ascii=False)}]


class ModelHost:
    """Keeps the player's words inside JSON strings, and the host's words from the player."""

    def __init__(self, puzzle: Puzzle, wording: Wording, consult: Consult) -> None:
        self.puzzle, self.wording, self.consult = puzzle, wording, consult
        self._earlier: list[dict[str, str]] = []

    def rule(self, question: str, unfound: Sequence[int]) -> Ruling:
        verdict = read_verdict(self.consult(answer_messages(self.puzzle, self.wording, question, self._earlier)))
        if verdict is None or verdict is Verdict.IRRELEVANT:
            return self.wording.ruling(Verdict.IRRELEVANT)._replace(understood=verdict is not None)
        exchange = {"question": question, "answer": verdict.value}
        points = "\n".join(f"{number}. {self.puzzle.key_points[point]}" for number, point in enumerate(unfound, 1))
        prompt = self.wording.credit_prompt.format(story=self.puzzle.story, points=points)
        reply = self.consult(_messages(prompt, {"earlier": self._earlier, **exchange}))
        self._earlier.append(exchange)
        credited = self._read_credit(reply, question, unfound)
        return self.wording.ruling(verdict, credited or ())._replace(understood=credited is not None)

    def _read_credit(self, reply: str, question: str, unfound: Sequence[int]) -> list[int] | None:
        """The key points that the reply credits; None if it cannot be read."""
        found = _find_verdict(reply)
        if found is None:
            return self._numbered(reply, unfound) if _NUMBERS.fullmatch(reply.rstrip(".]")) else None
        if found.lastgroup != Verdict.YES:
            return []
        if numbers := _NUMBERS.match(found.string, found.end()):
            return self._numbered(numbers[0], unfound)
        # A bare yes says that one is found and not which.
        return [max(unfound, key=lambda point: SequenceMatcher(None, question, self.puzzle.key_points[point]).ratio())]

    @staticmethod
    def _numbered(text: str, unfound: Sequence[int]) -> list[int]:
        named = set(re.findall(r"\d+", text))
        return [point for number, point in enumerate(unfound, 1) if str(number) in named]
