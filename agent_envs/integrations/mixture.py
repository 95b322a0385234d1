"""One environment that draws each episode from several."""

import copy
import math
from collections.abc import Mapping
from functools import cached_property
from itertools import zip_longest
from numbers import Real
from typing import Any, Self, cast

import gymnasium as gym
import numpy as np

from agent_envs.baselines.model import without_none
from agent_envs.core.env import Info, Step, TextEnv
from agent_envs.core.errors import InputError
from agent_envs.core.registry import register, resolve_id, short_name
from agent_envs.core.space import TextSpace
from agent_envs.integrations.curriculum import Curriculum, FollowCurriculum


class Mixture(gym.Env[str, str]):
    """Each `reset` picks an environment by weight, and then a task of it. The seed decides both.

    A task id is the environment's short name, a colon and its own id: `DB:generated-L2-17`. `info["env_id"]` names
    the environment. `tools`, `instructions`, `reference_reply` and the rest of a `TextEnv` are the episode's.

    Args:
        weights: Ids or short names, each with its share of the episodes.
        env_options: Options for single environments: `{"DB": {"max_rounds": 8}}`.
        curriculum: Sets the level of each environment separately.
        split: As `level`, `rules`, `protocol` and any other option, it goes to every environment.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 1}

    # What the runner and the command line read from an environment's class.
    policy_options = data_files = prompt_files = ()
    stratum = TextEnv.stratum
    aggregate = TextEnv.aggregate
    diagnose = TextEnv.diagnose

    def __init__(
        self,
        weights: Mapping[str, float],
        *,
        env_options: Mapping[str, Mapping[str, Any]] | None = None,
        curriculum: Curriculum | None = None,
        split: str | None = None,
        level: int | None = None,
        rules: str | None = None,
        protocol: str | None = None,
        **options: Any,
    ) -> None:
        #: Each id's share of the episodes.
        self.weights = _shares(weights)
        self._ids = {short_name(env_id): env_id for env_id in self.weights}
        if len(self._ids) < len(self.weights):
            raise InputError(f"The environments of a mixture need different names: {', '.join(self.weights)}")
        own = {resolve_id(name): chosen for name, chosen in (env_options or {}).items()}
        if strangers := own.keys() - set(map(resolve_id, weights)):
            raise InputError(f"env_options names {', '.join(sorted(strangers))}, which the mixture does not hold.")
        options |= without_none(split=split, level=level, rules=rules, protocol=protocol)
        self._member_options = {env_id: options | dict(own.get(env_id, {})) for env_id in self.weights}
        self.curriculum = curriculum
        self.render_mode = options.get("render_mode")
        self.observation_space = TextSpace()
        self.action_space = TextSpace()
        self._made: dict[str, gym.Env[str, str]] = {}
        #: The id of the episode's environment.
        self.env_id = next(iter(self.weights))
        try:
            self.blocking = any(member.blocking for member in self._members().values())
        except BaseException:
            self.close()
            raise

    @property
    def member(self) -> TextEnv[Any]:
        """The episode's environment, without wrappers."""
        return self._core(self.env_id)

    @property
    def task_id(self) -> str:
        return _qualified(self.env_id, self.member.task_id)

    @cached_property
    def task_ids(self) -> tuple[str, ...]:
        """The tasks of all the environments, taking turns. Empty if any has an endless split."""
        lists = [[_qualified(env_id, own) for own in member.task_ids] for env_id, member in self._members().items()]
        return tuple(filter(None, (task_id for row in zip_longest(*lists) for task_id in row))) if all(lists) else ()

    def draw_task_id(self, np_random: np.random.Generator, level: int | None = None) -> str:
        """A random task, by weight."""
        env_id = self._draw_env_id(np_random)
        return _qualified(env_id, self._core(env_id).draw_task_id(np_random, level))

    def provenance(self) -> dict[str, str]:
        """The weights, and what the results of each environment depend on."""
        return {
            f"{short_name(env_id)}.{name}": value
            for env_id, member in self._members().items()
            for name, value in ({"weight": f"{self.weights[env_id]:.6g}"} | member.provenance()).items()
        }

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        super().reset(seed=seed)
        options = dict(options or {})
        if options.get("task_id") is None:
            self.env_id = self._draw_env_id(self.np_random)
        else:
            name, colon, own_id = str(options["task_id"]).partition(":")
            if not colon or name not in self._ids:
                names = ", ".join(f"{name}:" for name in self._ids)
                raise InputError(f"A task id of this mixture starts with one of {names}, unlike {name!r}.")
            self.env_id, options["task_id"] = self._ids[name], own_id
        member_seed = int(self.np_random.bit_generator.random_raw())
        observation, info = self._env(self.env_id).reset(seed=member_seed, options=options)
        return observation, self._labelled(info)

    def step(self, action: str) -> Step:
        observation, reward, terminated, truncated, info = self._env(self.env_id).step(action)
        return observation, float(reward), terminated, truncated, self._labelled(info)

    def stop(self) -> tuple[float, Info]:
        """End the episode now with the score earned so far. Returns the last reward and `info`."""
        reward, info = self.member.stop()
        return reward, self._labelled(info)

    def render(self) -> Any:
        return self.member.render()

    def close(self) -> None:
        for env in self._made.values():
            env.close()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "env_id" not in vars(self):
            raise AttributeError(name)
        return getattr(self.member, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Forks the running episode. The fork makes the other environments when it needs them."""
        clone = memo[id(self)] = copy.copy(self)
        clone._np_random = copy.deepcopy(self._np_random)
        clone._made = {self.env_id: copy.deepcopy(self._env(self.env_id), memo)}
        return clone

    def _env(self, env_id: str) -> gym.Env[str, str]:
        if env_id not in self._made:
            self._made[env_id] = env = gym.make(env_id, **self._member_options[env_id])
            if self.curriculum is not None:
                self._made[env_id] = FollowCurriculum(env, self.curriculum)
        return self._made[env_id]

    def _core(self, env_id: str) -> TextEnv[Any]:
        return cast(TextEnv[Any], self._env(env_id).unwrapped)

    def _members(self) -> dict[str, TextEnv[Any]]:
        return {env_id: self._core(env_id) for env_id in self.weights}

    def _draw_env_id(self, np_random: np.random.Generator) -> str:
        return list(self.weights)[np_random.choice(len(self.weights), p=list(self.weights.values()))]

    def _labelled(self, info: Info) -> Info:
        info.update(env_id=self.env_id, task_id=self.task_id)
        if "tags" in info:
            info["tags"]["environment"] = self.env_id
        return info


def register_mixture(env_id: str, weights: Mapping[str, float], **options: Any) -> None:
    """Give a mixture an id, for `gym.make`, `gym.make_vec`, the runner and all else that takes one."""
    _shares(weights)
    register(env_id, f"{__name__}:Mixture")
    gym.spec(env_id).kwargs.update(weights=dict(weights), **options)


def _qualified(env_id: str, task_id: str) -> str:
    return f"{short_name(env_id)}:{task_id}"


def _shares(weights: Mapping[str, float]) -> dict[str, float]:
    """The weights by full id, scaled to add up to 1, without those that are 0."""
    if not isinstance(weights, Mapping):
        raise InputError(f'weights must map ids to numbers, as in {{"DB": 2, "WebShop": 1}}, not {weights!r}.')
    by_id: dict[str, float] = {}
    for name, weight in weights.items():
        if not (isinstance(weight, Real) and math.isfinite(weight) and float(weight) >= 0):
            raise InputError(f"The weight of {name} must be a number of at least 0, not {weight!r}.")
        if (env_id := resolve_id(name)) in by_id:
            raise InputError(f"The mixture names {env_id} twice.")
        by_id[env_id] = float(weight)
    total = sum(by_id.values())
    if not total:
        raise InputError("A mixture needs an environment with a weight above 0.")
    return {env_id: weight / total for env_id, weight in by_id.items() if weight}
