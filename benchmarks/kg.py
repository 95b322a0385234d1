"""KG steps on FB15k-237, embedded and through Virtuoso, and start-up times. Run: python -m benchmarks.kg"""

import argparse
import shutil
import tempfile
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import gymnasium as gym

from agent_envs.envs.kg import fb15k
from benchmarks.timing import Stopwatch, duration, first_observation, fresh_seeds, show
from tests.envs.kg import virtuoso

ENV_ID = "agentbench/KG-v0"


def reference_episodes(seeds, split):
    env, episodes = gym.make(ENV_ID, split=split), []
    for seed in seeds:
        env.reset(seed=seed)
        replies = []
        while env.unwrapped.running:
            replies.append(env.unwrapped.reference_reply())
            env.step(replies[-1])
        episodes.append((seed, replies))
    return episodes


def replay(episodes, **options):
    """Time all steps, those that query the graph, and resets."""
    env, steps, queries, resets = gym.make(ENV_ID, **options), Stopwatch(), Stopwatch(), Stopwatch()
    for seed, replies in episodes:
        resets.time(env.reset, seed=seed)
        for reply in replies:
            *_, info = steps.time(env.step, reply)
            if reply.startswith(("Action: get_relations", "Action: get_attributes", "Final Answer")):
                queries.samples.append(steps.samples[-1])
        assert info["score"] == 1
    return steps, queries, resets


@contextmanager
def own_server():
    with tempfile.TemporaryDirectory() as folder:
        fb15k.export(Path(folder, "fb15k.nt"))
        with virtuoso.serving(Path(folder, "fb15k.nt")) as url:
            yield url


def compare(episodes, url, steps, queries):
    remote_steps, remote_queries, _ = replay(episodes, split="fb15k", endpoint=url)
    for name, ours, theirs in (("step", steps, remote_steps), ("querying step", queries, remote_queries)):
        note = f"embedded is {theirs.median / ours.median:.0f} times faster"
        show(f"FB15k {name} through the endpoint, median", duration(theirs.median), note)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--endpoint", help="a server that holds the exported FB15k graph (default: start Virtuoso)")
    parser.add_argument("--episodes", type=int, default=300)
    arguments = parser.parse_args()
    seeds = list(islice(fresh_seeds(), arguments.episodes))

    generated_steps, _, resets = replay(reference_episodes(seeds, "generated"))
    show("Generated: start", duration(first_observation(ENV_ID, split="generated")))
    show("Generated: reset, median", duration(resets.median))
    show("Generated: step, median", duration(generated_steps.median))

    episodes = reference_episodes(seeds, "fb15k")
    steps, queries, _ = replay(episodes, split="fb15k")
    show("FB15k warm start", duration(first_observation(ENV_ID, split="fb15k")))
    show("FB15k step, median", duration(steps.median), f"mean {duration(steps.mean)}")
    show("FB15k querying step, median", duration(queries.median), "listings and final answers")
    if arguments.endpoint:
        compare(episodes, arguments.endpoint, steps, queries)
    elif shutil.which("virtuoso-t"):
        with own_server() as url:
            compare(episodes, url, steps, queries)
    else:
        show("FB15k step through the endpoint", "not run", "install virtuoso-opensource-7-bin or pass --endpoint")


if __name__ == "__main__":
    main()
