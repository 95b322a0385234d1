"""Picks some of the items, and says which in words and in SQL."""

import random
from datetime import date
from typing import Any, NamedTuple

from agent_envs.envs.db.engine import quote_text
from agent_envs.envs.db.generate.world import Field, World


class Unsuitable(Exception):
    """This draw makes no fair question. Draw again."""


class Selection(NamedTuple):
    """`text` follows a noun, singular or plural."""

    text: str
    sql: str
    rows: list[int]

    def values(self, field: Field) -> list[Any]:
        return [field.values[row] for row in self.rows]


def _equal(world: World, field: Field, rng: random.Random) -> Selection:
    value = rng.choice(field.values)
    if world.level > 2 and not field.owner and rng.random() < 0.25:
        text = world.say(rng, 'whose {f} is not "{v}"', 'whose {f} is anything but "{v}"', f=field.label, v=value)
        return Selection(
            text, f"{field.sql} <> {quote_text(value)}", [i for i, v in enumerate(field.values) if v != value]
        )
    wordings = ('whose {f} is "{v}"', 'whose {f} is listed as "{v}"', 'whose {f} equals "{v}"', 'whose {f} reads "{v}"')
    text = world.say(rng, *wordings, f=field.label, v=value)
    return Selection(text, f"{field.sql} = {quote_text(value)}", [i for i, v in enumerate(field.values) if v == value])


_BOUNDS = {
    ">": (int.__gt__, ("is above", "is greater than", "is more than", "exceeds")),
    "<": (int.__lt__, ("is below", "is less than", "is under", "falls short of")),
    ">=": (int.__ge__, ("is at least", "is no less than", "is not below")),
    "<=": (int.__le__, ("is at most", "is no more than", "does not exceed")),
}


def _bounded(world: World, field: Field, rng: random.Random) -> Selection:
    symbol, bound = rng.choice(list(_BOUNDS)), rng.choice(field.values)
    holds, wordings = _BOUNDS[symbol]
    text = f"whose {field.label} {world.say(rng, *wordings)} {bound}"
    return Selection(text, f"{field.sql} {symbol} {bound}", [i for i, v in enumerate(field.values) if holds(v, bound)])


def _dated(world: World, field: Field, rng: random.Random) -> Selection:
    year, before = rng.choice(field.values).year, rng.random() < 0.5
    wordings = (
        ("before {y}", "earlier than {y}", "prior to {y}")
        if before
        else ("in {y} or later", "in or after {y}", "in {y} or since")
    )
    text = f"whose {field.name} date is {world.say(rng, *wordings, y=year)}"
    rows = [row for row, day in enumerate(field.values) if (day.year < year) == before]
    return Selection(text, f"YEAR({field.sql}) {'<' if before else '>='} {year}", rows)


def _by(world: World, field: Field, rng: random.Random) -> Selection:
    sample = field.values[0]
    return (_equal if isinstance(sample, str) else _dated if isinstance(sample, date) else _bounded)(world, field, rng)


def select(
    world: World, rng: random.Random, *, avoid: Field | None = None, fewest: int = 2, most: int = 99
) -> Selection:
    """Some items but never all, chosen by columns other than `avoid`. Each condition matters."""
    own = [field for field in (*world.categories, *world.numbers, world.date) if field and field is not avoid]
    conditions = {1: 1, 2: rng.randint(1, 2), 3: 2, 4: rng.randint(0, 1), 5: 1}[world.level]
    fields = rng.sample(own, conditions) + ([rng.choice(world.distant)] if world.distant else [])
    parts = [_by(world, field, rng) for field in fields]
    rows = sorted(set(parts[0].rows).intersection(parts[-1].rows))
    if not fewest <= len(rows) <= min(most, len(world.key.values) - 1):
        raise Unsuitable
    if len(parts) > 1 and any(len(part.rows) == len(rows) for part in parts):
        raise Unsuitable
    return Selection(" and ".join(part.text for part in parts), " AND ".join(part.sql for part in parts), rows)
