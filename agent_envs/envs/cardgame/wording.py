"""The rules and the battle as one seat reads them. Nothing here prints an enemy's secrets."""

from functools import cache, lru_cache

from agent_envs.envs.cardgame.battle import ACTION_LIMIT, Battle, Guess, Record
from agent_envs.envs.cardgame.combat import Event
from agent_envs.envs.cardgame.species import SPECIES, STRIKING_USES, Fish, Team

_BASICS = f"""\
You play Aquawar, a battle between two teams of four fish in slots 0 to 3. The fish of a team are of four different \
species. Each starts with 400 hp and never has more. You see the enemy's hp, but not its species or atk.
The sides take turns. In your action phase one of your living fish makes a normal attack, which strikes one enemy for \
half its atk, or uses its skill. You cannot pass it, and every target must be alive. Fractions are rounded down.
A strike is direct damage. Damage from passives, sharing and infighting is indirect. A fish's mates are the other \
living fish of its team. A fish at 0 hp or less dies when the phase ends; until then it counts as living.
You win when no enemy is left. If an action wipes out both teams, the side that made it wins. After {ACTION_LIMIT} \
actions in all, the side with more living fish wins, then the one with more total hp, then the one with the healthiest \
fish, then the one that moved second.
Your score is 0.7 for a win, plus 0.3 times the share of its 1600 hp that the enemy has lost by the end."""
_GUESSING = """
Before each action phase you have a guess phase: name the species of one living, hidden enemy, or pass. A right guess \
reveals that fish and takes 50 hp from every enemy fish; this sets off no passive and cannot be reduced. A wrong guess \
costs nothing. The enemy guesses yours likewise. What its fish do, and how they take damage, are your clues."""
_NO_IDLE_GUESSES = " The phase is skipped when no living enemy is hidden."

_DODGES = "it has a 30% chance to avoid any damage, direct or indirect"
_PASSIVES = {
    "counter": "when a strike leaves one of its mates below 120 hp, the attacker takes 30 damage. Each such fish "
    "counters, never for itself; reports name the fish that was struck",
    "deflect": "when struck while it has mates, it takes 70% of the damage, and they split 30%. It gains 40 atk for "
    "every 200 damage that it takes, direct or indirect",
    "dodge": _DODGES,
    "regrow": "it heals 20 hp after any damage, direct or indirect, that leaves it above 0 hp",
    "explode": "when its own hp is left at 0 or less by a strike, the attacker takes 40 damage. It has 15 more atk "
    "while below 80 hp",
    "shell": f"its shells cancel the first 3 damages, direct or indirect. After that {_DODGES}",
    "sting": "when a strike leaves it below 120 hp, the attacker takes 30 damage, reported as a counter",
}
_SKILLS = {
    "splash": "strikes every enemy for 70",
    "surge": "strikes every enemy for 35% of its atk",
    "infight": "deals 75 damage to the mate in target_position, which may die of it, and gains 140 atk for good",
    "bite": "strikes one enemy for 120",
    "guard": "guards itself or a mate (target_position): the next strike that lands on that fish deals 30%. The user "
    "gains 20 atk for good",
    "hunt": "strikes an enemy with the lowest hp (target_position) for 120% of its own atk, or 140% if that enemy "
    "is below 160 hp",
    "mend": "gives the mate in target_position mend: it heals 20 hp after the next strike that lands and that it "
    "survives. The first 3 uses also strike one enemy for 120: the one with the lowest hp, unless you add "
    '"enemy_position": <0-3>',
    "share": "gives the mate in target_position share: it takes 70% of the next strike that lands while it has mates, "
    "and they split 30%. The first 3 uses also strike every enemy for 35",
}
_BUFFS = "\nGuard, mend and share do not stack, and the other side is not told which fish gets them."

