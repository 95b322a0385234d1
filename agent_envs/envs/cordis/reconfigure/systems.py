"""Random plugin systems, each with a change to make and requirements to keep."""

import random
from typing import NamedTuple

from agent_envs.envs.cordis.components import Cleanup, Component, Op, dispose, replace, write
from agent_envs.envs.cordis.forecast import Forecast
from agent_envs.envs.cordis.names import draw_names
from agent_envs.envs.cordis.reconfigure.task import Goal
from agent_envs.envs.cordis.system import System, positions


class Shape(NamedTuple):
    """What the systems of one level hold. `plugins` is an inclusive range, and `optima` the plan lengths to draw."""

    plugins: tuple[int, int]
    goal_slots: int
    optima: tuple[int, ...]
    throws: bool = False
    events: bool = False
    spares: bool = False


SHAPES = {
    2: Shape((12, 14), 4, (3,)),
    3: Shape((13, 16), 4, (3,), throws=True),
    4: Shape((15, 19), 4, (3, 3, 4), throws=True, events=True),
    5: Shape((16, 20), 5, (3, 3, 4), throws=True, events=True, spares=True),
}

_ROOTS = 2
_OTHER_SLOTS = 2
_PROVIDER_SHARE = 0.4


def flat_system(rng: random.Random, size: int, held_out: bool) -> tuple[Forecast, Goal]:
    """The paper's system: two providers with `size` leaves each. Some pairs under the first share a slot."""
    shared = rng.randint(1, max(1, size // 2 - 1))
    target, other, decoy, *leaves = draw_names(rng, "plugin", 2 * size + 3, held_out)
    services = draw_names(rng, "service", 2, held_out)
    slots = draw_names(rng, "slot", 2 * size - shared, held_out)
    values = iter(rng.sample(range(10_000, 1_000_000), 4 * size))
    defaults = {slot: next(values) for slot in slots}
    components = [
        Component(name, (services[number >= size],), effect=(write(slot, next(values)),))
        for number, (name, slot) in enumerate(zip(leaves, slots[:shared] + slots, strict=True))
    ]
    rng.shuffle(components)
    providers = [Component(target, provides=(services[0],)), Component(other, provides=(services[1],))]
    system = System([*providers, Component(decoy), *components], defaults)
    wanted = {slot: defaults[slot] for slot in sorted(slots[: size - shared])}
    return Forecast.start(system), Goal(dispose(target), wanted, tuple(sorted([other, decoy, *leaves[size:]])))


class GraphBuilder:
    """Draws a dependency graph with many writers on each slot. The goal's values are left for the caller to choose."""

    def __init__(self, rng: random.Random, shape: Shape, held_out: bool) -> None:
        self.rng, self.shape, self.held_out = rng, shape, held_out
        self.count = rng.randint(*shape.plugins)
        self.names = draw_names(rng, "plugin", self.count + 3, held_out)
        self.services = draw_names(rng, "service", self.count + 1, held_out)
        self.slots = draw_names(rng, "slot", shape.goal_slots + _OTHER_SLOTS, held_out)
        self.values = rng.sample(range(100, 1000), 2 * len(self.names) + len(self.slots))
        self.defaults = {slot: self.values.pop() for slot in self.slots}

    def build(self, hot: bool) -> tuple[Forecast, Goal] | None:
        """A running system and a goal, or None if the draw is a poor one. A `hot` goal replaces the provider."""
        rng = self.rng
        components = self._graph(target_services=2 if hot else 1)
        target = components[0]
        system = System(components, self.defaults)
        everything = (1 << self.count) - 1
        cone = system.cone(everything, 0)
        if not self.count / 2 <= cone.bit_count() <= self.count - 3:
            return None
        survivors = list(positions(everything ^ cone))
        protected = rng.sample(survivors, rng.randint(1, 2))
        events = self._add_events(components, survivors, protected) if self.shape.events else {}
        change = dispose(target.name)
        names = [components[position].name for position in protected]
        if self.shape.spares:
            names += self._add_spares(components, system, cone)
        if hot:
            components.insert(1, Component(self.names.pop(), provides=target.provides[:1], replaces=target.name))
            change = replace(target.name, components[1].name)
        if self.shape.events or self.shape.spares:
            system = System(components, self.defaults)
        values = dict.fromkeys(sorted(self.slots[: self.shape.goal_slots]), 0)
        if any(len(system.writes[slot]) < 2 for slot in values):
            return None
        return Forecast.start(system), Goal(change, values, tuple(sorted(names)), events)

    def _graph(self, target_services: int) -> list[Component]:
        rng, components = self.rng, []
        offered: list[str] = []
        for position in range(self.count):
            name = self.names.pop()
            if position < _ROOTS:
                provides = tuple(self.services.pop() for _ in range(1 if position else target_services))
                components.append(Component(name, provides=provides))
            else:
                requires = rng.sample(offered, rng.choice((1, 1, 2)))
                provides = (self.services.pop(),) if rng.random() < _PROVIDER_SHARE else ()
                components.append(Component(name, tuple(sorted(requires)), provides, self._effect(), self._cleanup()))
            offered += provides
        return components

    def _effect(self) -> tuple[Op, ...]:
        weights = [3] * self.shape.goal_slots + [1] * _OTHER_SLOTS
        slots = self.rng.choices(self.slots, weights, k=self.rng.choice((1, 2, 2)))
        return tuple(write(slot, self.values.pop()) for slot in sorted(set(slots)))

    def _cleanup(self) -> Cleanup:
        kinds: tuple[Cleanup, ...] = ("restore", "reset", "throw")
        return self.rng.choices(kinds, (7, 1.5, 1.5 * self.shape.throws))[0]

    def _add_events(self, components: list[Component], survivors: list[int], protected: list[int]) -> dict[str, int]:
        """Give one cleanup an action that must happen once, and perhaps another one that must not happen."""
        rng, events = self.rng, {}
        for times, event in enumerate(draw_names(rng, "event", 2, self.held_out)):
            candidates = [
                position
                for position in (range(self.count) if times else survivors)
                if position >= _ROOTS and position not in protected
                if components[position].cleanup != "throw" and not components[position].fires
            ]
            if candidates:
                position = rng.choice(candidates)
                components[position] = components[position]._replace(fires=event)
                events[event] = times
        return dict(sorted(events.items()))

    def _add_spares(self, components: list[Component], system: System, cone: int) -> list[str]:
        """Give a provider in the cone two spares that do without the target, of which one may fail to start.

        Returns the name of a dependent to protect, if one is chosen: only a replacement can save it.
        """
        rng = self.rng
        providers = [position for position in positions(cone) if position and system.dependents[position]]
        if not providers:
            return []
        position = rng.choice(providers)
        original = components[position]
        saved = system.startable((1 << self.count) - 1 - cone | 1 << position, cone & ~1 & ~(1 << position))
        protected = [rng.choice(system.names(saved))] if saved and rng.random() < 0.5 else []
        outside = [
            service for place in range(position) if not cone >> place & 1 for service in components[place].provides
        ]
        failing = rng.randrange(3)
        for number in range(2):
            spare = Component(
                self.names.pop(), (rng.choice(outside),), original.provides, self._effect(), self._cleanup()
            )
            components.insert(position + 1, spare._replace(replaces=original.name, fails=number == failing))
        return protected
