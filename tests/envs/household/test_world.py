"""The engine against recorded ALFWorld episodes, and in the states that those never reach."""

from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import pytest

from agent_envs import testing
from agent_envs.envs.household.official import load_game
from agent_envs.envs.household.world import World

ID = "agentbench/Household-v0"


@pytest.mark.parametrize(
    ("dialect", "name", "count"), [("put", "transcripts", 548), ("move", "transcripts_move_dialect", 40)]
)
def test_recorded_episodes_match_byte_for_byte(games, recorded, dialect, name, count):
    episodes = recorded(name)
    assert len(episodes) == count
    env = gym.make(ID, tasks=games[dialect], max_rounds=100)
    for episode in episodes:
        for step in episode["steps"]:
            if step["command"] is None:
                observation, info = env.reset(options={"task_id": episode["game"]})
            else:
                observation, reward, terminated, _, info = env.step(f"ACTION: {step['command']}")
                assert terminated == bool(reward) == step["won"]
            assert info["feedback"] == step["observation"]
            assert step["observation"] in observation
            assert list(info["available_actions"]) == step["admissible"]


@pytest.mark.parametrize(("dialect", "count"), [("put", 474), ("move", 20)])
def test_the_reference_wins_every_official_game(games, dialect, count):
    env = gym.make(ID, tasks=games[dialect], rules="paper")
    scores = [testing.play(env, options={"task_id": game})[-1][3]["score"] for game in env.unwrapped.task_ids]
    assert scores == [1.0] * count


def test_threads_give_the_same_episodes_as_a_serial_run(games):
    def episode(seed):
        return testing.play(gym.make(ID, tasks=games["move"]), "random", seed=seed)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(episode, range(12))) == [episode(seed) for seed in range(12)]


SLICE = "take knife 1 from shelf 1; slice apple 2 with knife 1; put knife 1 in/on shelf 1; "
TAKE = "take apple 2 from shelf 1; "
CLEAN = "go to sinkbasin 1; clean apple 2 with sinkbasin 1; "
COOL = "go to fridge 1; cool apple 2 with fridge 1; "
HEAT = "go to microwave 1; heat apple 2 with microwave 1; "


@pytest.mark.parametrize(
    ("commands", "text"),
    [
        (TAKE + "examine apple 2", "There's nothing special about apple 2."),
        (TAKE + COOL + "examine apple 2", "This is a cold apple 2."),
        (TAKE + CLEAN + COOL + "examine apple 2", "This is a cool and clean apple 2."),
        (SLICE + TAKE + "examine apple 2", "This is a sliced apple 2."),
        (SLICE + TAKE + COOL + "examine apple 2", "This is a cool sliced apple 2."),
        (SLICE + TAKE + CLEAN + COOL + HEAT + "examine apple 2", "This is a hot and clean sliced apple 2."),
        ("take bowl 1 from shelf 1; examine bowl 1", "This is a normal bowl 1. In it, you see a knife 1."),
        (
            TAKE + "open drawer 2; put apple 2 in/on drawer 2; look",
            "You are facing the drawer 2, and shelf 1. Next to it, you see a apple 2.",
        ),
        ("use lamp 1; use lamp 1", "You turn on the lamp 1."),
        ("go to drawer 2", "Nothing happens."),
    ],
)
def test_rare_wordings(kitchen, save, commands, text):
    world = World(load_game(save(kitchen)))
    *before, last = [world.run(command) for command in f"go to shelf 1; {commands}".split("; ")]
    assert "Nothing happens." not in before
    assert last == text
