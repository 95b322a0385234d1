"""The topics of hidden facts, with their answers and categories."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True, eq=False)
class Term:
    """A word that a question can try. It is true of the answers in `covers`, and neither way of those `unsettled`."""

    names: tuple[str, ...]
    covers: frozenset[str]
    unsettled: frozenset[str] = frozenset()
    is_answer: bool = False
    #: The answers and categories directly under a category.
    members: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.names[0]


@dataclass(frozen=True, eq=False)
class Topic:
    """One kind of fact. Answers of an `owned` topic belong to the main character, as in "her aunt"."""

    name: str
    answers: tuple[Term, ...]
    categories: tuple[Term, ...]
    traits: tuple[Term, ...]
    forms: tuple[str, ...]
    owned: bool


def read_table(name: str) -> dict[str, Any]:
    """A TOML file of this package."""
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def without_article(name: str) -> str:
    """The noun of "a noun"."""
    return name.removeprefix("a ").removeprefix("an ")


@cache
def topics() -> dict[str, Topic]:
    """Every topic by name."""
    return {name: _topic(name, table) for name, table in read_table("vocabulary.toml").items()}


def _topic(name: str, table: dict[str, Any]) -> Topic:
    known: dict[str, Term] = {}

    def covered(members: Iterable[str]) -> frozenset[str]:
        return frozenset(answer for member in members for answer in known[member].covers)

    for synonyms, entries in table["categories"].items():
        members = [tuple(entry.split("|")) for entry in entries]
        for names in members:
            known.setdefault(names[0], Term(names, frozenset(names[:1]), is_answer=True))
        first_names = tuple(names[0] for names in members)
        category = Term(tuple(synonyms.split("|")), covered(first_names), members=first_names)
        known[category.name] = category
    traits = [Term(tuple(table["names"].split("|")), covered(known))]
    for synonyms, trait in table["traits"].items():
        traits.append(Term(tuple(synonyms.split("|")), covered(trait["yes"]), covered(trait.get("unsettled", ()))))
    answers = tuple(term for term in known.values() if term.is_answer)
    categories = tuple(term for term in known.values() if not term.is_answer)
    return Topic(name, answers, categories, tuple(traits), tuple(table["forms"]), table.get("owned", False))
