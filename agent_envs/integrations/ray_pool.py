"""Copies of an object spread over a Ray cluster, called from many threads."""

import math
import os
import threading
from collections.abc import Callable
from typing import Any

from agent_envs.core.errors import BackendError, SetupError, require

_TRIES_AFTER_A_WORKER_DIES = 5


class RayPool:
    """One actor for each CPU of the cluster, up to `concurrency`. Ray restarts any that dies, and repeats its calls.

    It uses the cluster that this process is connected to, else the one in `RAY_ADDRESS`, else a local one.

    Args:
        worker: A class with no arguments, whose instances are callable from many threads.
        concurrency: The most calls in flight.
    """

    def __init__(self, worker: Callable[[], Any], concurrency: int) -> None:
        self._ray = ray = require("ray")
        self._connected_here = not ray.is_initialized()
        if self._connected_here:
            os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
            try:
                ray.init(logging_level="WARNING", include_dashboard=False)
            except ConnectionError as error:
                raise SetupError(f"Cannot reach the Ray cluster: {error}") from error
        count = max(1, min(concurrency, int(ray.cluster_resources().get("CPU", 1))))
        # The actors reserve no CPU, so they also start on a cluster that a model server has filled.
        actor = ray.remote(
            num_cpus=0,
            scheduling_strategy="SPREAD",
            max_concurrency=math.ceil(concurrency / count),
            max_restarts=-1,
            max_task_retries=_TRIES_AFTER_A_WORKER_DIES,
        )(worker)
        self._load = {actor.remote(): 0 for _ in range(count)}
        self._lock = threading.Lock()

    def __call__(self, *arguments: Any) -> Any:
        """Call the least busy copy and wait for its result."""
        with self._lock:
            if not self._load:
                raise BackendError("The Ray workers were stopped.")
            actor = min(self._load, key=self._load.__getitem__)
            self._load[actor] += 1
        try:
            return self._ray.get(actor.__call__.remote(*arguments))
        except self._ray.exceptions.RayError as error:
            raise BackendError(f"A Ray worker failed: {error}") from error
        finally:
            with self._lock:
                if actor in self._load:
                    self._load[actor] -= 1

    def share(self, value: Any) -> object:
        """A small, hashable handle to a large value, for `fetch` in a worker."""
        return (self._ray.put(value),)  # Ray would fetch a bare reference for every call.

    def close(self) -> None:
        with self._lock:
            actors, self._load = self._load, {}
        for actor in actors:
            self._ray.kill(actor)
        if self._connected_here:
            self._ray.shutdown()


def fetch(handle: Any) -> Any:
    """The value behind a handle from `RayPool.share`."""
    return require("ray").get(handle[0])
