"""What the environment asks of a database, and how results are shown."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

DATABASE = "episode_db"
COLLATION = "utf8mb4_0900_ai_ci"
MAX_OBSERVATION = 800
MAX_STATEMENT = 60_000
NOT_EMULATED = "[not emulated]"

Cell = str | None
Row = tuple[Any, ...]


class Table(NamedTuple):
    """A table of a task. Every column is TEXT, as upstream."""

    name: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]


class SqlError(Exception):
    """A statement failed through the agent's doing. Its text is MySQL's."""

    def __init__(self, code: int, state: str, message: str) -> None:
        super().__init__(f"{code} ({state}): {message}")
        self.code = code


class NotEmulated(SqlError):
    """MySQL might accept the statement, but the embedded engine cannot run it."""

    def __init__(self, construct: str) -> None:
        super().__init__(1235, "42000", f"{NOT_EMULATED} This engine does not support {construct}. Try another way.")


class Engine(Protocol):
    """One episode's database. Every statement is committed."""

    def load(self, tables: Sequence[Table]) -> None:
        """Discard the last episode's database and make a new one."""

    def execute(self, sql: str) -> list[Row]:
        """Run the agent's statement, or raise `SqlError`. Rows past the end of an observation may be left out."""

    def contents(self, table: Table) -> list[Row] | None:
        """The rows now in the table's original columns, as text; None if they are gone or have grown past reason."""

    def describe(self) -> str:
        """The engine and its version, for provenance."""

    def finish(self) -> None:
        """Discard the episode's database."""

    def close(self) -> None:
        """Discard the database and any connection."""


def row_limit(table: Table) -> int:
    """More rows than any right answer leaves in the table."""
    return 2 * len(table.rows) + 1000


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def quote_text(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def describe_tables(tables: Iterable[Table]) -> str:
    return "\n".join(
        f"The table {quote_name(table.name)} has the columns {', '.join(map(quote_name, table.columns))}."
        for table in tables
    )


def shorten(text: str) -> str:
    return text if len(text) <= MAX_OBSERVATION else f"{text[:MAX_OBSERVATION]}[TRUNCATED]"


def show(rows: Iterable[Row]) -> str:
    """Rows as upstream prints them."""
    shown, length = [], 0
    for row in rows:
        shown.append(repr(row))
        length += len(shown[-1]) + 2
        if length > MAX_OBSERVATION:
            break
    return shorten(f"[{', '.join(shown)}]")
