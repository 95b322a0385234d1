"""Plays jobs on a Ray cluster. The scheduler and the store stay in the calling process."""

import pickle
from functools import cache
from typing import Any, cast

import cloudpickle
import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from agent_envs.core.errors import BackendError, InputError
from agent_envs.evaluation.jobs import Job, Setup
from agent_envs.evaluation.player import Played, Player, failed
from agent_envs.integrations.ray_pool import RayPool, fetch
from agent_envs.wrappers.finish_reason import ENVIRONMENT_ERROR


class RayExecutor:
    """A task id and a seed fix an episode, so one that is repeated after its worker died has the same result."""

    def __init__(self, concurrency: int) -> None:
        self._pool = RayPool(_Worker, concurrency)
        self._pack = cache(self._share)

    def play(self, job: Job) -> Played:
        try:
            played: Played = self._pool(self._pack(job.setup), job[1:])
        except BackendError as error:
            return failed(job.new_episode(), ENVIRONMENT_ERROR, error)
        return played

    def close(self) -> None:
        self._pool.close()

    def _share(self, setup: Setup) -> object:
        try:
            return self._pool.share(cloudpickle.dumps((setup, gym.spec(setup.env_id))))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"The policy and options must be picklable to reach Ray's workers: {error}") from error


class _Worker:
    def __init__(self) -> None:
        self._player = Player()
        self._unpack = cache(_unpack)

    def __call__(self, shared: object, rest_of_job: tuple[Any, ...]) -> Played:
        return self._player.play(Job(self._unpack(shared), *rest_of_job))


def _unpack(shared: object) -> Setup:
    """A setup holds the policy, which may be a whole model, so each worker fetches it once."""
    setup, spec = cast(tuple[Setup, EnvSpec], pickle.loads(fetch(shared)))
    gym.registry.setdefault(spec.id, spec)  # The caller may have registered the environment itself.
    return setup
