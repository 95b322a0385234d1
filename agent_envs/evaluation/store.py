"""A run's settings and episodes, through SQLAlchemy."""

import json
import os
import threading
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple, Self

import sqlalchemy as sa
from filelock import FileLock, Timeout

from agent_envs import __version__
from agent_envs.core.errors import InputError
from agent_envs.evaluation.database import StoreError, connect, explained
from agent_envs.evaluation.episode import ERRORS, Episode
from agent_envs.evaluation.schema import environments, episodes, is_current, runs
from agent_envs.evaluation.tally import Tally

_FIELDS = tuple(field.name for field in fields(Episode))
_TRANSCRIPT_FIELDS = ("messages", "replies")


class StoredEnvironment(NamedTuple):
    """How an environment is played in a run, and how many episodes that takes."""

    settings: dict[str, Any]
    planned: int


class Store:
    """One run. Only one process at a time may open it to `write`; any number may read.

    Args:
        folder: The run folder.
        url: A PostgreSQL address. By default the folder says where the run is, and a new run uses SQLite there.
        write: Create the run if need be, and allow additions.
    """

    def __init__(self, folder: str | os.PathLike[str], url: str | None = None, *, write: bool = False) -> None:
        self.folder = Path(folder).expanduser()
        self._pending: deque[Episode] = deque()
        self._committing = threading.Lock()
        self._writable = write
        self._failed_jobs: set[tuple[str, int]] = set()
        with ExitStack() as stack, explained(self.folder):
            if write:
                self.folder.mkdir(parents=True, exist_ok=True)
                try:
                    stack.enter_context(FileLock(self.folder / "run.lock", timeout=2, thread_local=False))
                except Timeout:
                    raise InputError(f"Another process is writing to {self.folder}.") from None
            self.engine, self.run_id = connect(self.folder, url, write)
            stack.callback(self.engine.dispose)
            if write:
                failed = self._current(episodes.c.env_id, episodes.c.number).where(episodes.c.finish_reason.in_(ERRORS))
                self._failed_jobs = {(row.env_id, row.number) for row in self._rows(failed)}
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._committing, self._resources:
            if self._writable and self.engine.name == "sqlite":
                self.engine.dispose()
                # Leave one file that opens on read-only media. A reader that is still attached prevents it.
                with suppress(sa.exc.DBAPIError), self.engine.connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
            self._writable = False

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with explained(self.folder), self.engine.begin() as connection:
            yield connection

    # Writing

    def declare(
        self, settings: Mapping[str, Any], envs: Mapping[str, StoredEnvironment], details: Mapping[str, Any]
    ) -> None:
        """Record what is about to be played, refusing anything that differs from an earlier start.

        Environments may be added, and `details` replace the earlier ones. Settings of which no episode has
        finished are replaced, so a mistyped address does not spoil the folder.
        """
        run, known = self._run(), self.environments
        finished = self._current(episodes.c.env_id).where(episodes.c.finish_reason.not_in(ERRORS)).distinct()
        played = {row.env_id for row in self._rows(finished)}
        differences = list(_differences(run.settings, settings, "")) if run and played else []
        for env_id in sorted(played & envs.keys()):
            differences += _differences(known[env_id].settings, envs[env_id].settings, f"{env_id} ")
        if differences:
            listed = "".join(f"\n  {difference}" for difference in differences)
            raise InputError(f"{self.folder} holds a run with different settings. Choose another folder.{listed}")
        earlier = run.details if run else {}
        used = list(dict.fromkeys([*earlier.get("versions", ()), __version__]))
        values = {"settings": settings, "details": earlier | dict(details) | {"versions": used}}
        with self.transaction() as connection:
            change = runs.update().where(runs.c.id == self.run_id) if run else runs.insert().values(id=self.run_id)
            connection.execute(change.values(values))
            connection.execute(environments.delete().where(environments.c.run_id == self.run_id))
            for position, (env_id, env) in enumerate((known | dict(envs)).items()):
                row = {"run_id": self.run_id, "env_id": env_id, "position": position, **env._asdict()}
                connection.execute(environments.insert(), row)
                if env_id in known.keys() - played and known[env_id] != env:
                    connection.execute(self._supersede(env_id))

    def add(self, episode: Episode) -> None:
        """Commit an episode, in one transaction with any others that are waiting. Any thread may call it."""
        self._pending.append(episode)
        with self._committing:
            if not self._writable:
                raise StoreError(f"{self.folder} is not open for writing.")
            batch = [self._pending.popleft() for _ in range(len(self._pending))]
            if batch:
                try:
                    self._commit(batch)
                except BaseException:
                    self._pending.extendleft(batch)  # Each waiting thread must see its own episode fail.
                    raise

    def insert(self, table: sa.Table, row: Mapping[str, Any]) -> None:
        """Commit a row of this run, in turn with the episodes, so that SQLite never sees two writers."""
        with self._committing:
            if not self._writable:
                raise StoreError(f"{self.folder} is not open for writing.")
            with self.transaction() as connection:
                connection.execute(table.insert(), {"run_id": self.run_id, **row})

    def _commit(self, batch: list[Episode]) -> None:
        rows = [{"run_id": self.run_id} | {name: getattr(episode, name) for name in _FIELDS} for episode in batch]
        with self.transaction() as connection:
            for episode in batch:
                if (episode.env_id, episode.number) in self._failed_jobs:
                    connection.execute(self._supersede(episode.env_id).where(episodes.c.number == episode.number))
            connection.execute(episodes.insert(), rows)
        self._failed_jobs.update((one.env_id, one.number) for one in batch if one.finish_reason in ERRORS)

    def _supersede(self, env_id: str) -> sa.Update:
        failed = episodes.c.run_id == self.run_id, is_current, episodes.c.finish_reason.in_(ERRORS)
        return episodes.update().where(episodes.c.env_id == env_id, *failed).values(superseded=True)

    # Reading

    @property
    def settings(self) -> dict[str, Any]:
        """The policy and its sampling settings."""
        return dict(run.settings) if (run := self._run()) else {}

    @property
    def details(self) -> dict[str, Any]:
        """The package `versions` that played the run, and its `prices` if any were given."""
        return dict(run.details) if (run := self._run()) else {}

    @property
    def environments(self) -> dict[str, StoredEnvironment]:
        query = environments.select().where(environments.c.run_id == self.run_id).order_by(environments.c.position)
        return {row.env_id: StoredEnvironment(row.settings, row.planned) for row in self._rows(query)}

    def episodes(self, env_id: str | None = None, *, transcripts: bool = True) -> Iterator[Episode]:
        """The latest attempt at each job, in order, streamed. Without `transcripts` it is several times faster."""
        names = [name for name in _FIELDS if transcripts or name not in _TRANSCRIPT_FIELDS]
        query = self._current(*episodes.c[tuple(names)]).order_by(episodes.c.env_id, episodes.c.number)
        return (Episode(*row) for row in self._rows(query.where(episodes.c.env_id == env_id) if env_id else query))

    def finished(self, env_id: str) -> set[int]:
        """The numbers of the jobs that need no further attempt."""
        done = episodes.c.env_id == env_id, episodes.c.finish_reason.not_in(ERRORS)
        return {row.number for row in self._rows(self._current(episodes.c.number).where(*done))}

    def tallies(self) -> defaultdict[str, Tally]:
        """Each environment's totals over its finished episodes, with the tokens of every attempt."""
        tallies: defaultdict[str, Tally] = defaultdict(Tally)
        columns = episodes.c["env_id", "finish_reason", "score", "stratum", "input_tokens", "output_tokens"]
        for row in self._rows(sa.select(*columns).where(episodes.c.run_id == self.run_id)):
            tallies[row.env_id].spend(row)
            if row.finish_reason not in ERRORS:
                tallies[row.env_id].finish(row)
        return tallies

    def tokens(self) -> dict[str, tuple[int, int]]:
        """Each environment's input and output tokens, over every attempt."""
        sums = map(sa.func.sum, episodes.c["input_tokens", "output_tokens"])
        query = sa.select(episodes.c.env_id, *sums).where(episodes.c.run_id == self.run_id).group_by(episodes.c.env_id)
        return {env_id: (int(read), int(written)) for env_id, read, written in self._rows(query)}

    def _run(self) -> Any:
        with self.transaction() as connection:
            return connection.execute(runs.select().where(runs.c.id == self.run_id)).first()

    def _current(self, *columns: Any) -> sa.Select[Any]:
        return sa.select(*columns).where(episodes.c.run_id == self.run_id, is_current)

    def _rows(self, query: sa.Select[Any]) -> Iterator[Any]:
        with self.transaction() as connection:
            yield from connection.execution_options(yield_per=200).execute(query)


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for name in dict(old) | dict(new):
        before, now = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(now, dict):
            yield from _differences(before, now, f"{prefix}{name}.")
        elif before != now:
            before, now = ("unset" if value is None else json.dumps(value)[:200] for value in (before, now))
            yield f"{prefix}{name} was {before}, and is now {now}"
