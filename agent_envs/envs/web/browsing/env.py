"""The Gymnasium face of Web Browsing."""

import logging
import os
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from agent_envs.core.actions import Call
from agent_envs.core.chat import Message
from agent_envs.core.data import file_hash
from agent_envs.core.env import Check, Outcome, TextEnv
from agent_envs.core.errors import InputError, Rejected, UnplayableTask
from agent_envs.core.lazy import LazyTasks
from agent_envs.envs.web.browsing import generate, index, official, ranker, upstream
from agent_envs.envs.web.browsing.replies import ANSWER, read_as_upstream, unquoted
from agent_envs.envs.web.browsing.runoff import NONE, RunOff, SavedPage
from agent_envs.envs.web.browsing.step import OPERATIONS, Prediction, Step, grade

_RULES = """\
You are partway through a task on a website. Decide what the single next action is.

Each question shows an excerpt of the page, the task, the latest actions taken, and up to five elements as options. \
Choose the element to act on, or A if it is not among them. There are up to three questions, all about this same \
next action: an element that you choose is offered again against the others, and the last choice that stands is \
graded. It must have the right element, the right operation and, for TYPE and SELECT, the value spelled exactly as \
in the task or the option. In the page, the word true marks a box that is ticked or an option that is selected."""
_REQUEST = "Which element comes next?"


