"""Changes the requirement in mid-episode, as a user's correction would."""

from typing import Any

import gymnasium as gym

from agent_envs.core.env import Info, Step
from agent_envs.core.options import positive
from agent_envs.wrappers.base import TextWrapper


class Correction(TextWrapper):
    """Adds a user's correction to one observation. The checker then grades the corrected task.

    `corrected`, also a key of `info`, says whether that has happened. It stays false if the task allows no
    correction: only generated OS, DB, Household and WebShop tasks do.

    Args:
        env: The environment to wrap.
        after: The correction follows this many accepted replies.
    """

    def __init__(self, env: gym.Env[str, str], after: int = 1) -> None:
        super().__init__(env, after=after)
        self.after = positive("after", after)
        self.corrected = False
        self._accepted = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        self.corrected, self._accepted = False, 0
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, info | {"corrected": False}

    def step(self, action: str) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self.core.running and not info["rejected"]:
            self._accepted += 1
            if self._accepted == self.after and (correction := self.core.amend()) is not None:
                self.corrected = True
                observation += f"\n\nThe user writes: {correction}"
        return observation, float(reward), terminated, truncated, info | {"corrected": self.corrected}
