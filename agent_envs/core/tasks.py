"""Ids of generated tasks. An id alone determines its task."""

import re
from typing import NamedTuple

from agent_envs.core.errors import InputError

GENERATED = "generated"
GENERATED_TEST = "generated-test"
OWN_TASKS = "tasks"
LEVELS = (1, 2, 3, 4, 5)

_TEST_SIZE = 200
_GENERATED_ID = re.compile(r"(generated|generated-test)-L([1-5])-([0-9]{1,20})")


class Recipe(NamedTuple):
    """What a generator needs to know about a task id."""

    split: str
    level: int
    number: int

    @property
    def task_id(self) -> str:
        return f"{self.split}-L{self.level}-{self.number}"


def check_level(level: object) -> None:
    """Raise unless `level` is a level or None."""
    if level is not None and (isinstance(level, bool) or level not in LEVELS):
        raise InputError(f"level must be an integer from 1 to 5, not {level!r}.")


def held_out_ids(level: int | None) -> tuple[str, ...]:
    """The fixed test list. Levels alternate, so any prefix of it is balanced."""
    recipes = (Recipe(GENERATED_TEST, LEVELS[number % len(LEVELS)], number) for number in range(_TEST_SIZE))
    return tuple(recipe.task_id for recipe in recipes if level in (None, recipe.level))


def read_recipe(task_id: str, split: str) -> Recipe | None:
    """The recipe behind an id, if the id belongs to this generated split."""
    parts = _GENERATED_ID.fullmatch(task_id)
    if parts is None or parts[1] != split:
        return None
    recipe = Recipe(split, int(parts[2]), int(parts[3]))
    listed = recipe.number < _TEST_SIZE and recipe.level == LEVELS[recipe.number % len(LEVELS)]
    return recipe if split == GENERATED or listed else None
