"""One environment and split, timed through each interface. Every function returns seconds unless it says otherwise."""

import copy
import gc
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice
from multiprocessing import get_context

import gymnasium as gym
import pettingzoo
import psutil

import agent_envs
from agent_envs.baselines import Policy
from agent_envs.integrations.rollout import Rollouts
from benchmarks.timing import Stopwatch, fresh_seeds

SECONDS_EACH = 0.4
COPIES = 8
THOUGHT = "The task is not finished, so I should think about what I have seen and go on from there. "


def next_reply(env, thought=""):
    """The reference reply where there is one, else a random one."""
    try:
        return thought + env.reference_reply()
    except agent_envs.NoReference:
        return thought + env.random_reply()


class BestEffort(Policy):
    name = "reference or random"

    def bind(self, env):
        return lambda messages: next_reply(env)


def seeds_for_a_while():
    """At least three fresh seeds, and more until the time is up."""
    end = time.perf_counter() + SECONDS_EACH
    for number, seed in enumerate(fresh_seeds()):
        if number >= 3 and time.perf_counter() > end:
            return
        yield seed


def through_make(env_id, options, thought=""):
    """Medians of make, reset, step, and a fork after the first step. The reference's own time is left out."""
    makes, resets, steps, forks = (Stopwatch() for _ in range(4))
    with gym.make(env_id, **options) as env:
        env.reset(seed=0)
        for seed in seeds_for_a_while():
            _, info = resets.time(env.reset, seed=seed)
            while not info["finish_reason"]:
                *_, info = steps.time(env.step, next_reply(env.unwrapped, thought))
        for seed in islice(seeds_for_a_while(), 50):
            makes.time(gym.make, env_id, **options).close()
            env.reset(seed=seed)
            env.step(next_reply(env.unwrapped))
            forks.time(copy.deepcopy, env).close()
    return makes.median, resets.median, steps.median, forks.median


def bytes_per_copy(env_id, options):
    """Of proportional set size, with child processes. A new process has no freed memory for the copies to hide in."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_bytes_per_copy, env_id, options).result()


def _bytes_per_copy(env_id, options):
    def used():
        gc.collect()
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return sum(process.memory_full_info().pss for process in family)

    with ExitStack() as stack:

        def add(count):
            for seed in islice(fresh_seeds(), count):
                env = stack.enter_context(gym.make(env_id, **options))
                env.reset(seed=seed)
            return env

        count = COPIES if add(COPIES // 2).unwrapped.blocking else 32 * COPIES
        before = used()
        add(count)
        return max(used() - before, 0) / count


def through_vector(env_id, options, mode):
    """The median step of a vector of two, for each copy."""
    steps = Stopwatch()
    with closing(gym.make_vec(env_id, 2, vectorization_mode=mode, **options)) as vector:
        for seed in seeds_for_a_while():
            vector.reset(seed=seed)
            ended = False
            while not ended:
                _, _, terminated, truncated, _ = steps.time(vector.step, vector.call("random_reply"))
                ended = terminated.any() or truncated.any()
    return steps.median / 2


def through_rollouts(env_id, options):
    """A whole batch, resets and the reference included, for each reply."""
    with Rollouts(env_id, **options) as rollouts:
        rollouts.play(BestEffort(), islice(fresh_seeds(), 2), 4)
        start = time.perf_counter()
        played = [one for seed in seeds_for_a_while() for one in rollouts.play(BestEffort(), [seed, seed << 8], 4)]
        return (time.perf_counter() - start) / sum(len(trajectory.replies) for trajectory in played)


def through_runner(env_id, options):
    """A whole run of up to 200 episodes, with its start, store and report, for each round."""
    with gym.make(env_id, **options) as env:
        episodes = 20 if env.unwrapped.blocking else 200
    start = time.perf_counter()
    settings = {"options": options, "episodes": episodes, "seed": next(fresh_seeds()), "concurrency": 4}
    result = agent_envs.evaluate(env_id, BestEffort(), progress=False, **settings)["runs"][0]["environments"][env_id]
    return (time.perf_counter() - start) / (result["scored"] * result["per_episode"]["rounds"])


def through_pettingzoo(env_id):
    """The median step on generated tasks. Agents play at random; one that cannot, a puzzle's host, says no."""
    steps = Stopwatch()
    env, single = pettingzoo.make("aec", env_id), gym.make(env_id)
    player = env.unwrapped if hasattr(env.unwrapped, "random_reply") else single.unwrapped
    for seed in seeds_for_a_while():
        env.reset(seed=seed)
        single.reset(seed=seed)
        for agent in env.agent_iter():
            _, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                break
            plays = player is env.unwrapped or agent == env.possible_agents[0]
            steps.time(env.step, player.random_reply() if plays else "No")
    return steps.median
