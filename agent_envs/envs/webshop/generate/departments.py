"""The vocabulary of generated shops."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Department:
    """Kinds of product that share facets, option groups, accessories and a range of price caps."""

    name: str
    kinds: list[str]
    held_out_kinds: list[str]
    accessories: list[str]
    facets: dict[str, list[str]]
    options: dict[str, list[str]]
    prices: list[int]


@cache
def departments() -> list[Department]:
    tables = tomllib.loads(files(__package__).joinpath("departments.toml").read_text(encoding="utf-8"))
    return [Department(name, **table) for name, table in tables.items()]


@cache
def kinds(held_out: bool) -> list[tuple[Department, str]]:
    """What training tasks, or test tasks, ask for."""
    return [
        (department, kind)
        for department in departments()
        for kind in (department.held_out_kinds if held_out else department.kinds)
    ]
