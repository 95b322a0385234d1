"""Draws the tables of a task, keeping the plain value behind every cell."""

import random
import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from agent_envs.envs.db.embedded.functions.dates import MONTHS
from agent_envs.envs.db.engine import Table, quote_name, quote_text
from agent_envs.envs.db.generate import themes
from agent_envs.envs.db.generate.themes import Kind

_ROW_COUNTS = {1: (8, 14), 2: (14, 22), 3: (20, 30), 4: (20, 30), 5: (24, 34)}
_TABLE_NAMES = ("{}", "{} List", "{} Records", "All {}", "{} Register")
_DATE_LAYOUTS: dict[str, Callable[[date], str]] = {
    "%Y-%m-%d": date.isoformat,
    "%M %e, %Y": lambda day: f"{MONTHS[day.month - 1]} {day.day}, {day.year}",
    "%e %M %Y": lambda day: f"{day.day} {MONTHS[day.month - 1]} {day.year}",
}
_DAYS = range(date(1995, 1, 1).toordinal(), date(2024, 12, 31).toordinal())


class Field(NamedTuple):
    """A column, with one value for each item. `sql` gives that value in a query; `write` gives its cell."""

    name: str
    sql: str
    values: Sequence[Any]
    write: Callable[[Any], str] = str
    #: Whose column it is, if it comes through a join: "club's".
    owner: str = ""

    @property
    def label(self) -> str:
        return f"{self.owner} {self.name}".lstrip()


class World(NamedTuple):
    level: int
    held_out: bool
    item: Kind
    tables: tuple[Table, ...]
    #: What follows FROM: the items as `t`, joined to the other tables.
    source: str
    key: Field
    categories: list[Field]
    numbers: list[Field]
    date: Field | None
    #: Columns of the farthest joined table. Every question uses one of them, if there are any.
    distant: list[Field]
    #: The names of the items' groups, which the items' own table gives only as ids.
    group: Field | None
    unused_name: str

    def say(self, rng: random.Random, *wordings: str, **values: object) -> str:
        """One of the wordings. The last is kept for held-out tasks."""
        wording = wordings[-1] if self.held_out else rng.choice(wordings[:-1])
        return wording.format(noun=self.item.noun, plural=self.item.plural, **values)


@cache
def _all_names(kind: Kind) -> list[str]:
    return [f"{first} {last}" for first in kind.first_words.split() for last in kind.last_words.split()]


def _distinct(population: Sequence[Any], count: int, rng: random.Random) -> list[Any]:
    """What `rng.sample` gives, several times faster."""
    drawn: dict[Any, None] = {}
    while len(drawn) < count:
        drawn.update(dict.fromkeys(rng.choices(population, k=count - len(drawn))))
    return list(drawn)


@cache
def _as_number(sql: str, layout: str) -> str:
    for decoration in filter(None, re.split("{.*}", layout) + [","] * ("," in layout)):
        sql = f"REPLACE({sql}, {quote_text(decoration)}, '')"
    return f"CAST({sql} AS SIGNED)"


def _category(name: str, choices: str, count: int, alias: str, rng: random.Random) -> Field:
    pool = rng.sample(choices.split(", "), rng.randint(3, 4))
    values = pool[:2] + rng.choices(pool, k=count - 2)
    return Field(name, f"{alias}.{quote_name(name)}", values)


def _number(name: str, layout: str, choices: range, count: int, alias: str, rng: random.Random) -> Field:
    """Values are distinct, so rankings have no ties."""
    return Field(name, _as_number(f"{alias}.{quote_name(name)}", layout), _distinct(choices, count, rng), layout.format)


def _table(kind: Kind, fields: Sequence[Field], style: str) -> Table:
    name = style.format(kind.plural.title())
    cells = (field.values if field.write is str else map(field.write, field.values) for field in fields)
    return Table(name, tuple(field.name for field in fields), tuple(zip(*cells, strict=True)))


class _Parent(NamedTuple):
    """A table that others refer to by id."""

    kind: Kind
    alias: str
    fields: list[Field]

    @property
    def join(self) -> str:
        return quote_name(self.fields[0].name)

    def link(self, count: int, rng: random.Random) -> tuple[Field, list[int]]:
        """The referring table's id column, and the row that each of its rows refers to."""
        ids = self.fields[0]
        rows = [0, 1, *rng.choices(range(len(ids.values)), k=count - 2)]
        return Field(ids.name, "", [ids.values[row] for row in rows]), rows


