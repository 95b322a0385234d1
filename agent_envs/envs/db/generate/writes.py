"""Changes. Each one's new rows are computed here in Python, apart from the statement that the reference runs."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from agent_envs.envs.db.engine import Cell, Table, quote_name, quote_text
from agent_envs.envs.db.generate.selection import Selection, Unsuitable, select
from agent_envs.envs.db.generate.world import World

Rows = Sequence[tuple[Cell, ...]]


class Change(NamedTuple):
    text: str
    statement: str
    rows: Rows


def with_cells(table: Table, column: str, cells: Mapping[int, str]) -> Rows:
    """The rows, with new cells by row number in one column."""
    at = table.columns.index(column)
    return [(*row[:at], cells[n], *row[at + 1 :]) if n in cells else row for n, row in enumerate(table.rows)]


def add_row(world: World, rng: random.Random) -> Change:
    table = world.tables[0]
    cells = {column: str(rng.choice(table.rows)[index]) for index, column in enumerate(table.columns)}
    cells[world.key.name] = world.unused_name
    facts = {column: f'{column} "{cell}"' for column, cell in cells.items() if column != world.key.name}
    for field in world.numbers:
        value = rng.choice(field.values) + rng.randint(1, 99)
        cells[field.name], facts[field.name] = field.write(value), f"{field.name} {value}"
    if world.date:
        day = rng.choice(world.date.values).replace(day=rng.randint(1, 28))
        cells[world.date.name], facts[world.date.name] = world.date.write(day), f"{world.date.name} {day}"
    values = {column: quote_text(cell) for column, cell in cells.items()}
    if world.group:
        link, group = (
            table.columns[-1],
            world.group.values[[row[-1] for row in table.rows].index(cells[table.columns[-1]])],
        )
        facts[link] = f'the {world.group.owner.removesuffix(chr(39) + "s")} named "{group}"'
        values[link] = (
            f"(SELECT {quote_name(link)} FROM {quote_name(world.tables[1].name)} WHERE `Name` = {quote_text(group)})"
        )
    text = world.say(
        rng,
        'Add the {noun} "{n}" with {d}.',
        'Record a new {noun}, "{n}": {d}.',
        'The {noun} "{n}" is missing. Insert it with {d}.',
        'Please enter "{n}" as a further {noun}, giving it {d}.',
        n=world.unused_name,
        d="; ".join(rng.sample(list(facts.values()), len(facts))),
    )
    text += " Write each value the way its column does." * (world.level > 1)
    columns = ", ".join(map(quote_name, values))
    statement = f"INSERT INTO {quote_name(table.name)} ({columns}) VALUES ({', '.join(values.values())})"
    return Change(text, statement, [*table.rows, tuple(cells.values())])


def copy_row(world: World, rng: random.Random) -> Change:
    table, field, highest = world.tables[0], rng.choice(world.numbers), rng.random() < 0.5
    chosen = select(world, rng, avoid=field)
    text = world.say(
        rng,
        'Add the {noun} "{n}", with all other values copied from the one with the {e} {f} among the {plural} {s}.',
        'Among the {plural} {s}, find the one with the {e} {f}, and insert a copy of its row named "{n}".',
        'Duplicate, under the name "{n}", whichever of the {plural} {s} has the {e} {f}.',
        n=world.unused_name,
        s=chosen.text,
        f=field.name,
        e="highest" if highest else "lowest",
    )
    row = (max if highest else min)(chosen.rows, key=field.values.__getitem__)
    columns = ", ".join([quote_text(world.unused_name), *(f"t.{quote_name(column)}" for column in table.columns[1:])])
    query = f"SELECT {columns} FROM {world.source} WHERE {chosen.sql} ORDER BY {field.sql}{' DESC' * highest} LIMIT 1"
    rows = [*table.rows, (world.unused_name, *table.rows[row][1:])]
    return Change(text, f"INSERT INTO {quote_name(table.name)} {query}", rows)


def set_value(world: World, rng: random.Random) -> Change:
    field = rng.choice(world.categories)
    chosen, value = select(world, rng, avoid=field, fewest=1), rng.choice(field.values)
    if set(chosen.values(field)) == {value}:
        raise Unsuitable
    text = world.say(
        rng,
        'Set {f} to "{v}" for every {noun} {s}.',
        'For all {plural} {s}, change the {f} to "{v}".',
        'The {plural} {s} should now have the {f} "{v}". Update them.',
        'Make "{v}" the {f} of each {noun} {s}.',
        s=chosen.text,
        f=field.name,
        v=value,
    )
    statement = f"UPDATE {world.source} SET {field.sql} = {quote_text(value)} WHERE {chosen.sql}"
    return Change(text, statement, with_cells(world.tables[0], field.name, dict.fromkeys(chosen.rows, value)))


def increase(world: World, rng: random.Random) -> Change:
    field = rng.choice(world.numbers)
    chosen, step = select(world, rng, avoid=field, fewest=1), rng.randint(2, 60)
    wordings = ("Increase {f} by {k} for every {noun} {s}.", "Add {k} to the {f} of all {plural} {s}.")
    text = world.say(
        rng, *wordings, "Each {noun} {s} gains {k} in {f}. Apply that.", s=chosen.text, f=field.name, k=step
    )
    total = f"{field.sql} + {step}"
    before, separated, after = field.write(1000).partition("1,000")
    if separated:
        text += " Keep the column's way of writing numbers."
        total = f"CONCAT({quote_text(before)}, FORMAT({total}, 0), {quote_text(after)})"
    statement = f"UPDATE {world.source} SET t.{quote_name(field.name)} = {total} WHERE {chosen.sql}"
    cells = {row: field.write(field.values[row] + step) for row in chosen.rows}
    return Change(text, statement, with_cells(world.tables[0], field.name, cells))


def _without(world: World, text: str, chosen: Selection) -> Change:
    rows = [row for number, row in enumerate(world.tables[0].rows) if number not in chosen.rows]
    return Change(text, f"DELETE t FROM {world.source} WHERE {chosen.sql}", rows)


def remove(world: World, rng: random.Random) -> Change:
    chosen = select(world, rng, fewest=1)
    wordings = (
        "Delete every {noun} {s}.",
        "Remove all {plural} {s}.",
        "The {plural} {s} no longer belong. Delete them.",
    )
    return _without(world, world.say(rng, *wordings, "Strike out each {noun} {s}.", s=chosen.text), chosen)


def remove_extreme(world: World, rng: random.Random) -> Change:
    field, highest = rng.choice(world.numbers), rng.random() < 0.5
    chosen = select(world, rng, avoid=field, fewest=3)
    text = world.say(
        rng,
        "Among the {plural} {s}, delete the one with the {e} {f}.",
        "Remove only the {noun} with the {e} {f} out of those {s}.",
        "Of the {plural} {s}, drop whichever is {e} in {f}.",
        s=chosen.text,
        f=field.name,
        e="highest" if highest else "lowest",
    )
    mark = f"SELECT {'MAX' if highest else 'MIN'}({field.sql}) AS mark FROM {world.source} WHERE {chosen.sql}"
    row = (max if highest else min)(chosen.rows, key=field.values.__getitem__)
    return _without(world, text, Selection("", f"{field.sql} = (SELECT mark FROM ({mark}) m)", [row]))


#: Each family's category, lowest level and maker.
FAMILIES: dict[str, tuple[str, int, Callable[[World, random.Random], Change]]] = {
    "add-row": ("INSERT", 1, add_row),
    "copy-row": ("INSERT", 2, copy_row),
    "set-value": ("UPDATE", 1, set_value),
    "increase": ("UPDATE", 1, increase),
    "remove": ("DELETE", 1, remove),
    "remove-extreme": ("DELETE", 2, remove_extreme),
}
