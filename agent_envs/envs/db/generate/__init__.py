"""Generated tasks: fresh tables, and a question about them or a change to make."""

import random
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from agent_envs.envs.db.engine import describe_tables, quote_name, quote_text
from agent_envs.envs.db.generate import reads, writes
from agent_envs.envs.db.generate.selection import Unsuitable
from agent_envs.envs.db.generate.world import World, draw_world
from agent_envs.envs.db.grading import answers_match
from agent_envs.envs.db.task import Task

T = TypeVar("T")
_ATTEMPTS = 40
_SHARE_OF_READS = 0.55


def generate_task(rng: random.Random, level: int, held_out: bool) -> Task:
    families = reads.FAMILIES if rng.random() < _SHARE_OF_READS else writes.FAMILIES
    family = rng.choice([name for name, (_, lowest, _) in families.items() if lowest <= level])
    while True:
        world = draw_world(rng, level, held_out)
        try:
            return (_read if families is reads.FAMILIES else _write)(world, family, rng)
        except Unsuitable:
            continue


def _attempt(make: Callable[[World, random.Random], T], world: World, rng: random.Random) -> T:
    for _ in range(_ATTEMPTS):
        try:
            return make(world, rng)
        except Unsuitable:
            continue
    raise Unsuitable


def _task(world: World, text: str, category: str, family: str, statement: str) -> Task:
    """The reference first looks at each table whose way of writing numbers it relies on."""
    looks = (f"SELECT * FROM {quote_name(table.name)} LIMIT 3" for table in world.tables[::2])
    text = f"{text}\n{describe_tables(world.tables)}"
    units = tuple(unit for field in world.numbers for unit in field.write(0).split("0") if unit)
    return Task(text, world.tables, category, solution=(*looks, statement), family=family, units=units)


def _read(world: World, family: str, rng: random.Random) -> Task:
    category, _, make = reads.FAMILIES[family]
    question = _attempt(make, world, rng)
    task = _task(world, question.text, category, family, question.query)
    return task._replace(answer=tuple(map(str, question.answer)), revise=partial(_ask_again, world))


def _write(world: World, family: str, rng: random.Random) -> Task:
    category, _, make = writes.FAMILIES[family]
    change = _attempt(make, world, rng)
    expected = (world.tables[0]._replace(rows=tuple(change.rows)), *world.tables[1:])
    task = _task(world, change.text, category, family, change.statement)
    return task._replace(expected=expected, revise=partial(_correct_cell, world))


def _ask_again(world: World, task: Task, rng: random.Random) -> tuple[str, Task]:
    """Replace the question by one with another answer, of the same family if the tables allow it."""

    def different(family: str, world: World, rng: random.Random) -> reads.Question:
        question = reads.FAMILIES[family][2](world, rng)
        if answers_match(map(str, question.answer), task.answer):
            raise Unsuitable
        return question

    try:
        question = _attempt(partial(different, task.family), world, rng)
    except Unsuitable:
        question = _attempt(partial(different, "lookup"), world, rng)
    revised = task._replace(answer=tuple(map(str, question.answer)), solution=(*task.solution, question.query))
    return f"Sorry, I asked the wrong thing. Answer this instead: {question.text}", revised


def _correct_cell(world: World, task: Task, rng: random.Random) -> tuple[str, Task]:
    """Change one cell of the expected table, in a row that the task touches if any is left. It works at any point."""
    table, field = task.expected[0], rng.choice(world.categories)
    touched = [number for number, row in enumerate(table.rows) if row not in world.tables[0].rows]
    number = rng.choice(touched or range(len(table.rows)))
    name, old = str(table.rows[number][0]), table.rows[number][table.columns.index(field.name)]
    value = rng.choice([value for value in field.values if value != old])
    where = f"{world.key.sql} = {quote_text(name)}"
    statement = f"UPDATE {quote_name(table.name)} t SET {field.sql} = {quote_text(value)} WHERE {where}"
    table = table._replace(rows=tuple(writes.with_cells(table, field.name, {number: value})))
    revised = task._replace(expected=(table, *task.expected[1:]), solution=(*task.solution, statement))
    return (
        f'One correction: once that is done, the {field.name} of "{name}" must be "{value}". The rest stands.',
        revised,
    )
