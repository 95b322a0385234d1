"""Speed and win rates of the card game: python -m benchmarks.cardgame [--games N]"""

import argparse
import random
import time
from statistics import fmean

import gymnasium as gym

import agent_envs  # noqa: F401
from agent_envs import testing
from benchmarks.timing import duration, first_observation, fresh_seeds, show

ENV_ID = "agentbench/CardGame-v0"
UPSTREAM_PHASES_PER_SECOND = 23


def speed(name: str, games: int, **options: object) -> None:
    """Random legal replies as text, resets included. A phase is a guess or an action of either side."""
    env, rng = gym.make(ENV_ID, **options), random.Random()
    phases = steps = 0
    wall, cpu = time.perf_counter(), time.process_time()
    for seed, _ in zip(fresh_seeds(), range(games), strict=False):
        _, info = env.reset(seed=seed)
        while not info["finish_reason"]:
            *_, info = env.step(rng.choice(info["available_actions"]))
            steps += 1
        phases += len(env.unwrapped.battle.history)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    note = f"{steps / wall:,.0f} agent steps/s; {phases / cpu:,.0f} phases per CPU-second"
    show(f"Phases a second, {name}", f"{phases / wall:,.0f}", note)


def strength(policy: str, games: int, **options: object) -> None:
    env = gym.make(ENV_ID, **options)
    ends = [testing.play(env, policy, seed=seed)[-1][3] for seed, _ in zip(fresh_seeds(), range(games), strict=False)]
    name = f"{policy.capitalize()} play, {', '.join(map(str, options.values())) or 'generated'}"
    wins = fmean(info["success"] for info in ends)
    show(name, f"{wins:.0%} won", f"score {fmean(info['score'] for info in ends):.2f}, {games} games")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=60, help="games for each win rate of the reference")
    games = parser.parse_args().games
    show("From gym.make to the first observation", duration(first_observation(ENV_ID)))
    speed("generated", 2000)
    speed("test, paper rules", 2000, split="test", rules="paper")
    show("Phases a second, upstream", str(UPSTREAM_PHASES_PER_SECOND), "recorded, not run here")
    for options in ({}, {"opponent": "random"}, {"opponent": "greedy"}, {"split": "test"}):
        strength("random", 10 * games, **options)
        strength("reference", games, **options)


if __name__ == "__main__":
    main()