_KINDS = {
    "normalattack": "made a normal attack",
    "aoe": "used an area skill",
    "infight": "used infight",
    "crit": "used a single-target skill",
    "subtle": "used a skill that deals no damage",
}
_EVENTS = {
    "hit": "{} took {}",
    "splash": "{} took {} indirectly",
    "deflect": "{} spread damage to its mates",
    "counter": "the strike on {} was countered",
    "reduce": "{} reduced or avoided damage",
    "heal": "{} healed",
    "explode": "{} exploded",
}


@cache
def rules(stage: int, idle_guesses: bool) -> str:
    if stage == 1:
        return _BASICS
    return _BASICS + _GUESSING + ("" if idle_guesses else _NO_IDLE_GUESSES)


@cache
def bestiary(pool: Team) -> str:
    """The species that may be in play, in alphabetical order so that it hints at no line-up."""
    lines = ["Both teams are drawn from these species:"]
    for name in sorted(pool):
        atk, passive, skill = SPECIES[name]
        lines.append(f"- {name} ({atk} atk). Passive: {_PASSIVES[passive]}. Skill: {_SKILLS[skill]}.")
    return "\n".join(lines) + (
        _BUFFS if any(SPECIES[name].skill in ("guard", "mend", "share") for name in pool) else ""
    )


def report(record: Record, reader: int) -> str:
    """One phase, in a line."""
    move, ours = record.move, record.seat == reader
    if isinstance(move, Guess):
        who = "You" if ours else "The enemy"
        if record.kind == "pass":
            return f"{who} made no guess."
        return f"{who} guessed {move.species} for {_name(1 - record.seat, move.slot, reader)}: {record.kind}."
    text = f"{'Your' if ours else 'Enemy'} slot {move.fish} {_KINDS[record.kind]}"
    if not record.aims:
        return f"{text}."
    events = ", ".join([_event(event, reader) for event in record.events])
    return f"{text} for {record.aims[0][2]}: {events}."


@lru_cache(maxsize=2048)
def _event(event: Event, reader: int) -> str:
    kind, seat, slot, damage = event
    return _EVENTS[kind].format(_name(seat, slot, reader), damage)


def _name(seat: int, slot: int, reader: int) -> str:
    return f"{'your' if seat == reader else 'enemy'} slot {slot}"


def board(battle: Battle, reader: int) -> str:
    """Both teams, a fish to a line."""
    lines = ["Your fish:", *map(_own_fish, battle.teams[reader]), "Enemy fish:"]
    for fish in battle.teams[1 - reader]:
        name = fish.species if fish.revealed else "hidden"
        lines.append(f"{fish.slot}: {name}, {fish.hp} hp" if fish.hp > 0 else f"{fish.slot}: {name}, dead")
    return "\n".join(lines)


def _own_fish(fish: Fish) -> str:
    if fish.hp <= 0:
        return f"{fish.slot}: {fish.species}, dead"
    line = f"{fish.slot}: {fish.species}, {fish.hp} hp, {fish.atk} atk"
    if fish.revealed:
        line += ", revealed"
    if fish.guard or fish.mend or fish.share:
        line += "".join(f", has {buff}" for buff in ("guard", "mend", "share") if getattr(fish, buff))
    if fish.passive == "shell":
        line += f", shells left: {fish.shells}"
    if fish.skill in ("mend", "share"):
        line += f", skill strikes left: {max(0, STRIKING_USES - fish.uses)}"
    return line


def prompt(battle: Battle) -> str:
    """What the seat whose turn it is must do."""
    if not battle.guessing:
        return f"Action phase (action {battle.actions + 1} of at most {ACTION_LIMIT}): attack or use a skill."
    slots = battle.hidden_slots(1 - battle.turn)
    return (
        f"Guess phase: guess one of the enemy slots {slots}, or pass." if slots else "Guess phase: you can only pass."
    )


def ending(battle: Battle, reader: int) -> str:
    if battle.winner is None:
        return "The battle ends here, without a win for you."
    if battle.forfeited:
        return "The enemy forfeits. You win." if battle.winner == reader else "You forfeit."
    return "You win." if battle.winner == reader else "You lose."
