"""Every id, on every split that can run here, through every interface: `python -m benchmarks [ID ...]`.

It prints Markdown tables. The modules beside it time single environments next to their peers.
"""

import argparse
from contextlib import suppress

import gymnasium as gym

import agent_envs
from agent_envs.core.registry import env_class, registered_ids, resolve_id, short_name
from benchmarks import interfaces, servers
from benchmarks.timing import duration, first_observation

USUAL_THOUGHT = interfaces.THOUGHT * 3 + "\n"
LONG_THOUGHT = interfaces.THOUGHT * 30 + "\n"


def row(*cells):
    print("|", " | ".join(duration(cell) if isinstance(cell, float) else cell for cell in cells), "|", flush=True)


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def runnable_splits(env_id):
    for split in ("generated", "generated-test", *env_class(env_id).official_splits):
        try:
            with gym.make(env_id, split=split) as env:
                env.reset(seed=0)
        except agent_envs.SetupError as error:
            print(f"Cannot run {short_name(env_id)} {split}: {str(error)[:100]}")
        else:
            yield split


def measured(function, *arguments):
    """Some official tasks need a file that may be missing, so a measurement that draws one is taken again."""
    for _ in range(10):
        with suppress(agent_envs.SetupError):
            return function(*arguments)
    return function(*arguments)


def served(time_server, env_id):
    try:
        return " / ".join(map(duration, time_server(env_id, 10)))
    except ModuleNotFoundError:
        return "not installed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    env_ids = [resolve_id(name) for name in parser.parse_args().ids or registered_ids()]
    cases = [(env_id, split) for env_id in env_ids for split in runnable_splits(env_id)]
    generated = [env_id for env_id, split in cases if split == "generated"]

    heading("Through gym.make", "Id", "Split", "First observation", "Make", "Reset", "Step", "Fork", "Memory a copy")
    for env_id, split in cases:
        options = {"split": split}
        memory = f"{measured(interfaces.bytes_per_copy, env_id, options) / 1024:,.0f} KiB"
        times = measured(interfaces.through_make, env_id, options)
        row(short_name(env_id), split, first_observation(env_id, **options), *times, memory)

    heading("For each step", "Id", "Split", "make_vec, sync", "make_vec, async", "Rollout helper", "Runner")
    for env_id, split in cases:
        options = {"split": split}
        vectors = [measured(interfaces.through_vector, env_id, options, mode) for mode in ("sync", "async")]
        rollouts = measured(interfaces.through_rollouts, env_id, options)
        row(short_name(env_id), split, *vectors, rollouts, interfaces.through_runner(env_id, options))

    columns = "Level 1, 270 characters of reasoning", "Level 5, 2,700 characters", "MCP", "OpenEnv", "PettingZoo step"
    heading("Reset / step on generated tasks", "Id", *columns)
    for env_id in generated:
        sized = (
            " / ".join(map(duration, interfaces.through_make(env_id, {"level": level}, thought)[1:3]))
            for level, thought in ((1, USUAL_THOUGHT), (5, LONG_THOUGHT))
        )
        seats = interfaces.through_pettingzoo(env_id) if env_id in agent_envs.AEC_ENVIRONMENTS else ""
        row(short_name(env_id), *sized, served(servers.time_mcp, env_id), served(servers.time_openenv, env_id), seats)


if __name__ == "__main__":
    main()
