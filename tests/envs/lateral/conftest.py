import json
import re

import gymnasium as gym
import pytest

from support import shared

ID = "agentbench/LateralThinking-v0"
PUZZLE = (
    "story,answer,Story keys,Answer keys\n"
    'A man waves at an empty house.,SECRET: his late wife haunts it.,"1. A man waves.\n2. The house is empty.",'
    '"1. His wife has died.\n2. She is a ghost.\n3. She is at the window.\n4. Only he sees her.\n5. He loves her."\n'
)


class ScriptedHost:
    """Gives its replies in turn, then the last one for ever."""

    name = "scripted"

    def __init__(self, *replies):
        self.replies, self.calls = replies, []

    def __call__(self, messages):
        self.calls.append(messages)
        return self.replies[min(len(self.calls), len(self.replies)) - 1]


@pytest.fixture
def puzzle_file(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(PUZZLE, encoding="utf-8")
    return path


@pytest.fixture
def hosted(puzzle_file):
    """Starts the five-point puzzle with a scripted host, and returns the environment and the host."""

    def start(*replies, **options):
        host = ScriptedHost(*replies)
        env = gym.make(ID, tasks=puzzle_file, host=host, **options)
        env.reset(seed=0)
        return env, host

    return start


@pytest.fixture
def literal_host():
    """Says yes, and credits the key points that the question quotes."""

    def host(messages):
        question = json.loads(messages[1]["content"])["question"]
        points = re.findall(r"^(\d+)\. (.*)", messages[0]["content"], re.MULTILINE)
        return "Yes: " + ", ".join(number for number, point in points if point in question)

    return host


@pytest.fixture
def official_data(monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(shared("datasets")))
