"""What a policy is, and how one is attached to an episode."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self, cast

import gymnasium as gym

from agent_envs.baselines.fingerprint import fingerprint
from agent_envs.core.chat import ChatFunction, Message, Reply, call_policy, policy_name
from agent_envs.core.env import TextEnv
from agent_envs.core.errors import AgentEnvsError


class PolicyError(AgentEnvsError):
    """The model could not be asked. The episode has no score."""


class ContextOverflow(AgentEnvsError):
    """The conversation no longer fits the model. The episode ends as `context_limit_exceeded`."""


class Policy:
    """A policy that sees its episode's environment. One instance serves many episodes, from many threads."""

    name: str

    @property
    def settings(self) -> dict[str, Any]:
        """What the replies depend on besides the name. It is stored with a run, so it holds no key."""
        return {}

    def bind(self, env: TextEnv[Any]) -> ChatFunction:
        """The function that answers in the episode that `env` has just started."""
        raise NotImplementedError

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def bind(policy: Policy | ChatFunction, env: gym.Env[str, str]) -> Callable[[list[Message]], Reply]:
    """Any policy, sync or async, as a plain function for the running episode of `env`."""
    function = policy.bind(cast(TextEnv[Any], env.unwrapped)) if isinstance(policy, Policy) else policy
    return partial(call_policy, function)


def policy_settings(policy: Policy | ChatFunction) -> dict[str, Any]:
    """The name and settings by which results identify a policy."""
    settings = policy.settings if isinstance(policy, Policy) else {"code_and_arguments": fingerprint(policy)}
    return {"policy": policy_name(policy)} | settings
