"""The SQLite connection, with the limits that keep one statement from harming the process."""

import math
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from agent_envs.envs.db.embedded import collation
from agent_envs.envs.db.embedded.errors import Warned, error
from agent_envs.envs.db.embedded.functions.variables import Variables
from agent_envs.envs.db.engine import NotEmulated, Row, SqlError

MAX_VALUE_BYTES = 100_000
#: The default sql_mode, in the order in which MySQL lists it.
MODES = (
    "ONLY_FULL_GROUP_BY",
    "STRICT_TRANS_TABLES",
    "NO_ZERO_IN_DATE",
    "NO_ZERO_DATE",
    "ERROR_FOR_DIVISION_BY_ZERO",
    "NO_ENGINE_SUBSTITUTION",
)
_INSTRUCTIONS = 1_500_000
_INSTRUCTIONS_PER_CELL = 200
_CHECK_EVERY = 250
# An instruction copies at most one value. Charging more for it when values are longer than this bounds memory.
_PLAIN_WIDTH = 128
_CPU_SECONDS = 5.0
# Reading the CPU clock is a system call, which a quick statement is spared.
_UNTIMED_SECONDS = 0.1
_SPARE_BYTES = 16 * 2**20
_PAGE_BYTES = 4096


class Meter:
    """What one statement has used. It holds no connection, so SQLite's callbacks make no reference cycle."""

    def __init__(self) -> None:
        self.allowance = _INSTRUCTIONS
        self.stored_width = _PLAIN_WIDTH
        self.group_concat_bytes = 1024
        self.modes: tuple[str, ...] = MODES
        self.start()

    def start(self, *, limited: bool = True) -> None:
        self.left = self.allowance if limited else math.inf
        self.width = self.stored_width
        self.started = time.monotonic()
        self.deadline = 0.0
        self.strict = self.ignores_warnings = False
        self.failure: SqlError | None = None

    def begin_write(self) -> None:
        self.strict = "STRICT_TRANS_TABLES" in self.modes and not self.ignores_warnings

    def exhausted(self) -> bool:
        self.left -= _CHECK_EVERY * self.width / _PLAIN_WIDTH
        if time.monotonic() < self.started + _UNTIMED_SECONDS:
            return self.left < 0
        # The clock is a backstop for slow functions; the count is what ordinarily stops a statement, repeatably.
        now = time.thread_time()
        self.deadline = self.deadline or now + _CPU_SECONDS * self.allowance / _INSTRUCTIONS
        return self.left < 0 or now > self.deadline

    def guard(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function as SQLite calls it: NULL in gives NULL out, and errors are kept, since SQLite drops them."""
        takes_null = getattr(function, "takes_null", False)

        def guarded(*arguments: Any) -> Any:
            if None in arguments and not takes_null:
                return None
            try:
                result = function(*arguments)
            except Warned as warning:
                if not self.strict:
                    return warning.fallback
                self.failure = error(warning.code, *warning.details)
                raise
            except SqlError as failure:
                self.failure = failure.with_traceback(None)
                raise
            except (ArithmeticError, ValueError):
                return None  # As in MySQL, an argument outside a function's domain gives NULL.
            if type(result) is str and len(result) > self.width:
                self.width = len(result)
            return result

        return guarded


class Runtime:
    """Runs translated SQL. The agent's text reaches SQLite only as quoted literals."""

    def __init__(self) -> None:
        self.meter = Meter()
        self.variables = Variables()
        self._registered: set[Callable[..., Any]] = set()
        self.connection = sqlite3.connect(
            ":memory:", isolation_level=None, check_same_thread=False, cached_statements=0
        )
        self.connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        self.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        self.connection.execute("PRAGMA temp_store = MEMORY")
        self.connection.create_collation("mysql", collation.compare)
        self._pages = 0

    def confine(self, cells: int, width: int) -> None:
        """Set the limits, in proportion to the task's data, which is loaded by now."""
        self.meter.allowance = _INSTRUCTIONS + _INSTRUCTIONS_PER_CELL * cells
        self.meter.stored_width = max(width, _PLAIN_WIDTH)
        self._limit(3 * self.connection.execute("PRAGMA page_count").fetchone()[0] + _SPARE_BYTES // _PAGE_BYTES)

    def _limit(self, pages: int) -> None:
        self._pages = pages
        self.connection.execute(f"PRAGMA max_page_count = {pages}")
        self.connection.set_progress_handler(self.meter.exhausted, _CHECK_EVERY)

    def call(self, function: Callable[..., Any], *arguments: object) -> str:
        """The SQL that calls a Python function, or an aggregate class."""
        name = f"my_{function.__name__}"
        if function not in self._registered:
            self._registered.add(function)
            if isinstance(function, type):
                meter = self.meter
                self.connection.create_aggregate(name, -1, lambda: function(meter))
            else:
                self.connection.create_function(name, -1, self.meter.guard(function))
        return f"{name}({','.join(map(str, arguments))})"

    def run(self, sql: str, limit: int | None = None) -> list[Row]:
        """The first `limit` rows. The rest are computed and dropped, since any of them may raise an error."""
        try:
            cursor = self.connection.execute(sql)
            rows = cursor.fetchall() if limit is None else cursor.fetchmany(limit)
            for _ in cursor:
                pass
        except sqlite3.Error as failure:
            raise self._explain(failure, sql) from None
        return rows

    def write(self, changes: Iterable[tuple[str, Sequence[Row]]]) -> None:
        """Run each statement for each of its rows, all or nothing."""
        self.meter.left = math.inf
        try:
            with self.connection:
                self.connection.execute("BEGIN")
                for sql, rows in changes:
                    self.connection.executemany(sql, rows)
        except sqlite3.Error as failure:
            raise self._explain(failure, "") from None
        self.meter.stored_width = self.meter.width

    def discard(self, table: str) -> None:
        self.meter.start(limited=False)
        self.run(f"DROP TABLE {table}")

    def _explain(self, failure: sqlite3.Error, sql: str) -> SqlError:
        if self.meter.failure is not None:
            return self.meter.failure
        match getattr(failure, "sqlite_errorcode", None):
            case sqlite3.SQLITE_INTERRUPT:
                return error(3636 if "WITH RECURSIVE" in sql else 3024)
            case sqlite3.SQLITE_TOOBIG:
                return error(1301, MAX_VALUE_BYTES)
            case sqlite3.SQLITE_FULL:
                return error(1114)
        return NotEmulated("this form of statement")

    def __deepcopy__(self, memo: dict[int, Any]) -> "Runtime":
        clone = Runtime()
        self.connection.backup(clone.connection)
        vars(clone.meter).update(vars(self.meter))
        clone.variables.held.update(self.variables.held)
        clone._limit(self._pages)
        return clone

    def __del__(self) -> None:
        self.connection.close()
