"""Every value that each slot can hold after any number of changes, for systems whose effects are all writes.

No search is needed: a slot ends with the cleanup value of one of its stopping writers, and a writer can be the last
unless another stopping writer of that slot is among its providers. The sets are exact, slot by slot.
"""

from __future__ import annotations

from typing import NamedTuple

from agent_envs.envs.cordis.components import Change
from agent_envs.envs.cordis.system import System, positions


class Touch(NamedTuple):
    """What a change does to the writers of one slot: those that stop, can finish last, and then start."""

    stopping: int
    last: int
    starting: int

    @classmethod
    def of(cls, system: System, slot: str, stopping: int, starting: int) -> Touch:
        cleaning = earlier = started = 0
        for position in system.writes[slot]:
            bit = 1 << position
            started |= starting & bit
            if stopping & bit and system.components[position].cleanup != "throw":
                cleaning |= bit
                if not earlier & bit:
                    earlier |= system.cone(stopping, position) ^ bit
        return cls(cleaning, cleaning & ~earlier, started)


class Slot(NamedTuple):
    """The values that a slot may hold, and those that the cleanup of each running writer may put there."""

    values: frozenset[int]
    cleanups: tuple[tuple[int, frozenset[int]], ...]

    def after(self, system: System, name: str, touch: Touch) -> Slot:
        values = self.values
        if touch.last:
            values = frozenset().union(*[left for writer, left in self.cleanups if touch.last >> writer & 1])
        cleanups = [cleanup for cleanup in self.cleanups if not touch.stopping >> cleanup[0] & 1]
        for position in positions(touch.starting):
            kind = system.components[position].cleanup
            if kind != "throw":
                cleanups.append((position, values if kind == "restore" else frozenset([system.defaults[name]])))
            values = frozenset([system.writes[name][position]])
        return Slot(values, tuple(sorted(cleanups)))


class Forecast(NamedTuple):
    """A running system, tracked over all legal orders at once. Changes return a new forecast."""

    system: System
    running: int
    slots: dict[str, Slot]
    #: The irreversible actions so far.
    fired: tuple[str, ...] = ()

    @classmethod
    def start(cls, system: System) -> Forecast:
        """Start every component but the spares, with the slots at their defaults."""
        slots = {name: Slot(frozenset([default]), ()) for name, default in system.defaults.items()}
        return cls(system, 0, slots)._moved(0, system.initial())

    @property
    def active(self) -> frozenset[str]:
        """The names of the running components."""
        return frozenset(self.system.names(self.running))

    @property
    def values(self) -> dict[str, frozenset[int]]:
        """The values that each slot may hold. One value is a guarantee."""
        return {name: slot.values for name, slot in self.slots.items()}

    def after(self, change: Change) -> Forecast:
        """The forecast once a change has settled."""
        return self._moved(*self.system.reach(self.running, change))

    def _moved(self, stopping: int, starting: int) -> Forecast:
        system, slots = self.system, self.slots.copy()
        for name in {
            op.slot for position in positions(stopping | starting) for op in system.components[position].effect
        }:
            slots[name] = slots[name].after(system, name, Touch.of(system, name, stopping, starting))
        return Forecast(system, self.running ^ stopping | starting, slots, self.fired + system.fired_by(stopping))
