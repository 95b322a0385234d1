"""What a policy is, and how one is attached to an episode."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self, cast

import gymnasium as gym

from agent_envs.baselines.fingerprint import fingerprint
from agent_envs.core.chat import ChatFunction, Message, Reply, call_policy, policy_name
from agent_envs.core.env import TextEnv
from agent_envs.core.errors import AgentEnvsError

#: The setting that identifies a policy which states none of its own.
FINGERPRINT = "code_and_arguments"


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
    name = {"policy": policy_name(policy)}
    if not isinstance(policy, Policy):
        return name | {FINGERPRINT: fingerprint(policy)}
    is_ours = type(policy).__module__.startswith("agent_envs.")
    return name | (policy.settings or ({} if is_ours else {FINGERPRINT: fingerprint(policy.bind)}))
