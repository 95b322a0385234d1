"""The reference solution: find the thing, treat it, deliver it."""

import copy
from collections.abc import Collection, Iterable, Iterator

from agent_envs.core.errors import NoReference
from agent_envs.envs.household.catalogue import USUAL_FURNITURE
from agent_envs.envs.household.game import TREATMENTS, Goal, Place
from agent_envs.envs.household.world import World


def next_command(world: World, known: Collection[str]) -> str:
    """The next step towards the goal. It reads the contents of the `known` places only, and searches the others."""
    goal, held = world.goal, world.held
    if world.won:
        return "look"
    if not held:
        return _fetch(world, known)
    if not _suits(world, held):
        fitting = (
            place for place in world.game.places.values() if (place.kind, world.game.kinds[held]) in world.game.fits
        )
        return _put(world, _nearest(world, fitting))
    if goal.family == "look":
        lamps = {place: thing for place, thing in _things(world, known) if world.game.kinds[thing] == goal.target}
        if not lamps:
            return _search(world, known, goal.target)
        place = _nearest(world, lamps)
        return _at(world, place, f"use {lamps[place]}")
    if not world.satisfies(held):
        place = _nearest(world, (place for place in world.game.places.values() if place.treatment == goal.family))
        return _at(world, place, f"{goal.family} {held} with {place.name}")
    return _put(world, _destination(world, known))


def solves(world: World, goal: Goal, rounds: int) -> bool:
    """Whether `goal` is not yet met, and a search from here meets it within so many rounds."""
    trial = copy.deepcopy(world)
    trial.goal = goal
    if trial.won:
        return False
    try:
        for _ in range(rounds):
            trial.run(next_command(trial, trial.seen))
            if trial.won:
                return True
    except NoReference:
        pass
    return False


def _things(world: World, known: Collection[str]) -> Iterator[tuple[Place, str]]:
    for name, place in world.game.places.items():
        if name in known:
            for thing in world.contents[name]:
                yield place, thing


def _suits(world: World, thing: str) -> bool:
    game, goal = world.game, world.goal
    verbs = ("take", goal.family) if goal.family in TREATMENTS else ("take",)
    return game.kinds[thing] == goal.thing and all(thing in game.allows[verb] for verb in verbs)


def _fetch(world: World, known: Collection[str]) -> str:
    destination = _destination(world, known).name if world.goal.quantity > 1 else ""
    delivered = world.contents[destination] if destination in known else ()
    sources = {
        place: thing for place, thing in _things(world, known) if _suits(world, thing) and thing not in delivered
    }
    if not sources:
        return _search(world, known, world.goal.thing)
    place = _nearest(world, sources)
    return _inside(world, place, f"take {sources[place]} from {place.name}")


def _search(world: World, known: Collection[str], kind: str) -> str:
    """Look in the next unknown place, starting with those where such a thing usually is."""
    usual = USUAL_FURNITURE.get(kind, ())
    unknown = [place for name, place in world.game.places.items() if name not in known]
    unknown.sort(key=lambda place: (place.kind not in usual, bool(place.treatment), place.openable))
    place = _nearest(world, unknown)
    return _inside(world, place, f"examine {place.name}")


def _destination(world: World, known: Collection[str]) -> Place:
    """The place of the goal's kind that is known to be closest to completion."""
    targets = [place for place in world.game.places.values() if place.kind == world.goal.target]
    progress = [
        sum(map(world.satisfies, world.contents[place.name])) if place.name in known else 0 for place in targets
    ]
    return _nearest(world, (place for place, count in zip(targets, progress, strict=True) if count == max(progress)))


def _nearest(world: World, places: Iterable[Place]) -> Place:
    place = min(places, key=lambda place: place.location != world.location, default=None)
    if place is None:
        raise NoReference("This game cannot be won: something that its goal needs is not in the house.")
    return place


def _put(world: World, place: Place) -> str:
    return _inside(world, place, world.put_command(world.held, place.name))


def _inside(world: World, place: Place, command: str) -> str:
    return _at(world, place, command if world.accessible(place) else f"open {place.name}")


def _at(world: World, place: Place, command: str) -> str:
    return command if place.location == world.location else f"go to {place.name}"
