"""What the core adds to an import and to a step: `python -m benchmarks.core`."""

import statistics
import subprocess
import sys
import timeit
from functools import partial

import gymnasium as gym

from benchmarks.timing import duration, show
from benchmarks.trivial import TRIVIAL

IMPORT = "import gymnasium, time; start = time.perf_counter(); import agent_envs; print(time.perf_counter() - start)"
THOUGHT = "The task is not finished, so I should keep going and see what happens next. " * 4
REPLIES = {
    ("text", "bare"): "Action: wait",
    ("text", "after 300 characters of reasoning"): f"{THOUGHT}\nAction: wait",
    ("text", "after 30,000 characters in <think>"): f"<think>{THOUGHT * 100}</think>\nAction: wait",
    ("tools", "bare"): '{"name": "wait", "arguments": {}}',
}

if __name__ == "__main__":
    imports = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(9)]
    show("import agent_envs, after Gymnasium", duration(statistics.median(imports)))
    for (protocol, name), reply in REPLIES.items():
        env = gym.make(TRIVIAL, protocol=protocol, max_rounds=10**6)
        times = timeit.repeat(partial(env.step, reply), env.reset, repeat=15, number=1000)
        show(f"step, {protocol}, {name}", duration(statistics.median(times) / 1000))