class WebBrowsingEnv(TextEnv[Step]):
    """Choose the next action of a web task in a run-off of multiple-choice questions.

    Args:
        scores: The path of Mind2Web's `scores_all_data.pkl`. By default it is looked for in the data folder.
    """

    actions = (ANSWER,)
    #: Three questions, each with room for two rejected replies.
    default_rounds = 9
    paper_patience = None
    official_splits = ("train", "dev", "test")
    data_files = (official.DEV, *official.TRAIN, official.TEST, official.SCORES)
    prompt_files = (upstream.PROMPT,)
    shared_by_forks = ("page", "question", "_files", "_catalogue")

    def __init__(self, *, scores: str | os.PathLike[str] | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.scores = official.SCORES.location if scores is None else Path(scores).expanduser()
        if scores is not None and not self.scores.is_file():
            raise InputError(f"scores: {self.scores} is not a file. Mind2Web's is at {official.SCORES.url}.")

    # Tasks

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Step:
        return generate.generate_step(rng, level, held_out)

    @cached_property
    def _files(self) -> list[Path]:
        files = official.json_files(self.tasks_path) if self.tasks_path else official.split_files(self.split)
        if self.split == "train":
            official.refuse_test_files(files)
        return files

    @property
    def _score_file(self) -> Path | None:
        return self.scores if self.scores.exists() else None

    @property
    def _sampled(self) -> bool:
        return self.split in ("dev", "test") and self.tasks_path is None

    @cached_property
    def _catalogue(self) -> Mapping[str, index.Entry]:
        entries = {} if self.generated else index.catalogue(self._files, self._score_file)
        return {step_id: entries[step_id] for step_id in official.sample(entries)} if self._sampled else entries

    @property
    def unreachable(self) -> dict[str, str]:
        """The steps whose right element is not among their candidates, each with the reason."""
        return {step_id: entry.obstacle for step_id, entry in self._catalogue.items() if entry.obstacle}

    @property
    def _counts_unreachable(self) -> bool:
        return self.paper and self.split != "train"

    def _unreachable_summary(self) -> str:
        reasons = "".join(f"; in {count}, {why}" for why, count in Counter(self.unreachable.values()).items())
        fate = "count as 0" if self._counts_unreachable else "are left out"
        return f"{len(self.unreachable)} of {len(self._catalogue)} steps cannot be won and {fate}{reasons}."

    def load_split(self, split: str) -> Mapping[str, Step]:
        listed = {
            key: entry for key, entry in self._catalogue.items() if self._counts_unreachable or not entry.obstacle
        }
        if self.unreachable:
            if not listed:
                raise InputError(f"{self.tasks_path or split}: {self._unreachable_summary()}")
            logging.getLogger(__name__).warning("WebBrowsing: %s", self._unreachable_summary())
        return LazyTasks(listed, index.Entry.load)

    def load_file(self, path: Path) -> Mapping[str, Step]:
        return self.load_split(self.split)

    def find_task(self, task_id: str) -> tuple[Step, int | None]:
        if (entry := self._catalogue.get(task_id)) and entry.obstacle:
            raise UnplayableTask(f"The step {task_id} cannot be won: {entry.obstacle} (ranker: {entry.ranker}).")
        return super().find_task(task_id)

    # Playing

    def describe(self) -> str:
        return _RULES

    def begin(self, task: Step) -> str:
        self.runoff = RunOff(self.rng.sample(task.candidates, len(task.candidates)), ask_last=not self.paper)
        if self.runoff.over:
            raise UnplayableTask(f"The step {self.task_id} has one candidate, and the paper's rules ask about none.")
        self.page = SavedPage(task.cleaned_html)
        self.graded = Prediction()
        return self._ask()

    def _ask(self) -> str:
        self.question = self.page.question(self.runoff.asked)
        return self.question.text(self.task, "", _REQUEST).rstrip()

    def read_paper(self, reply: str) -> Call:
        return read_as_upstream(reply)

    def act(self, call: Call) -> Outcome:
        self.runoff.answer(self._prediction(**call.arguments))
        if not self.runoff.over:
            return Outcome(self._ask())
        if self.runoff.prediction.node_id:
            return self._hand_in()._replace(text="Your choice is recorded.", done=True)
        if self.paper:
            raise Rejected("invalid_action", "No element was chosen.", fatal=True)
        return Outcome("No element was chosen.", done=True)

    def _prediction(self, choice: str, operation: str = "", value: str | None = None) -> Prediction | None:
        node_id = self.question.node_ids.get(choice)
        if self.paper:
            return None if node_id is None else Prediction(node_id, operation, value or "")
        if choice == NONE:
            return None
        if node_id is None:
            raise Rejected("invalid_action", f"The options are {', '.join(self.available_actions())}, not {choice}.")
        if operation == "CLICK":
            return Prediction(node_id, operation)
        if not operation or value is None:
            missing = f"a value for {operation}" if operation else "an operation: CLICK, TYPE or SELECT"
            raise Rejected("invalid_format", f"The choice {choice} needs {missing}.")
        return Prediction(node_id, operation, value if value == self.task.value else unquoted(value))

    def _hand_in(self) -> Outcome:
        self.graded = self.runoff.prediction
        return Outcome("", score=grade(self.task, self.graded)["step_sr"])

    def settle(self) -> Outcome:
        # Upstream grades the standing choice of a run-off that a context overflow interrupts.
        return self._hand_in() if self.paper else Outcome("")

    def available_actions(self) -> tuple[str, ...]:
        return (NONE, *self.question.node_ids)

    def reference_call(self) -> Call:
        letters = self.question.node_ids
        right = [letter for letter, node_id in letters.items() if node_id in self.task.positives]
        # Under the paper's rules a lone leftover is shown only if something else is chosen to meet it.
        needs_rival = self.paper and len(self.runoff.queue) == len(letters) + 1 and not self.runoff.prediction.node_id
        if not right and not needs_rival:
            return Call(ANSWER.name, {"choice": NONE})
        return _answer((right or list(letters))[0], self.task.operation, self.task.value)

    def random_call(self, rng: random.Random) -> Call:
        return _answer(
            rng.choice(self.available_actions()), rng.choice(OPERATIONS), rng.choice(self.task.task.split() or [""])
        )

    # Results

    def metrics(self) -> Mapping[str, float]:
        return grade(self.task, self.graded)

    def tags(self) -> Mapping[str, str]:
        return self.task.tags | {"operation": self.task.operation}

    def provenance(self) -> dict[str, str]:
        if self.generated:
            return {"ranker": generate.RANKER}
        rankers = Counter(entry.ranker for entry in self._catalogue.values())
        files = [*self._files, self._score_file] if self._score_file else self._files
        facts = {file.name: file_hash(file) for file in files}
        facts["ranker"] = "; ".join(name if len(rankers) == 1 else f"{name} ({n} steps)" for name, n in rankers.items())
        facts["unreachable"] = self._unreachable_summary()
        if self._sampled:
            facts["sample"] = (
                f"AgentBench does not list its Web Browsing samples, so this library's own {self.split} sample of "
                f"{len(self._catalogue)} Mind2Web steps substitutes for them. {facts['unreachable']}"
            )
        return facts

    def upstream_messages(self, messages: Sequence[Message]) -> list[Message]:
        return upstream.conversation(self.task, self.question)

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        scores = Path(options.get("scores") or official.SCORES.location).expanduser()
        if scores.exists():
            return [Check("ranker", True, f"the scores in {scores}")]
        return [Check("ranker", True, f"{ranker.NAME}, since {scores} is missing (see {official.SCORES.url})")]


def _answer(choice: str, operation: str, value: str) -> Call:
    arguments = {"choice": choice, "operation": operation}
    return Call(ANSWER.name, arguments if operation == "CLICK" else arguments | {"value": value})
