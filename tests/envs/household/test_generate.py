"""Generated houses: solvable by searching, not by shortcuts, and with a held-out vocabulary."""

import copy
import dataclasses
import random
import re
from collections import Counter

import gymnasium as gym
import pytest

from agent_envs import testing
from agent_envs.envs.household.catalogue import HELD_OUT, TRAINING
from agent_envs.envs.household.game import FAMILY_NAMES
from agent_envs.envs.household.generate import generate
from agent_envs.envs.household.solver import next_command
from agent_envs.envs.household.world import World

ID = "agentbench/Household-v0"


@pytest.mark.parametrize("split", ["generated", "generated-test"])
@pytest.mark.parametrize("level", [1, 2, 3, 4, 5])
def test_the_reference_wins_every_family_at_every_level(split, level):
    env = gym.make(ID, split=split, level=level)
    ends = [testing.play(env, seed=seed)[-1][3] for seed in range(150)]
    assert all(info["success"] for info in ends)
    assert {info["tags"]["family"] for info in ends} == set(FAMILY_NAMES.values())


def test_higher_levels_take_longer():
    env = gym.make(ID)
    rounds = [
        sum(len(testing.play(env, seed=seed, options={"level": level})) for seed in range(60)) for level in (1, 3, 5)
    ]
    assert rounds[0] < rounds[1] < rounds[2]


def test_the_reference_does_not_depend_on_what_it_has_not_seen():
    for seed in range(100):
        world = World(generate(random.Random(seed), seed % 5 + 1, held_out=False))
        while not world.won:
            blind = copy.deepcopy(world)
            blind.contents = {place: things if place in world.seen else () for place, things in world.contents.items()}
            command = next_command(world, world.seen)
            assert command == next_command(blind, blind.seen)
            seen_before, text = set(world.seen), world.run(command)
            assert all(thing in text for place in world.seen - seen_before for thing in world.contents[place])


@pytest.mark.parametrize("family", ["clean", "heat", "cool", "two"])
def test_delivering_one_untreated_thing_does_not_win(family):
    games = (generate(random.Random(seed), 2, held_out=False) for seed in range(200))
    games = [game for game in games if game.goal.family == family]
    assert games
    for game in games:
        world = World(dataclasses.replace(game, goal=game.goal._replace(family="place")))
        while not world.won:
            world.run(next_command(world, world.seen))
        world.goal = game.goal
        assert not world.won


def prefer_handling(commands, task, rng):
    handling = [command for command in commands if not command.startswith(("go", "examine", "look", "inv", "close"))]
    return rng.choice(handling if handling and rng.random() < 0.6 else commands)


def echo_the_task(commands, task, rng):
    words = set(re.findall(r"\w+", task))
    return max(commands, key=lambda command: len(words.intersection(command.split())))


@pytest.mark.parametrize(
    ("strategy", "limit"),
    [
        (lambda commands, task, rng: "look", 0.0),
        (lambda commands, task, rng: commands[0], 0.0),
        (lambda commands, task, rng: commands[-1], 0.02),
        (lambda commands, task, rng: rng.choice(commands), 0.05),
        (prefer_handling, 0.05),
        (echo_the_task, 0.05),
    ],
)
def test_cheap_strategies_lose(strategy, limit):
    env, rng, scores = gym.make(ID), random.Random(0), []
    for seed in range(200):
        _, info = env.reset(seed=seed)
        while not info["finish_reason"]:
            info = env.step(f"ACTION: {strategy(info['available_actions'], env.unwrapped.task.sentence, rng)}")[4]
        scores.append(info["score"])
    assert sum(scores) / len(scores) <= limit


def test_the_held_out_split_shares_no_name_or_wording():
    def words(vocabulary):
        found = [*vocabulary.lamps]
        for group in (*vocabulary.appliances.values(), *vocabulary.wordings.values()):
            found += group
        for room in vocabulary.rooms:
            found += [*room.surfaces, *room.containers, *room.wares]
            assert all(set(ware.usual) <= {*room.surfaces, *room.containers} for ware in room.wares.values())
        return found

    assert max(Counter(words(TRAINING) + words(HELD_OUT)).values()) == 1
    env = gym.make(ID, split="generated-test")
    houses = {env.reset(options={"task_id": task_id})[0] for task_id in env.unwrapped.task_ids}
    assert len(houses) == 200
    assert not set(re.findall(r"(\w+) \d", " ".join(houses))) & set(words(TRAINING))


@pytest.mark.parametrize("rounds_before", [0, 3])
def test_a_correction_moves_the_goal_and_the_reference_follows(rounds_before):
    env = gym.make(ID)
    for seed in range(100):
        whole = testing.play(env, seed=seed)
        env.reset(seed=seed)
        replies = [reply for reply, *_ in whole[1:]]
        played = min(rounds_before, len(replies) - 1)
        for reply in replies[:played]:
            env.step(reply)
        correction, goal = env.unwrapped.amend(), env.unwrapped.world.goal
        assert goal != env.unwrapped.task.goal and goal.thing in correction and goal.target in correction
        stubborn = copy.deepcopy(env)
        assert not any(stubborn.step(reply)[1] for reply in replies[played:])
        assert testing.play_out(env, env.unwrapped.reference_reply)[-1][3]["success"]


def test_no_correction_is_made_that_cannot_be_met(kitchen, save):
    for env in (gym.make(ID, max_rounds=2), gym.make(ID, tasks=save(kitchen))):
        env.reset(seed=0)
        assert env.unwrapped.amend() is None
