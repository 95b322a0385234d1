"""The tables of a database. SQLite knows them, and their columns, only by names of our own."""

from typing import Any, NamedTuple

from agent_envs.envs.db.embedded import types
from agent_envs.envs.db.embedded.errors import error
from agent_envs.envs.db.engine import NotEmulated


class Column(NamedTuple):
    name: str
    stored_as: str
    type: types.Type = types.TEXT
    declared: str = "text"
    #: The most characters, or digits, that a value may have.
    size: int | None = None
    nullable: bool = True
    default: Any = None


class StoredTable(NamedTuple):
    stored_as: str
    columns: tuple[Column, ...]
    temporary: bool = False

    def column(self, name: str, clause: str = "field list") -> Column:
        wanted = name.lower()
        for column in self.columns:
            if column.name.lower() == wanted:
                return column
        raise error(1054, name, clause)

    @property
    def creation(self) -> str:
        return f"CREATE TABLE {self.stored_as}({','.join(column.stored_as for column in self.columns)})"

    @property
    def insertion(self) -> str:
        names = ",".join(column.stored_as for column in self.columns)
        return f"INSERT INTO {self.stored_as}({names}) VALUES({','.join('?' * len(self.columns))})"


class Catalog:
    """Table names are case-sensitive, as in MySQL on Linux."""

    def __init__(self) -> None:
        self.tables: dict[str, StoredTable] = {}
        #: Each view's CREATE statement, parsed.
        self.views: dict[str, Any] = {}
        self._names_given = 0

    def fresh_name(self) -> str:
        self._names_given += 1
        return f"n{self._names_given}"

    def table(self, name: str) -> StoredTable:
        if name not in self.tables:
            raise NotEmulated("this use of a view") if name in self.views else error(1146, name)
        return self.tables[name]

    def rename(self, old: str, new: str) -> None:
        if new in self.tables or new in self.views:
            raise error(1050, new)
        self.tables[new] = self.table(old)
        del self.tables[old]

    @property
    def listed(self) -> list[tuple[str, StoredTable]]:
        """The tables that SHOW TABLES lists."""
        return sorted((name, table) for name, table in self.tables.items() if not table.temporary)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Catalog":
        clone = Catalog()
        clone.tables, clone.views, clone._names_given = dict(self.tables), dict(self.views), self._names_given
        return clone
