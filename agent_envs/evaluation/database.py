"""Finds and opens the database of a run folder."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from agent_envs.core.errors import AgentEnvsError, InputError, require
from agent_envs.core.files import read_json
from agent_envs.core.secrets import redact
from agent_envs.evaluation import schema

SQLITE_FILE = "run.sqlite"
#: Where a run that lives on a server is: its address without the password, and its id there.
POINTER_FILE = "store.json"

_SCHEMA_LOCK = 0x6167656E74


class StoreError(AgentEnvsError):
    """The store cannot be read or written. What was committed before is intact."""


@contextmanager
def explained(place: object) -> Iterator[None]:
    """Report the database's own words for a failure, without the statement and its transcripts."""
    try:
        yield
    except (sa.exc.DBAPIError, OSError) as error:
        cause = str(getattr(error, "orig", error)).strip()
        raise StoreError(redact(f"The store of {place} failed: {cause}")) from None


def connect(folder: Path, url: str | None, create: bool) -> tuple[sa.Engine, str]:
    """The engine and the run's id in it."""
    sqlite_path, pointer_path = folder / SQLITE_FILE, folder / POINTER_FILE
    if not (create or sqlite_path.exists() or pointer_path.exists()):
        raise InputError(f"{folder} holds no run.")
    if url is not None and sqlite_path.exists() and create:
        raise InputError(f"{folder} holds a run with different settings: its store is {SQLITE_FILE}, not a server.")
    if sqlite_path.exists() or (url is None and not pointer_path.exists()):
        engine, run_id = sa.create_engine(sa.URL.create("sqlite", database=str(sqlite_path))), "local"
        if create:
            sa.event.listen(engine, "connect", _commit_without_waiting)
    else:
        engine, run_id = _connect_to_server(pointer_path, url)
    try:
        _check_schema(engine, folder, create)
        if engine.name != "sqlite" and not pointer_path.exists():
            partial = pointer_path.with_suffix(".partial")
            partial.write_text(json.dumps({"url": _without_password(engine.url), "run": run_id}))
            partial.rename(pointer_path)
    except BaseException:
        engine.dispose()
        raise
    return engine, run_id


def _commit_without_waiting(connection: Any, record: Any) -> None:
    # A commit then survives any death of the process without a wait for the disk, and readers never block it.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")


def _connect_to_server(pointer_path: Path, url: str | None) -> tuple[sa.Engine, str]:
    pointer = read_json(pointer_path) if pointer_path.exists() else {"run": uuid.uuid4().hex}
    try:
        address = sa.make_url(url or pointer["url"])
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("A store's address looks like postgresql://user@host/database.") from None
    if address.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError(f"A store given by address is PostgreSQL, not {address.get_backend_name()}.")
    require("psycopg")
    address = address.set(drivername="postgresql+psycopg")
    if (known := pointer.get("url")) and known != _without_password(address):
        raise InputError(f"{pointer_path.parent} holds a run with different settings: its store is {known}.")
    timeout = {} if "connect_timeout" in address.query else {"connect_timeout": 5}
    return sa.create_engine(address, connect_args=timeout, pool_pre_ping=True), pointer["run"]


def _without_password(address: sa.URL) -> str:
    bare = address._replace(password=None).difference_update_query(["password", "sslpassword"])
    return bare.render_as_string()


def _check_schema(engine: sa.Engine, folder: Path, create: bool) -> None:
    with engine.begin() as connection:
        if create and engine.name == "postgresql":  # Runs that start together would race to create the tables.
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
        known = sa.inspect(connection).has_table(schema.versions.name)
        version = connection.scalar(sa.select(schema.versions.c.version)) if known else None
        if version is None and create:
            connection.execute(sa.schema.CreateTable(schema.versions, if_not_exists=True))
            connection.execute(schema.versions.insert().values(version=schema.SCHEMA_VERSION))
        elif version is None:
            raise InputError(f"{folder} holds no run.")
        elif version != schema.SCHEMA_VERSION:
            raise StoreError(
                f"{folder} has store format {version}, and this agent-envs reads {schema.SCHEMA_VERSION}. Upgrade it."
            )
        if create:
            schema.metadata.create_all(connection)
