"""Many episodes of random and malformed replies. STRESS_EPISODES=10000 gives the full run."""

import gc
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import gymnasium as gym
import psutil
import pytest

import agent_envs
from agent_envs import testing
from agent_envs.core.registry import short_name
from support import cli_environment, unavailable

EPISODES = int(os.environ.get("STRESS_EPISODES", "120"))
SLOWER = {"browser/Live-v0": 10}
MODES = [{"protocol": protocol, "rules": rules} for protocol in ("text", "tools") for rules in ("corrected", "paper")]
LITTER = [*"()[]{}\"'`,:\\\n\0-9", "null", "**", "<think>", "海", "\ud800", "1e999", "9" * 30]
NOT_SET_UP = 77


def damaged(reply, rng):
    start, end = sorted(rng.randrange(len(reply) + 1) for _ in range(2))
    return rng.choice(
        [
            reply[:start],
            reply[:start] + reply[end:],
            reply[:start] + rng.choice(LITTER) + reply[start:],
            reply[:start] + rng.choice(LITTER) + reply[end:],
            f"{reply}\n{reply}",
            reply.upper(),
            rng.choice(testing.HOSTILE_REPLIES[:-1]),
        ]
    )


def play(envs, seeds):
    for seed in seeds:
        env, rng = envs[seed % len(envs)], random.Random(seed)

        def next_reply(env=env, rng=rng):
            reply = env.unwrapped.random_reply()
            return damaged(reply, rng) if rng.random() < 0.25 else reply

        env.reset(seed=seed)
        testing.play_out(env, next_reply)


def usage():
    gc.collect()
    process = psutil.Process()
    return {
        "MiB": process.memory_info().rss // 2**20,
        "descriptors": process.num_fds(),
        "processes": len(process.children(recursive=True)),
        "threads": process.num_threads(),
        "files": sum(1 for _ in Path(tempfile.gettempdir()).rglob("*")),
    }


def stress(env_id):
    episodes = EPISODES // SLOWER.get(env_id, 1)
    envs = [gym.make(env_id, **mode) for mode in MODES]
    play(envs, range(episodes // 2))
    halfway = usage()
    play(envs, range(episodes // 2, episodes))
    end = usage()
    print(f"{env_id}: {episodes} episodes; halfway {halfway}; at the end {end}")
    # Bounded caches are still filling in a short run, and a backend's helpers come and go.
    allowed = {"MiB": 16, "descriptors": 6, "processes": 10, "threads": 2, "files": 10}
    assert all(end[name] - halfway[name] <= allowed[name] for name in allowed)


@pytest.mark.timeout(max(600, EPISODES))
@pytest.mark.parametrize("env_id", agent_envs.ENVIRONMENTS, ids=short_name)
def test_nothing_is_raised_and_nothing_grows(env_id):
    with tempfile.TemporaryDirectory() as folder:
        command, environment = [sys.executable, __file__, env_id], cli_environment(TMPDIR=folder)
        done = subprocess.run(command, env=environment, stderr=subprocess.PIPE, text=True)
    if done.returncode == NOT_SET_UP:
        unavailable(done.stderr)
    assert done.returncode == 0, done.stderr[-4000:]


if __name__ == "__main__":
    try:
        stress(sys.argv[1])
    except agent_envs.SetupError as error:
        print(error, file=sys.stderr)
        sys.exit(NOT_SET_UP)
