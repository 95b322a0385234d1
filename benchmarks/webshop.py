"""WebShop's speed and memory, through `gym.make`.

    python -m benchmarks.webshop            the 1,000 products under AGENT_ENVS_DATA, and generated shops
    python -m benchmarks.webshop --full     the full catalogue there; benchmarks.webshop_catalogue writes a stand-in

The first run with --full converts the catalogue and reports what that took. Run it again for the cost of opening it.
"""

import argparse
import resource
import sys
import time

import gymnasium as gym
import psutil

import agent_envs  # noqa: F401
from agent_envs.envs.webshop.visit import SEARCH_ACTION, search_call
from benchmarks.timing import Stopwatch, duration, fresh_seeds, show

ENV_ID = "agentbench/WebShop-v0"


def resident() -> str:
    return f"{psutil.Process().memory_info().rss / 2**20:,.0f} MB"


def first_observation(split: str) -> gym.Env:
    watch = Stopwatch()
    with watch.running():
        env = gym.make(ENV_ID, split=split)
        env.reset(seed=next(fresh_seeds()))
    show(f"{split}: make and first reset", duration(watch.median), f"{resident()} resident")
    return env


def time_episodes(env: gym.Env, episodes: int) -> None:
    """Search for the instruction, as a model does, then let the reference finish the purchase."""
    shop = env.unwrapped
    watches = {name: Stopwatch() for name in ("reset", "search, instruction", "search, reference", "click", "buy")}
    seeds = fresh_seeds()
    for _ in range(episodes):
        _, info = watches["reset"].time(env.reset, seed=next(seeds))
        watches["search, instruction"].time(env.step, shop.write(search_call(shop.task.goal.instruction)))
        env.reset(options={"task_id": info["task_id"]})
        while shop.running:
            call = shop.reference_call()
            name = "search, reference" if call.name == SEARCH_ACTION else "click"
            watches["buy" if call.arguments.get("value") == "buy now" else name].time(env.step, shop.write(call))
    for name, watch in watches.items():
        slow = sorted(watch.samples)[len(watch.samples) * 99 // 100]
        show(f"{shop.split}: {name} (median)", duration(watch.median), f"99th percentile {duration(slow)}")


def memory_over_resets(env: gym.Env) -> None:
    before = resident()
    for _ in range(10_000):
        env.reset()
        env.step(env.unwrapped.random_reply())
    show(f"{env.unwrapped.split}: resident after 10,000 more episodes", resident(), f"{before} before")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--full", action="store_true")
    if parser.parse_args().full:
        env = first_observation("train")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
        show("train: peak memory so far", f"{peak:,.0f} MB", f"{duration(time.process_time())} of CPU")
        time_episodes(env, 500)
        show("train: resident afterwards", resident(), "most of it the mapped index, which processes share")
        return
    for split in ("generated", "small"):
        env = first_observation(split)
        time_episodes(env, 1000)
        memory_over_resets(env)


if __name__ == "__main__":
    main()
