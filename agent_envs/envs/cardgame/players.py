"""Upstream's two opponents. Their slot picks come from our seed, where upstream reads the clock."""

import random
from operator import attrgetter

from agent_envs.envs.cardgame.battle import PASS, Battle, Guess, Move
from agent_envs.envs.cardgame.species import ALL_SPECIES, CLASSIC, Team

_UPSTREAM_SEED = 42
_GREEDY_GUESSES = ALL_SPECIES[:9]
_HP = attrgetter("hp")


class Player:
    """Plays one seat of one battle. It reads only what that seat may see."""

    def __init__(self, pool: Team, rng: random.Random) -> None:
        self.pool = pool
        self.rng = rng

    def guess(self, battle: Battle) -> Guess:
        raise NotImplementedError

    def act(self, battle: Battle) -> Move:
        raise NotImplementedError

    def choose(self, battle: Battle) -> Guess | Move:
        return self.guess(battle) if battle.guessing else self.act(battle)

    def take_turn(self, battle: Battle) -> None:
        """Play the current phase."""
        battle.play(self.choose(battle))


class _UpstreamPlayer(Player):
    def __init__(self, pool: Team, rng: random.Random) -> None:
        super().__init__(pool, rng)
        self.guess_rng = random.Random(_UPSTREAM_SEED)


class RandomPlayer(_UpstreamPlayer):
    """Upstream's baseline1."""

    def guess(self, battle: Battle) -> Guess:
        return Guess(self.rng.choice(battle.slots[1 - battle.turn]), self.guess_rng.choice(CLASSIC))

    def act(self, battle: Battle) -> Move:
        fish = self.rng.choice(battle.living[battle.turn])
        # A sign bug upstream keeps a revealed fish from using its skill.
        skills = () if fish.revealed or self.rng.random() < 0.3 else battle.skills(fish)
        return self.rng.choice(skills or battle.attacks(fish))


class GreedyPlayer(_UpstreamPlayer):
    """Upstream's baseline2."""

    def guess(self, battle: Battle) -> Guess:
        slots = battle.hidden_slots(1 - battle.turn)
        if not slots:
            return PASS
        found = [fish.species for fish in battle.teams[1 - battle.turn] if fish.revealed]
        slot = self.guess_rng.choice(slots)
        return Guess(slot, self.guess_rng.choice([name for name in _GREEDY_GUESSES if name not in found]))

    def act(self, battle: Battle) -> Move:
        return greedy_move(battle, self.rng)


def greedy_move(battle: Battle, rng: random.Random) -> Move:
    """Finish off the weakest enemy, or else use the best skill, or else hit back."""
    team, enemies = battle.living[battle.turn], battle.living[1 - battle.turn]
    top_atk = max([fish.atk for fish in team])
    strongest = rng.choice([fish.slot for fish in team if fish.atk == top_atk])
    weakest = min(enemies, key=_HP)
    if top_atk * 0.5 >= weakest.hp:
        return Move(strongest, False, None, weakest.slot)
    slots = {fish.species: fish.slot for fish in team}
    if len(enemies) > 1:
        for name in ("spray", "eel"):
            if name in slots:
                return Move(slots[name], True)
    for name in ("barracuda", "whiteshark", "hammerhead"):
        if name in slots:
            return Move(slots[name], True, None, weakest.slot)
    last = next((record.move.fish for record in reversed(battle.history) if isinstance(record.move, Move)), None)
    targets = battle.slots[1 - battle.turn]
    return Move(strongest, False, None, last if last in targets else rng.choice(targets))
