"""Splits that are too large to load at once."""

from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

from agent_envs.core.splits import TaskT

EntryT = TypeVar("EntryT")


class LazyTasks(Mapping[str, TaskT], Generic[EntryT, TaskT]):
    """Tasks by id. Each is loaded from its entry when it is asked for, and none is kept."""

    def __init__(self, entries: Mapping[str, EntryT], load: Callable[[EntryT], TaskT]) -> None:
        self._entries, self._load = entries, load

    def __getitem__(self, task_id: str) -> TaskT:
        return self._load(self._entries[task_id])

    def __contains__(self, task_id: object) -> bool:
        return task_id in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
