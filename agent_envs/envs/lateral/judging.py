"""A model as the host: one call answers the question, and one more credits key points."""

import json
from collections.abc import Callable, Sequence

from agent_envs.core.chat import ChatFunction, Message, ask, policy_name
from agent_envs.core.errors import BackendError, Rejected
from agent_envs.core.text import well_formed, without_reasoning
from agent_envs.envs.lateral.puzzle import Puzzle, Ruling, Verdict
from agent_envs.envs.lateral.verdicts import read_credit, read_verdict
from agent_envs.envs.lateral.wording import Wording

#: Sends messages to the host and returns its text.
Consult = Callable[[list[Message]], str]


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
        points = [self.puzzle.key_points[point] for point in unfound]
        listing = "\n".join(f"{number}. {point}" for number, point in enumerate(points, 1))
        prompt = self.wording.credit_prompt.format(story=self.puzzle.story, points=listing)
        reply = self.consult(_messages(prompt, {"earlier": self._earlier, **exchange}))
        self._earlier.append(exchange)
        places = read_credit(reply, question, points, self.puzzle.story)
        credited = [unfound[place] for place in places or ()]
        return self.wording.ruling(verdict, credited)._replace(understood=places is not None)
