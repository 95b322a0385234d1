"""The eleven species, and one fish of them in play."""

from typing import Literal, NamedTuple

MAX_HP = 400
TEAM_SIZE = 4
SHELLS = 3
#: How many uses of a turtle's or clownfish's skill also strike.
STRIKING_USES = 3

Passive = Literal["counter", "deflect", "dodge", "regrow", "explode", "shell", "sting"]
Skill = Literal["splash", "surge", "infight", "bite", "guard", "hunt", "mend", "share"]


class Species(NamedTuple):
    atk: int
    passive: Passive
    skill: Skill


SPECIES = {
    "spray": Species(200, "counter", "splash"),
    "flame": Species(200, "counter", "infight"),
    "eel": Species(200, "deflect", "surge"),
    "sunfish": Species(200, "deflect", "infight"),
    "barracuda": Species(100, "dodge", "bite"),
    "mobula": Species(100, "dodge", "guard"),
    "octopus": Species(100, "regrow", "guard"),
    "whiteshark": Species(100, "regrow", "hunt"),
    "hammerhead": Species(100, "explode", "hunt"),
    "turtle": Species(100, "shell", "mend"),
    "clownfish": Species(100, "sting", "share"),
}
ALL_SPECIES = tuple(SPECIES)
#: Both teams of every AgentBench match, in slot order.
CLASSIC = ALL_SPECIES[:TEAM_SIZE]

Team = tuple[str, ...]


class Fish:
    """A fish's state. `hp` can be negative, and `wound` is the damage counted towards a deflector's next bonus."""

    def __init__(self, seat: int, slot: int, species: str) -> None:
        self.seat = seat
        self.slot = slot
        self.species = species
        self.base_atk, self.passive, self.skill = SPECIES[species]
        self.hp = MAX_HP
        self.revealed = False
        self.wound = 0
        self.guard = self.mend = self.share = False
        self.shells = SHELLS
        self.uses = 0

    @property
    def atk(self) -> int:
        return self.base_atk + 15 if self.passive == "explode" and self.hp < 80 else self.base_atk

    def copy(self) -> "Fish":
        twin = object.__new__(Fish)
        vars(twin).update(vars(self))
        return twin
