"""What to play: a setup says how, and a job says which task."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import gymnasium as gym

from agent_envs.baselines.policy import Policy, policy_settings
from agent_envs.core.chat import ChatFunction
from agent_envs.core.secrets import redact_settings
from agent_envs.evaluation.episode import Episode

Env = gym.Env[str, str]


@dataclass(frozen=True, eq=False)
class Setup:
    """An environment with its options, and the agent that plays it. Jobs that share one reuse its copies."""

    env_id: str
    policy: Policy | ChatFunction
    options: Mapping[str, Any] = field(default_factory=dict)
    system: str | None = None
    #: Send the model upstream's prompts and worked examples in place of ours.
    upstream_prompts: bool = False
    #: Drop old exchanges as the paper does, beyond this many tokens.
    history_tokens: int | None = None
    #: Applied in order, below the chat history.
    wrappers: Sequence[Callable[[Env], Env]] = ()
    #: Called when an episode has ended without an error; its result joins the episode's `notes`.
    annotate: Callable[[Env, Episode], Mapping[str, Any]] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """What the results depend on, besides the policy."""
        prompting = {name: getattr(self, name) for name in ("system", "upstream_prompts", "history_tokens")}
        return {"options": dict(self.options)} | {name: value for name, value in prompting.items() if value}


class Job(NamedTuple):
    """One episode to play. `notes` is the start of the episode's own."""

    setup: Setup
    number: int
    task_id: str
    seed: int
    repeat: int = 0
    notes: Mapping[str, Any] = {}

    def new_episode(self) -> Episode:
        return Episode(self.setup.env_id, self.number, self.task_id, self.repeat, notes=dict(self.notes))


@dataclass
class Lane:
    """The jobs that one environment still has. Lanes share the episodes in flight equally."""

    env_id: str
    jobs: Iterator[Job]
    planned: int


def storable(settings: Any) -> Any:
    """Settings as plain JSON values that hold no key."""

    def describe(value: Any) -> Any:
        if isinstance(value, Policy) or callable(value):
            return policy_settings(value)
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return redact_settings(json.loads(json.dumps(settings, default=describe)))
