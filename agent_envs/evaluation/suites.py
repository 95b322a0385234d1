"""Named sets of environments with their protocol."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from agent_envs.evaluation.paper import DIVISORS
from agent_envs.wrappers.context_limit import PAPER_TOKEN_LIMIT


@dataclass(frozen=True)
class Suite:
    """Defaults for a run. Whatever the user sets takes their place."""

    env_ids: tuple[str, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    sampling: Mapping[str, Any] = field(default_factory=dict)
    upstream_prompts: bool = False
    history_tokens: int | None = None


SUITES = {
    "agentbench": Suite(tuple(DIVISORS), {"split": "test"}),
    "agentbench-paper": Suite(
        tuple(DIVISORS),
        {"split": "test", "rules": "paper"},
        {"temperature": 0},
        upstream_prompts=True,
        history_tokens=PAPER_TOKEN_LIMIT,
    ),
    "cordisbench": Suite(
        ("cordis/Questions-v0",),
        {"split": "test", "rules": "paper"},
        {"temperature": 0, "reasoning_effort": "low", "max_tokens": 8192},
    ),
}
