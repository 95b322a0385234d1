"""The engine, both upstream opponents and the PettingZoo face against games recorded from upstream's C++ logic."""

import gzip
import json
import random
from functools import cache

import pettingzoo
import pytest

import agent_envs  # noqa: F401
from agent_envs.envs.cardgame.battle import ACTION_LIMIT, PASS, Battle, Guess, Move
from agent_envs.envs.cardgame.clues import possible_teams
from agent_envs.envs.cardgame.players import GreedyPlayer, RandomPlayer, greedy_move
from agent_envs.envs.cardgame.species import ALL_SPECIES, CLASSIC
from support import shared

FILES = ["aquawar_golden", "aquawar_golden_extra"]


@cache
def games(name):
    with gzip.open(shared(f"reference/cardgame/{name}.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


def as_move(recorded, team):
    if recorded["kind"] in ("pass", "guess"):
        return Guess(recorded["target"], recorded["species"]) if recorded["kind"] == "guess" else PASS
    skill = recorded["kind"] == "skill"
    area = skill and team[recorded["fish"]] in ("spray", "eel", "clownfish")
    enemy = None if area else next(iter(recorded["enemies"]), None)
    return Move(recorded["fish"], skill, next(iter(recorded["allies"]), None), enemy)


def rolls(recorded):
    return [0.0 if dodged else 1.0 for dodged in reversed(recorded.get("dodges", []))]


def state(fish):
    buffs = 4 * fish.guard + 8 * fish.mend + 16 * fish.share
    return [fish.hp, fish.atk, fish.revealed, fish.wound, buffs, fish.shells, fish.uses]


@pytest.mark.parametrize("name", FILES)
def test_the_engine_reproduces_every_state_and_event(name):
    for game in games(name):
        battle = Battle(game["teams"])
        for recorded in game["moves"]:
            assert (battle.turn, battle.winner) == (recorded["seat"], None)
            move = as_move(recorded, game["teams"][battle.turn])
            assert isinstance(move, Guess) if battle.guessing else move in battle.moves()
            dodges = rolls(recorded)
            battle.roll = dodges.pop
            battle.play(move)
            assert [[state(fish) for fish in team] for team in battle.teams] == recorded["state"], game["seed"]
            if isinstance(move, Move):
                record = battle.history[-1]
                events = [list(event if event[0] in ("hit", "splash") else event[:3]) for event in record.events]
                assert (events, dodges) == (recorded["events"], []), game["seed"]
                assert [record.kind, list(map(list, record.aims))] == recorded["shown"]
        assert battle.winner == game["winner"]
        assert [battle.damage(0), battle.damage(1)] == game["damage"]
        assert (battle.actions == ACTION_LIMIT) == game["turn_limit"]
        for seat, team in enumerate(game["teams"]):
            assert tuple(team) in possible_teams(battle.history, seat, ALL_SPECIES), "a clue ruled out the truth"


def upstream_reply(move, team):
    if isinstance(move, Guess):
        return {"guess_type": move.species, "target_position": move.slot} if move.species else {"guess_type": None}
    target = move.enemy if move.mate is None else move.mate
    reply = {
        "pick_fish": team[move.fish],
        "action": "active" if move.skill else "normal",
        "target_position": target or 0,
    }
    return reply if None in (move.mate, move.enemy) else reply | {"enemy_position": move.enemy}


@pytest.mark.parametrize("name", FILES)
def test_the_pettingzoo_face_replays_them(name):
    for game in games(name):
        env = pettingzoo.make("aec", "agentbench/CardGame-v0", stage=game["stage"], teams=game["teams"], rules="paper")
        env.reset(seed=0)
        for recorded in game["moves"]:
            if game["stage"] == 1 and recorded["kind"] == "pass":
                continue
            agent, team = f"player_{recorded['seat']}", game["teams"][recorded["seat"]]
            assert env.agent_selection == agent
            env.seats[agent].battle.roll = rolls(recorded).pop
            env.step(json.dumps(upstream_reply(as_move(recorded, team), team)))
            assert not env.infos[agent]["rejected"], env.observe(agent)
            for seat, fishes in enumerate(recorded["state"]):
                assert env.infos[f"player_{seat}"]["hp"] == [max(0, fish[0]) for fish in fishes]
        for seat, agent in enumerate(env.possible_agents):
            won = seat == game["winner"]
            assert env.terminations[agent] and env.infos[agent]["success"] is won
            assert env.rewards[agent] == pytest.approx(0.7 * won + 0.3 * game["damage"][seat] / 1600)


def test_the_opponents_play_as_upstreams_did():
    greedy_actions = 0
    for game in games("aquawar_baseline_games"):
        battle = Battle([CLASSIC, CLASSIC])
        kinds = {"baseline1": RandomPlayer, "baseline2": GreedyPlayer}
        players = [kinds[name](CLASSIC, random.Random(0)) for name in game["players"]]
        for recorded in game["moves"]:
            move, player = as_move(recorded, CLASSIC), players[battle.turn]
            if isinstance(player, GreedyPlayer) and battle.guessing:
                assert player.guess(battle) == move
            elif isinstance(player, GreedyPlayer):
                assert any(greedy_move(battle, player.rng) == move for _ in range(200))
                greedy_actions += 1
            elif battle.guessing:
                assert move.species in ("", player.guess(battle).species)
            else:
                assert any(player.act(battle) == move for _ in range(2000))
            battle.play(move)
        assert battle.winner == game["winner"]
    assert greedy_actions == 283
