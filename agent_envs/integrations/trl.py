"""Train with TRL's `GRPOTrainer`: by tool calls (`environment_factory`) or in plain text (`rollout_func`).

Both take their tasks from `task_dataset`. An episode that a fault masked has the reward None, which TRL leaves out
of its group's baseline.
"""

import functools
import inspect
import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from agent_envs.baselines.model import without_none
from agent_envs.core.errors import InputError, require
from agent_envs.core.options import positive
from agent_envs.integrations.rollout_episode import EnvFactory, EnvSource, env_factory
from agent_envs.integrations.trl_text import TextRollouts
from agent_envs.integrations.trl_tools import ToolEnvironment, mixture_members, tool_environment_class

__all__ = ["environment_factory", "episode_reward", "rollout_func", "task_dataset", "unless_masked"]

_SEEDS = 2**31


def task_dataset(
    tasks: int | Sequence[str], weights: Mapping[str, float] | None = None, *, seed: int = 0, system: str | None = None
) -> Any:
    """A `datasets.Dataset` with one task a row, so that every member of a group plays the same.

    Args:
        tasks: How many tasks to draw, or their ids.
        weights: How often to draw each environment, where the adapter was given a mapping of them.
        seed: Chooses the tasks.
        system: A system prompt.
    """
    if isinstance(tasks, str) or not tasks:
        raise InputError(f"tasks is a number of tasks or a list of task ids, not {tasks!r}.")
    task_ids: Sequence[str | None] = tasks if isinstance(tasks, Sequence) else [None] * positive("tasks", tasks)
    rng = random.Random(seed)
    seeds = rng.sample(range(_SEEDS), len(task_ids))
    names: Sequence[str | None] = [None] * len(seeds)
    if weights is not None:
        if not (all(0 <= weight < math.inf for weight in weights.values()) and any(weights.values())):
            raise InputError(f"weights must be finite, at least 0 and not all 0: {dict(weights)}.")
        names = rng.choices(list(weights), list(weights.values()), k=len(seeds))
    opening = [{"role": "system", "content": system}] if system else []
    rows = []
    for task_seed, task_id, name in zip(seeds, task_ids, names, strict=True):
        task = without_none(seed=task_seed, task_id=task_id, environment=name)
        # TRL shows a `rollout_func` only the prompt, so that holds the task too. Templates ignore the key.
        rows.append(task | {"prompt": [*opening, {"role": "user", "content": "", "task": task}]})
    return require("datasets", "trl").Dataset.from_list(rows)


def environment_factory(
    env: EnvSource | Mapping[str, EnvSource], **options: Any
) -> type[ToolEnvironment] | dict[str, type[ToolEnvironment]]:
    """`GRPOTrainer`'s `environment_factory`. The actions are the tools, and the episode gives the reward.

    Args:
        env: An id, a function that makes an environment with `protocol="tools"`, or a mapping of names to those.
            A `Mixture` becomes such a mapping, by short name, because TRL picks tools by the dataset's row.
        **options: Passed to `gym.make`, or to the function.
    """

    def maker(source: EnvSource) -> EnvFactory:
        return env_factory(source, ({"protocol": "tools"} if isinstance(source, str) else {}) | options)

    if isinstance(env, Mapping):
        return {name: tool_environment_class(maker(source), name) for name, source in env.items()}
    members = mixture_members(maker(env))
    return environment_factory(members) if members else tool_environment_class(maker(env), None)


def rollout_func(env: EnvSource | Mapping[str, EnvSource], **options: Any) -> TextRollouts:
    """`GRPOTrainer`'s `rollout_func`, for any chat model. Pass `reward_funcs=episode_reward` with it.

    Args:
        env: An id, a function that makes an environment, or a mapping of names to those.
        **options: Passed to `gym.make`, or to the function.
    """
    return TextRollouts(env, **options)


def episode_reward(
    episode_reward: Sequence[float | None],
    finish_reason: Sequence[str],
    log_metric: Callable[[str, float], None],
    **_: Any,
) -> list[float | None]:
    """The reward function for `rollout_func`. It also logs the share of each finish reason."""
    for reason in TextRollouts.finish_reasons:
        log_metric(f"finish_reasons/{reason}", finish_reason.count(reason) / len(finish_reason))
    return list(episode_reward)


def unless_masked(reward_func: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap each reward function of your own in this. TRL leaves an episode out only if all of them give None."""

    def blank(rewards: Sequence[float | None], columns: Mapping[str, Any]) -> list[float | None]:
        environments = columns.get("environments")
        own = [env.get_reward() for env in environments] if environments else columns["episode_reward"]
        return [None if score is None else reward for score, reward in zip(own, rewards, strict=True)]

    def rewards(**columns: Any) -> list[float | None]:
        return blank(reward_func(**columns), columns)

    async def awaited_rewards(**columns: Any) -> list[float | None]:
        return blank(await reward_func(**columns), columns)

    return functools.wraps(reward_func)(awaited_rewards if inspect.iscoroutinefunction(reward_func) else rewards)
