"""The half of the base environment that decides which task an episode plays."""

import os
import random
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import numpy as np

from agent_envs.core.errors import InputError
from agent_envs.core.options import one_of
from agent_envs.core.tasks import (
    GENERATED,
    GENERATED_TEST,
    LEVELS,
    OWN_TASKS,
    Recipe,
    check_level,
    held_out_ids,
    read_recipe,
)

TaskT = TypeVar("TaskT")


class TaskSource(Generic[TaskT]):
    """Generated, official and users' own tasks behind one set of ids.

    Tasks are read-only: copies and forks share them.
    """

    official_splits: ClassVar[tuple[str, ...]] = ()

    def __init__(self, split: str | None, tasks: str | os.PathLike[str] | None, level: int | None) -> None:
        self.split = one_of("split", split or GENERATED, (GENERATED, GENERATED_TEST, *self.official_splits))
        self.tasks_path = None if tasks is None else Path(tasks).expanduser()
        if self.tasks_path is not None:
            if not self.tasks_path.exists():
                raise InputError(f"tasks: {self.tasks_path} does not exist.")
            if self.split in (GENERATED, GENERATED_TEST):
                self.split = OWN_TASKS
        self.generated = self.split in (GENERATED, GENERATED_TEST)
        self.level = self._checked_level(level)

    def generate(self, rng: random.Random, level: int, held_out: bool) -> TaskT:
        """Draw a task using only `rng`. A `held_out` task must be one that training draws cannot produce."""
        raise NotImplementedError

    def load_split(self, split: str) -> Mapping[str, TaskT]:
        """The tasks of an official split by id. Cache the result per process; the mapping may load lazily."""
        raise NotImplementedError

    def load_file(self, path: Path) -> Mapping[str, TaskT]:
        """The user's own tasks by id. Raise `InputError` naming the place of anything wrong."""
        raise InputError(f"{type(self).__name__} has no task file format, so it does not take tasks=.")

    @cached_property
    def task_ids(self) -> tuple[str, ...]:
        """The ids of a finite split, in order. Empty for the endless `generated` split."""
        if self.generated:
            return held_out_ids(self.level) if self.split == GENERATED_TEST else ()
        return tuple(self._listed_tasks)

    @cached_property
    def _listed_tasks(self) -> Mapping[str, TaskT]:
        tasks = self.load_split(self.split) if self.tasks_path is None else self.load_file(self.tasks_path)
        if not tasks:
            raise InputError(f"{self.tasks_path or 'The split ' + self.split} holds no tasks.")
        return tasks

    def _checked_level(self, level: int | None) -> int | None:
        check_level(level)
        if level is not None and not self.generated:
            raise InputError("level sets the difficulty of generated tasks; it does not apply to other tasks.")
        return None if level is None else int(level)

    def draw_task_id(self, np_random: np.random.Generator, level: int | None = None) -> str:
        """A random task of this split."""
        level = self._checked_level(level) or self.level
        number = np_random.bit_generator.random_raw() >> 16
        if self.split == GENERATED:
            return Recipe(GENERATED, level or LEVELS[number % len(LEVELS)], number).task_id
        ids = self.task_ids if level == self.level else held_out_ids(level)
        return ids[number % len(ids)]

    def find_task(self, task_id: str) -> tuple[TaskT, int | None]:
        """The task with this id, and its level if it is generated."""
        if self.generated:
            if recipe := read_recipe(task_id, self.split):
                return self.generate(random.Random(task_id), recipe.level, self.split == GENERATED_TEST), recipe.level
        elif task_id in self._listed_tasks:
            return self._listed_tasks[task_id], None
        example = self.task_ids[0] if self.task_ids else Recipe(GENERATED, 1, 0).task_id
        raise InputError(f"The split {self.split!r} has no task {task_id!r}. Its ids look like {example!r}.")
