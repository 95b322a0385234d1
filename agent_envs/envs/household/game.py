"""A household task as read-only data. Places and things go by the names that the agent sees."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

#: The state that each treatment gives a thing, and the state that it takes away.
TREATMENTS = {"clean": ("clean", ""), "heat": ("hot", "cool"), "cool": ("cool", "hot")}

#: ALFWorld's names for the six types of task.
FAMILY_NAMES = {
    "place": "pick_and_place_simple",
    "clean": "pick_clean_then_place_in_recep",
    "heat": "pick_heat_then_place_in_recep",
    "cool": "pick_cool_then_place_in_recep",
    "look": "look_at_obj_in_light",
    "two": "pick_two_obj_and_place",
}


class Dialect(NamedTuple):
    """The wording in which ALFWorld's releases differ. An empty `help` means that there is no such command."""

    verb: str = "put"
    preposition: str = "in/on"
    arrival_names_place: bool = True
    help: str = ""


class Place(NamedTuple):
    """A receptacle. Several can share a location. An appliance has the `treatment` that it performs."""

    name: str
    kind: str
    location: str
    openable: bool
    treatment: str


class Goal(NamedTuple):
    """`thing` is a kind of thing; `target` is a kind of place, or in the family `look` a kind of lamp."""

    family: str
    thing: str
    target: str

    @property
    def quantity(self) -> int:
        return 2 if self.family == "two" else 1


@dataclass(frozen=True)
class Game:
    """A house at the start of an episode, and what to do in it."""

    #: In the order in which observations list them, as are the keys of `kinds`.
    places: Mapping[str, Place]
    kinds: Mapping[str, str]
    contents: Mapping[str, tuple[str, ...]]
    #: The things that allow each of take, clean, heat, cool, use and slice.
    allows: Mapping[str, Collection[str]]
    #: Pairs of a kind of place and a kind of thing that it takes.
    fits: Collection[tuple[str, str]]
    #: Pairs of a thing and a location. In official games these do not always agree with `contents`.
    positions: frozenset[tuple[str, str]]
    #: Pairs of a thing and one of clean, hot, cool, on and sliced.
    states: frozenset[tuple[str, str]]
    opened: frozenset[str]
    #: What is inside each thing that can hold others, such as a box.
    vessels: Mapping[str, tuple[str, ...]]
    start: str
    goal: Goal
    sentence: str
    dialect: Dialect
    banner: str

    @cached_property
    def places_at(self) -> dict[str, list[Place]]:
        places: dict[str, list[Place]] = {}
        for place in self.places.values():
            places.setdefault(place.location, []).append(place)
        return places

    @cached_property
    def routes(self) -> dict[str, Place]:
        """Where each `go to` command leads, in sorted order."""
        return {f"go to {name}": self.places[name] for name in sorted(self.places)}

    @cached_property
    def rank(self) -> dict[str, int]:
        """Each thing's position in lists."""
        return {thing: index for index, thing in enumerate(self.kinds)}
