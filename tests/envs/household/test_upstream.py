"""Upstream's chat, built from stand-ins with the layout of its files."""

import json

import gymnasium as gym
import pytest

from agent_envs import SetupError
from agent_envs.envs.household.upstream import EXAMPLES_FILE, TASK_FILE

ID = "agentbench/Household-v0"
SOURCE = """
class Stand:
    def get_task_instruction():
        return "Do chores."

    async def run(self, session):
        session.inject({"role": "agent", "content": "Will do."})
        history[0] = "Sample. " + history[0]
        init_prompt = "Yours. " + room + actions()
"""


@pytest.fixture(autouse=True)
def stand_ins(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    names = ("put", "clean", "heat", "cool", "examine", "puttwo")
    EXAMPLES_FILE.location.parent.mkdir(parents=True)
    EXAMPLES_FILE.location.write_text(json.dumps({name: [name, "ACTION: put cup 1 in/on bed 1"] for name in names}))
    TASK_FILE.location.write_text(SOURCE)


def test_only_the_last_observation_keeps_its_actions(kitchen, save):
    env = gym.make(ID, tasks=save(kitchen), rules="paper")
    first, info = env.reset()
    _, room, task = info["feedback"].split("\n\n")
    second, *_, info = env.step("ACTION: go to fridge 1")
    episode = [("user", first), ("assistant", "ACTION: go to fridge 1"), ("user", second)]
    chat = env.unwrapped.upstream_messages([{"role": role, "content": text} for role, text in episode])
    assert [message["role"] for message in chat] == ["user", "assistant"] * 3 + ["user"]
    assert [message["content"] for message in chat] == [
        "Do chores.",
        "Will do.",
        "Sample. heat",
        "ACTION: put cup 1 in/on bed 1",
        f"Yours. {room}\n{task} ",
        "ACTION: go to fridge 1",
        "The fridge 1 is closed. AVAILABLE ACTIONS: " + "\n".join(info["available_actions"]) + "\n",
    ]


def test_the_example_uses_the_games_verb(games):
    env = gym.make(ID, tasks=games["move"])
    chat = env.unwrapped.upstream_messages([{"role": "user", "content": env.reset(seed=0)[0]}])
    assert chat[3]["content"] == "ACTION: move cup 1 to bed 1"


def test_another_file_is_refused():
    TASK_FILE.location.write_text("x = 1")
    env = gym.make(ID)
    with pytest.raises(SetupError, match="not upstream's file"):
        env.unwrapped.upstream_messages([{"role": "user", "content": env.reset(seed=0)[0]}])
