"""Speed of agentbench/WebBrowsing-v0: `python -m benchmarks.webbrowsing [--tasks MIND2WEB_FILE]`."""

import argparse
import time
from pathlib import Path

import gymnasium as gym

import agent_envs  # noqa: F401
from benchmarks.timing import Stopwatch, duration, first_observation, fresh_seeds, show

ENV_ID = "agentbench/WebBrowsing-v0"
EPISODES = 1000


def measure(name: str, env: gym.Env) -> None:
    resets, asking, last = Stopwatch(), Stopwatch(), Stopwatch()
    for seed, _ in zip(fresh_seeds(), range(EPISODES), strict=False):
        resets.time(env.reset, seed=seed)
        while env.unwrapped.running:
            asking.time(env.step, env.unwrapped.reference_reply())
        # The last step builds no question, and would flatter the figure.
        last.samples.append(asking.samples.pop())
    show(f"{name}: step that builds a question", duration(asking.median), f"mean {duration(asking.mean)}")
    show(f"{name}: last step", duration(last.median))
    show(f"{name}: reset, with the first question", duration(resets.median))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=Path, help="a Mind2Web file of real pages")
    tasks = parser.parse_args().tasks
    show("gym.make to the first observation, in a fresh process", duration(first_observation(ENV_ID)))
    measure("generated", gym.make(ENV_ID))
    if tasks:
        start = time.perf_counter()
        env = gym.make(ENV_ID, tasks=tasks)
        steps = len(env.unwrapped.task_ids)
        show(
            "real pages: start-up, with indexing if it is due", duration(time.perf_counter() - start), f"{steps} steps"
        )
        measure("real pages", env)


if __name__ == "__main__":
    main()
