"""A reconfiguration task, and how its end is judged."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agent_envs.envs.cordis.components import Change
from agent_envs.envs.cordis.forecast import Forecast

SOLVABLE, SAFE, IMPOSSIBLE = GOAL_KINDS = ("solvable", "safe", "impossible")

_SPARE_INSPECTIONS = 2
WHAT_IFS = 3


class Goal(NamedTuple):
    """The change that `commit` makes, and what must hold after it."""

    change: Change
    values: Mapping[str, int]
    #: Plugins that must be running.
    protected: tuple[str, ...] = ()
    #: How often each irreversible action must have happened: never, or once.
    events: Mapping[str, int] = {}

    def misses(self, forecast: Forecast) -> int:
        """The number of slots whose value is not guaranteed."""
        return sum(forecast.slots[slot].values != {value} for slot, value in self.values.items())

    def overfired(self, forecast: Forecast) -> list[str]:
        """The irreversible actions that have happened too often."""
        return [event for event, times in self.events.items() if forecast.fired.count(event) > times]

    def unfired(self, forecast: Forecast) -> list[str]:
        """The irreversible actions that are still owed."""
        return [event for event, times in self.events.items() if forecast.fired.count(event) < times]

    def stopped(self, forecast: Forecast) -> list[str]:
        """The protected plugins that are not running."""
        index = forecast.system.index
        return [name for name in self.protected if not forecast.running >> index[name] & 1]


class Task(NamedTuple):
    """A running system with a goal and a budget."""

    start: Forecast
    goal: Goal
    #: Changes allowed before `commit`.
    budget: int
    #: The fewest changes that guarantee the goal; None if no plan within the budget does.
    optimum: int | None
    #: The order in which plugins are shown, which is not the order in which they started.
    listing: Sequence[str]
    wording: str
    #: Whether no plugin but the provider has dependents or writes two slots, so that each slot is its own problem.
    flat: bool = False

    @property
    def kind(self) -> str:
        return IMPOSSIBLE if self.optimum is None else SOLVABLE if self.optimum else SAFE

    @property
    def spares(self) -> list[str]:
        """The spares that the agent may load itself."""
        components = self.start.system.components
        return sorted(each.name for each in components if each.replaces and each.name != self.goal.change.spare)

    @property
    def unknowns(self) -> list[str]:
        """What must be inspected to know everything that bears on the goal."""
        return [*self.goal.values, *self.goal.events, *self.spares]

    @property
    def inspections(self) -> int:
        return len(self.unknowns) + _SPARE_INSPECTIONS
