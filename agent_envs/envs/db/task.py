"""What an episode asks, and what counts as right."""

import random
from collections.abc import Callable
from typing import NamedTuple

from agent_envs.envs.db.engine import Table

WRITES = ("INSERT", "UPDATE", "DELETE")


class Task(NamedTuple):
    """A read has an `answer`. A write has the `expected` tables, or upstream's `digest` of its one table."""

    text: str
    tables: tuple[Table, ...]
    category: str
    answer: tuple[str, ...] = ()
    expected: tuple[Table, ...] = ()
    digest: str | None = None
    #: Statements that solve the task. The last one of a read selects the answer.
    solution: tuple[str, ...] = ()
    family: str = ""
    #: What the tables write around a number, such as "$" or " km". An answer may keep it.
    units: tuple[str, ...] = ()
    #: Why MySQL cannot create the tables, if it cannot.
    defect: str = ""
    #: Gives a user's correction and the task after it. The new solution starts with the old one.
    revise: Callable[["Task", random.Random], tuple[str, "Task"]] | None = None

    @property
    def is_write(self) -> bool:
        return self.category in WRITES
