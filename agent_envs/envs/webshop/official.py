"""WebShop's own products and goals, and users' files in the same formats."""

import hashlib
import itertools
import random
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from agent_envs.core.data import DataFile, fingerprint
from agent_envs.core.errors import InputError
from agent_envs.core.files import read_records
from agent_envs.core.lazy import LazyTasks
from agent_envs.envs.webshop.goals import NO_CAP, Goal, Task, with_price_cap
from agent_envs.envs.webshop.store import Store, open_store


def _drive_file(name: str, drive_id: str, sha256: str) -> DataFile:
    url = f"https://drive.usercontent.google.com/download?id={drive_id}&export=download&confirm=t"
    return DataFile(f"webshop/{name}", url, sha256)


HUMAN_GOALS = _drive_file(
    "items_human_ins.json",
    "14Kb5SPBk_jfdLZ_CDBNitW98QLDlKR5O",
    "cf78667548a71786e1d9049c24b802e48e1084ad4bb021cae56ce1f6d96954a3",
)
SMALL_CATALOGUE = (
    _drive_file(
        "items_shuffle_1000.json",
        "1EgHdxQ_YxqIQlvvq5iKlCrkEKR6-j0Ib",
        "30a4765c3a327af72d9a9a95a6b2486d516f0fa1d3ecd83681901ce82a21b269",
    ),
    _drive_file(
        "items_ins_v2_1000.json",
        "1IduG0xl544V_A_jv3tHXC0kyFi7PnyBu",
        "f88a36314a397b53b3d9c3fa5878e5f7b26d35019a51ec83fbedeca61a948f6f",
    ),
)
FULL_CATALOGUE = (
    _drive_file(
        "items_shuffle.json",
        "1A2whVgOO0euk5O13n2iYDM0bQRkkRduB",
        "2ef591d65df3af89e972ab72468eb82cbf124d876552d9f3678667edd620a6c8",
    ),
    _drive_file(
        "items_ins_v2.json",
        "1s2j6NgHljiZzQNL3veZaAiyW_qDEgBNi",
        "1d36af476bdb8f82a5da62bd8acdabe54cd8de2fa84010d37da5c4890feb447e",
    ),
)
#: AgentBench's splits, as places in the shuffled list of human goals.
FULL_SPLITS = {"train": slice(1000, 12000), "dev": slice(200, 280), "test": slice(0, 200)}
SMALL_SPLITS = ("small", "small-test")

_SHUFFLE_SEED = 233
_ONE_TEST_PRODUCT_IN = 5
_MAX_SYNTHETIC_GOALS = 1_000_000


class _Entry(NamedTuple):
    """A goal whose product has not been read yet. With no `price_cap`, one is drawn and added to the instruction."""

    family: Literal["human", "synthetic"]
    asin: str
    number: int
    instruction: str
    attributes: Sequence[str]
    options: Sequence[tuple[str, str]]
    price_cap: float | None = None


def _tasks(store: Store, entries: Mapping[str, _Entry]) -> Mapping[str, Task]:
    def load(entry: _Entry) -> Task:
        target = store.catalogue.product(entry.number)
        goal = Goal(entry.family, entry.instruction, target, entry.attributes, entry.options, entry.price_cap or NO_CAP)
        return Task(goal if entry.price_cap else with_price_cap(goal), store.catalogue)

    return LazyTasks(entries, load)


def catalogue_files(split: str) -> tuple[DataFile, DataFile]:
    """The products and attributes that a split shops among."""
    return FULL_CATALOGUE if split in FULL_SPLITS else SMALL_CATALOGUE


def load_split(split: str) -> Mapping[str, Task]:
    """The tasks of one of `FULL_SPLITS` or `SMALL_SPLITS`."""
    goals = HUMAN_GOALS.fetch()
    return _split_tasks(split, _official_store(split), goals, fingerprint([goals]))


@lru_cache(maxsize=8)
def _split_tasks(split: str, store: Store, goals: Path, version: str) -> Mapping[str, Task]:
    human = _shuffled(_human_entries(goals, store))
    if split in FULL_SPLITS:
        return _tasks(store, dict(list(human.items())[FULL_SPLITS[split]]))
    entries = human | _shuffled(_synthetic_entries(store))
    testing = split == "small-test"
    return _tasks(store, {task_id: entry for task_id, entry in entries.items() if _held_out(entry.asin) == testing})


