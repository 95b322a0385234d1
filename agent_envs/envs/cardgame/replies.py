"""Replies as JSON objects, and the moves that they stand for."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from agent_envs.core.actions import Action, Call, Param, Syntax
from agent_envs.core.errors import Rejected
from agent_envs.envs.cardgame.battle import PASS, Battle, Guess, Move
from agent_envs.envs.cardgame.species import ALL_SPECIES, Fish, Team

_INNERMOST_OBJECT = re.compile(r"\{[^{}]*+\}")
_PAPER_OBJECT = re.compile(r"\{[^}]*+\}?")
_NO_GUESS = ("null", "none", "pass", "")
_PAPER_SLOT_NAMES = {"0": 1, "1": 2, "2": 3}


def _load(span: str) -> dict[str, Any] | None:
    """A JSON object, which models also write as Python would."""
    for text in (span, span.replace("'", '"').replace("None", "null")):
        try:
            return dict(json.loads(text, strict=False))
        except (ValueError, RecursionError):
            continue
    return None


@dataclass(frozen=True)
class JsonObject(Syntax):
    """A flat JSON object that has `key`, anywhere in the reply. Keys that are no argument are ignored."""

    key: str
    form: str

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        if self.key not in text.lower():
            return []
        spans = [span for span in dict.fromkeys(_INNERMOST_OBJECT.findall(text)) if self.key in span.lower()]
        objects = [{name.lower(): value for name, value in found.items()} for found in map(_load, spans) if found]
        if spans and not objects:
            raise Rejected("invalid_format", "The object is not valid JSON.")
        return [self._arguments(found, params) for found in objects if self.key in found]

    def _arguments(self, found: dict[str, Any], params: Sequence[Param]) -> dict[str, Any]:
        if not params[0].required and str(found[self.key]).lower() in _NO_GUESS:
            return {}
        return {param.name: found.get(param.name) for param in params}

    def write(self, arguments: Mapping[str, Any]) -> str:
        return json.dumps(arguments or {self.key: None}, ensure_ascii=False)

    def template(self, params: Sequence[Param]) -> str:
        return self.form


ACT = Action(
    "act",
    "In an action phase: a normal attack, or a skill (active). target_position is the slot of the enemy or the "
    "friend that it is aimed at; skills that strike every enemy and choose no friend ignore it.",
    JsonObject(
        "pick_fish", '{"pick_fish": "<your species>", "action": "<normal or active>", "target_position": <0-3>}'
    ),
    (
        Param("pick_fish", "The species of one of your living fish.", choices=ALL_SPECIES),
        Param("action", "A normal attack, or the fish's skill.", choices=("normal", "active")),
        Param("target_position", "The target's slot, 0 to 3.", "integer", required=False),
        Param("enemy_position", "For the turtle's skill only: the enemy slot to strike.", "integer", required=False),
    ),
)
GUESS = Action(
    "guess",
    "In a guess phase: name the species in an enemy slot, or pass by naming none.",
    JsonObject("guess_type", '{"guess_type": "<species>", "target_position": <0-3>} or {"guess_type": null}'),
    (
        Param("guess_type", "The species. Leave it out to pass.", required=False, choices=ALL_SPECIES),
        Param("target_position", "The slot of a living, hidden enemy, 0 to 3.", "integer", required=False),
    ),
)


def to_call(move: Guess | Move, species: str) -> Call:
    """The call for a move. `species` is that of the fish that acts."""
    if isinstance(move, Guess):
        return Call(GUESS.name, {"guess_type": move.species, "target_position": move.slot} if move.species else {})
    slots = [slot for slot in (move.mate, move.enemy) if slot is not None] or [0]
    arguments = {"pick_fish": species, "action": "active" if move.skill else "normal"}
    return Call(ACT.name, arguments | dict(zip(("target_position", "enemy_position"), slots, strict=False)))


@cache
def guesses_at(slot: int, pool: Team) -> tuple[Guess, ...]:
    return tuple(Guess(slot, name) for name in pool)


def to_move(call: Call, battle: Battle, paper: bool) -> Guess | Move:
    """The legal move that a call makes for the seat whose turn it is. Raises `Rejected`."""
    if (call.name == GUESS.name) != battle.guessing:
        raise _illegal("This is a guess phase: guess or pass." if battle.guessing else "This is an action phase.")
    return _to_guess(call.arguments, battle, paper) if battle.guessing else _to_action(call.arguments, battle)


def _to_guess(arguments: Mapping[str, Any], battle: Battle, paper: bool) -> Guess:
    if "guess_type" not in arguments:
        return PASS
    enemy = 1 - battle.turn
    slots = battle.slots[enemy] if paper else battle.hidden_slots(enemy)
    if arguments.get("target_position") not in slots:
        raise _illegal(f"target_position must be a living, hidden enemy: one of {battle.hidden_slots(enemy)}.")
    return Guess(arguments["target_position"], arguments["guess_type"])


def _to_action(arguments: Mapping[str, Any], battle: Battle) -> Move:
    team = battle.living[battle.turn]
    for fish in team:
        if fish.species == arguments["pick_fish"]:
            break
    else:
        raise _illegal(f"pick_fish must be one of your living fish: {', '.join(fish.species for fish in team)}.")
    moves = battle.skills(fish) if arguments["action"] == "active" else battle.attacks(fish)
    if not moves:
        raise _illegal(f"The skill of your {fish.species} needs a living mate.")
    target, second = arguments.get("target_position"), arguments.get("enemy_position")
    if second is None and fish.skill == "mend":  # This skill has two targets, and upstream's grammar only one.
        second = min(battle.living[1 - battle.turn], key=lambda enemy: enemy.hp).slot
    for move in moves:
        if move.mate is None:
            if move.enemy in (None, target):
                return move
        elif move.mate == target and move.enemy in (None, second):
            return move
    raise _illegal(_targets_of(fish, moves))


def _targets_of(fish: Fish, moves: Sequence[Move]) -> str:
    mates = sorted({move.mate for move in moves if move.mate is not None})
    enemies = sorted({move.enemy for move in moves if move.enemy is not None})
    needs = f"one of your own slots {mates}" if mates else f"one of the enemy slots {enemies}"
    also = f", and enemy_position one of the enemy slots {enemies}" if mates and enemies else ""
    return f"For this action of your {fish.species}, target_position must be {needs}{also}."


def _illegal(reason: str) -> Rejected:
    return Rejected("invalid_action", reason)


def read_paper(reply: str, battle: Battle, pool: Team) -> Call:
    """As upstream: the first `{...}` that is valid JSON and a legal move."""
    rejection = Rejected("invalid_format", "The reply has no JSON object.")
    for found in _paper_objects(reply):
        try:
            call = _paper_guess(found, pool) if battle.guessing else _paper_action(found, battle)
            to_move(call, battle, paper=True)
        except Rejected as illegal:
            rejection = illegal
        except (KeyError, ValueError):
            rejection = _illegal("The object lacks a key of this phase, or has a value that is not allowed.")
        else:
            return call
    raise rejection


def _paper_objects(reply: str) -> Iterator[dict[str, Any]]:
    for span in dict.fromkeys(_PAPER_OBJECT.findall(reply)):
        try:
            yield json.loads(span.replace("'", '"'))
        except (ValueError, RecursionError):
            continue


def _paper_guess(found: dict[str, Any], pool: Team) -> Call:
    if found["guess_type"] is None:
        return to_call(PASS, "")
    if found["guess_type"] not in pool:
        raise _illegal(f"guess_type must be one of {', '.join(pool)}.")
    return to_call(Guess(int(str(found["target_position"])), found["guess_type"]), "")


def _paper_action(found: dict[str, Any], battle: Battle) -> Call:
    species, action = found["pick_fish"], found["action"]
    if action not in ("normal", "active"):
        raise _illegal("action must be normal or active.")
    if action == "normal" and isinstance(species, str) and species in _PAPER_SLOT_NAMES:
        species = battle.teams[battle.turn][_PAPER_SLOT_NAMES[species]].species
    arguments = {"pick_fish": species, "action": action, "target_position": int(str(found["target_position"]))}
    if "enemy_position" in found:
        arguments["enemy_position"] = int(str(found["enemy_position"]))
    return Call(ACT.name, arguments)
