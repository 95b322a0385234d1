"""Groups of three effects on two cells, drawn quickly together with the results of their six orders.

A pair of cells has so few states that undoing a step is one look-up in a table, which the reference semantics fills.
"""

import random
from functools import cache, lru_cache
from itertools import permutations, product
from typing import NamedTuple

from agent_envs.envs.cordis.components import Component, Op, add, scale, shear, swap

LEAVES_PER_GROUP = 3

_TWO_STEP_SHARE = 1 / 3
_ORDERS = tuple(permutations(range(LEAVES_PER_GROUP)))


class Group(NamedTuple):
    """A state of the two cells is the number `first * modulus + second`."""

    cells: tuple[str, str]
    effects: list[tuple[Op, ...]]
    start: int
    results: set[int]


@lru_cache(maxsize=512)
def _steps(cells: tuple[str, str], modulus: int) -> list[Op]:
    """The steps on two cells, repeated so that each kind is as likely as another."""
    steps = []
    for cell, other in (cells, cells[::-1]):
        for value in range(1, modulus):
            steps += [add(cell, value), scale(cell, max(value, 2)), shear(cell, value, other), swap(cell, other)]
    return steps


@cache
def _undo_tables(modulus: int) -> list[bytes]:
    """For each of `_steps`, the state that undoing it leads to from each state, as a table for `bytes.translate`."""
    tables = []
    for step in _steps(("first", "second"), modulus):
        table, component = bytearray(256), Component("", effect=(step,))
        for state, (first, second) in enumerate(product(range(modulus), repeat=2)):
            values = {"first": first, "second": second}
            component.undo(values, modulus, {})
            table[state] = values["first"] * modulus + values["second"]
        tables.append(bytes(table))
    return tables


def draw_group(rng: random.Random, number: int, modulus: int) -> Group:
    """A group whose result depends on the order."""
    cells = f"x{2 * number}", f"x{2 * number + 1}"
    steps, undo_tables = _steps(cells, modulus), _undo_tables(modulus)
    draw, count = rng.random, len(steps)  # Scaling `random()` takes a third of the time of `choice`.
    while True:
        effects: list[tuple[Op, ...]] = []
        undo = []
        for _ in range(LEAVES_PER_GROUP):
            first = int(draw() * count)
            if draw() < _TWO_STEP_SHARE:
                second = int(draw() * count)
                effects.append((steps[first], steps[second]))
                undo.append(undo_tables[second].translate(undo_tables[first]))
            else:
                effects.append((steps[first],))
                undo.append(undo_tables[first])
        start = int(draw() * modulus * modulus)
        results = {undo[last][undo[middle][undo[first][start]]] for first, middle, last in _ORDERS}
        if len(results) > 1:
            return Group(cells, effects, start, results)
