"""Says why an episode ended, in AgentBench's terms."""

from typing import Any

import gymnasium as gym

from agent_envs.core.env import Info, Step
from agent_envs.wrappers.base import TextWrapper

# For episodes that never reached an ending of their own. Whoever plays them gives these reasons.
ENVIRONMENT_ERROR = "environment_error"
POLICY_ERROR = "policy_error"
UNPLAYABLE_TASK = "unplayable_task"


class FinishReason(TextWrapper):
    """Adds `info["finish_reason"]`, which is empty until the episode ends.

    It is then `complete`, `task_limit_exceeded`, `invalid_format`, `invalid_action` or `context_limit_exceeded`.
    `complete` means that the episode ended normally; `info["success"]` says whether it was solved.
    """

    def __init__(self, env: gym.Env[str, str]) -> None:
        super().__init__(env)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        info["finish_reason"] = ""
        return observation, info

    def step(self, action: str) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated:
            info["finish_reason"] = info.get("finish_reason") or info["rejected"] or "complete"
        else:
            info["finish_reason"] = "task_limit_exceeded" if truncated else ""
        return observation, float(reward), terminated, truncated, info
