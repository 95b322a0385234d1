"""Builds a `Game` from the three texts of a game.tw-pddl file. Nothing in them is evaluated."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from agent_envs.core.errors import InputError
from agent_envs.core.text import excerpt, well_formed
from agent_envs.envs.household.dialects import appliances, read_grammar, without_comments
from agent_envs.envs.household.game import FAMILY_NAMES, TREATMENTS, Game, Goal, Place

_BANNER = "-= Welcome to TextWorld, ALFRED! =-"

_ATOM = re.compile(r"\(([^()]*+)\)")
_CONNECTIVE = re.compile(r"\(\s*+([^\s()]++)\s*+(?=\()")
_ALLOWS = {"take": "pickupable", "use": "toggleable", "slice": "sliceable"} | {
    verb: f"{verb}able" for verb in TREATMENTS
}
_STATES = {"isclean": "clean", "ishot": "hot", "iscool": "cool", "istoggled": "on", "issliced": "sliced"}

_Facts = defaultdict[str, list[list[str]]]


def read_game(domain: str, grammar: str, problem: str) -> Game:
    """Raises `InputError` for rules, wording or a goal that ALFWorld does not have, or for a broken problem."""
    treatments = appliances(domain)
    dialect, sentence = read_grammar(grammar)
    initial, has_goal, goal = without_comments(well_formed(problem)).partition("(:init")[2].partition("(:goal")
    if not has_goal:
        raise InputError("pddl_problem needs an :init section and then a :goal section.")
    facts: _Facts = defaultdict(list)
    for atom in _ATOM.findall(initial):
        if arguments := atom.split():
            facts[arguments.pop(0)].append(arguments)
    if facts["holds"]:
        raise InputError("pddl_problem must start with the agent's hands empty.")
    try:
        names = _names(facts)
        kinds = {names[thing]: _kind(kind) for thing, kind in sorted(facts["objecttype"])}
        places = _places(facts, names, treatments)

        def having(predicate: str) -> frozenset[str]:
            return frozenset([names[entity] for (entity,) in facts[predicate]])

        ((_, start),) = facts["atlocation"]
        return Game(
            places=places,
            kinds=kinds,
            contents=_contents(facts["inreceptacle"], names, places, kinds),
            allows={verb: having(predicate) for verb, predicate in _ALLOWS.items()},
            fits={(_kind(place), _kind(thing)) for place, thing in facts["cancontain"]},
            positions=frozenset([(names[thing], names[location]) for thing, location in facts["objectatlocation"]]),
            states=frozenset((thing, state) for predicate, state in _STATES.items() for thing in having(predicate)),
            opened=having("opened"),
            vessels=_contents(facts["inreceptacleobject"], names, having("isreceptacleobject"), kinds),
            start=names[start],
            goal=_goal(goal.partition("(:metric")[0]),
            sentence=sentence,
            dialect=dialect,
            banner=_BANNER,
        )
    except KeyError as error:
        raise InputError(f"pddl_problem gives no type or no location for {excerpt(error.args[0])!r}.") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            "pddl_problem needs one atLocation fact, and the right number of arguments in each."
        ) from error


def _kind(pddl_type: str) -> str:
    return pddl_type.removesuffix("type")


def _names(facts: _Facts) -> dict[str, str]:
    """The shown name of each identifier. Among those with one base name, the last in sorted order is number 1."""
    identifiers = {
        identifier
        for predicate, rows in facts.items()
        if predicate not in ("cancontain", "distance")
        for arguments in rows
        for identifier in arguments
    }
    names = {}
    counts: Counter[str] = Counter()
    for identifier in sorted(identifiers, reverse=True):
        base, numbered, _ = identifier.partition("_bar_")
        if numbered:
            base += "basin" if "basin" in identifier else ""
            counts[base] += 1
            names[identifier] = f"{base} {counts[base]}"
        else:
            names[identifier] = identifier
    return names


def _places(facts: _Facts, names: dict[str, str], treatments: dict[str, str]) -> dict[str, Place]:
    kinds = {place: _kind(kind) for place, kind in facts["receptacletype"]}
    openable = {place for (place,) in facts["openable"]}
    places = (
        Place(names[place], kinds[place], names[location], place in openable, treatments.get(kinds[place], ""))
        for place, location in sorted(facts["receptacleatlocation"])
    )
    return {place.name: place for place in places}


def _contents(
    pairs: list[list[str]], names: dict[str, str], holders: Iterable[str], kinds: dict[str, str]
) -> dict[str, tuple[str, ...]]:
    inside: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for thing, holder in sorted(pairs):
        if thing != holder:  # Some games put a pan inside itself, which ALFWorld does not show.
            inside[names[holder]][names[thing]] = kinds[names[thing]]
    return {holder: tuple(inside.get(holder, ())) for holder in holders}


def _goal(text: str) -> Goal:
    """The goal whose conditions are exactly those in the text."""
    atoms = {" ".join(atom.split()) for atom in _ATOM.findall(text) if not atom.lstrip().startswith("?")}
    kinds = {subject: _kind(kind) for subject, _, kind in (atom.rpartition(" ") for atom in atoms)}
    thing = kinds.get("objecttype ?o") or kinds.get("objecttype ?o1", "")
    target = kinds.get("receptacletype ?r") or kinds.get("objecttype ?ot", "")
    others = [word for word in _CONNECTIVE.findall(text) if word not in ("and", "exists")]
    for family in FAMILY_NAMES:
        goal = Goal(family, thing, target)
        if atoms == _conditions(goal) and others == ["not"] * (goal.quantity - 1):
            return goal
    raise InputError(f"the :goal is none of ALFWorld's six types ({', '.join(FAMILY_NAMES.values())}).")


def _conditions(goal: Goal) -> set[str]:
    family, thing, target = goal
    if family == "look":
        lamp = {f"objecttype ?ot {target}type", "toggleable ?ot", "istoggled ?ot", "inreceptacle ?ot ?r"}
        return lamp | {"receptacleatlocation ?r ?l", "atlocation ?a ?l", f"objecttype ?o {thing}type", "holds ?a ?o"}
    conditions = {f"receptacletype ?r {target}type"}
    for variable in ("?o1", "?o2") if family == "two" else ("?o",):
        conditions |= {f"objecttype {variable} {thing}type", f"inreceptacle {variable} ?r"}
    if family == "two":
        conditions.add("= ?o1 ?o2")
    elif family in TREATMENTS:
        conditions |= {f"{family}able ?o", f"is{TREATMENTS[family][0]} ?o"}
    return conditions
