"""Policies that need no model."""

from typing import Any

from agent_envs.baselines.policy import Policy
from agent_envs.core.chat import ChatFunction
from agent_envs.core.env import TextEnv


class OraclePolicy(Policy):
    """Plays the reference solution."""

    name = "oracle"

    def bind(self, env: TextEnv[Any]) -> ChatFunction:
        return lambda messages: env.reference_reply()


class RandomPolicy(Policy):
    """Plays well-formed replies without looking at the answer."""

    name = "random"

    def bind(self, env: TextEnv[Any]) -> ChatFunction:
        return lambda messages: env.random_reply()