def load_own(path: Path, split: str) -> Mapping[str, Task]:
    """A file of goals for the catalogue of `split`, or a folder that holds a catalogue of its own."""
    if path.is_dir():
        return _load_folder(path)
    store = _official_store(split)
    records = list(read_records(path))
    if any("instruction_text" in record for _, record in records):
        return _tasks(store, {f"goal-{n}": _listed_entry(*record, store) for n, record in enumerate(records)})
    return _tasks(store, _shuffled(_human_entries(path, store, all_in_catalogue=True)))


def _load_folder(folder: Path) -> Mapping[str, Task]:
    products, attributes, goals = (_only(folder, f"items_{name}*.json") for name in ("shuffle", "ins", "human_ins"))
    if products is None:
        raise InputError(f"{folder} has no items_shuffle*.json, the list of products.")
    store = open_store(products, attributes)
    human = _shuffled(_human_entries(goals, store)) if goals else {}
    return _tasks(store, human | _shuffled(_synthetic_entries(store)))


def _only(folder: Path, pattern: str) -> Path | None:
    found = sorted(folder.glob(pattern))
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one catalogue to a folder.")
    return found[0] if found else None


def _official_store(split: str) -> Store:
    products, attributes = catalogue_files(split)
    return open_store(products.fetch(), attributes.fetch())


def _held_out(asin: str) -> bool:
    return hashlib.sha256(asin.encode()).digest()[0] % _ONE_TEST_PRODUCT_IN == 0


def _shuffled(entries: list[_Entry]) -> dict[str, _Entry]:
    """Each goal under its place in upstream's order."""
    random.Random(_SHUFFLE_SEED).shuffle(entries)
    return {f"{entry.family}-{place}": entry for place, entry in enumerate(entries)}


def _human_entries(path: Path, store: Store, *, all_in_catalogue: bool = False) -> list[_Entry]:
    entries = []
    for asin, records in (pair for _, table in read_records(path) for pair in table.items()):
        place = f"{path}, {asin}"
        if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
            raise InputError(
                f"{place}: expected a list of instructions under each ASIN, as in items_human_ins.json. "
                "To use products of your own, pass their folder."
            )
        number = _product_number(asin, place, store) if all_in_catalogue else store.number(asin)
        if number is None:
            continue
        for record in records:
            if attributes := _strings(record, "instruction_attributes", place):
                options = [("", value) for value in _strings(record, "instruction_options", place)]
                instruction = _text(record, "instruction", place).strip(".")
                entries.append(_Entry("human", asin, number, instruction, attributes, options))
    return sorted(entries, key=lambda entry: entry.number)


def _synthetic_entries(store: Store) -> list[_Entry]:
    entries = []
    for number, instruction, attributes in store.templates():
        product = store.catalogue.product(number)
        groups = [[(group, value) for value in values] for group, values in sorted(product.options.items())]
        for options in itertools.product(*groups):
            wishes = ", and ".join([f"{group}: {value}" for group, value in options])
            text = f"{instruction} with {wishes}" if wishes else instruction
            entries.append(_Entry("synthetic", product.asin, number, text, attributes, options))
            if len(entries) > _MAX_SYNTHETIC_GOALS:
                raise InputError(f"The catalogue has more than {_MAX_SYNTHETIC_GOALS:,} synthetic goals, the limit.")
    return entries


def _listed_entry(place: str, record: dict[str, Any], store: Store) -> _Entry:
    """A goal as upstream's server holds it, with its cap already drawn."""
    asin, cap, options = _text(record, "asin", place), record.get("price_upper"), record.get("goal_options")
    if isinstance(cap, bool) or not isinstance(cap, int | float) or not cap > 0:
        raise InputError(f"{place}: price_upper must be a positive number.")
    product = asin, _product_number(asin, place, store)
    wishes = _text(record, "instruction_text", place), _strings(record, "attributes", place)
    if isinstance(options, dict):
        return _Entry("synthetic", *product, *wishes, [(name, _text(options, name, place)) for name in options], cap)
    return _Entry("human", *product, *wishes, [("", value) for value in _strings(record, "goal_options", place)], cap)


def _product_number(asin: str, place: str, store: Store) -> int:
    number = store.number(asin)
    if number is None:
        raise InputError(f"{place}: the catalogue has no product {asin!r}. Pass split='test' for the full catalogue.")
    return number


def _text(record: dict[str, Any], name: str, place: str) -> str:
    if not isinstance(value := record.get(name), str):
        raise InputError(f"{place}: {name} must be text.")
    return value


def _strings(record: dict[str, Any], name: str, place: str) -> list[str]:
    if not isinstance(values := record.get(name), list) or not all(isinstance(value, str) for value in values):
        raise InputError(f"{place}: {name} must be a list of strings.")
    return values
