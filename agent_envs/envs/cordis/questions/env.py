"""The Gymnasium face of cordis/Questions-v0."""

import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from agent_envs.core.actions import Call
from agent_envs.core.data import data_hashes
from agent_envs.core.env import Outcome, TextEnv
from agent_envs.core.errors import InputError, Rejected
from agent_envs.core.options import one_of
from agent_envs.core.text import without_reasoning
from agent_envs.envs.cordis.names import checked_size
from agent_envs.envs.cordis.questions.answers import ANSWER, bare_value, checked
from agent_envs.envs.cordis.questions.generate import SIZES_BY_LEVEL, generate_question
from agent_envs.envs.cordis.questions.official import RELEASE, load_release, question_from_record
from agent_envs.envs.cordis.questions.question import (
    COUNT,
    FAMILIES,
    GUARANTEED,
    INTEGER,
    NATIVE,
    REACHABLE,
    SCALAR_SEQUENCE,
    SETTINGS,
    TASK_TYPES,
    Question,
)
from agent_envs.envs.cordis.questions.upstream import parse_reply
from agent_envs.envs.cordis.questions.wording import INTRODUCTION
from agent_envs.envs.cordis.records import read_tasks

_LABEL = re.compile(r"\bc[0-9]{2,3}(?=:)")
_NAME = re.compile(r"\b(?:[a-z]+[0-9]+|(?:plugin|slot)_[a-z]+|[A-Z][0-9]*)\b")
_NUMBER = re.compile(r"\b[0-9]{1,9}\b")


class QuestionsEnv(TextEnv[Question]):
    """One question about what a teardown does, answered in one reply.

    Args:
        size: The size of the systems. It overrides `level`, and filters a split that is read from a file.
        family: One of `FAMILIES`, or one of the authors' task types.
        setting: `"formal"` or `"native"`.
        two_schedules: The diagnostic of native condition questions with two listed orders at every size.
    """

    #: `chance` bounds what random replies score, since Jaccard gives them partial credit.
    metadata = TextEnv.metadata | {"chance": 0.25}
    actions = (ANSWER,)
    default_rounds = 1
    official_splits = ("test",)
    data_files = (RELEASE,)

    def __init__(
        self,
        *,
        size: int | None = None,
        family: str | None = None,
        setting: str | None = None,
        two_schedules: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.size = checked_size(size)
        self.two_schedules = one_of("two_schedules", two_schedules, (False, True))
        one_of("family", family, (None, *FAMILIES, *TASK_TYPES))
        one_of("setting", setting, (None, *SETTINGS))
        if two_schedules and not self.generated:
            raise InputError("two_schedules applies to generated questions. Load the authors' diagnostic with tasks=.")
        self.kinds = tuple(
            kind
            for task_type, kind in TASK_TYPES.items()
            if setting in (None, kind[0]) and family in (None, kind[1], task_type)
            if not two_schedules or kind in ((NATIVE, GUARANTEED), (NATIVE, REACHABLE))
        )
        if not self.kinds:
            raise InputError(
                "No question has this family and setting. Reconfiguration is native only, "
                "and two_schedules has only native guaranteed_conditions and reachable_conditions."
            )

    def generate(self, rng: random.Random, level: int, held_out: bool) -> Question:
        size = self.size or rng.choice(SIZES_BY_LEVEL[level])
        return generate_question(rng, self.kinds, size, held_out, self.two_schedules)

    def load_split(self, split: str) -> Mapping[str, Question]:
        return self._selected(load_release())

    def load_file(self, path: Path) -> Mapping[str, Question]:
        return self._selected(read_tasks(path, question_from_record))

    def _selected(self, questions: Mapping[str, Question]) -> Mapping[str, Question]:
        selected = {
            task_id: question
            for task_id, question in questions.items()
            if (question.setting, question.family) in self.kinds and self.size in (None, question.size)
        }
        if questions and not selected:
            sizes = sorted({question.size for question in questions.values()})
            raise InputError(f"No question has this size, family and setting. The sizes there are {sizes}.")
        return selected

    def describe(self) -> str:
        return INTRODUCTION

    @property
    def instructions(self) -> str:
        """Empty under the authors' protocol, which sends a question's prompt and nothing else."""
        if self.paper and not self.generated and self.protocol == "text" and self._instructions is None:
            return ""
        return super().instructions

    def begin(self, task: Question) -> str:
        self._metrics: Mapping[str, float] = {}
        return task.prompt

    def read(self, reply: str) -> Call:
        try:
            return super().read(reply)
        except Rejected:
            if self.paper or ANSWER.name not in self.grammar.actions:
                raise
            if (value := bare_value(without_reasoning(reply))) is None:
                raise
            return Call(ANSWER.name, {"answer": value})

    def read_paper(self, reply: str) -> Call:
        answer = parse_reply(reply, self.task.answer_type, self.task.observables)
        if answer is None:
            raise Rejected("invalid_format", "No answer of the expected type could be read from the reply.")
        return Call(ANSWER.name, {"answer": answer})

    def act(self, call: Call) -> Outcome:
        answer = call.arguments["answer"]
        if not (self.paper and self.protocol == "text"):
            answer = checked(answer, self.task.answer_type)
        score, self._metrics = self.task.grade(answer)
        return Outcome("Correct." if score == 1 else f"Not fully correct. Score: {score:.2f}.", True, score)

    def reference_call(self) -> Call:
        return Call(ANSWER.name, {"answer": self.task.gold})

    def random_call(self, rng: random.Random) -> Call:
        task = self.task
        answer: Any
        if task.answer_type == INTEGER:
            answer = rng.randint(1, 100)
        elif task.answer_type == SCALAR_SEQUENCE:
            answer = [
                int(number) for number in rng.choices(_NUMBER.findall(task.prompt) or "0", k=len(task.observables))
            ]
        else:
            names = dict.fromkeys((_LABEL if task.family in (GUARANTEED, REACHABLE) else _NAME).findall(task.prompt))
            answer = [name for name in names if rng.random() < 0.5]
        return Call(ANSWER.name, {"answer": answer})

    def metrics(self) -> Mapping[str, float]:
        return self._metrics or self.task.grade(None)[1]

    def tags(self) -> Mapping[str, str]:
        task = self.task
        return {
            "setting": task.setting,
            "family": task.family,
            "size": str(task.size),
            "cell": f"{task.setting}/{task.family}/{task.size}",
            "cluster": task.cluster,
        }

    @classmethod
    def stratum(cls, tags: Mapping[str, str]) -> str | None:
        return None if tags.get("family") == COUNT else ""

    def provenance(self) -> dict[str, str]:
        return super().provenance() if self.generated or self.tasks_path else data_hashes([RELEASE])
