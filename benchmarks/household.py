"""Household's speed and memory: python -m benchmarks.household [--peer-python PATH]

With the Python of an environment that has the `alfworld` package, it plays the same games with the same commands,
and checks that it prints the same.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import psutil

import agent_envs  # noqa: F401
from agent_envs.core.data import data_dir
from benchmarks.timing import Stopwatch, duration, fresh_seeds, show

ENV_ID = "agentbench/Household-v0"
PEER_GAMES = 4
PEER_STEPS = 15

START = f"""
import time, gymnasium as gym, agent_envs
start = time.perf_counter()
gym.make({ENV_ID!r}).reset()
print(time.perf_counter() - start)
"""

# The set-up of alfworld's AlfredTWEnv for evaluation. Each reset loads another game, as it does there.
PEER = """
import json, sys, time, textworld, textworld.gym
from alfworld.agents.environment.alfred_tw_env import AlfredDemangler, AlfredInfos

plays = json.load(sys.stdin)
infos = textworld.EnvInfos(won=True, admissible_commands=True, extras=["gamefile"])
wrappers = [AlfredDemangler(shuffle=False), AlfredInfos]
env = textworld.gym.make(textworld.gym.register_games(list(plays), infos, max_episode_steps=1000, wrappers=wrappers))
result = {"reset": [], "step": [], "seen": {}}

def timed(name, *arguments):
    start = time.perf_counter()
    text, *_, info = getattr(env, name)(*arguments)
    result[name].append(time.perf_counter() - start)
    return [text, info["admissible_commands"], bool(info["won"])], info["extra.gamefile"]

for _ in plays:
    first, game = timed("reset")
    result["seen"][game] = [first] + [timed("step", command)[0] for command in plays[game]]
print(json.dumps(result))
"""


def play(env, resets, steps, rng, limit=None, **reset):
    """Time one episode of random admissible commands. Returns the commands and what the game showed."""
    _, info = resets.time(env.reset, **reset)
    infos = [info]
    while not info["finish_reason"] and info["round"] != limit:
        *_, info = steps.time(env.step, f"ACTION: {rng.choice(info['available_actions'])}")
        infos.append(info)
    shown = [[info["feedback"], list(info["available_actions"]), info["success"]] for info in infos]
    return [info["command"] for info in infos[1:]], shown


def generated(seeds, rng):
    show("gym.make to the first observation, fresh process", duration(float(run_python(sys.executable, START))))
    env, resets, steps = gym.make(ENV_ID), Stopwatch(), Stopwatch()
    for _ in range(500):
        play(env, resets, steps, rng, seed=next(seeds))
    show("generated: reset (median)", duration(resets.median))
    show("generated: step (median)", duration(steps.median))
    show("generated: memory growth over 10,000 resets", memory_growth(env, seeds))


def official(folder, seeds, rng):
    env, resets, steps = gym.make(ENV_ID, tasks=folder), Stopwatch(), Stopwatch()
    games = env.unwrapped.task_ids
    for game in games:
        play(env, resets, steps, rng, options={"task_id": game})
    show(f"{len(games)} official games: reset of an unseen game (median)", duration(resets.median))
    show(f"{len(games)} official games: step (median)", duration(steps.median))
    show("official: memory growth over 10,000 resets", memory_growth(env, seeds))


def beside_peer(folder, peer_python, rng):
    env, resets, steps = gym.make(ENV_ID, tasks=folder), Stopwatch(), Stopwatch()
    commands, shown = {}, {}
    for game in rng.sample(env.unwrapped.task_ids, min(PEER_GAMES, len(env.unwrapped.task_ids))):
        path = str(folder / game)
        commands[path], shown[path] = play(env, resets, steps, rng, PEER_STEPS, options={"task_id": game})
    peer = json.loads(run_python(peer_python, PEER, json.dumps(commands)).splitlines()[-1])
    for name, ours in (("reset", resets.median), ("step", steps.median)):
        theirs = statistics.median(peer[name])
        note = f"ours {duration(ours)}, {theirs / ours:,.0f} times faster"
        show(f"alfworld, same {len(commands)} games and commands: {name} (median)", duration(theirs), note)
    show("texts, admissible commands and wins are identical", str(peer["seen"] == shown))


def memory_growth(env, seeds):
    process = psutil.Process()
    before = process.memory_info().rss
    for _ in range(10_000):
        env.reset(seed=next(seeds))
    return f"{(process.memory_info().rss - before) / 2**20:.1f} MiB"


def run_python(python, code, stdin=""):
    return subprocess.run([python, "-c", code], input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=Path, default=data_dir() / "alfworld/json_2.1.1/valid_unseen")
    parser.add_argument("--peer-python", help="a Python that has the alfworld package")
    arguments = parser.parse_args()
    seeds = fresh_seeds()
    rng = random.Random(next(seeds))
    generated(seeds, rng)
    if not arguments.games.is_dir():
        sys.exit(
            f"{arguments.games} does not exist. Pass --games with a folder of ALFWorld games for the other figures."
        )
    official(arguments.games, seeds, rng)
    if arguments.peer_python:
        beside_peer(arguments.games, arguments.peer_python, rng)


if __name__ == "__main__":
    main()
