"""Generated tasks: a family is drawn for the level, and it draws a world and goals in it."""

import random
from dataclasses import replace

from agent_envs.core.tasks import LEVELS
from agent_envs.envs.os.generate import archives, changes, links, logs, permissions, processes, repairs, searching, text
from agent_envs.envs.os.generate.draw import Draw, Family, Goal
from agent_envs.envs.os.generate.graders import Answer
from agent_envs.envs.os.task import Script, Task

#: Each family, with the levels at which it is drawn. Its module names its category.
FAMILIES: dict[Family, tuple[int, ...]] = {
    family: levels
    for module in (searching, logs, text, permissions, links, archives, processes, repairs, changes)
    for family, levels in module.FAMILIES.items()
}
_AT_LEVEL = {level: [family for family, levels in FAMILIES.items() if level in levels] for level in LEVELS}
_CORRECTIONS = (
    "Wait, I asked for the wrong thing. This replaces my request:",
    "Sorry, change of plan. What I need instead is this:",
    "A correction: forget my earlier request. Here is the right one:",
)


def generate_task(rng: random.Random, level: int, held_out: bool) -> Task:
    return draw_task(rng.choice(_AT_LEVEL[level]), rng, level, held_out)


def draw_task(family: Family, rng: random.Random, level: int, held_out: bool) -> Task:
    """A task of this family. A world that offers no goal worth asking for is drawn again."""
    while True:
        draw = Draw(rng, level, held_out)
        goals = (goal for goal in family(draw) if goal.grader != Answer(0))
        if first := next(goals, None):
            break
    second = next((goal for goal in goals if goal.grader != first.grader), None)
    return replace(
        _as_task(first),
        files=tuple(draw.tree.values()),
        init=tuple(map(Script, draw.init)),
        category=family.__module__.rpartition(".")[2],
        family=family.__name__,
        correction=_as_task(second) if second else None,
    )


def _as_task(goal: Goal) -> Task:
    return Task(goal.text, goal.grader, tuple(map(Script, goal.commands)), isinstance(goal.grader, Answer))


def word_correction(rng: random.Random, correction: Task) -> str:
    """What a user says to swap the goal for another."""
    return f"{rng.choice(_CORRECTIONS)} {correction.description}"
