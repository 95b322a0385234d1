"""Our player: it deduces the enemy's species, and tries each action against a few line-ups that fit."""

from collections import Counter

from agent_envs.envs.cardgame.battle import PASS, Battle, Guess, Move
from agent_envs.envs.cardgame.clues import possible_teams
from agent_envs.envs.cardgame.combat import DEFLECT_BONUS, GUARD_BONUS, INFIGHT_BONUS, WOUND_PER_BONUS
from agent_envs.envs.cardgame.players import Player, greedy_move
from agent_envs.envs.cardgame.species import Fish, Team

#: Each round keeps this many of the best actions, and plays each out once more.
_FINALISTS = (None, 8, 4, 3, 2)
_LOOKAHEAD = 11
_WORTH_OF_A_FISH = 60
_WORTH_OF_A_WIN = 300


class SearchPlayer(Player):
    """Guesses the likeliest species, and ranks actions by greedy play-outs."""

    def guess(self, battle: Battle) -> Guess:
        slots = battle.hidden_slots(1 - battle.turn)
        counts = Counter((slot, team[slot]) for team in self._enemy_teams(battle) for slot in slots)
        return Guess(*counts.most_common(1)[0][0]) if counts else PASS

    def act(self, battle: Battle) -> Move:
        teams = self._enemy_teams(battle)
        values = dict.fromkeys(battle.moves(), 0)
        ranked = list(values)
        for kept in _FINALISTS:
            world = _imagine(battle, self.rng.choice(teams))
            del ranked[kept or len(ranked) :]
            for move in ranked:
                values[move] += self._play_out(world, move)
            ranked.sort(key=values.__getitem__, reverse=True)
        return ranked[0]

    def _enemy_teams(self, battle: Battle) -> list[Team]:
        return possible_teams(battle.history, 1 - battle.turn, self.pool)

    def _play_out(self, world: Battle, move: Move) -> int:
        seat = world.turn
        battle = _without_guessing(world, [[fish.copy() for fish in team] for team in world.teams])
        battle.dice = self.rng
        battle.play(move)
        while battle.winner is None and len(battle.history) <= _LOOKAHEAD:
            battle.play(greedy_move(battle, self.rng))
        ours, theirs = (
            sum(battle.hp(side))
            + _WORTH_OF_A_FISH * len(battle.living[side])
            + _WORTH_OF_A_WIN * (battle.winner == side)
            for side in (seat, 1 - seat)
        )
        return ours - theirs


def _without_guessing(battle: Battle, teams: list[list[Fish]]) -> Battle:
    """A stage 1 battle between these fish, at the same point of the game."""
    world = Battle(((), ()), stage=1)
    world.teams, world.actions = teams, battle.actions
    world.count_living()
    world.start_turn(battle.turn)
    return world


def _imagine(battle: Battle, line_up: Team) -> Battle:
    """The battle as it would stand with this enemy line-up, rebuilt from the public record."""
    side = 1 - battle.turn
    enemies = [Fish(side, slot, name) for slot, name in enumerate(line_up)]
    for record in battle.history:
        if record.seat == side and isinstance(record.move, Move) and record.move.skill:
            fish = enemies[record.move.fish]
            fish.uses += 1
            fish.base_atk += {"infight": INFIGHT_BONUS, "guard": GUARD_BONUS}.get(fish.skill, 0)
        for kind, seat, slot, damage in record.events:
            if seat == side:
                enemies[slot].wound += damage
                enemies[slot].shells = max(0, enemies[slot].shells - (kind == "reduce"))
    for fish, hp in zip(enemies, battle.hp(side), strict=True):
        fish.hp = hp
        if fish.passive == "deflect":
            bonuses, fish.wound = divmod(fish.wound, WOUND_PER_BONUS)
            fish.base_atk += DEFLECT_BONUS * bonuses
    ours = battle.teams[battle.turn]
    return _without_guessing(battle, [ours, enemies] if side else [enemies, ours])