def _parent(kind: Kind, alias: str, count: int, rng: random.Random) -> _Parent:
    title = kind.noun.title()
    ids = [f"{title[0]}{number}" for number in _distinct(range(100, 1000), count, rng)]
    name = Field("Name", f"{alias}.`Name`", _distinct(_all_names(kind), count, rng))
    return _Parent(kind, alias, [Field(f"{title} ID", "", ids), name])


def _through(fields: Sequence[Field], rows: Sequence[int], kind: Kind) -> list[Field]:
    return [
        field._replace(values=[field.values[row] for row in rows], owner=f"{kind.noun}'s {field.owner}".rstrip())
        for field in fields
    ]


def _relatives(
    theme: themes.Theme, level: int, held_out: bool, style: str, rng: random.Random
) -> tuple[_Parent, list[Table], str, list[Field]]:
    """The groups, the tables besides the items', their joins, and the farthest columns with a value for each group."""
    count = rng.randint(6, 9)
    groups = _parent(theme.group, "g", count, rng)
    founded = _number("Established" if held_out else "Founded", "{}", range(1880, 2015), count, "g", rng)
    groups.fields.append(founded)
    distant, tables, joins = [groups.fields[1], founded], [], ""
    if level == 5:
        regions = _parent(themes.HELD_OUT_REGIONS if held_out else themes.REGIONS, "r", 5, rng)
        category = themes.HELD_OUT_REGION_CATEGORY if held_out else themes.REGION_CATEGORY
        people = _number("Residents" if held_out else "Population", "{:,}", range(5000, 900_000), 5, "r", rng)
        regions.fields.extend([_category(*category, 5, "r", rng), people])
        link, rows = regions.link(count, rng)
        groups.fields.append(link)
        distant, tables = (
            _through(regions.fields[1:], rows, regions.kind),
            [_table(regions.kind, regions.fields, style)],
        )
        joins = f" JOIN {quote_name(tables[0].name)} r ON r.{regions.join} = g.{regions.join}"
    table = _table(groups.kind, groups.fields, style)
    return (
        groups,
        [table, *tables],
        f" JOIN {quote_name(table.name)} g ON g.{groups.join} = t.{groups.join}{joins}",
        distant,
    )


def draw_world(rng: random.Random, level: int, held_out: bool) -> World:
    theme = rng.choice(themes.HELD_OUT if held_out else themes.TRAINING)
    count, style = rng.randint(*_ROW_COUNTS[level]), rng.choice(_TABLE_NAMES)
    unused_name, *names = _distinct(_all_names(theme.item), count + 1, rng)
    key = Field(theme.item.noun.title(), f"t.{quote_name(theme.item.noun.title())}", names)
    categories = [_category(*entry, count, "t", rng) for entry in rng.sample(list(theme.categories.items()), 2)]
    amount, layout = rng.choice(list(theme.amounts.items()))
    layout = "{}" if level == 1 else "{:,}" if level == 2 else layout
    numbers = [
        _number(rng.choice(theme.counts), "{}", range(2, 240), count, "t", rng),
        _number(amount, layout, range(1200, 240_000), count, "t", rng),
    ]
    others, when = [*categories, *numbers], None
    if level >= 3:
        layout, write = rng.choice(list(_DATE_LAYOUTS.items()))
        days = list(map(date.fromordinal, _distinct(_DAYS, count, rng)))
        when = Field(theme.date, f"STR_TO_DATE(t.{quote_name(theme.date)}, '{layout}')", days, write)
        others.append(when)
    rng.shuffle(others)
    tables: list[Table] = []
    joins, distant, group = "", [], None
    if level >= 4:
        groups, tables, joins, by_group = _relatives(theme, level, held_out, style, rng)
        link, rows = groups.link(count, rng)
        others.append(link)
        group, *distant = _through([groups.fields[1], *by_group], rows, groups.kind)
    main = _table(theme.item, [key, *others], style)
    source = f"{quote_name(main.name)} t{joins}"
    return World(
        level,
        held_out,
        theme.item,
        (main, *tables),
        source,
        key,
        categories,
        numbers,
        when,
        distant,
        group,
        unused_name,
    )
