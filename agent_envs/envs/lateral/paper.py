"""AgentBench v0.2's filters and its sequence of host calls, defects included. The prompts are our own wording."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from agent_envs.core.chat import Message
from agent_envs.envs.lateral.judging import Consult
from agent_envs.envs.lateral.puzzle import Puzzle, Ruling, Verdict

QUITS_THAT_END = 3

_QUIT = {"en": re.compile(r"(?:new|other) (?:story|game|question|round)|Great job|further question")}
_QUIT["zh"] = re.compile(f"{_QUIT['en'].pattern}|感谢|谢谢|再见")
_YES = {"en": ("Yes", "yes"), "zh": ("Yes", "yes", "是")}
_NO = {"en": ("No", "no"), "zh": ("No", "no", "不是", "否")}
_STORY_SIMILARITY = 0.85

_BRIEFING = (
    "You host a lateral thinking puzzle, of which the player knows only the story.\n\n"
    "Story: {story}\n\nTruth: {truth}\n\nFacts of the story:\n{facts}\n\nKey points of the truth:\n{points}\n\n"
    "Start each reply with Yes, No or Irrelevant, keeping Irrelevant for what the truth does not settle. "
    "You may nudge a player who is close, but never tell the truth itself."
)
_RESTATE = {
    Verdict.YES: "This question was answered yes. Write what that tells us as one short statement.\n{}",
    Verdict.NO: "This question was answered no. Write what that tells us as one short statement.\n{}",
}
_MERGE = "Combine these statements into a single short one.\n{}"
_COMPARE = "Is every detail of the key point present in the statement? Reply Yes or No.\nKey point: {}\nStatement: {}"


def is_quitting(question: str, language: str) -> bool:
    """Whether the question has one of the phrases that upstream takes for giving up."""
    return bool(_QUIT[language].search(question))


def is_in_story(question: str, puzzle: Puzzle) -> bool:
    """Whether the question has nearly the same characters as a fact of the story, in any order."""
    sentence = question.replace("?", ".")
    counts = Counter(sentence)
    return bool(sentence) and any(
        (counts & Counter(fact)).total() / len(sentence) * math.exp(min(0.0, 1 - len(fact) / len(sentence)))
        > _STORY_SIMILARITY
        for fact in puzzle.story_facts
    )


class PaperHost:
    """Answers, restates, merges, then compares with each key point. The player reads the host's own words."""

    def __init__(self, puzzle: Puzzle, language: str, consult: Consult) -> None:
        self.puzzle, self.language, self.consult = puzzle, language, consult
        self._statements: list[str] = []
        self._pending: list[str] = []

    def rule(self, question: str, unfound: Sequence[int]) -> Ruling:
        text = self.consult(self._answer_messages(question))
        verdict = self._read(text)
        if verdict is Verdict.IRRELEVANT:
            return Ruling(text, verdict)
        statement = self._say(_RESTATE[verdict].format(question))
        self._statements.append(statement)
        self._pending.append(statement)
        merged = self._say(_MERGE.format(" ".join(self._pending))) if len(self._pending) > 1 else statement
        for point in unfound:
            key_point = self.puzzle.key_points[point]
            long_enough = len(question.replace("?", "")) >= len(key_point)
            if long_enough and self._read(self._say(_COMPARE.format(key_point, merged))) is Verdict.YES:
                self._pending.clear()
                return Ruling(text, verdict, (point,))
        return Ruling(text, verdict)

    def _answer_messages(self, question: str) -> list[Message]:
        puzzle = self.puzzle
        briefing = _BRIEFING.format(
            story=puzzle.story,
            truth=puzzle.truth,
            facts="\n".join(puzzle.story_facts),
            points="\n".join(puzzle.key_points),
        )
        confirmed = [{"role": "user", "content": " ".join(self._statements)}, {"role": "assistant", "content": "Yes."}]
        history = confirmed if self._statements else []
        return [{"role": "system", "content": briefing}, *history, {"role": "user", "content": question}]

    def _say(self, prompt: str) -> str:
        return self.consult([{"role": "user", "content": prompt}])

    def _read(self, text: str) -> Verdict:
        if text.startswith(_YES[self.language]):
            return Verdict.YES
        return Verdict.NO if text.startswith(_NO[self.language]) else Verdict.IRRELEVANT
