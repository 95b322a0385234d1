"""Breadth-first search over plans. It reads only the slots, irreversible actions and spares that bear on a goal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from operator import getitem
from typing import NamedTuple

from agent_envs.envs.cordis.components import Change, dispose, replace, restart
from agent_envs.envs.cordis.forecast import Forecast, Slot, Touch
from agent_envs.envs.cordis.reconfigure.task import Goal
from agent_envs.envs.cordis.system import System, positions

Plan = tuple[Change, ...]
#: The running plugins, the plugins that have fired their irreversible action, and the number of each slot's state.
Node = tuple[int, int, tuple[int, ...]]
#: The guaranteed value of each goal slot after `commit`, or None where it depends on the order.
Result = tuple[int | None, ...]


class _Numbering:
    """Small numbers for slot states, which are slow to hash."""

    def __init__(self) -> None:
        self.slots: list[Slot] = []
        self.guaranteed: list[int | None] = []
        self._numbers: dict[Slot, int] = {}

    def number(self, slot: Slot) -> int:
        number = self._numbers.setdefault(slot, len(self.slots))
        if number == len(self.slots):
            self.slots.append(slot)
            self.guaranteed.append(min(slot.values) if len(slot.values) == 1 else None)
        return number


class _Table(dict[int, int]):
    """What one `Touch` does to one slot, from state number to state number, filled on demand."""

    def __init__(self, system: System, name: str, touch: Touch, numbering: _Numbering) -> None:
        self.system, self.name, self.touch, self.numbering = system, name, touch, numbering

    def __missing__(self, number: int) -> int:
        self[number] = self.numbering.number(self.numbering.slots[number].after(self.system, self.name, self.touch))
        return self[number]


class _Move(NamedTuple):
    change: Change
    running: int
    firing: int
    tables: tuple[_Table, ...]


class Planner:
    """The plans that keep a goal's protected plugins and irreversible actions in order, and where they lead."""

    def __init__(self, forecast: Forecast, goal: Goal) -> None:
        self.system = system = forecast.system
        self._commit = goal.change
        self._slots = list(goal.values)
        self._protected = system.members(goal.protected)
        firing = {position: system.components[position].fires for position in positions(system.irreversible)}
        self._never, self._once = (
            sum(1 << position for position, event in firing.items() if goal.events.get(event) == times)
            for times in (0, 1)
        )
        self._relevant = self._once | sum({1 << position for slot in self._slots for position in system.writes[slot]})
        self._changes = [[dispose(component.name), restart(component.name)] for component in system.components]
        for spare in system.components:
            if spare.replaces:
                self._changes[system.index[spare.replaces]].append(replace(spare.replaces, spare.name))
        self._changes[system.index[goal.change.name]].clear()
        self._numbering = _Numbering()
        self._tables: dict[tuple[str, Touch], _Table] = {}
        self._tables_by_reach: dict[tuple[int, int], tuple[_Table, ...]] = {}
        self._moves: dict[int, list[_Move]] = {}
        self._commits: dict[int, _Move | None] = {}
        fired = sum(1 << position for position, event in firing.items() if event in forecast.fired)
        numbers = tuple(self._numbering.number(forecast.slots[slot]) for slot in self._slots)
        self.start: Node = forecast.running, fired, numbers

    def successors(self, node: Node) -> list[tuple[Change, Node]]:
        """Each change that is worth making here, and where it leads."""
        running, fired, numbers = node
        if running not in self._moves:
            moves = (
                self._move(running, change) for position in positions(running) for change in self._changes[position]
            )
            self._moves[running] = [move for move in moves if move]
        return [
            (change, (remaining, fired | firing, tuple(map(getitem, tables, numbers))))
            for change, remaining, firing, tables in self._moves[running]
            if not fired & firing
        ]

    def result(self, node: Node) -> Result | None:
        """What committing here guarantees. None if it would break a requirement other than the slots' values."""
        running, fired, numbers = node
        if running not in self._commits:
            self._commits[running] = self._move(running, self._commit)
        move = self._commits[running]
        if move is None or fired & move.firing or self._once & ~(fired | move.firing):
            return None
        return tuple(map(self._numbering.guaranteed.__getitem__, map(getitem, move.tables, numbers)))

    def explore(self, depth: int) -> Iterator[tuple[Plan, Node]]:
        """Every state within `depth` changes, each with a shortest plan, the nearest first."""
        layer: list[tuple[Plan, Node]] = [((), self.start)]
        seen = {self.start}
        yield layer[0]
        for _ in range(depth):
            previous, layer = layer, []
            for plan, node in previous:
                for change, successor in self.successors(node):
                    if successor not in seen:
                        seen.add(successor)
                        layer.append(((*plan, change), successor))
                        yield layer[-1]

    def _move(self, running: int, change: Change) -> _Move | None:
        reach = stopping, starting = self.system.reach(running, change)
        remaining = running ^ stopping | starting
        if stopping & self._never or self._protected & ~remaining:
            return None
        if not (stopping & self._relevant or change.spare or change is self._commit):
            return None
        if reach not in self._tables_by_reach:
            self._tables_by_reach[reach] = tuple([self._table(slot, stopping, starting) for slot in self._slots])
        return _Move(change, remaining, stopping & self._once, self._tables_by_reach[reach])

    def _table(self, slot: str, stopping: int, starting: int) -> _Table:
        key = slot, Touch.of(self.system, slot, stopping, starting)
        if key not in self._tables:
            self._tables[key] = _Table(self.system, *key, self._numbering)
        return self._tables[key]


def shortest_plan(forecast: Forecast, goal: Goal, budget: int, *, flat: bool = False) -> Plan | None:
    """The fewest changes after which `commit` guarantees the goal; None if that takes more than `budget`.

    In a `flat` system each slot is solved alone.
    """
    if flat:
        plan: Plan = ()
        for slot in goal.values:
            part = _search(forecast, goal, [slot], budget - len(plan))
            if part is None:
                return None
            plan += part
        return plan
    # Proving that two slots conflict is far quicker than exhausting the plans for all of them.
    if any(_search(forecast, goal, pair, budget) is None for pair in combinations(goal.values, 2)):
        return None
    return _search(forecast, goal, goal.values, budget)


def _search(forecast: Forecast, goal: Goal, slots: Iterable[str], budget: int) -> Plan | None:
    values = {slot: goal.values[slot] for slot in slots}
    planner, wanted = Planner(forecast, goal._replace(values=values)), tuple(values.values())
    return next((plan for plan, node in planner.explore(budget) if planner.result(node) == wanted), None)
