"""Draws a house and a goal, and changes that goal in mid-episode."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from agent_envs.envs.household.catalogue import HELD_OUT, TRAINING, Room, Vocabulary, Ware
from agent_envs.envs.household.game import FAMILY_NAMES, TREATMENTS, Dialect, Game, Goal, Place
from agent_envs.envs.household.solver import solves
from agent_envs.envs.household.world import World


class _Difficulty(NamedTuple):
    rooms: int
    surfaces: int
    containers: int
    clutter: int
    #: The most things of the wanted kind beyond those that the goal needs.
    spares: int
    #: The chance that a thing is anywhere rather than where it usually is.
    misplaced: float


# Searching a whole house takes a round for each surface and two for each container: at most 25. Appliances start
# empty and are searched last. Taking and delivering two things takes 8 more, which stays within the 35 rounds.
_LEVELS = {
    1: _Difficulty(rooms=1, surfaces=4, containers=1, clutter=12, spares=1, misplaced=0.0),
    2: _Difficulty(rooms=1, surfaces=5, containers=3, clutter=16, spares=1, misplaced=0.15),
    3: _Difficulty(rooms=1, surfaces=6, containers=5, clutter=21, spares=1, misplaced=0.3),
    4: _Difficulty(rooms=2, surfaces=7, containers=7, clutter=27, spares=0, misplaced=0.45),
    5: _Difficulty(rooms=2, surfaces=7, containers=9, clutter=34, spares=0, misplaced=0.6),
}
_CORRECTIONS = ("Change of plan.", "Sorry, I asked for the wrong thing.", "Forget my earlier request.")


def generate(rng: random.Random, level: int, held_out: bool) -> Game:
    """A game whose goal is not met at the start and can be met by searching."""
    vocabulary, difficulty = (HELD_OUT if held_out else TRAINING), _LEVELS[level]
    rooms = rng.sample(vocabulary.rooms, difficulty.rooms)
    wares = {kind: ware for room in rooms for kind, ware in room.wares.items()}
    furniture = _furniture(rng, rooms, difficulty)
    appliances = [
        _place(rng.choice(kinds), 1, treatment=treatment) for treatment, kinds in vocabulary.appliances.items()
    ]
    places = {place.name: place for place in sorted(furniture + appliances, key=lambda place: place.kind)}
    lamps = rng.sample(vocabulary.lamps, 2)

    family = rng.choice(list(FAMILY_NAMES))
    wanted = rng.choice([kind for kind, ware in wares.items() if family not in TREATMENTS or family in ware.treatments])
    goal = Goal(family, wanted, lamps[0] if family == "look" else rng.choice(furniture).kind)

    stock = Counter(rng.choices([kind for kind in wares if kind != wanted], k=difficulty.clutter))
    stock[wanted] = goal.quantity + rng.randint(0, difficulty.spares)
    stock.update(lamps)
    kinds = {f"{kind} {number}": kind for kind in sorted(stock) for number in range(stock[kind], 0, -1)}
    contents: dict[str, tuple[str, ...]] = dict.fromkeys(places, ())
    surfaces = [place for place in furniture if not place.openable]
    elsewhere = [place for place in furniture if place.kind != goal.target]
    for thing, kind in kinds.items():
        spots = surfaces if kind in lamps else elsewhere if kind == wanted else furniture
        if kind in wares and rng.random() >= difficulty.misplaced:
            spots = [place for place in spots if place.kind in wares[kind].usual] or spots
        contents[rng.choice(spots).name] += (thing,)

    return Game(
        places=places,
        kinds=kinds,
        contents=contents,
        allows=_allows(kinds, wares),
        fits=set(product({place.kind for place in places.values()}, stock)),
        positions=frozenset((thing, place) for place, things in contents.items() for thing in things),
        states=frozenset(),
        opened=frozenset(),
        vessels={},
        start="",
        goal=goal,
        sentence=f"Your task is to: {_wording(rng, vocabulary, goal, places)}.",
        dialect=Dialect(),
        banner="",
    )


def correct_goal(rng: random.Random, world: World, rounds_left: int, held_out: bool) -> str | None:
    """Swap the goal's thing or its target for one that can still be reached. Returns the user's words."""
    game, goal = world.game, world.goal
    if goal.family == "look":
        targets = {game.kinds[lamp] for lamp in game.allows["use"]}
    else:
        targets = {place.kind for place in game.places.values() if not place.treatment}
    things = {game.kinds[thing] for thing in game.allows["take"]}
    goals = [goal._replace(target=target) for target in sorted(targets - {goal.target})]
    goals += [goal._replace(thing=thing) for thing in sorted(things - {goal.thing})]
    rng.shuffle(goals)
    for corrected in goals:
        if solves(world, corrected, rounds_left):
            world.goal = corrected
            wording = _wording(rng, HELD_OUT if held_out else TRAINING, corrected, game.places)
            return f"{rng.choice(_CORRECTIONS)} Your task is now to: {wording}."
    return None


def _place(kind: str, number: int, *, openable: bool = False, treatment: str = "") -> Place:
    name = f"{kind} {number}"
    return Place(name, kind, name, openable, treatment)


def _furniture(rng: random.Random, rooms: Sequence[Room], difficulty: _Difficulty) -> list[Place]:
    surfaces = [kind for room in rooms for kind in room.surfaces]
    containers = [kind for room in rooms for kind in room.containers]
    furniture = []
    for kinds, count in ((surfaces, difficulty.surfaces), (containers, difficulty.containers)):
        # No kind is drawn more than three times, so a house always has several.
        for kind, copies in Counter(rng.sample(kinds * 3, count)).items():
            furniture += [_place(kind, number, openable=kind in containers) for number in range(copies, 0, -1)]
    return furniture


def _allows(kinds: Mapping[str, str], wares: Mapping[str, Ware]) -> dict[str, set[str]]:
    allows: dict[str, set[str]] = {verb: set() for verb in ("take", "use", "slice", *TREATMENTS)}
    for thing, kind in kinds.items():
        for verb in ("take", *wares[kind].treatments) if kind in wares else ("use",):
            allows[verb].add(thing)
    return allows


def _wording(rng: random.Random, vocabulary: Vocabulary, goal: Goal, places: Mapping[str, Place]) -> str:
    encloses = any(place.openable for place in places.values() if place.kind == goal.target)
    return rng.choice(vocabulary.wordings[goal.family]).format(
        thing=goal.thing,
        a_thing=_with_article(goal.thing),
        target=goal.target,
        a_target=_with_article(goal.target),
        into="in" if encloses else "on",
    )


def _with_article(noun: str) -> str:
    return f"an {noun}" if noun.startswith(("a", "e", "i", "o", "hour")) else f"a {noun}"
