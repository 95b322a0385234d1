"""The chat that AgentBench v0.2 sends to a model, built from its own prompt file."""

import ast
import json
from collections.abc import Sequence

from agent_envs.core.chat import Message
from agent_envs.core.data import agentbench_file
from agent_envs.core.errors import InputError, SetupError
from agent_envs.core.upstream import literal, syntax_tree
from agent_envs.envs.cardgame.battle import Battle, Guess, Move, Record
from agent_envs.envs.cardgame.matches import Match

PROMPTS_FILE = agentbench_file(
    "src/server/tasks/card_game/AI/prompt/en.py",
    "0e625f4660e9796a0c4fdb5ae7e2673df86aaa2dc2cc1f0b737af59b4a3df60c",
    paper=True,
)
CLIENT_FILE = agentbench_file(
    "src/server/tasks/card_game/AI/client.py",
    "c87b0f8370a1871cdc840a23c1aa1d2465abadbf78d1af2b3c621b8f5d812181",
    paper=True,
)

_KINDS = {"normalattack": "Normal", "aoe": "AOE", "infight": "Infight", "crit": "Crit", "subtle": "Subtle"}


def upstream_chat(match: Match, battle: Battle, seat: int, answers: Sequence[tuple[int, Message]]) -> list[Message]:
    """The conversation of the current phase: upstream keeps one for guesses and one for actions.

    `answers` are the model's replies, each with the number of phases played before it. Every call repeats the rules,
    and a reply that failed is left out.
    """
    opening = [_user(_rules(match, battle, seat)), {"role": "assistant", "content": _acknowledgement()}]
    past = Battle(match.teams, battle.stage, battle.seed, idle_guesses=battle.idle_guesses)
    chat: list[Message] = []
    for number, (point, answer) in enumerate(answers, 1):
        for record in battle.history[len(past.history) : point]:
            past.play(record.move)
        if past.guessing == battle.guessing:
            chat += opening
            next_point = answers[number][0] if number < len(answers) else len(battle.history)
            if next_point > point and battle.history[point].kind != "pass":
                chat += _user(_question(past, seat)), answer
    return [*chat, *opening, _user(_question(battle, seat))]


def _user(text: str) -> Message:
    return {"role": "user", "content": text}


def _acknowledgement() -> str:
    for node in ast.walk(syntax_tree(CLIENT_FILE)):
        match node:
            case ast.Tuple(elts=[ast.Name(id="system"), ast.Constant(value=str(text))]):
                return text
    raise SetupError(f"{CLIENT_FILE.location} is not upstream's file. Delete it so that it is fetched again.")


def _rules(match: Match, battle: Battle, seat: int) -> str:
    descriptions = literal(PROMPTS_FILE, "fish_description")
    if missing := [name for name in match.pool if name not in descriptions]:
        raise InputError(f"Upstream's prompts do not describe {', '.join(missing)}. Use them with split dev or test.")
    ours, theirs = ({name: descriptions[name] for name in names} for names in (match.teams[seat], match.pool))
    if battle.guessing:
        return _filled("GUESS_PROMPT", ours, theirs, literal(PROMPTS_FILE, "guess_format"))
    guess_rule = literal(PROMPTS_FILE, "GUESS_RULE") if battle.stage == 2 else ""
    return _filled("ACTION_PROMPT", guess_rule, ours, theirs, literal(PROMPTS_FILE, "action_format"))


def _filled(template: str, *values: object) -> str:
    return str(literal(PROMPTS_FILE, template) % values)


def _question(battle: Battle, seat: int) -> str:
    actions = {record.seat: record for record in battle.history if isinstance(record.move, Move)}
    ours, theirs = actions.get(seat), actions.get(1 - seat)
    if not battle.guessing:
        return _filled("action_prompt", json.dumps(_state(battle, seat)), _summary(ours), _summary(theirs))
    guesses = [(r.move.slot, r.kind) for r in battle.history if r.seat == seat and isinstance(r.move, Guess)]
    tried = {slot for slot, kind in guesses if kind != "pass"}
    passives = {
        f"Position: {slot}": kind.capitalize()
        for record in (ours, theirs)
        for kind, side, slot, _ in (record.events if record else ())
        if side != seat and kind not in ("hit", "splash")
    }
    return _filled(
        "guess_prompt",
        bool(guesses) and guesses[-1][1] == "right",
        [str(slot) for slot in battle.slots[1 - seat] if slot not in tried],
        _summary(theirs) | {"SKILL_TYPE": _KINDS[theirs.kind] if theirs else "None"},
        json.dumps(passives),
    )


def _summary(record: Record | None) -> dict[str, str]:
    if record is None or isinstance(record.move, Guess):
        return dict.fromkeys(("ACTION_FISH", "ATK", "TARGET"), "None")
    struck = [(slot, damage) for seat, slot, damage in record.aims if seat != record.seat]
    damage = struck[0][1] if struck else 0
    return {"ACTION_FISH": str(record.move.fish), "ATK": str(damage), "TARGET": str([slot for slot, _ in struck])}


def _state(battle: Battle, seat: int) -> dict[str, list[dict[str, str]]]:
    return {
        label: [
            {
                "POSITION": str(fish.slot),
                "ID": fish.species if side == seat or fish.revealed else "unknown",
                "HP": str(max(0, fish.hp)),
                "ATK": str(fish.atk) if side == seat else "unknown",
            }
            for fish in battle.teams[side]
        ]
        for label, side in (("You", seat), ("Enemy", 1 - seat))
    }
