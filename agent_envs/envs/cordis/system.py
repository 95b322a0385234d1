"""The dependency graph: which components a change stops and starts.

A set of components is an int, with one bit for each position in `System.components`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import gcd

from agent_envs.core.errors import InputError
from agent_envs.core.text import excerpt
from agent_envs.envs.cordis.components import Change, Component, Op


class IllegalChange(InputError):
    """A change names a component that does not exist or is not running, or the wrong spare."""


def positions(members: int) -> Iterator[int]:
    """The positions in a set of components, in start order."""
    while members:
        lowest = members & -members
        yield lowest.bit_length() - 1
        members ^= lowest


class System:
    """Components and the default values of their slots. Read-only.

    Components start in the order given, except that each comes after all that can provide its services.
    Arithmetic effects need a `modulus`.
    """

    def __init__(self, components: Iterable[Component], defaults: Mapping[str, int], modulus: int = 0) -> None:
        self.components = tuple(components)
        self.defaults = dict(defaults)
        self.modulus = modulus
        if not self._link():
            self.components = self._providers_first()
            self._link()
        self.index = {component.name: position for position, component in enumerate(self.components)}
        self._check()

    def _link(self) -> bool:
        """Work out who depends on whom. Returns whether providers come before their dependents."""
        self._providers: dict[str, int] = {}
        users: dict[str, int] = {}
        for position, component in enumerate(self.components):
            for service in component.requires:
                users[service] = users.get(service, 0) | 1 << position
            for service in component.provides:
                self._providers[service] = self._providers.get(service, 0) | 1 << position
        #: For each component, those that require one of its services.
        self.dependents = [0] * len(self.components)
        in_order = True
        for service, members in users.items():
            for provider in positions(self._providers.get(service, 0)):
                self.dependents[provider] |= members
                in_order = in_order and not members & ((1 << provider) - 1)
        return in_order

    def _providers_first(self) -> tuple[Component, ...]:
        ordered, waiting = [], (1 << len(self.components)) - 1
        while waiting:
            ready = (
                position
                for position in positions(waiting)
                if not any(self._providers.get(service, 0) & waiting for service in self.components[position].requires)
            )
            # With none ready the rest form a cycle or wait for one, and never start.
            position = next(ready, next(positions(waiting)))
            ordered.append(self.components[position])
            waiting ^= 1 << position
        return tuple(ordered)

    def _check(self) -> None:
        if len(self.index) < len(self.components):
            raise InputError("Two components have the same name.")
        for service, members in self._providers.items():
            providers = [self.components[position] for position in positions(members)]
            if len({provider.replaces or provider.name for provider in providers}) > 1:
                raise InputError(f"The service {service!r} has several providers that are not spares of one another.")
        for component in self.components:
            if component.cleanup not in ("restore", "reset", "throw"):
                raise InputError(f"The cleanup of {component.name} must be restore, reset or throw.")
            if component.replaces:
                original = self.components[self.position(component.replaces)]
                if not set(component.provides) <= set(original.provides):
                    raise InputError(f"The spare {component.name} provides a service that {original.name} does not.")
            for op in component.effect:
                self._check_op(op, component.name)

    def _check_op(self, op: Op, owner: str) -> None:
        kind, slot, value, other = op
        if slot not in self.defaults or (other and other not in self.defaults):
            raise InputError(f"{owner} uses a slot that has no default value: {op}")
        if kind != "write" and self.modulus < 2:
            raise InputError(f"{owner} has an arithmetic effect, so the system needs a modulus of at least 2.")
        if (kind == "scale" and gcd(value, self.modulus) != 1) or (kind == "shear" and other == slot):
            raise InputError(f"{owner} has a step with no inverse modulo {self.modulus}: {op}")

    @cached_property
    def writes(self) -> dict[str, dict[int, int]]:
        """For each slot, the value that each of its writers puts there, by position."""
        writes: dict[str, dict[int, int]] = {slot: {} for slot in self.defaults}
        for position, component in enumerate(self.components):
            for op in component.effect:
                if op.kind != "write":
                    raise InputError(f"{component.name} has an arithmetic effect. Use Outcomes for such systems.")
                writes[op.slot][position] = op.value
        return writes

    def position(self, name: str) -> int:
        if name not in self.index:
            raise IllegalChange(f"There is no plugin {excerpt(name)!r}.")
        return self.index[name]

    def members(self, names: Iterable[str]) -> int:
        return sum({1 << self.position(name) for name in names})

    def names(self, members: int) -> list[str]:
        """The names in a set of components, in start order."""
        return [self.components[position].name for position in positions(members)]

    def initial(self) -> int:
        """The components that run once all but the spares are loaded."""
        spares = self.members(component.name for component in self.components if component.replaces)
        return self.startable(0, (1 << len(self.components)) - 1 - spares)

    def startable(self, running: int, candidates: int) -> int:
        """The candidates that can start beside `running`."""
        for position in positions(candidates):
            component = self.components[position]
            for service in component.requires:
                if not self._providers.get(service, 0) & running:
                    break
            else:
                if not component.fails:
                    running |= 1 << position
        return running & candidates

    def cone(self, running: int, position: int) -> int:
        """A component and all of `running` that depend on it, however indirectly."""
        cone = 1 << position
        fresh = self.dependents[position] & running
        while fresh:
            lowest = fresh & -fresh
            cone |= lowest
            fresh = (fresh | self.dependents[lowest.bit_length() - 1] & running) & ~cone
        return cone

    def reach(self, running: int, change: Change) -> tuple[int, int]:
        """The components that a change stops, and those that it then starts."""
        position = self.position(change.name)
        if not running >> position & 1:
            raise IllegalChange(f"{change.name} is not running.")
        stopping = self.cone(running, position)
        if change.verb == "dispose":
            return stopping, 0
        if change.verb == "restart":
            return stopping, stopping
        spare = self.position(change.spare)
        if self.components[spare].replaces != change.name:
            raise IllegalChange(f"{change.spare} is not a spare for {change.name}.")
        return stopping, self.startable(running ^ stopping, stopping ^ 1 << position | 1 << spare)

    def stop_order(self, stopping: int, preferred: Sequence[str]) -> list[int]:
        """A legal order of cleanups: of those with no dependent left, the earliest in `preferred` finishes next.

        Components that `preferred` leaves out come after the others, the newest first.
        """
        queue, unlisted = [], stopping
        for position in map(self.position, preferred):
            if unlisted >> position & 1:
                queue.append(position)
                unlisted ^= 1 << position
        queue += reversed(list(positions(unlisted)))
        order = []
        while queue:
            place = 0
            while self.dependents[queue[place]] & stopping:
                place += 1
            order.append(queue.pop(place))
            stopping ^= 1 << order[-1]
        return order

    def fired_by(self, stopping: int) -> tuple[str, ...]:
        """The irreversible actions that happen when these components stop."""
        return tuple(self.components[position].fires for position in positions(stopping & self.irreversible))

    @cached_property
    def irreversible(self) -> int:
        """The components whose cleanup performs an external action."""
        return self.members(each.name for each in self.components if each.fires and each.cleanup != "throw")
