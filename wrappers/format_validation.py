"""Ends an episode after too many rejected replies in a row."""

from typing import Any

import gymnasium as gym

from agent_envs.core.env import Info, Step
from agent_envs.core.errors import InputError
from agent_envs.core.options import positive
from agent_envs.wrappers.base import TextWrapper, find_wrapper


class FormatValidation(TextWrapper):
    """A rejected reply costs a round; `patience` of them in a row end the episode with the score earned so far.

    Args:
        env: The environment to wrap.
        patience: Defaults to the environment's own: 3, or upstream's rule under `rules="paper"`.
        penalty: Subtracted from the reward of each rejected reply. The score is not affected.
    """

    def __init__(self, env: gym.Env[str, str], patience: int | None = None, penalty: float = 0.0) -> None:
        if find_wrapper(env, FormatValidation):
            raise InputError(
                "This environment already has FormatValidation. Pass patience= to gym.make, or, for a penalty, "
                "wrap env.unwrapped: FinishReason(FormatValidation(env.unwrapped, penalty=...))."
            )
        if penalty < 0:
            raise InputError(f"penalty is subtracted from the reward, so it must not be negative: {penalty!r}.")
        super().__init__(env, patience=patience, penalty=penalty)
        self.patience = positive("patience", patience)
        self.penalty = penalty
        self._rejected_in_a_row = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        self._rejected_in_a_row = 0
        return self.env.reset(seed=seed, options=options)

    def step(self, action: str) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        reward = float(reward)
        if not info["rejected"]:
            self._rejected_in_a_row = 0
            return observation, reward, terminated, truncated, info
        an_earlier_call_ran = len(self.core.call_observations) > 1
        self._rejected_in_a_row = 1 if an_earlier_call_ran else self._rejected_in_a_row + 1
        patience = self.patience or self.core.patience
        if patience is not None and self._rejected_in_a_row >= patience and not (terminated or truncated):
            last_reward, last_info = self.core.stop()
            reward += last_reward
            info |= last_info | {"rejected": info["rejected"]}
            terminated = True
        return observation, reward - self.penalty, terminated, truncated, info
