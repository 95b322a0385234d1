"""One battle: whose phase it is, which moves are legal, and who wins."""

import random
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

from agent_envs.envs.cardgame.combat import Aim, Combat, Event
from agent_envs.envs.cardgame.species import MAX_HP, STRIKING_USES, TEAM_SIZE, Fish, Team

ACTION_LIMIT = 63
GUESS_DAMAGE = 50
TEAM_HP = TEAM_SIZE * MAX_HP


class Guess(NamedTuple):
    """A species named for an enemy slot. An empty species passes."""

    slot: int
    species: str


PASS = Guess(0, "")


class Move(NamedTuple):
    """The slot of the fish that acts, whether it uses its skill, and the slots that it chooses on each side."""

    fish: int
    skill: bool
    mate: int | None = None
    enemy: int | None = None


class Record(NamedTuple):
    """A phase that was played. All of it is public except `move.mate`.

    A guess's `kind` is `pass`, `right` or `wrong`. `survivors` are the other side's slots that lived through an action.
    """

    seat: int
    move: Guess | Move
    kind: str
    aims: Sequence[Aim] = ()
    events: Sequence[Event] = ()
    survivors: tuple[int, ...] = ()


class Battle:
    """The whole state, hidden parts included. `play` trusts that its move is legal.

    Stage 1 has no guess phases. `idle_guesses` keeps those of stage 2 in which nothing is left to guess.
    """

    def __init__(self, teams: Sequence[Team], stage: int = 2, seed: int = 0, *, idle_guesses: bool = True) -> None:
        self.stage = stage
        self.seed = seed
        self.idle_guesses = idle_guesses
        self.teams = [[Fish(seat, slot, name) for slot, name in enumerate(team)] for seat, team in enumerate(teams)]
        self.history: list[Record] = []
        self.actions = 0
        self.winner: int | None = None
        self.forfeited = False
        self.count_living()
        self.start_turn(0)

    @cached_property
    def dice(self) -> random.Random:
        return random.Random(self.seed)

    def roll(self) -> float:
        """The next dodge roll."""
        return self.dice.random()

    def count_living(self) -> None:
        """Bring `living` (fish) and `slots` (their numbers) up to date with the hit points."""
        self.living = [[fish for fish in team if fish.hp > 0] for team in self.teams]
        self.slots = [tuple([fish.slot for fish in team]) for team in self.living]

    def start_turn(self, seat: int) -> None:
        self.turn = seat
        self.guessing = self.stage == 2 and (self.idle_guesses or bool(self.hidden_slots(1 - seat)))

    def hidden_slots(self, seat: int) -> list[int]:
        """The slots of this seat that can be guessed."""
        return [fish.slot for fish in self.living[seat] if not fish.revealed]

    def hp(self, seat: int) -> tuple[int, ...]:
        """A side's hit points as both sides see them: 0 when dead."""
        return tuple([fish.hp if fish.hp > 0 else 0 for fish in self.teams[seat]])

    def damage(self, seat: int) -> int:
        """The hit points that this seat's enemy has lost, by whatever cause."""
        return TEAM_HP - sum(self.hp(1 - seat))

    def score(self, seat: int) -> float:
        return 0.7 * (self.winner == seat) + 0.3 * self.damage(seat) / TEAM_HP

    def attacks(self, fish: Fish) -> tuple[Move, ...]:
        """The legal normal attacks of a living fish."""
        return _moves(fish.slot, False, _NO_CHOICE, self.slots[1 - fish.seat])

    def skills(self, fish: Fish) -> tuple[Move, ...]:
        """The legal uses of a living fish's skill."""
        skill = fish.skill
        mates = enemies = _NO_CHOICE
        if skill == "guard":
            mates = self.slots[fish.seat]
        elif skill in ("infight", "mend", "share"):
            mates = tuple([slot for slot in self.slots[fish.seat] if slot != fish.slot])
        if skill == "bite" or (skill == "mend" and fish.uses < STRIKING_USES):
            enemies = self.slots[1 - fish.seat]
        elif skill == "hunt":
            prey = self.living[1 - fish.seat]
            lowest = min(enemy.hp for enemy in prey)
            enemies = tuple([enemy.slot for enemy in prey if enemy.hp == lowest])
        return _moves(fish.slot, True, mates, enemies)

    def moves(self) -> list[Move]:
        """Every legal action of the seat whose turn it is."""
        return [move for fish in self.living[self.turn] for move in self.attacks(fish) + self.skills(fish)]

    def play(self, move: Guess | Move) -> None:
        if isinstance(move, Guess):
            self._guess(move)
        else:
            self._act(move)

    def forfeit(self, seat: int) -> None:
        self.winner, self.forfeited = 1 - seat, True

    def _guess(self, guess: Guess) -> None:
        seat = self.turn
        target = self.teams[1 - seat][guess.slot]
        if not guess.species or target.revealed:
            record = Record(seat, PASS, "pass")
        elif target.species == guess.species:
            record = Record(seat, guess, "right")
            target.revealed = True
            for fish in self.teams[1 - seat]:
                fish.hp = max(0, fish.hp - GUESS_DAMAGE)
            self.count_living()
            if not self.living[1 - seat]:
                self.winner = seat
        else:
            record = Record(seat, guess, "wrong")
            for fish in self.teams[seat]:  # Upstream's penalty of 0 damage, which only lifts the dead to 0.
                fish.hp = max(0, fish.hp)
        self.history.append(record)
        self.guessing = False

    def _act(self, move: Move) -> None:
        seat, other = self.turn, 1 - self.turn
        fish = self.teams[seat][move.fish]
        mate = None if move.mate is None else self.teams[seat][move.mate]
        enemy = None if move.enemy is None else self.teams[other][move.enemy]
        combat = Combat(self.living, self.roll)
        kind = combat.attack(fish, enemy) if enemy and not move.skill else combat.use_skill(fish, mate, enemy)
        if any(fish.hp <= 0 for team in self.living for fish in team):
            self.count_living()
        self.history.append(Record(seat, move, kind, combat.aims, combat.events, self.slots[other]))
        self.actions += 1
        if self.actions == ACTION_LIMIT:
            self.winner = 0 if self._standing(0) > self._standing(1) else 1
        elif not self.living[other]:
            self.winner = seat
        elif not self.living[seat]:
            self.winner = other
        self.start_turn(other)

    def _standing(self, seat: int) -> tuple[int, int, int]:
        hp = self.hp(seat)
        return len(self.living[seat]), sum(hp), max(hp)


_NO_CHOICE: tuple[int | None, ...] = (None,)


@cache
def _moves(fish: int, skill: bool, mates: tuple[int | None, ...], enemies: tuple[int | None, ...]) -> tuple[Move, ...]:
    return tuple(Move(fish, skill, mate, enemy) for mate in mates for enemy in enemies)
