"""A running system under one particular order of cleanups."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agent_envs.envs.cordis.components import Change
from agent_envs.envs.cordis.system import System, positions


class State(NamedTuple):
    """Slot values, running components and what each of them remembers. Changes return a new state."""

    system: System
    values: dict[str, int]
    running: int
    remembered: Mapping[int, Mapping[str, int]]
    #: The irreversible actions so far.
    fired: tuple[str, ...] = ()

    @classmethod
    def start(cls, system: System) -> State:
        """Start every component but the spares, with the slots at their defaults."""
        return cls(system, dict(system.defaults), 0, {})._started(system.initial())

    @classmethod
    def given(cls, system: System) -> State:
        """Take the defaults as the values that the slots hold with everything already running."""
        return cls(system, dict(system.defaults), system.initial(), {})

    @property
    def active(self) -> frozenset[str]:
        """The names of the running components."""
        return frozenset(self.system.names(self.running))

    def cone(self, name: str) -> frozenset[str]:
        """The components that must stop if this one does, itself included."""
        stopping, _ = self.system.reach(self.running, Change("dispose", name))
        return frozenset(self.system.names(stopping))

    def after(self, change: Change, order: Sequence[str] = ()) -> State:
        """The settled state after a change. Cleanups finish in `order` as far as dependencies allow."""
        system = self.system
        stopping, starting = system.reach(self.running, change)
        values = self.values.copy()
        for position in system.stop_order(stopping, order):
            self.clean_up(position, values)
        fired = self.fired + system.fired_by(stopping)
        stopped = State(system, values, self.running ^ stopping, self.remembered, fired)
        return stopped._started(starting) if starting else stopped

    def clean_up(self, position: int, values: dict[str, int]) -> None:
        """Run the cleanup of one component on `values`."""
        system = self.system
        component = system.components[position]
        if component.cleanup == "restore":
            component.undo(values, system.modulus, self.remembered.get(position, system.defaults))
        elif component.cleanup == "reset":
            values.update({op.slot: system.defaults[op.slot] for op in component.effect})

    def _started(self, starting: int) -> State:
        values, remembered = self.values.copy(), dict(self.remembered)
        for position in positions(starting):
            remembered[position] = self.system.components[position].apply(values, self.system.modulus)
        return self._replace(values=values, running=self.running | starting, remembered=remembered)
