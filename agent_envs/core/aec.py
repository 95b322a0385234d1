"""The base of the PettingZoo faces: agents take turns to read text and reply with text."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from pettingzoo import AECEnv  # type: ignore[import-untyped,unused-ignore]

from agent_envs.core.space import TextSpace


class Observation(str):
    """A `str` with the `dtype` that PettingZoo's `api_test` asks of every observation."""

    __slots__ = ()
    dtype = np.dtype(str)


class TextAEC(AECEnv[str, str, str | None]):  # type: ignore[misc,unused-ignore]
    """Keeps PettingZoo's books. A subclass writes `begin` and `play`, and calls `tell`, `set_scores` and `finish`.

    An agent observes what it was told since its last reply, and its rewards add up to its score.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, agents: Sequence[str], render_mode: str | None = None) -> None:
        self.possible_agents = list(agents)
        self.agents: list[str] = []
        self.render_mode = render_mode
        self.observation_spaces = {agent: TextSpace() for agent in agents}
        self.action_spaces = {agent: TextSpace() for agent in agents}
        self._transcript: list[str] = []

    def begin(self, seed: int | None, options: dict[str, Any]) -> None:
        """Start an episode: set `infos`, and `agent_selection` unless the first agent starts."""
        raise NotImplementedError

    def play(self, agent: str, reply: str) -> None:
        """Carry out a reply, then set `infos` and `agent_selection`."""
        raise NotImplementedError

    def tell(self, agent: str, text: str) -> None:
        """Add text to the agent's next observation."""
        if text:
            self._unread[agent].append(text)

    def set_scores(self, scores: Mapping[str, float]) -> None:
        """Reward these agents with the change in their whole scores."""
        for agent, score in scores.items():
            self.rewards[agent] += score - self._scores[agent]
            self._scores[agent] = score

    def finish(self, *, truncated: bool = False) -> None:
        """End the episode for everyone."""
        (self.truncations if truncated else self.terminations).update(dict.fromkeys(self.agents, True))

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._scores = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._unread: dict[str, list[str]] = {agent: [] for agent in self.agents}
        self._transcript = []
        # `api_test` resets with {"options": 1}; any other unknown option is the subclass's to refuse.
        known = {name: value for name, value in (options or {}).items() if name != "options"}
        try:
            self.begin(seed, known)
        except BaseException:
            self.agents = []
            raise

    def step(self, action: str | None) -> None:
        if not self.agents:
            raise gym.error.ResetNeeded("No episode is running. Call reset() first.")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if not isinstance(action, str):
            raise TypeError(f"An action is a str, not {type(action).__name__}.")
        if self.render_mode:
            self._transcript += [f"[{agent}]\n{self.observe(agent)}", f"> {action}"]
        self._unread[agent] = []
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self.play(agent, action)
        self._accumulate_rewards()

    def observe(self, agent: str) -> Observation:
        return Observation("\n\n".join(self._unread[agent]))

    def observation_space(self, agent: str) -> gym.Space[str]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gym.Space[Any]:
        return self.action_spaces[agent]

    def render(self) -> str | None:
        """What every agent has read and replied so far, with `render_mode="ansi"`. It shows each one's secrets."""
        if not self.render_mode:
            return None
        waiting = [f"[{agent}]\n{text}" for agent in self.agents if (text := self.observe(agent))]
        return "\n\n".join(self._transcript + waiting)

    def close(self) -> None:
        """There is nothing to release."""
