"""Timing and printing for all benchmarks."""

import json
import secrets
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

_FIRST_OBSERVATION = """
import json, sys, time, gymnasium as gym, agent_envs
start = time.perf_counter()
gym.make(sys.argv[1], **json.loads(sys.argv[2])).reset(seed=0)
print(time.perf_counter() - start)
"""


def fresh_seeds() -> Iterator[int]:
    """Seeds that no earlier run used, so that nothing can be tuned to them."""
    return count(secrets.randbits(40))


def first_observation(env_id: str, **options: object) -> float:
    """Seconds from `gym.make` to the first observation, in a new process. The median of three."""
    command = [sys.executable, "-c", _FIRST_OBSERVATION, env_id, json.dumps(options)]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(3))


class Stopwatch:
    """Collects wall times in seconds."""

    def __init__(self) -> None:
        self.samples: list[float] = []

    def time(self, function: Callable[..., object], *args: object, **kwargs: object):
        """Call the function, record how long it took and return its result."""
        start = time.perf_counter()
        result = function(*args, **kwargs)
        self.samples.append(time.perf_counter() - start)
        return result

    @contextmanager
    def running(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.samples.append(time.perf_counter() - start)

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def mean(self) -> float:
        return statistics.fmean(self.samples)


def duration(seconds: float) -> str:
    """Three significant digits in a fitting unit."""
    for unit, scale in (("s", 1), ("ms", 1e3)):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def show(name: str, value: str, note: str = "") -> None:
    """One line of results."""
    print(f"{name:<58} {value:>14}  {note}".rstrip(), flush=True)
