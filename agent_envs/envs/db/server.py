"""A real MySQL or MariaDB server: each episode gets a database, and a user who can reach nothing else."""

import contextlib
import math
import re
import secrets
import time
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.pool import NullPool

from agent_envs.core.errors import BackendError, InputError, SetupError, require
from agent_envs.envs.db.engine import (
    COLLATION,
    DATABASE,
    MAX_OBSERVATION,
    Row,
    SqlError,
    Table,
    quote_name,
    row_limit,
)

STATEMENT_SECONDS = 10
_PREFIX = "agentenvs"
_OUR_NAME = re.compile(f"{_PREFIX}[0-9a-f]{{20}}")
# No routine can be made, but without EXECUTE an unknown function gives another error than upstream's.
_GRANTS = "SELECT,INSERT,UPDATE,DELETE,CREATE,DROP,ALTER,INDEX,REFERENCES,EXECUTE,CREATE TEMPORARY TABLES,CREATE VIEW"
_LEFTOVERS = (
    "SELECT schema_name FROM information_schema.schemata",
    "SELECT SUBSTRING_INDEX(SUBSTRING(grantee, 2), '''', 1) FROM information_schema.user_privileges",
)
_COLUMNS = (
    "SELECT column_name FROM information_schema.columns JOIN information_schema.tables "
    "USING (table_schema, table_name) WHERE table_type = 'BASE TABLE' AND table_schema = %s AND table_name = %s"
)
_CLIENT_ERRORS = range(2000, 3000)
_KILLED = (1317, 1927)
_NO_SUCH_THREAD = 1094
_COLLATIONS = (COLLATION, "utf8mb4_uca1400_nopad_ai_ci", "utf8mb4_unicode_520_nopad_ci", "utf8mb4_unicode_520_ci")


def read_url(url: object) -> sqlalchemy.URL:
    """Never quote the URL in an error: it may hold a password."""
    try:
        parsed = sqlalchemy.make_url(url)  # type: ignore[arg-type]
    except (ArgumentError, ValueError):
        raise InputError("url must be a SQLAlchemy URL, such as mysql+pymysql://user:password@host:3306.") from None
    if parsed.get_backend_name() not in ("mysql", "mariadb"):
        raise InputError("url must start with mysql or mariadb. Leave it out to use the embedded engine.")
    if "@" in f"{parsed.host}{parsed.database}":
        raise InputError("url has more than one @. Write one that is part of the password as %40.")
    if parsed.drivername.partition("+")[2] not in ("", "pymysql"):
        raise InputError("url must use the PyMySQL driver: start it with mysql+pymysql://.")
    require("pymysql")
    # The mysql dialect also speaks to MariaDB.
    return parsed.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"})


def _send(connection: sqlalchemy.Connection, sql: str) -> sqlalchemy.CursorResult[Any]:
    return connection.exec_driver_sql(sql, execution_options={"no_parameters": True})


def _remove(admin: sqlalchemy.Connection, name: str) -> None:
    _disconnect(admin, name)
    _send(admin, f"DROP DATABASE IF EXISTS {name}")
    accounts = f"SELECT DISTINCT grantee FROM information_schema.user_privileges WHERE grantee LIKE '_{name}_@%'"
    for account in _send(admin, accounts).scalars().all():
        _send(admin, f"DROP USER IF EXISTS {account}")


def _disconnect(admin: sqlalchemy.Connection, name: str) -> None:
    for (thread,) in _send(admin, f"SELECT id FROM information_schema.processlist WHERE user = '{name}'").all():
        try:
            _send(admin, f"KILL {thread}")
        except DBAPIError as failure:
            if _code(failure) != _NO_SUCH_THREAD:
                raise


def _code(failure: DBAPIError) -> int:
    code = next(iter(getattr(failure.orig, "args", ())), None)
    return code if isinstance(code, int) and code else _CLIENT_ERRORS[0]


