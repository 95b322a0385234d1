"""Moves the level of generated tasks with the recent success rate."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import gymnasium as gym

from agent_envs.core.env import Info, Step
from agent_envs.core.errors import InputError
from agent_envs.core.options import one_of, positive
from agent_envs.core.tasks import LEVELS
from agent_envs.wrappers.base import TextWrapper

_REMEMBERED_SEEDS = 100_000
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS progress (name TEXT PRIMARY KEY, level INTEGER, recent TEXT);
CREATE TABLE IF NOT EXISTS seeds (name TEXT, seed TEXT, level INTEGER, copies INTEGER, UNIQUE (name, seed));
"""


class Curriculum:
    """The level to train at, for each environment. All copies of the environments share one instance.

    A seed keeps the level that it was first given, so a group plays one task even if the level moves meanwhile.

    Args:
        start: The first level.
        window: How many of the latest episodes at the current level decide a move.
        raise_at: Go up a level when at least this share of them succeeded.
        lower_at: Go down a level when at most this share did.
        group_size: Release a seed after this many episodes. Set it if your seeds recur, as in epochs over a dataset.
        path: A file for the state. It lets processes share the curriculum, and a later run resume it.
    """

    def __init__(
        self,
        start: int = 1,
        *,
        window: int = 64,
        raise_at: float = 0.7,
        lower_at: float = 0.2,
        group_size: int | None = None,
        path: str | os.PathLike[str] | None = None,
    ) -> None:
        if not 0 <= lower_at < raise_at <= 1:
            raise InputError(f"The rates must keep 0 <= lower_at < raise_at <= 1, not {lower_at} and {raise_at}.")
        self.start = one_of("start", start, LEVELS)
        self.window = positive("window", window)
        self.raise_at, self.lower_at = raise_at, lower_at
        self.group_size = positive("group_size", group_size)
        self.path = None if path is None else Path(path).expanduser().resolve()
        self._connections = {os.getpid(): self._connect()}

    def level(self, name: str = "") -> int:
        """The current level of the environment with this id."""
        with self._transaction() as state:
            return self._progress(state, name)[0]

    def sample(self, seed: int | None = None, name: str = "") -> int:
        """The level for an episode with this seed."""
        if seed is None:
            return self.level(name)
        key = (name, str(seed))
        with self._transaction() as state:
            pinned = state.execute("SELECT level, copies FROM seeds WHERE name = ? AND seed = ?", key).fetchone()
            if pinned is None or pinned[1] == self.group_size:
                pinned = self._progress(state, name)[0], 0
            level, copies = pinned
            state.execute("REPLACE INTO seeds VALUES (?, ?, ?, ?)", (*key, level, copies + 1))
            state.execute("DELETE FROM seeds WHERE rowid <= last_insert_rowid() - ?", (_REMEMBERED_SEEDS,))
        return int(level)

    def record(self, level: int, success: bool, name: str = "") -> None:
        """Count a finished episode. One that was played at another level says nothing about the current one."""
        with self._transaction() as state:
            current, recent = self._progress(state, name)
            if level != current:
                return
            recent = (recent + ("1" if success else "0"))[-self.window :]
            if len(recent) == self.window:
                rate = recent.count("1") / self.window
                moved = current + (rate >= self.raise_at) - (rate <= self.lower_at)
                if moved != current and moved in LEVELS:
                    current, recent = moved, ""
            state.execute("REPLACE INTO progress VALUES (?, ?, ?)", (name, current, recent))

    def _progress(self, state: sqlite3.Connection, name: str) -> tuple[int, str]:
        row = state.execute("SELECT level, recent FROM progress WHERE name = ?", (name,)).fetchone()
        return row or (self.start, "")

    def _connect(self) -> tuple[sqlite3.Connection, threading.Lock]:
        try:
            state = sqlite3.connect(self.path or ":memory:", timeout=60, isolation_level=None, check_same_thread=False)
            state.executescript(_SCHEMA)
        except sqlite3.Error as error:
            raise InputError(f"Cannot keep the curriculum in {self.path}: {error}.") from error
        return state, threading.Lock()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        if os.getpid() not in self._connections:
            self._require_path()
            self._connections.setdefault(os.getpid(), self._connect())
        state, lock = self._connections[os.getpid()]
        with lock, state:
            state.execute("BEGIN IMMEDIATE")
            yield state

    def _require_path(self) -> None:
        if self.path is None:
            raise InputError("Processes can only share a curriculum through a file: Curriculum(path=...).")

    def __getstate__(self) -> dict[str, Any]:
        self._require_path()
        return vars(self) | {"_connections": {}}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class FollowCurriculum(TextWrapper):
    """Takes each episode's level from a curriculum, and tells it the outcome.

    A reset that names a `task_id` or a `level` is left alone and not counted, nor is an episode that meets an error.

    Args:
        env: An environment with generated tasks.
        curriculum: The one that all copies share. It knows this environment by its id.
    """

    def __init__(self, env: gym.Env[str, str], curriculum: Curriculum) -> None:
        super().__init__(env, curriculum=curriculum)
        if not self.core.generated:
            raise InputError(f"A curriculum sets the level of generated tasks; the split {self.core.split} has none.")
        self.curriculum = curriculum
        self._name = self.core.spec.id if self.core.spec else ""
        self._uncounted_level: int | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        if self._uncounted_level and self.core.events[-1].method == "stop":  # An outer wrapper cut the last one short.
            self._count()
        self._uncounted_level = None
        options = options or {}
        if options.get("task_id") is not None or options.get("level") is not None:
            return self.env.reset(seed=seed, options=options)
        level = self.curriculum.sample(seed, self._name)
        started = self.env.reset(seed=seed, options=options | {"level": level})
        self._uncounted_level = level
        return started

    def step(self, action: str) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            self._count()
        return observation, float(reward), terminated, truncated, info

    def _count(self) -> None:
        if self._uncounted_level:
            self.curriculum.record(self._uncounted_level, self.core.success, self._name)
        self._uncounted_level = None
