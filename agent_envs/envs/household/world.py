"""The rules of ALFWorld's text games: which commands are admissible, what they do and what they print."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Self

from agent_envs.envs.household.game import TREATMENTS, Game, Place

NOTHING_HAPPENS = "Nothing happens."
KNIVES = ("knife", "butterknife")

_MIDDLE_OF_ROOM = "You are in the middle of a room. Looking quickly around you, you see"

#: A method of `World` and its arguments.
_Move = tuple[Callable[..., str], tuple[Any, ...]]


def _joined(items: Sequence[str], article: str = "a ") -> str:
    if not items:
        return "nothing"
    if len(items) == 1:
        return article + items[0]
    return f"{article}{f', {article}'.join(items[:-1])}, and {article}{items[-1]}"


class World:
    """A game in progress. `admissible` always lists the commands that would do something."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.goal = game.goal
        self.location = game.start
        self.held = ""
        self.contents = dict(game.contents)
        self.positions = game.positions
        self.states = game.states
        self.opened = game.opened
        #: The places whose contents the agent has been shown.
        self.seen: set[str] = set()
        #: Pairs of a thing and a place that it was taken from and has not been put back in.
        self._removed: frozenset[tuple[str, str]] = frozenset()
        self._list_commands()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        clone = copy.copy(self)
        clone.contents, clone.seen = dict(self.contents), set(self.seen)
        return clone

    @property
    def introduction(self) -> str:
        game = self.game
        paragraphs = (game.banner, f"{_MIDDLE_OF_ROOM} {_joined(list(game.places))}.", game.sentence)
        return "\n\n".join(filter(None, paragraphs))

    @property
    def here(self) -> Sequence[Place]:
        return self.game.places_at.get(self.location, ())

    def accessible(self, place: Place) -> bool:
        return not place.openable or place.name in self.opened

    def run(self, command: str) -> str:
        """Carry out a command that is written exactly as in `admissible`, and return what the game prints."""
        if move := self._moves.get(command):
            text = move[0](self, *move[1])
        elif (place := self.game.routes.get(command)) and place.location != self.location:
            text = self._go(place)
        else:
            return NOTHING_HAPPENS
        self._list_commands()
        return text

    def satisfies(self, thing: str) -> bool:
        """Whether a thing is of the kind, and in the state, that the goal asks for."""
        family, kind, _ = self.goal
        return self.game.kinds[thing] == kind and (
            family not in TREATMENTS
            or ((thing, TREATMENTS[family][0]) in self.states and thing in self.game.allows[family])
        )

    @property
    def won(self) -> bool:
        goal, game = self.goal, self.game
        if goal.family == "look":
            return game.kinds.get(self.held) == goal.thing and any(
                game.kinds[thing] == goal.target and (thing, "on") in self.states
                for place in self.here
                for thing in self.contents[place.name]
            )
        for place in game.places.values():
            if place.kind == goal.target and sum(map(self.satisfies, self.contents[place.name])) >= goal.quantity:
                return True
        return False

    def _list_commands(self) -> None:
        game, held, location = self.game, self.held, self.location
        moves: dict[str, _Move] = {"inventory": (World._inventory, ()), "look": (World._look, ())}
        if game.dialect.help:
            moves["help"] = (World._help, ())
        for place in self.here:
            self._add_moves_at(place, moves)
        if held:
            moves[f"examine {held}"] = (World._describe, (held,))
            if game.kinds[held] in KNIVES:
                for thing in game.allows["slice"]:
                    if (thing, location) in self.positions:
                        moves[f"slice {thing} with {held}"] = (World._slice, (thing,))
        commands = [command for command, place in game.routes.items() if place.location != location]
        commands += moves
        commands.sort()
        self._moves = moves
        self.admissible = tuple(commands)

    def _add_moves_at(self, place: Place, moves: dict[str, _Move]) -> None:
        game, held, name = self.game, self.held, place.name
        accessible = self.accessible(place)
        moves[f"examine {name}"] = (World._view, (place,))
        if place.openable:
            moves[f"close {name}" if accessible else f"open {name}"] = (World._swing, (place,))
        usable = game.allows["use"]
        takeable = game.allows["take"] if accessible and not held else ()
        for thing in self.contents[name]:
            if thing in takeable:
                moves[f"take {thing} from {name}"] = (World._take, (thing, name))
            if thing in usable:
                moves[f"use {thing}"] = (World._use, (thing,))
        if held:
            if accessible and (place.kind, game.kinds[held]) in game.fits:
                moves[self.put_command(held, name)] = (World._put, (name,))
            if place.treatment and held in game.allows[place.treatment]:
                moves[f"{place.treatment} {held} with {name}"] = (World._treat, (place,))

    def put_command(self, thing: str, place: str) -> str:
        dialect = self.game.dialect
        return f"{dialect.verb} {thing} {dialect.preposition} {place}"

    def _go(self, place: Place) -> str:
        self.location = place.location
        spot = place.name if self.game.dialect.arrival_names_place else place.location
        return f"You arrive at {spot}. {self._view(place)}"

    def _view(self, place: Place) -> str:
        name = place.name
        if not self.accessible(place):
            return f"The {name} is closed."
        self.seen.add(name)
        things = _joined(self.contents[name])
        return (
            f"The {name} is open. In it, you see {things}." if place.openable else f"On the {name}, you see {things}."
        )

    def _swing(self, place: Place) -> str:
        self.opened ^= {place.name}
        if place.name in self.opened:
            return f"You open the {place.name}. {self._view(place)}"
        return f"You close the {place.name}."

    def _take(self, thing: str, place: str) -> str:
        self.held = thing
        self.contents[place] = tuple(other for other in self.contents[place] if other != thing)
        self.positions -= {(thing, self.location)}
        self._removed |= {(thing, place)}
        return f"You pick up the {thing} from the {place}."

    def _put(self, place: str) -> str:
        thing, self.held = self.held, ""
        self.contents[place] = tuple(sorted({thing, *self.contents[place]}, key=self.game.rank.__getitem__))
        self.positions |= {(thing, self.location)}
        self._removed -= {(thing, place)}
        return f"You {self.put_command(f'the {thing}', f'the {place}')}."

    def _treat(self, place: Place) -> str:
        gained, lost = TREATMENTS[place.treatment]
        self.states = (self.states | {(self.held, gained)}) - {(self.held, lost)}
        return f"You {place.treatment} the {self.held} using the {place.name}."

    def _use(self, thing: str) -> str:
        self.states |= {(thing, "on")}
        return f"You turn on the {thing}."

    def _slice(self, thing: str) -> str:
        self.states |= {(thing, "sliced")}
        return f"You sliced the {thing} with the {self.held}."

    def _describe(self, thing: str) -> str:
        if thing in self.game.vessels:
            return f"This is a normal {thing}. In it, you see {_joined(self.game.vessels[thing])}."
        words = " and ".join(state for state in ("hot", "cool", "clean") if (thing, state) in self.states)
        sliced = (thing, "sliced") in self.states
        if words and sliced:
            return f"This is a {words} sliced {thing}."
        if words:
            return f"This is a {'cold' if words == 'cool' else words} {thing}."
        if (thing, "on") in self.states:
            return f"This {thing} is on."
        return f"This is a sliced {thing}." if sliced else f"There's nothing special about {thing}."

    def _inventory(self) -> str:
        return f"You are carrying: a {self.held}." if self.held else "You are not carrying anything."

    def _look(self) -> str:
        names = [place.name for place in self.here]
        if not names:
            return f"{_MIDDLE_OF_ROOM} nothing."
        beside = [
            thing for thing, place in self._removed if place in names and (thing, self.location) in self.positions
        ]
        beside.sort(key=self.game.rank.__getitem__)
        return f"You are facing the {_joined(names, article='')}. Next to it, you see {_joined(beside)}."

    def _help(self) -> str:
        return self.game.dialect.help
