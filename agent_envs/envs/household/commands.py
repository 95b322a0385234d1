"""Reads a command under the corrected rules: a plain equivalent is accepted, and anything else is explained."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agent_envs.core.errors import Rejected
from agent_envs.core.text import excerpt
from agent_envs.envs.household.game import Dialect, Place
from agent_envs.envs.household.world import KNIVES, NOTHING_HAPPENS, World

_MAX_LENGTH = 200
_ARTICLES = ("a", "an", "the")
_DRESSING = " \t\r\n.!\"'`*<>[]“”"
# A remark after a whole command. One with a number may name another place or thing, so it is not dropped.
_REMARK = re.compile(r"(?<=\d)[*`]*(?:\. | \(| [-–—#] )\D*\Z")
_NAME = r"([a-z]+(?: \d+)?)"
_INTO = "(?:in/on|on/in|in|on|to|into|onto|inside)"
_FORMS = {
    verb: re.compile(pattern.replace("NAME", _NAME))
    for verb, pattern in {
        "look": "look(?: around)?",
        "inventory": "(?:check )?inventory|inv|i",
        "help": "help",
        "go": "(?:go to|goto|go|walk to|move to) NAME",
        "open": "open NAME",
        "close": "(?:close|shut) NAME",
        "take": "(?:take|pick up|get|grab) NAME(?: (?:from|out of|off) NAME)?",
        "put": f"(?:put|place|move) NAME {_INTO} NAME",
        "clean": "(?:clean|wash|rinse) NAME (?:with|using|in|at) NAME",
        "heat": "heat NAME (?:with|using|in|on|at) NAME",
        "cool": "(?:cool|chill) NAME (?:with|using|in|at) NAME",
        "slice": "(?:slice|cut) NAME (?:with|using) NAME",
        "use": "(?:use|turn on|switch on) NAME",
        "examine": "(?:examine|inspect|look at) NAME",
    }.items()
}


class Reading(NamedTuple):
    """The admissible command that was meant, or else the reason why there is none."""

    command: str = ""
    reason: str = ""


class _Impossible(Exception):
    """Says what stands in the way, using only what the agent can see from where it is."""


def command_forms(dialect: Dialect) -> str:
    """Every command, for instructions and error messages."""
    return (
        "go to PLACE, open PLACE, close PLACE, take THING from PLACE, "
        f"{dialect.verb} THING {dialect.preposition} PLACE, clean THING with PLACE, heat THING with PLACE, "
        "cool THING with PLACE, slice THING with KNIFE, use LAMP, examine PLACE, examine THING, inventory, look"
    )


def interpret(text: str, world: World) -> Reading:
    """What a command that is not literally admissible asks for. Raises `Rejected` if it has no known form."""
    if len(text) <= _MAX_LENGTH:
        words = re.sub(r"(?<=[a-z])_?(?=\d)", " ", text.lower()).strip(_DRESSING).split()
        plain = " ".join(word for word in words if word not in _ARTICLES)
        if (command := _REMARK.sub("", plain)) in world.admissible:
            return Reading(command)
        for verb, form in _FORMS.items():
            if match := form.fullmatch(plain):
                try:
                    command = _spelled_out(world, verb, *match.groups(""))
                except _Impossible as obstacle:
                    return Reading(reason=str(obstacle))
                if command in world.admissible:
                    return Reading(command)
    forms = command_forms(world.game.dialect)
    raise Rejected(
        "invalid_action", f"{NOTHING_HAPPENS} {excerpt(text)!r} is not a command. The commands are: {forms}."
    )


def _spelled_out(world: World, verb: str, first: str = "", second: str = "") -> str:
    match verb:
        case "look" | "inventory" | "help":
            return verb
        case "go":
            place = _place(world, first)
            _require(place not in world.here, f"You are already at the {place.name}.")
            return f"go to {place.name}"
        case "open" | "close":
            place = _place_here(world, first)
            _require(place.openable, f"The {place.name} does not open or close.")
            is_open = world.accessible(place)
            _require(is_open == (verb == "close"), f"The {place.name} is already {'open' if is_open else 'closed'}.")
            return f"{verb} {place.name}"
        case "take":
            return _take(world, first, second)
        case "put":
            thing, place = _held(world, first), _open_place_here(world, second)
            command = world.put_command(thing, place.name)
            _require(command in world.admissible, f"The {thing} does not go in or on the {place.name}.")
            return command
        case "slice":
            knife, thing = _held(world, second), _in_sight(world, first)
            _require(world.game.kinds[knife] in KNIVES, f"The {knife} is not a knife.")
            command = f"slice {thing} with {knife}"
            _require(command in world.admissible, f"The {thing} cannot be sliced here.")
            return command
        case "use":
            usable = _named(first, [world.held, *(place.name for place in world.here)]) or _in_sight(world, first)
            _require(f"use {usable}" in world.admissible, f"Only lamps are used in this way, not the {usable}.")
            return f"use {usable}"
        case "examine":
            if _named(first, world.game.places):
                return f"examine {_place_here(world, first).name}"
            return f"examine {_held(world, first)}"
        case _:
            thing, place = _held(world, first), _place_here(world, second)
            _require(place.treatment == verb, f"The {place.name} does not {verb} things.")
            _require(thing in world.game.allows[verb], f"You cannot {verb} the {thing}.")
            return f"{verb} {thing} with {place.name}"


def _take(world: World, thing_name: str, place_name: str) -> str:
    places = [_open_place_here(world, place_name)] if place_name else _open_places(world)
    _require(not world.held, f"You are already carrying the {world.held}, and can carry only one thing.")
    thing = _named(thing_name, (thing for place in places for thing in world.contents[place.name]))
    _require(thing, f"You see no {thing_name} {f'at the {places[0].name}' if place_name else 'here'}.")
    _require(thing in world.game.allows["take"], f"The {thing} cannot be picked up.")
    sources = [place.name for place in places if thing in world.contents[place.name]]
    _require(len(sources) == 1, f"Say where to take it from: {' or '.join(sources)}.")
    return f"take {thing} from {sources[0]}"


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise _Impossible(reason)


def _named(name: str, candidates: Iterable[str]) -> str:
    """The candidate with this name, or "". The number may be left out where that leaves no doubt."""
    matches = sorted({candidate for candidate in candidates if name in (candidate, candidate.rpartition(" ")[0])})
    _require(len(matches) <= 1, f"Say which {name} you mean: {' or '.join(matches)}.")
    return matches[0] if matches else ""


def _place(world: World, name: str) -> Place:
    place = _named(name, world.game.places)
    _require(place, f"This room has no place called {name}.")
    return world.game.places[place]


def _place_here(world: World, name: str) -> Place:
    place = _place(world, _named(name, (place.name for place in world.here)) or name)
    _require(place in world.here, f"You are not at the {place.name}.")
    return place


def _open_place_here(world: World, name: str) -> Place:
    place = _place_here(world, name)
    _require(world.accessible(place), f"The {place.name} is closed.")
    return place


def _open_places(world: World) -> list[Place]:
    return [place for place in world.here if world.accessible(place)]


def _in_sight(world: World, name: str) -> str:
    thing = _named(name, (thing for place in _open_places(world) for thing in world.contents[place.name]))
    _require(thing, f"You see no {name} here.")
    return thing


def _held(world: World, name: str) -> str:
    _require(_named(name, [world.held]), f"You are not carrying the {name}.")
    return world.held
