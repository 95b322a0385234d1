"""A trial's components and levels, and the agent that a draw makes of them."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from agent_envs.baselines.policy import FINGERPRINT, Policy, policy_settings
from agent_envs.baselines.specs import make_policy
from agent_envs.core.chat import ChatFunction
from agent_envs.core.errors import InputError

SAMPLING = ("temperature", "max_tokens", "reasoning_effort", "extra_body")
#: Every other setting is an option of the environments.
AGENT_SETTINGS = ("model", "base_url", "system", *SAMPLING)

#: A level's name for each component.
Levels = dict[str, str]


class Level(NamedTuple):
    """One arm of a component. With a probability of 0 it is no longer drawn."""

    settings: dict[str, Any]
    probability: float
    target: float = 1.0


@dataclass(frozen=True)
class Design:
    """What a trial file says. docs/trials.md explains each field."""

    components: Mapping[str, Mapping[str, Level]]
    settings: Mapping[str, Any]
    environments: tuple[str, ...]
    episodes: int
    seed: int
    probes: Mapping[str, float]
    half_life: float | None
    judge: str | None
    description: str
    _policies: dict[tuple[str, str], Policy | ChatFunction] = field(default_factory=dict)

    @property
    def probabilities(self) -> dict[str, dict[str, float]]:
        """The levels that can be drawn now."""
        return {
            component: {name: level.probability for name, level in levels.items() if level.probability}
            for component, levels in self.components.items()
        }

    def draw(self, rng: random.Random) -> Levels:
        """A level of each component, independently."""
        return {name: rng.choices([*odds], [*odds.values()])[0] for name, odds in self.probabilities.items()}

    def combinations(self) -> Iterator[Levels]:
        """Every draw that can come up."""
        return (dict(zip(self.components, names, strict=True)) for names in product(*self.probabilities.values()))

    def lists(self, levels: Levels) -> bool:
        """Whether the file still says what these levels are."""
        return all(level in self.components[component] for component, level in levels.items())

    def settings_of(self, levels: Levels) -> dict[str, Any]:
        """The shared settings, overridden by those of these levels."""
        settings = dict(self.settings)
        for component, level in levels.items():
            settings |= self.components[component][level].settings
        return settings

    def options_of(self, levels: Levels) -> dict[str, Any]:
        """The settings that go to environments."""
        return {name: value for name, value in self.settings_of(levels).items() if name not in AGENT_SETTINGS}

    def policy_of(self, levels: Levels) -> Policy | ChatFunction:
        """Draws that differ only in their prompt or their options share a policy, and so a loaded model."""
        settings = self.settings_of(levels)
        sampling = {name: settings[name] for name in SAMPLING if name in settings}
        key = settings["model"], repr((settings.get("base_url"), sampling))
        if key not in self._policies:
            self._policies[key] = make_policy(settings["model"], settings.get("base_url"), **sampling)
        return self._policies[key]

    def fingerprint_of(self, settings: Mapping[str, Any]) -> str | None:
        """What identifies the user's own policy that these settings name, once `policy_of` has loaded it."""
        loaded = (policy for (model, _), policy in self._policies.items() if model == settings.get("model"))
        return next((policy_settings(policy).get(FINGERPRINT) for policy in loaded), None)

    def make_judge(self) -> ChatFunction | None:
        """The policy that reads what people and agents wrote."""
        if self.judge is None:
            return None
        judge = make_policy(self.judge, self.settings.get("base_url"))
        if not callable(judge):
            raise InputError(f"The judge must be a model or a function, not {self.judge}.")
        return judge
