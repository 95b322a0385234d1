"""What the wrappers have in common."""

from typing import Any, Self, TypeVar, cast

import gymnasium as gym

from agent_envs.core.env import TextEnv
from agent_envs.core.forking import copy_sharing

W = TypeVar("W")


class TextWrapper(gym.Wrapper[str, str, str, str], gym.utils.RecordConstructorArgs):
    """A wrapper that records its arguments, so that a spec rebuilds it, and shares them with forks."""

    def __init__(self, env: gym.Env[str, str], **arguments: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, _disable_deepcopy=True, **arguments)
        gym.Wrapper.__init__(self, env)
        self.core = cast(TextEnv[Any], env.unwrapped)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return copy_sharing(self, {"_cached_spec", "_saved_kwargs", *self._saved_kwargs}, memo)


def find_wrapper(env: gym.Env[str, str], kind: type[W]) -> W | None:
    """The outermost wrapper of this kind around the environment."""
    while isinstance(env, gym.Wrapper):
        if isinstance(env, kind):
            return env
        env = env.env
    return None
