"""Reading files in the format of the CordisBench release."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from agent_envs.core.errors import InputError
from agent_envs.core.files import MAX_FILE_BYTES, read_records
from agent_envs.core.text import excerpt
from agent_envs.envs.cordis.components import Component, write
from agent_envs.envs.cordis.listed import ListedOrders
from agent_envs.envs.cordis.state import State
from agent_envs.envs.cordis.system import System

Record = Mapping[str, Any]
TaskT = TypeVar("TaskT")

RECONFIGURATION_TYPE = "cordis_reconfiguration_set"


def read_tasks(path: Path, convert: Callable[[Record], TaskT | None]) -> dict[str, TaskT]:
    """The records of a JSON Lines file, gzipped or not, by id. `convert` returns None to leave one out."""
    tasks: dict[str, TaskT] = {}
    for place, record in _gzipped_records(path) if path.suffix == ".gz" else read_records(path):
        try:
            task_id, task = str(record["id"]), convert(record)
        except KeyError as error:
            raise InputError(f"{place}: the field {error} is missing.") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{place}: {error}") from error
        if task_id in tasks:
            raise InputError(f"{place}: the id {task_id!r} is used twice.")
        if task is not None:
            tasks[task_id] = task
    return tasks


def _gzipped_records(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise InputError(f"{path} is not gzipped UTF-8 text ({error}).") from error
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MAX_FILE_BYTES // 2**20:,} MiB.")
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield f"{path}, line {number}", json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: not valid JSON ({error}).") from error


def whole_number(name: str, value: Any) -> int:
    """A field that must hold an integer, however it is spelt."""
    try:
        if float(value).is_integer():
            return int(value)
    except (ValueError, TypeError, OverflowError):
        pass
    raise InputError(f"{name} must be an integer, not {excerpt(value)!r}.")


def native_system(spec: Record) -> ListedOrders:
    """The system and orders in a record's `oracle.spec`."""
    components = [Component(provider["name"], provides=(provider["service"],)) for provider in spec["providers"]]
    components.append(Component(spec["decoy"]))
    leaves = {leaf["name"]: leaf for leaf in spec["leaves"]}
    if sorted(leaves) != sorted(spec["startup_order"]):
        raise InputError("startup_order must name each leaf once.")
    for name in spec["startup_order"]:
        leaf = leaves[name]
        effect = write(leaf["slot"], whole_number(f"The value of {name}", leaf["value"]))
        components.append(Component(name, (leaf["service"],), effect=(effect,)))
    system = System(components, {slot: whole_number(slot, value) for slot, value in spec["base_slots"].items()})
    orders = list(spec["schedules"].values())
    system.members(name for order in orders for name in order)  # Raises for a name that does not exist.
    return ListedOrders(State.start(system), spec["query_provider"], orders)
