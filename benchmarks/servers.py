"""Reset and step through each server, timed at that project's own client, with the server in a process of its own.

python -m benchmarks.servers [ID ...] [--openenv-python PATH]
"""

import argparse
import asyncio
import importlib.util
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import gymnasium as gym

from agent_envs import testing
from agent_envs.core.registry import resolve_id, short_name
from benchmarks.timing import Stopwatch, duration, fresh_seeds, show

#: Made by .ci/setup/serving.sh, because OpenEnv cannot be installed beside the current MCP SDK.
OPENENV_PYTHON = "/opt/agent-envs/openenv/bin/python"


class Timing(NamedTuple):
    """Median seconds."""

    reset: float
    step: float


def time_mcp(env_id: str, episodes: int = 20) -> Timing:
    """Through `agent-envs serve --mcp` and `mcp.Client`."""
    import mcp

    resets, steps = Stopwatch(), Stopwatch()
    scripts = _reference_replies(env_id, episodes, "tools")

    async def play(url: str) -> None:
        async with mcp.Client(url) as client:
            for seed, replies in scripts.items():
                with resets.running():
                    result = await client.call_tool("start_episode", {"seed": seed})
                episode = {"episode_id": result.structured_content["episode_id"]}
                for call in map(json.loads, replies):
                    with steps.running():
                        result = await client.call_tool(call["name"], call["arguments"] | episode)
                assert result.structured_content["done"]

    with _server(env_id, "--mcp") as url:
        asyncio.run(play(url))
    return Timing(resets.median, steps.median)


def time_openenv(env_id: str, episodes: int = 20, python: str = OPENENV_PYTHON) -> Timing:
    """Through `agent-envs serve --openenv` and `GenericEnvClient`; under `python` if OpenEnv is not installed here."""
    if not importlib.util.find_spec("openenv"):
        if python == sys.executable or not Path(python).exists():
            raise ModuleNotFoundError(f"OpenEnv is installed neither here nor for {python}.")
        program = f"from benchmarks.servers import *; print(*time_openenv({env_id!r}, {episodes}, sys.executable))"
        printed = subprocess.check_output([python, "-c", program], cwd=Path(__file__).parent.parent, text=True)
        return Timing(*map(float, printed.split()))
    from openenv import GenericEnvClient

    resets, steps = Stopwatch(), Stopwatch()
    scripts = _reference_replies(env_id, episodes, "text")

    async def play(url: str) -> None:
        async with GenericEnvClient(base_url=url) as client:
            for seed, replies in scripts.items():
                with resets.running():
                    result = await client.reset(seed=seed)
                for reply in replies:
                    with steps.running():
                        result = await client.step({"message": reply})
                assert result.done

    with _server(env_id, "--openenv") as url:
        asyncio.run(play(url))
    return Timing(resets.median, steps.median)


def _reference_replies(env_id: str, episodes: int, protocol: str) -> dict[int, list[str]]:
    """By seed. A client cannot ask the server for them, so they come from a local copy, before the clock starts."""
    with gym.make(env_id, protocol=protocol) as env:
        seeds = islice(fresh_seeds(), episodes)
        return {seed: [reply for reply, *_ in testing.play(env, seed=seed)[1:]] for seed in seeds}


@contextmanager
def _server(env_id: str, flag: str) -> Iterator[str]:
    command = [sys.executable, "-m", "agent_envs.cli", "serve", env_id, flag, "--port", "0", "--token", ""]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            if not (announcement := server.stdout.readline()):
                raise RuntimeError(f"The server did not start. To see why, run: agent-envs serve {env_id} {flag}")
            yield announcement.split()[-1]
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", default=["Household"])
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--openenv-python", default=OPENENV_PYTHON)
    arguments = parser.parse_args()
    for env_id in map(resolve_id, arguments.ids):
        timings = {
            "OpenEnv": time_openenv(env_id, arguments.episodes, arguments.openenv_python),
            "MCP": time_mcp(env_id, arguments.episodes),
        }
        for server, timing in timings.items():
            for call, seconds in timing._asdict().items():
                show(f"{short_name(env_id)} through {server}: {call}", duration(seconds), "median")


if __name__ == "__main__":
    main()
