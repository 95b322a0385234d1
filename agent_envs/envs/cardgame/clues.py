"""What the public record says about the enemy's species."""

from collections.abc import Sequence
from itertools import pairwise, product

from agent_envs.envs.cardgame.battle import Guess, Record
from agent_envs.envs.cardgame.species import ALL_SPECIES, CLASSIC, SHELLS, SPECIES, TEAM_SIZE, Team


def _having(*traits: str) -> frozenset[str]:
    return frozenset(name for name, species in SPECIES.items() if species.passive in traits or species.skill in traits)


_DEFLECTORS = _having("deflect")
_REGROWERS = _having("regrow")
_EVADERS = _having("dodge", "shell")
_USERS = {
    "infight": _having("infight"),
    "crit": _having("bite", "hunt", "mend"),
    "subtle": _having("guard", "mend", "share"),
}


def possible_teams(history: Sequence[Record], enemy: int, pool: Team) -> list[Team]:
    """The line-ups of seat `enemy` that no clue rules out. The true one is always among them."""
    clues = _Clues(enemy, pool)
    for record in history:
        clues.read(record)
    choices = ([name for name in pool if name in suspects] for suspects in clues.suspects)
    return [team for team in product(*choices) if len(set(team)) == TEAM_SIZE]


class _Clues:
    def __init__(self, enemy: int, pool: Team) -> None:
        self.enemy = enemy
        self.suspects = [set(pool) for _ in range(TEAM_SIZE)]
        self.evasions = [0] * TEAM_SIZE
        #: Whether an enemy may have given a mate share or mend, which look like deflect and regrow.
        self.may_share = self.may_mend = False

    def read(self, record: Record) -> None:
        move = record.move
        if isinstance(move, Guess):
            if record.seat != self.enemy and record.kind == "right":
                self.suspects[move.slot] &= {move.species}
            elif record.seat != self.enemy:
                self.suspects[move.slot].discard(move.species)
            return
        if record.seat == self.enemy:
            self._read_action(record, self.suspects[move.fish])
        for slot in range(TEAM_SIZE):
            if events := [
                (kind, damage) for kind, seat, at, damage in record.events if (seat, at) == (self.enemy, slot)
            ]:
                self._read_passives(record, slot, events)

    def _read_action(self, record: Record, suspects: set[str]) -> None:
        damage = record.aims[0][2] if record.aims else 0
        if record.kind == "normalattack":
            suspects &= _having("guard").union(CLASSIC) if damage >= 100 else set(ALL_SPECIES).difference(CLASSIC)
            return
        if record.kind == "aoe":
            suspects &= {35: {"clownfish"}, 70: {"spray", "eel"}}.get(damage, {"eel"})
        else:
            suspects &= _USERS[record.kind]
        self.may_share |= "clownfish" in suspects
        self.may_mend |= "turtle" in suspects

    def _read_passives(self, record: Record, slot: int, events: list[tuple[str, int]]) -> None:
        suspects = self.suspects[slot]
        kinds = [kind for kind, _ in events]
        hurt = any(damage for _, damage in events)
        for (kind, _), following in pairwise(events):
            if kind == "reduce" and following in (("hit", 0), ("splash", 0)):
                suspects &= _EVADERS
                self.evasions[slot] += 1
        if hurt and self.evasions[slot] < SHELLS:
            suspects.discard("turtle")
        if "explode" in kinds:
            suspects &= {"hammerhead"}
        if "heal" in kinds and not self.may_mend:
            suspects &= _REGROWERS
        elif "heal" not in kinds and hurt and record.seat != self.enemy and slot in record.survivors:
            suspects -= _REGROWERS
        if "deflect" in kinds and not self.may_share:
            suspects &= _DEFLECTORS
        elif "deflect" not in kinds and "hit" in kinds and set(record.survivors) - {slot}:
            suspects -= _DEFLECTORS
