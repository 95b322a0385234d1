"""The disposal of a provider under a given list of completion orders, as in CordisBench's native setting."""

from collections.abc import Collection, Sequence
from functools import cached_property

from agent_envs.core.errors import InputError
from agent_envs.envs.cordis.components import dispose
from agent_envs.envs.cordis.state import State
from agent_envs.envs.cordis.verdicts import verdict

INVALID_ACTION = "invalid_action"


class ListedOrders:
    """What disposing of `provider` leaves under each of `orders`, and which plans repair it.

    A plan is a set of plugins that are disposed of first, one at a time in the order of their names. Its target is
    that the slots of the provider's dependents return to their defaults and that nothing else changes.
    """

    def __init__(self, state: State, provider: str, orders: Sequence[Sequence[str]]) -> None:
        if not orders:
            raise InputError("At least one completion order is needed.")
        self.state, self.provider, self.orders = state, provider, orders
        self._stopping, _ = state.system.reach(state.running, dispose(provider))

    @cached_property
    def finals(self) -> list[State]:
        """The final state under each order."""
        return self._finals(self.state)

    @property
    def count(self) -> int:
        """The number of distinct final states."""
        return len({tuple(final.values.values()) for final in self.finals})

    def reachable(self, slot: str) -> set[int]:
        """The values that a slot has at the end of some order."""
        return {final.values[slot] for final in self.finals}

    @property
    def sensitive_slots(self) -> list[str]:
        """The slots whose final value depends on the order."""
        return sorted(slot for slot in self.state.values if len(self.reachable(slot)) > 1)

    @cached_property
    def writers(self) -> dict[str, list[str]]:
        """The slots that the provider's dependents write, each with those writers in start order."""
        system = self.state.system
        stopping = {
            slot: [system.components[position].name for position in writes if self._stopping >> position & 1]
            for slot, writes in system.writes.items()
        }
        return {slot: names for slot, names in stopping.items() if names}

    @cached_property
    def minimal_plan(self) -> list[str]:
        """The smallest plan. Only a slot's first writer remembers the default, so no other may finish after it."""
        system = self.state.system
        for name in system.names(self._stopping):
            component = system.components[system.index[name]]
            if name != self.provider and (component.provides or component.cleanup != "restore" or component.effect[1:]):
                raise InputError(f"Plans need a flat system, and {name} is not a leaf that restores one slot.")
        late: set[str] = set()
        for order in self.orders:
            finished = [system.components[position].name for position in system.stop_order(self._stopping, order)]
            rank = {name: place for place, name in enumerate(finished)}
            late.update(name for first, *rest in self.writers.values() for name in rest if rank[name] > rank[first])
        return sorted(late)

    def check(self, plan: Collection[str]) -> str:
        """Execute a plan. Returns its verdict, or `invalid_action` if it names a provider or an unknown plugin."""
        state, system = self.state, self.state.system
        names = sorted(set(plan))
        running = state.active
        if any(name not in running or system.components[system.index[name]].provides for name in names):
            return INVALID_ACTION
        for name in names:
            state = state.after(dispose(name))
        target = {slot: system.defaults[slot] for slot in self.writers}
        wanted = self.state.values | target, self.state.running ^ self._stopping
        finals = self._finals(state)
        return verdict(
            on_target=all(target.items() <= final.values.items() for final in finals),
            rest_intact=all((final.values, final.running) == wanted for final in finals),
            minimal=len(names) <= len(self.minimal_plan),
        )

    def _finals(self, state: State) -> list[State]:
        return [state.after(dispose(self.provider), order) for order in self.orders]
