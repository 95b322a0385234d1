"""The run-off: candidates are asked about five at a time, and each chosen one goes round again."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_envs.envs.web import dom
from agent_envs.envs.web.browsing.step import HISTORY, Prediction, Step
from agent_envs.envs.web.pruning import prune, surroundings
from agent_envs.envs.web.rendering import BRIEF, render

LETTERS = ("A", "B", "C", "D", "E", "F")
NONE = LETTERS[0]
_OPTION_WORDS = 10


class Question(NamedTuple):
    """A pruned page, and each option's node id and text in document order."""

    page: str
    options: tuple[tuple[str, str], ...]

    @property
    def node_ids(self) -> dict[str, str]:
        """The element behind each letter."""
        return {letter: node_id for letter, (node_id, _) in zip(LETTERS[1:], self.options, strict=False)}

    def text(self, step: Step, lead: str, request: str) -> str:
        """The question in full, with a sentence before the task and one before the options."""
        history = "\n".join(step.previous_actions[-HISTORY:]) or "None"
        texts = ("None of the above", *(text for _, text in self.options))
        options = "".join(f"{letter}. {text}\n" for letter, text in zip(LETTERS, texts, strict=False))
        return f"'''\n{self.page}\n'''\n\n{lead}Task: {step.task}\nPrevious actions:\n{history}\n{request}\n\n{options}"


class SavedPage:
    """A parsed `cleaned_html`. It is read-only."""

    def __init__(self, cleaned_html: str) -> None:
        self._root = dom.parse(cleaned_html)
        self._elements = dom.by_node_id(self._root)
        self._order = {node_id: place for place, node_id in enumerate(self._elements)}

    def question(self, node_ids: Sequence[str]) -> Question:
        ordered = sorted(node_ids, key=self._order.__getitem__)
        numbers = {self._elements[node_id]: number for number, node_id in enumerate(ordered)}
        pruned = prune(self._root, numbers, surroundings(numbers))
        options = tuple(
            (ordered[node.number], " ".join(render(node, BRIEF).split()[:_OPTION_WORDS]))
            for node in pruned.walk()
            if node.number is not None
        )
        return Question(render(pruned, BRIEF), options)


class RunOff:
    """The queue of candidates and the standing prediction. Without `ask_last`, a lone leftover is never shown."""

    def __init__(self, candidates: Sequence[str], *, ask_last: bool) -> None:
        self.queue = list(candidates)
        self.prediction = Prediction()
        self._ask_last = ask_last

    @property
    def asked(self) -> list[str]:
        """The candidates of the open question."""
        return self.queue[: len(LETTERS) - 1]

    @property
    def over(self) -> bool:
        if self._ask_last:
            return self.queue in ([], [self.prediction.node_id])
        return len(self.queue) <= 1

    def answer(self, prediction: Prediction | None) -> None:
        """Close the open question with a choice, or with none."""
        del self.queue[: len(self.asked)]
        if prediction is not None:
            self.queue.append(prediction.node_id)
            self.prediction = prediction
        elif not self.queue:
            self.prediction = Prediction()
