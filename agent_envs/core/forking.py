"""Copying an environment in the middle of an episode."""

from __future__ import annotations

import copy
import random
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from agent_envs.core.errors import BackendError
from agent_envs.core.text import excerpt

if TYPE_CHECKING:
    from agent_envs.core.env import TextEnv

T = TypeVar("T")
_IMMUTABLE = (str, int, float, bool, type(None))


class Event(NamedTuple):
    """A call of `reset`, `step`, `amend` or `stop`, and the text that it returned."""

    method: str
    argument: str
    observation: str


def copy_sharing(original: T, shared: Collection[str], memo: dict[int, Any]) -> T:
    """A deep copy in which the attributes named in `shared` are the original's own objects, wherever they recur."""
    state = vars(original)
    clone = memo[id(original)] = object.__new__(type(original))
    for name, value in state.items():
        if name in shared:
            memo[id(value)] = value
        elif type(value) is random.Random and id(value) not in memo:
            memo[id(value)] = copy.copy(value)  # As exact as a deep copy, which walks 625 integers.
    vars(clone).update(
        (name, value if type(value) in _IMMUTABLE else copy.deepcopy(value, memo)) for name, value in state.items()
    )
    return clone


def replay(cls: type[TextEnv[Any]], options: dict[str, Any], events: list[Event]) -> TextEnv[Any]:
    """A new environment, brought to the same point by repeating the episode."""
    env = cls(**options)
    try:
        for event in events:
            if event.method == "reset":
                env.reset(options={"task_id": event.argument})
            elif event.method == "step":
                env.step(event.argument)
            else:
                getattr(env, event.method)()
            if env.events[-1] != event:
                raise BackendError(
                    f"The episode cannot be forked: repeating {excerpt(event.argument)!r} gave "
                    f"{excerpt(env.events[-1].observation)!r} in place of {excerpt(event.observation)!r}."
                )
    except BaseException:
        env.close()
        raise
    return env
