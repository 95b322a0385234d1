"""Keeps the episode as chat messages."""

from typing import Any

import gymnasium as gym

from agent_envs.core.chat import Message, Reply
from agent_envs.core.env import Info, Step
from agent_envs.wrappers.base import TextWrapper

_NOT_RUN = "Not run: an earlier call was rejected or ended the episode."


class ChatHistory(TextWrapper):
    """`messages` is the episode so far, in OpenAI's format. Earlier messages are never rewritten.

    `step` also takes a policy's `Reply`; each of its native tool calls is then answered by a `tool` message.

    Args:
        env: The environment to wrap.
        system: A system prompt to put first.
    """

    def __init__(self, env: gym.Env[str, str], system: str | None = None) -> None:
        super().__init__(env, system=system)
        self.system = system
        self.messages: list[Message] = []

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        self.messages = [{"role": "system", "content": self.system}] if self.system else []
        observation, info = self.env.reset(seed=seed, options=options)
        self.messages.append({"role": "user", "content": observation})
        return observation, info

    def step(self, action: str | Reply) -> Step:
        reply = action if isinstance(action, Reply) else Reply(action)
        observation, reward, terminated, truncated, info = self.env.step(reply.action)
        self.messages.append(reply.message)
        if reply.tool_calls:
            results = iter(self._results(observation))
            self.messages += [
                {"role": "tool", "tool_call_id": call.id, "content": next(results, _NOT_RUN)}
                for call in reply.tool_calls
            ]
        else:
            self.messages.append({"role": "user", "content": observation})
        return observation, float(reward), terminated, truncated, info

    def _results(self, observation: str) -> list[str]:
        """The observation, divided among the calls. What other wrappers added goes to the last."""
        earlier = self.core.call_observations[:-1]
        prefix = "".join(f"{text}\n\n" for text in earlier)
        return [*earlier, observation[len(prefix) :]] if observation.startswith(prefix) else [observation]
