"""The order in which MySQL on Linux returns rows that tie.

SQL leaves it open, but `ORDER BY ... LIMIT 1` often meets ties, and the agent's answer depends on which row comes.
MySQL selects and sorts the wanted rows with the C++ library's unstable quicksort. The same steps give the same rows.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from agent_envs.envs.db.embedded.collation import value_key
from agent_envs.envs.db.engine import Row

INSERTION_SORTED = 16
#: Past this many rows, any order of ties will do.
MAX_ROWS = 500


class Sorting(NamedTuple):
    """The last columns of each row are its keys. For each, whether it is collated text, and whether it descends."""

    keys: Sequence[tuple[bool, bool]]
    offset: int
    limit: int


def _ranked(rows: Sequence[Row], keys: Sequence[tuple[bool, bool]]) -> list[tuple[int, Row]]:
    ranks = [0] * len(rows)
    for index, (collated, descending) in enumerate(keys, -len(keys)):
        key_of = {value: value_key(value, collated) for value in {row[index] for row in rows}}
        places = {key: place for place, key in enumerate(sorted(set(key_of.values()), reverse=descending))}
        ranks = [rank * len(places) + places[key_of[row[index]]] for rank, row in zip(ranks, rows, strict=True)]
    return list(zip(ranks, rows, strict=True))


def _rank(item: tuple[int, Row]) -> int:
    return item[0]


def _partition(items: list[Any], low: int, high: int) -> int:
    """Split around the median of three, which moves to the front."""
    a, b, c = low + 1, (low + high) // 2, high - 1
    x, y, z = items[a][0], items[b][0], items[c][0]
    median = (b if y < z else c if x < z else a) if x < y else (a if x < z else c if y < z else b)
    items[low], items[median] = items[median], items[low]
    pivot, left, right = items[low][0], low + 1, high - 1
    while True:
        while items[left][0] < pivot:
            left += 1
        while pivot < items[right][0]:
            right -= 1
        if left >= right:
            return left
        items[left], items[right] = items[right], items[left]
        left, right = left + 1, right - 1


def _keep_least(items: list[Any], count: int) -> None:
    low, high = 0, len(items)
    while high - low > 3:
        cut = _partition(items, low, high)
        low, high = (cut, high) if cut < count else (low, cut)
    items[low:high] = sorted(items[low:high], key=_rank)
    del items[count:]


def sort_rows(rows: Sequence[Row], sorting: Sorting) -> list[Row]:
    items, wanted = _ranked(rows, sorting.keys), sorting.offset + sorting.limit
    if len(items) <= MAX_ROWS and len(set(map(_rank, items))) < len(items):
        if 0 < wanted < len(items) // 2:
            _keep_least(items, wanted)
        stretches = [(0, len(items))]
        for low, high in stretches:
            if high - low > INSERTION_SORTED:
                cut = _partition(items, low, high)
                stretches += [(low, cut), (cut, high)]
    items.sort(key=_rank)
    return [row[: -len(sorting.keys)] for _, row in items[sorting.offset : wanted]]