def _release(admin: sqlalchemy.Connection, name: str) -> None:
    with contextlib.suppress(sqlalchemy.exc.SQLAlchemyError):  # The next start sweeps what a lost server keeps.
        _remove(admin, name)
    admin.close()


class ServerEngine:
    """The owner holds a server lock named like the database. One without its lock is a dead process's, and swept."""

    def __init__(self, url: object) -> None:
        self._url = read_url(url)
        self._name = ""
        self._account = ""
        self._password = ""
        self._collation = ""
        self._version = ""
        self._admin: sqlalchemy.Connection | None = None
        self._agent: sqlalchemy.Connection | None = None
        self._cleanup: weakref.finalize[Any, Any] | None = None
        self._login: dict[str, str] = {}
        self._admins = self._connector(read_timeout=60)
        self._agents = self._connector(read_timeout=STATEMENT_SECONDS + 2, local_infile=False)
        login = self._login
        sqlalchemy.event.listen(self._agents, "do_connect", lambda *given: given[-1].update(login))

    def _connector(self, **arguments: object) -> sqlalchemy.Engine:
        # SQLAlchemy leaves multi-statement mode off, so a second statement is a syntax error.
        return sqlalchemy.create_engine(
            self._url,
            poolclass=NullPool,
            isolation_level="AUTOCOMMIT",
            connect_args={"connect_timeout": 5, **arguments},
        )

    @contextlib.contextmanager
    def _administering(self) -> Iterator[sqlalchemy.Connection]:
        starting = self._admin is None
        try:
            yield self._admin or self._start()
        except DBAPIError as failure:
            self.close()
            place = self._url.query.get("unix_socket") or f"{self._url.host or 'localhost'}:{self._url.port or 3306}"
            message = f"The MySQL server at {place} failed: {failure.orig}"
            for secret in filter(None, (self._url.password, self._url.query.get("password"), self._password)):
                message = message.replace(str(secret), "***")
            if starting:
                fix = "url needs a running server, and an account that can create databases and users."
                raise SetupError(f"{message}. {fix}") from None
            raise BackendError(message) from None

    def _start(self) -> sqlalchemy.Connection:
        admin = self._admin = self._admins.connect()
        self._name = f"{_PREFIX}{secrets.token_hex(10)}"
        self._cleanup = weakref.finalize(self, _release, admin, self._name)
        _send(admin, f"DO GET_LOCK('{self._name}', 0)")
        self._version = _send(admin, "SELECT VERSION()").scalar_one()
        host = _send(admin, "SELECT SUBSTRING_INDEX(USER(), '@', -1)").scalar_one()
        # An account for any host would lose to the anonymous one that some servers have for localhost.
        self._account = f"{self._name}@{quote_name(host)}"
        known = set(_send(admin, "SHOW COLLATION LIKE 'utf8mb4%'").scalars())
        self._collation = next(name for name in _COLLATIONS if name in known)
        for name in {name for sql in _LEFTOVERS for name in _send(admin, sql).scalars()}:
            if _OUR_NAME.fullmatch(name) and _send(admin, f"SELECT IS_FREE_LOCK('{name}')").scalar_one():
                _remove(admin, name)
        return admin

    def load(self, tables: Sequence[Table]) -> None:
        self.finish()
        with self._administering() as admin:
            name, self._password = self._name, f"Aa1!{secrets.token_hex(16)}"
            _send(admin, f"CREATE DATABASE {name} CHARACTER SET utf8mb4 COLLATE {self._collation}")
            _send(admin, f"CREATE USER {self._account} IDENTIFIED BY '{self._password}'")
            _send(admin, f"GRANT {_GRANTS} ON {name}.* TO {self._account}")
            for table in tables:
                target = f"{name}.{quote_name(table.name)}"
                _send(admin, f"CREATE TABLE {target} ({','.join(f'{quote_name(c)} TEXT' for c in table.columns)})")
                if table.rows:
                    marks = ",".join(["%s"] * len(table.columns))
                    admin.exec_driver_sql(f"INSERT INTO {target.replace('%', '%%')} VALUES ({marks})", list(table.rows))
            self._login.update(user=name, password=self._password, database=name)
            self._connect_agent()

    def _connect_agent(self) -> sqlalchemy.Connection:
        agent = self._agent = self._agents.connect()
        limit = f"max_execution_time = {STATEMENT_SECONDS * 1000}"
        if "MariaDB" in self._version:
            limit = f"max_statement_time = {STATEMENT_SECONDS}"
        _send(agent, f"SET NAMES utf8mb4 COLLATE {self._collation}, {limit}, time_zone = '+00:00'")
        return agent

    def execute(self, sql: str) -> list[Row]:
        assert self._agent is not None
        options = {"no_parameters": True, "stream_results": True}
        try:
            with self._agent.exec_driver_sql(sql.replace(DATABASE, self._name), execution_options=options) as result:
                rows = self._first_rows(result) if result.returns_rows else []
            _send(self._agent, "COMMIT")
        except DBAPIError as failure:
            code = _code(failure)
            if failure.connection_invalidated or code in _CLIENT_ERRORS or code in _KILLED:
                self._recover()
                raise SqlError(3024, "HY000", "Query execution was interrupted") from None
            state, message = getattr(failure.orig, "sqlstate", None) or "HY000", failure.orig.args[-1]  # type: ignore[union-attr]
            raise SqlError(code, state, message.replace(self._name, DATABASE)) from None
        return rows

    def _first_rows(self, result: sqlalchemy.CursorResult[Any]) -> list[Row]:
        # Upstream's driver returns the Type column of DESCRIBE as bytes.
        describes = list(result.keys())[:2] == ["Field", "Type"]
        rows, length, deadline = [], 0, time.monotonic() + STATEMENT_SECONDS
        for row in result:
            if time.monotonic() > deadline:  # The agent can lift the server's own limit.
                deadline = math.inf
                with self._administering() as admin:
                    _disconnect(admin, self._name)
            if length <= MAX_OBSERVATION:
                cells = [cell.replace(self._name, DATABASE) if isinstance(cell, str) else cell for cell in row]
                if describes and isinstance(cells[1], str):
                    cells[1] = cells[1].encode()
                rows.append(tuple(cells))
                length += len(repr(rows[-1]))
        return rows

    def _recover(self) -> None:
        """The agent's connection timed out or was killed. If the server is gone, this raises `BackendError`."""
        self._close_agent()
        with self._administering() as admin:
            _disconnect(admin, self._name)
            _send(admin, f"CREATE DATABASE IF NOT EXISTS {self._name}")
            _send(admin, f"ALTER USER {self._account} IDENTIFIED BY '{self._password}'")
            self._connect_agent()

    def contents(self, table: Table) -> list[Row] | None:
        self._close_agent()  # The agent's locks and temporary tables go with its connection.
        columns = ",".join(f"CAST({quote_name(column)} AS CHAR)" for column in table.columns)
        with self._administering() as admin:
            present = {name.lower() for name in admin.exec_driver_sql(_COLUMNS, (self._name, table.name)).scalars()}
            if not present.issuperset(column.lower() for column in table.columns):
                return None
            sql = f"SELECT {columns} FROM {self._name}.{quote_name(table.name)} LIMIT {row_limit(table)}"
            rows = [tuple(row) for row in _send(admin, sql)]
        return rows if len(rows) < row_limit(table) else None

    def describe(self) -> str:
        with self._administering():
            return f"{'' if 'MariaDB' in self._version else 'MySQL '}{self._version}, {self._collation}"

    def _close_agent(self) -> None:
        if self._agent is not None:
            self._agent.invalidate()
            self._agent.close()
        self._agent = None

    def finish(self) -> None:
        self._close_agent()
        if self._admin is not None and self._login:
            self._login.clear()
            with self._administering() as admin:
                _remove(admin, self._name)

    def close(self) -> None:
        self._close_agent()
        if self._cleanup is not None:
            self._cleanup()
        self._admin = None
        self._login.clear()
