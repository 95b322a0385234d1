"""Speed of the Cordis environments: python -m benchmarks.cordis [--peer-python PATH]

PATH is a Python with the authors' package `cordis-bench`. Real Cordis is timed too where Node is installed.
"""

import argparse
import subprocess
from collections.abc import Iterator

import gymnasium as gym

import agent_envs
from agent_envs.envs.cordis import Forecast, ListedOrders, dispose
from agent_envs.envs.cordis.node import CORDIS_VERSION, NodeRuntime
from benchmarks.timing import Stopwatch, duration, fresh_seeds, show

SIZE = 32
QUESTIONS = "cordis/Questions-v0"
RECONFIGURE = "cordis/Reconfigure-v0"

PEER_PROGRAM = """
import sys, time
from cordis_bench.v2_formal import generate_v2_formal_challenge_dataset as generate
start = time.perf_counter()
count = len(generate(sizes=[int(sys.argv[1])], worlds_per_size=80, seed=int(sys.argv[2])))
print(count / (time.perf_counter() - start))
"""


def generation(seeds: Iterator[int], peer_python: str | None) -> None:
    rates = {}
    for setting, count in (("formal", 2000), ("native", 300)):
        env, watch = gym.make(QUESTIONS, setting=setting, size=SIZE), Stopwatch()
        for _ in range(count):
            watch.time(env.reset, seed=next(seeds))
        rates[setting] = 1 / watch.mean
        show(f"Questions, {setting}, size {SIZE}: generated", f"{rates[setting]:,.0f} /s", "a new system for each")
    if peer_python:
        command = [peer_python, "-c", PEER_PROGRAM, str(SIZE), str(next(seeds))]
        rate = float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
        note = f"five for each system; ours is {rates['formal'] / rate:.1f}x"
        show(f"cordis-bench, formal, size {SIZE}: generated", f"{rate:,.0f} /s", note)


def check_on_cordis(runtime: NodeRuntime, listed: ListedOrders) -> None:
    """The work of grading a plan on the real runtime: its disposals, then every listed order."""
    forecast = Forecast.start(listed.state.system)
    for name in listed.minimal_plan:
        forecast = runtime.after(forecast, dispose(name))
    for order in listed.orders:
        runtime.run(forecast, dispose(listed.provider), order)


def plan_checks(seeds: Iterator[int]) -> None:
    env, listed = gym.make(QUESTIONS, family="reconfiguration", size=SIZE), Stopwatch()
    for _ in range(200):
        env.reset(seed=next(seeds))
        listed.time(env.step, env.unwrapped.reference_reply())
    show(f"Check a plan, size {SIZE}, 32 listed orders (step)", duration(listed.median))

    flat, every = gym.make(RECONFIGURE, size=SIZE), Stopwatch()
    for _ in range(200):
        flat.reset(seed=next(seeds))
        writes = flat.unwrapped.forecast.system.writes
        plan = [max(writes[slot]) for slot in flat.unwrapped.task.goal.values if len(writes[slot]) > 1]
        steps = ", ".join(f"dispose {flat.unwrapped.forecast.system.components[position].name}" for position in plan)
        assert every.time(flat.step, f"Action: what_if({steps})")[0].startswith("Pass")
    show(f"Check a plan, size {SIZE}, all orders (what_if)", duration(every.median))

    runtime, real = NodeRuntime(), Stopwatch()
    try:
        for _ in range(5):
            env.reset(seed=next(seeds))
            real.time(check_on_cordis, runtime, env.unwrapped.task.listed)
    except agent_envs.SetupError as error:
        show(f"Cordis {CORDIS_VERSION}", "not run", str(error))
    else:
        note = f"a warm process; the model is {real.median / listed.median:,.0f}x"
        show(f"Cordis {CORDIS_VERSION}, size {SIZE}, 32 listed orders", duration(real.median), note)
    finally:
        runtime.close()


def resets(seeds: Iterator[int]) -> None:
    for level in (None, 1, 2, 3, 4, 5):
        env, watch = gym.make(RECONFIGURE, level=level), Stopwatch()
        for _ in range(100 if level else 250):
            watch.time(env.reset, seed=next(seeds))
        note = f"mean {duration(watch.mean)}, slowest {duration(max(watch.samples))}"
        show(f"Reconfigure, level {level or 'mix'}: median reset", duration(watch.median), note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="a Python that has cordis-bench installed")
    seeds = fresh_seeds()
    generation(seeds, parser.parse_args().peer_python)
    plan_checks(seeds)
    resets(seeds)


if __name__ == "__main__":
    main()
