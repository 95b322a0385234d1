"""Questions. Each answer is computed here in Python, apart from the query that the reference runs."""

import random
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean
from typing import NamedTuple

from agent_envs.envs.db.engine import quote_text
from agent_envs.envs.db.generate.selection import Selection, Unsuitable, select
from agent_envs.envs.db.generate.world import World

_LISTED = 8


class Question(NamedTuple):
    text: str
    query: str
    answer: Iterable[object]


def _query(world: World, columns: str, chosen: Selection, tail: str = "") -> str:
    return f"SELECT {columns} FROM {world.source} WHERE {chosen.sql}{tail}"


def listing(world: World, rng: random.Random) -> Question:
    chosen = select(world, rng, fewest=1, most=_LISTED)
    wordings = ("Which are the {plural} {s}?", "List all {plural} {s}.", "Name every {noun} {s}.")
    text = world.say(rng, *wordings, "I need the names of the {plural} {s}.", s=chosen.text)
    return Question(text, _query(world, world.key.sql, chosen, " ORDER BY 1"), chosen.values(world.key))


def lookup(world: World, rng: random.Random) -> Question:
    field, row = rng.choice(world.distant or world.numbers), rng.randrange(len(world.key.values))
    name = world.key.values[row]
    wordings = ('For the {noun} "{n}", what is the {f}?', 'Look up the {noun} "{n}" and give the {f}.')
    text = world.say(rng, *wordings, 'Take the {noun} "{n}": report the {f}.', n=name, f=field.label)
    chosen = Selection("", f"{world.key.sql} = {quote_text(name)}", [row])
    return Question(text, _query(world, field.sql, chosen), chosen.values(field))


def count(world: World, rng: random.Random) -> Question:
    chosen = select(world, rng)
    wordings = ("How many {plural} are there {s}?", "Count the {plural} {s}.", "What is the number of {plural} {s}?")
    text = world.say(rng, *wordings, "Give a tally of the {plural} {s}.", s=chosen.text)
    return Question(text, _query(world, "COUNT(*)", chosen), [len(chosen.rows)])


def above_average(world: World, rng: random.Random) -> Question:
    field = rng.choice(world.numbers)
    chosen = select(world, rng, avoid=field, fewest=4)
    values = chosen.values(field)
    mean = fmean(values)
    text = world.say(
        rng,
        "Among the {plural} {s}, how many are above those {plural}' own average {f}?",
        "Take the {plural} {s} and their mean {f}. How many of them have more than that mean?",
        "Of the {plural} {s}, count those that beat the mean {f} of that same set.",
        s=chosen.text,
        f=field.name,
    )
    tail = f" AND {field.sql} > ({_query(world, f'AVG({field.sql})', chosen)})"
    return Question(text, _query(world, "COUNT(*)", chosen, tail), [sum(value > mean for value in values)])


def beats(world: World, rng: random.Random) -> Question:
    field, row, higher = rng.choice(world.numbers), rng.randrange(len(world.key.values)), rng.random() < 0.5
    chosen, name, mark = select(world, rng, avoid=field), world.key.values[row], field.values[row]
    rows = [other for other in chosen.rows if other != row and (field.values[other] > mark) == higher]
    if not 0 < len(rows) <= min(_LISTED, len(chosen.rows) - 1):
        raise Unsuitable
    text = world.say(
        rng,
        'Among the {plural} {s}, which have a {d} {f} value than "{n}"?',
        'List the {plural} {s} that are {d} in {f} than the {noun} "{n}".',
        'Measured by {f}, which of the {plural} {s} come out {d} than "{n}"?',
        s=chosen.text,
        f=field.name,
        n=name,
        d="higher" if higher else "lower",
    )
    other = _query(world, field.sql, Selection("", f"{world.key.sql} = {quote_text(name)}", []))
    query = _query(world, world.key.sql, chosen, f" AND {field.sql} {'>' if higher else '<'} ({other}) ORDER BY 1")
    return Question(text, query, [world.key.values[row] for row in rows])


