"""The record of one episode."""

import time
from dataclasses import dataclass, field
from typing import Any

from agent_envs.core.chat import Message
from agent_envs.wrappers.finish_reason import ENVIRONMENT_ERROR, POLICY_ERROR

#: Finish reasons that say nothing about the agent. Such episodes are played again.
ERRORS = (ENVIRONMENT_ERROR, POLICY_ERROR)


@dataclass(slots=True)
class Episode:
    """What is stored of an episode. `number` is its place in the run's plan for that environment."""

    env_id: str
    number: int
    task_id: str
    repeat: int = 0
    started_at: float = field(default_factory=time.time)
    finish_reason: str = ""
    score: float | None = None
    success: bool = False
    #: The group within which the score is averaged first; None keeps the episode out of the environment's score.
    stratum: str | None = ""
    rounds: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    #: Replies that the token limit cut short.
    cut_replies: int = 0
    policy_seconds: float = 0.0
    env_seconds: float = 0.0
    error: str = ""
    metrics: dict[str, float] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    #: What a trial adds.
    notes: dict[str, Any] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    #: For each reply: `policy_seconds`, `env_seconds`, `input_tokens`, `output_tokens`, `stop_reason` and `reward`.
    replies: list[dict[str, Any]] = field(default_factory=list)
