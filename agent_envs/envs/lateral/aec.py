"""The PettingZoo face of the lateral thinking puzzles, in which the host is an agent too."""

import copy
from collections.abc import Iterable
from typing import Any, cast

import gymnasium as gym

from agent_envs.core.aec import TextAEC
from agent_envs.core.chat import Message
from agent_envs.core.errors import BackendError, InputError
from agent_envs.envs.lateral.env import LateralThinkingEnv
from agent_envs.envs.lateral.judging import spoken_text

PLAYER = "player"
HOST = "host"

_NO_REPLY = "..."


class _HostSeat:
    """A policy that gives the host agent's replies so far, then keeps the prompt that it cannot answer."""

    name = "agent"

    def __init__(self, replies: Iterable[str] = ()) -> None:
        self._replies = list(replies)
        self.prompt: list[Message] = []

    def __call__(self, messages: list[Message]) -> str:
        if not self._replies:
            self.prompt = messages
            raise LookupError("it has not replied yet")
        return self._replies.pop(0)


class LateralThinkingAEC(TextAEC):
    """`player` asks; `host` reads each prompt that a host policy would get, and replies to it.

    It takes the options of the Gymnasium face but `host`. The player's rewards add up to its game progress. The
    host's are 0, since a share of that score would pay it for crediting everything.
    """

    metadata = TextAEC.metadata | {"name": "agentbench/LateralThinking-v0"}

    def __init__(self, *, render_mode: str | None = None, **options: Any) -> None:
        if "host" in options:
            raise InputError("Here the host is an agent. To have a policy fill its seat, use gym.make(..., host=).")
        super().__init__((PLAYER, HOST), render_mode)
        self._env = gym.make(self.metadata["name"], host=_HostSeat(), render_mode=render_mode, **options)
        self._question = ""
        self._host_replies: list[str] = []

    @property
    def task_ids(self) -> tuple[str, ...]:
        """The ids of a finite split."""
        return _core(self._env).task_ids

    def begin(self, seed: int | None, options: dict[str, Any]) -> None:
        observation, info = self._env.reset(seed=seed, options=options)
        self._report(observation, info)

    def play(self, agent: str, reply: str) -> None:
        if agent == PLAYER:
            self._question, self._host_replies = reply, []
        else:
            self._host_replies.append(spoken_text(reply) or _NO_REPLY)  # From an agent, silence is no fault.
        # The round is tried on a fork until the host has said enough, so that both faces run the very same rules.
        fork = copy.deepcopy(self._env)
        seat = _core(fork).host = _HostSeat(self._host_replies)
        try:
            observation, _, terminated, truncated, info = fork.step(self._question)
        except BackendError:
            if not seat.prompt:
                raise
            self.tell(HOST, "\n\n".join(message["content"] for message in seat.prompt))
            self.agent_selection = HOST
            return
        self._env = fork
        self._report(observation, info)
        if terminated or truncated:
            self.finish(truncated=truncated)

    def _report(self, observation: str, info: dict[str, Any]) -> None:
        self.tell(PLAYER, observation)
        self.set_scores({PLAYER: info["score"]})
        self.infos = {agent: copy.deepcopy(info) for agent in self.agents}
        self.agent_selection = PLAYER


def _core(env: gym.Env[str, str]) -> LateralThinkingEnv:
    return cast(LateralThinkingEnv, env.unwrapped)