def gap(world: World, rng: random.Random) -> Question:
    field = rng.choice(world.numbers)
    chosen = select(world, rng, avoid=field)
    text = world.say(
        rng,
        "Among the {plural} {s}, what is the difference between the highest and the lowest {f}?",
        "For the {plural} {s}, by how much does the largest {f} exceed the smallest?",
        "How far apart are the top and bottom {f} figures of the {plural} {s}?",
        s=chosen.text,
        f=field.name,
    )
    values = chosen.values(field)
    return Question(text, _query(world, f"MAX({field.sql}) - MIN({field.sql})", chosen), [max(values) - min(values)])


def nth(world: World, rng: random.Random) -> Question:
    field = rng.choice([*world.numbers, *([world.date] if world.date else [])])
    place, descending = rng.randrange(min(world.level, 3)), rng.random() < 0.5
    chosen = select(world, rng, avoid=field, fewest=place + 3)
    extreme = (("lowest", "highest"), ("earliest", "latest"))[field is world.date][descending]
    text = world.say(
        rng,
        "Among the {plural} {s}, which has the {p} {f}?",
        "Name the {noun} with the {p} {f} out of those {s}.",
        "Rank the {plural} {s} by {f}. Which is the {p}?",
        s=chosen.text,
        f=f"{field.name} date" if field is world.date else field.name,
        p=("", "second ", "third ")[place] + extreme,
    )
    row = sorted(chosen.rows, key=field.values.__getitem__, reverse=descending)[place]
    tail = f" ORDER BY {field.sql}{' DESC' * descending} LIMIT 1 OFFSET {place}"
    return Question(text, _query(world, world.key.sql, chosen, tail), [world.key.values[row]])


def best_group(world: World, rng: random.Random) -> Question:
    field, group = rng.choice(world.numbers), rng.choice(world.categories)
    chosen, totals = select(world, rng, avoid=group, fewest=4), Counter[str]()
    for row in chosen.rows:
        totals[group.values[row]] += field.values[row]
    ranked = totals.most_common(2)
    if len(ranked) < 2 or ranked[0][1] == ranked[1][1]:
        raise Unsuitable
    text = world.say(
        rng,
        "Counting only the {plural} {s}, which {g} has the highest total {f}?",
        "Group the {plural} {s} by {g}. Which group has the largest sum of {f}?",
        "If {f} is added up per {g} over the {plural} {s}, which {g} leads?",
        s=chosen.text,
        f=field.name,
        g=group.name,
    )
    tail = f" GROUP BY {group.sql} ORDER BY SUM({field.sql}) DESC LIMIT 1"
    return Question(text, _query(world, group.sql, chosen, tail), [ranked[0][0]])


_AGGREGATES: dict[str, tuple[Callable[[list[int]], float], tuple[str, ...]]] = {
    "SUM": (sum, ("total", "combined", "summed")),
    "MIN": (min, ("lowest", "smallest", "minimum", "least")),
    "MAX": (max, ("highest", "largest", "maximum", "greatest")),
    "AVG": (fmean, ("average", "mean", "arithmetic mean")),
}


def aggregate(function: str, world: World, rng: random.Random) -> Question:
    field, (compute, adjectives) = rng.choice(world.numbers), _AGGREGATES[function]
    chosen = select(world, rng, avoid=field)
    text = world.say(
        rng,
        "What is the {a} {f} of the {plural} {s}?",
        "Give the {a} {f} among {plural} {s}.",
        "For the {plural} {s}, find the {a} {f}.",
        "Work out the {a} {f} across all {plural} {s}.",
        s=chosen.text,
        f=field.name,
        a=world.say(rng, *adjectives),
    )
    return Question(text, _query(world, f"{function}({field.sql})", chosen), [compute(chosen.values(field))])


#: Each family's category, lowest level and maker.
FAMILIES: dict[str, tuple[str, int, Callable[[World, random.Random], Question]]] = {
    "listing": ("other", 1, listing),
    "lookup": ("other", 1, lookup),
    "count": ("counting", 1, count),
    "above-average": ("counting", 3, above_average),
    "beats": ("comparison", 1, beats),
    "gap": ("comparison", 1, gap),
    "nth": ("ranking", 1, nth),
    "best-group": ("ranking", 2, best_group),
    **{name.lower(): (f"aggregation-{name}", 1, partial(aggregate, name)) for name in _AGGREGATES},
}
