"""Is a step linear in the reply? `python -m benchmarks.parsing [ID ...]` shows each environment's worst cases."""

import sys
import time
from itertools import product

import gymnasium as gym

from agent_envs.core.actions import Call
from agent_envs.core.registry import registered_ids, resolve_id, short_name
from benchmarks.timing import duration, show

SMALL, LARGE = 20_000, 200_000
FILLERS = [*" \n(['\"{`*,1a\\", "a ", "```\n", "<think>", "Action: ", '{"name":', "a,", "1.", "not "]


def replies(core, seed_reply, filler, size):
    """The filler alone, after the start of a real reply, and as every argument of each action."""
    text = filler * (size // len(filler))
    yield text
    yield seed_reply[: len(seed_reply) // 2] + text
    for action in core.grammar.actions.values():
        if action.params:
            yield core.write(Call(action.name, {param.name: text for param in action.params}))


def cpu_seconds(env, reply):
    env.reset(seed=0)
    start = time.process_time()
    env.step(reply)
    return time.process_time() - start


def slowest_case(env_id):
    cases = []
    for protocol, rules in product(("text", "tools"), ("corrected", "paper")):
        with gym.make(env_id, protocol=protocol, rules=rules) as env:
            env.reset(seed=0)
            real = env.unwrapped.reference_reply()
            for filler in FILLERS if protocol == "text" else FILLERS[::6]:
                small, large = (replies(env.unwrapped, real, filler, size) for size in (SMALL, LARGE))
                for short, long in zip(small, large, strict=True):
                    cases.append((cpu_seconds(env, long), cpu_seconds(env, short), f"{rules} {long[:40]!r}"))
    return max(cases)


if __name__ == "__main__":
    for env_id in map(resolve_id, sys.argv[1:] or registered_ids()):
        long, short, case = slowest_case(env_id)
        show(
            f"{short_name(env_id)}: slowest reply of {LARGE:,} characters",
            duration(long),
            f"{long / short:.0f}x a tenth of it; {case}",
        )
