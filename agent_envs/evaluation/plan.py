"""Turns a request into setups and jobs, and checks before any model call that they can be played."""

import random
import zlib
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, cast

import gymnasium as gym
import numpy as np

from agent_envs.baselines.specs import make_policy
from agent_envs.core.env import TextEnv
from agent_envs.core.errors import BackendError, InputError, UnplayableTask
from agent_envs.core.options import option_names, positive
from agent_envs.core.registry import env_class, resolve_id, short_name
from agent_envs.core.tasks import GENERATED_TEST
from agent_envs.evaluation.jobs import Job, Lane, Setup, storable
from agent_envs.evaluation.store import StoredEnvironment

DEFAULT_EPISODES = 20


def options_by_env(env_ids: Sequence[str], options: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Share out options: `KEY` goes to every environment that takes it, and `ENV.KEY` to that one."""
    shared: dict[str, dict[str, Any]] = {env_id: {} for env_id in env_ids}
    for key in sorted(options, key=lambda key: "." in key):
        target, _, name = key.rpartition(".")
        candidates = [resolve_id(target)] if target else env_ids
        if not set(candidates) <= set(env_ids):
            raise InputError(f"{key} is an option for {candidates[0]}, which is not part of this run.")
        takers = [env_id for env_id in candidates if name in option_names(env_class(env_id))]
        if not takers:
            known = sorted({option for env_id in candidates for option in option_names(env_class(env_id))})
            where = ", ".join(map(short_name, candidates))
            raise InputError(f"There is no option {name!r} in {where}. Choose from: {', '.join(known)}")
        for env_id in takers:
            shared[env_id][name] = options[key]
    return shared


def with_policies(env_id: str, options: Mapping[str, Any], base_url: str | None = None) -> dict[str, Any]:
    """The options, with names such as `openai:MODEL` for a host or an opponent replaced by policies."""
    seats = env_class(env_id).policy_options
    return {
        name: make_policy(value, base_url, temperature=0) if name in seats and ":" in _text(value) else value
        for name, value in options.items()
    }


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


@dataclass(frozen=True)
class Plan:
    """The tasks that a run plays in one environment, `repeats` times each."""

    setup: Setup
    #: Lists the task ids. They are not kept, because a run may have millions.
    task_ids: Callable[[], Iterator[str]]
    tasks: int
    repeats: int
    seed: int
    #: What the environment says of itself: its `split`, `rules`, `split_size`, `provenance` and any `tools`.
    facts: dict[str, Any]

    @property
    def stored(self) -> StoredEnvironment:
        sample = {"episodes": self.tasks, "repeats": self.repeats, "seed": self.seed}
        settings = self.setup.settings
        # The facts hold the split and the rules, whether they were spelt out or left to their defaults.
        settings["options"] = {name: value for name, value in settings["options"].items() if name not in self.facts}
        return StoredEnvironment(storable(settings | self.facts | sample), self.tasks * self.repeats)

    def jobs(self, finished: Container[int] = ()) -> Iterator[Job]:
        number = 0
        for task_id in self.task_ids():
            for repeat in range(self.repeats):
                if number not in finished:
                    seed = zlib.crc32(f"{self.seed} {task_id} {repeat}".encode(errors="replace"))
                    yield Job(self.setup, number, task_id, seed, repeat)
                number += 1

    def lane(self, finished: Container[int]) -> Lane:
        return Lane(self.setup.env_id, self.jobs(finished), self.tasks * self.repeats)


def _start_any(env: TextEnv[Any], task_ids: list[str]) -> None:
    """A broken task is its episode's error. Three far apart, since neighbours share files, are the environment's."""
    tried = list(dict.fromkeys(task_ids[place] for place in (0, len(task_ids) // 2, -1)))
    for task_id in tried:
        with suppress(UnplayableTask, *([] if task_id == tried[-1] else [BackendError])):
            env.reset(seed=0, options={"task_id": task_id})
            return


def make_plan(setup: Setup, episodes: int | None = None, repeats: int = 1, seed: int = 0) -> Plan:
    """Choose the tasks, and start one to prove that data and backends are there. Raises `SetupError` if not."""
    positive("episodes", episodes)
    positive("repeats", repeats)
    with gym.make(setup.env_id, **setup.options) as made:
        env = cast(TextEnv[Any], made.unwrapped)
        listed = env.task_ids
        count = min(episodes or len(listed), len(listed)) if listed else episodes or DEFAULT_EPISODES

        def task_ids() -> Iterator[str]:
            if not listed:
                rng = np.random.default_rng(seed)
                return (env.draw_task_id(rng) for _ in range(count))
            if count == len(listed) or env.split == GENERATED_TEST:
                return islice(listed, count)
            return iter(random.Random(seed).sample(listed, count))  # Official files are sorted by kind.

        if setup.upstream_prompts:
            if env.protocol != "text":
                raise InputError("Upstream's prompts are written for the text protocol.")
            for file in env.prompt_files:
                file.fetch()
        _start_any(env, list(islice(task_ids(), 100)))
        facts = {"split": env.split, "rules": env.rules, "split_size": len(listed), "provenance": env.provenance()}
        if env.protocol == "tools":
            facts["tools"] = env.tools
    return Plan(setup, task_ids, count, repeats, seed, facts)
