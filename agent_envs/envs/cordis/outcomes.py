"""Every way in which one disposal can end, for any kind of effect.

Components that share no slot cannot influence each other, so each group is searched alone. Orders that have finished
the same cleanups with the same values are merged: the cost grows with the size of a group, not the number of orders.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from agent_envs.core.errors import InputError
from agent_envs.envs.cordis.components import dispose
from agent_envs.envs.cordis.state import State
from agent_envs.envs.cordis.system import positions

MAX_PARTIAL_ORDERS = 200_000


class Group(NamedTuple):
    """Slots that depend on the same cleanups, and the combinations of values that they can end with."""

    slots: tuple[str, ...]
    results: frozenset[tuple[int, ...]]


class Outcomes:
    """The final slot values that disposing of `name` can leave, over all legal orders."""

    def __init__(self, state: State, name: str) -> None:
        self._state = state
        system = state.system
        stopping, _ = system.reach(state.running, dispose(name))
        #: For each stopping component that has dependents, those that must finish before it.
        self._waits_for = {
            position: system.cone(stopping, position) ^ 1 << position
            for position in positions(stopping)
            if system.dependents[position]
        }
        self.groups = [self._search(members, slots) for members, slots in self._interlocked(self._sharing(stopping))]
        self._group_of = {slot: group for group in self.groups for slot in group.slots}

    @property
    def count(self) -> int:
        """The number of distinct final states."""
        return prod(len(group.results) for group in self.groups)

    def reachable(self, slots: Sequence[str]) -> set[tuple[int, ...]]:
        """The combinations of values that these slots have at the end of some order."""
        combinations = [{slot: self._state.values[slot] for slot in slots}]
        for group in dict.fromkeys(self._group_of[slot] for slot in slots if slot in self._group_of):
            places = {slot: group.slots.index(slot) for slot in slots if slot in group.slots}
            parts = {tuple(result[place] for place in places.values()) for result in group.results}
            combinations = [known | dict(zip(places, part, strict=True)) for known in combinations for part in parts]
        return {tuple(combination[slot] for slot in slots) for combination in combinations}

    def _sharing(self, stopping: int) -> dict[int, list[str]]:
        """The sets of stopping components that are linked by slots, each with its slots."""
        users: dict[str, int] = {}
        components = self._state.system.components
        for position in positions(stopping):
            for _, slot, _, other in components[position].effect:
                users[slot] = users.get(slot, 0) | 1 << position
                if other:
                    users[other] = users.get(other, 0) | 1 << position
        groups: dict[int, list[str]] = {}
        grouped = 0
        for slot, members in users.items():
            slots = [slot]
            if members & grouped:
                for linked in [group for group in groups if group & members]:
                    members |= linked
                    slots += groups.pop(linked)
            groups[members] = slots
            grouped |= members
        return groups

    def _interlocked(self, groups: dict[int, list[str]]) -> list[tuple[int, list[str]]]:
        """Join groups that wait for each other in a circle, since their orders are not independent."""
        providers = sum(1 << position for position in self._waits_for)
        awaited = {group: self._awaited(group, groups) for group in groups if group & providers}
        joined: dict[int, list[str]] = {}
        for group, slots in groups.items():
            circle = sum(other for other in awaited if other & awaited.get(group, 0) and group & awaited[other])
            joined.setdefault(circle | group, []).extend(slots)
        return list(joined.items())

    def _awaited(self, start: int, groups: dict[int, list[str]]) -> int:
        """The members of every group that `start` waits for, directly or through other groups."""
        found, fresh = start, start
        while fresh:
            direct = 0
            for position in positions(fresh):
                direct |= self._waits_for.get(position, 0)
            fresh = sum(group for group in groups if group & direct) & ~found
            found |= fresh
        return found

    def _search(self, members: int, slots: list[str]) -> Group:
        slots.sort()
        clean_up = self._state.clean_up
        steps = [(position, 1 << position, self._waits_for.get(position, 0)) for position in positions(members)]
        frontier = [(members, {slot: self._state.values[slot] for slot in slots})]
        for _ in steps:
            merged = {}
            for left, values in frontier:
                for position, bit, awaited in steps:
                    if left & bit and not left & awaited:
                        after = values.copy()
                        clean_up(position, after)
                        merged[left ^ bit, *after.values()] = left ^ bit, after
                if len(merged) > MAX_PARTIAL_ORDERS:
                    raise InputError(
                        f"A group of {len(steps)} components is too large to search. "
                        "If all effects are writes, Forecast has no such limit."
                    )
            frontier = list(merged.values())
        return Group(tuple(slots), frozenset(key[1:] for key in merged))
