"""The rules of one episode: which questions reach the host, when play ends, and the four metrics."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from agent_envs.core.env import Outcome
from agent_envs.core.errors import Rejected
from agent_envs.envs.lateral import paper
from agent_envs.envs.lateral.puzzle import Puzzle, Ruling, Verdict
from agent_envs.envs.lateral.wording import WORDINGS

MAX_QUESTION_LENGTH = 1000

_NOT_A_WORD = re.compile(r"[\W_]+")
_QUESTION_THEN_MORE = re.compile(r"[?？](?![?？\"'”’)）])[^?？]*+[?？]")


class Host(Protocol):
    """Answers the questions of one episode."""

    def rule(self, question: str, unfound: Sequence[int]) -> Ruling:
        """Answer, and credit any of the `unfound` key points."""


def _gist(text: str) -> str:
    return _NOT_A_WORD.sub("", text).casefold()


class Game:
    """The corrected rules."""

    def __init__(self, puzzle: Puzzle, host: Host, language: str, rounds: int) -> None:
        self.puzzle, self.host, self.language, self.rounds = puzzle, host, language, rounds
        self.unfound = list(range(len(puzzle.key_points)))
        self._verdicts: Counter[Verdict | None] = Counter()
        self._not_understood = 0
        self._finish_round: int | None = None
        self._asked: set[str] = set()

    @property
    def found(self) -> int:
        return len(self.puzzle.key_points) - len(self.unfound)

    @property
    def progress(self) -> float:
        return self.found / len(self.puzzle.key_points)

    def ask(self, question: str, round_number: int) -> Outcome:
        """Play one question. Raises `Rejected` if it may not be asked."""
        wording = WORDINGS[self.language]
        self._admit(question)
        ruling = self._put_to_host(question)
        lines = [ruling.text]
        if ruling.credited:
            lines.append(wording.progress.format(found=self.found, total=len(self.puzzle.key_points)))
        if not self.unfound:
            self._finish_round = round_number
            lines.append(wording.solved)
        return Outcome("\n".join(lines), done=not self.unfound, score=self.progress, failed=not ruling.understood)

    def metrics(self) -> dict[str, float]:
        """The paper's four measures, and how often a question or the host's reply was not understood."""
        yes, no = self._verdicts[Verdict.YES], self._verdicts[Verdict.NO]
        return {
            "game_progress": self.progress,
            "single_game_accuracy": yes / self.rounds,
            "query_relevance": (yes + no) / self.rounds,
            "round_efficiency": 1 - (self._finish_round or self.rounds) / self.rounds,
            "not_understood": self._not_understood,
        }

    def _admit(self, question: str) -> None:
        wording = WORDINGS[self.language]
        if len(question) > MAX_QUESTION_LENGTH:
            raise Rejected("invalid_action", f"A question may have at most {MAX_QUESTION_LENGTH:,} characters.")
        gist = _gist(question)
        if not gist:
            raise Rejected("invalid_format", "The question is empty.")
        if _QUESTION_THEN_MORE.search(question):
            raise Rejected("invalid_format", "The reply holds more than one question. Ask exactly one.")
        if gist in self._asked:
            raise Rejected("invalid_action", wording.repeated)
        if gist in map(_gist, self.puzzle.story_facts) and gist not in map(_gist, self.puzzle.key_points):
            raise Rejected("invalid_action", wording.in_story)
        self._asked.add(gist)

    def _put_to_host(self, question: str) -> Ruling:
        ruling = self.host.rule(question, self.unfound)
        self._verdicts[ruling.verdict] += 1
        self._not_understood += not ruling.understood
        self.unfound = [point for point in self.unfound if point not in ruling.credited]
        return ruling


class PaperGame(Game):
    """The rules of AgentBench v0.2, under which solving the puzzle does not end it."""

    _quits = 0

    @property
    def progress(self) -> float:
        return self.found / (len(self.puzzle.key_points) + self.puzzle.blank_lines)

    def ask(self, question: str, round_number: int) -> Outcome:
        wording = WORDINGS[self.language]
        if paper.is_quitting(question, self.language):
            self._quits += 1
            return Outcome(wording.keep_asking, done=self._quits >= paper.QUITS_THAT_END, failed=True)
        if paper.is_in_story(question, self.puzzle):
            return Outcome(wording.in_story, failed=True)
        ruling = self._put_to_host(question)
        if self._finish_round is None and self.found >= len(self.unfound) + self.puzzle.blank_lines:
            self._finish_round = round_number
        return Outcome(ruling.text, score=self.progress, success=not self.unfound, failed=not ruling.understood)
