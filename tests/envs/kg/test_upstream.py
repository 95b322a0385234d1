"""Upstream's prompts are read as data. The stand-in has its layout and our own words."""

import gymnasium as gym
import pytest

from agent_envs import SetupError
from agent_envs.envs.kg.upstream import PROMPT_FILE

STAND_IN = """
raise SystemExit("This file must never run.")
INSTRUCTIONS = "The rules."
ONE_SHOT = ["Sample question.", "Sample reply."]
say({"content": INSTRUCTIONS})
say({"content": "Ready."})
say({"content": "Next: " + question + " with " + names})
say({"content": "Bad variable."})
execution_message = "No call."
execution_message = f"{name}({arguments}) failed."
execution_message = f"{name}({arguments}) mismatched."
execution_message = f"Typo in {name}, it seems."
say({"content": "No action."})
"""


@pytest.fixture
def prompt_file(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    PROMPT_FILE.location.parent.mkdir(parents=True)
    PROMPT_FILE.location.write_text(STAND_IN)
    return PROMPT_FILE.location


def translated(*replies):
    env = gym.make("agentbench/KG-v0", rules="paper")
    chat = [{"role": "user", "content": env.reset(seed=0)[0]}]
    for reply in replies:
        chat += [{"role": "assistant", "content": reply}, {"role": "user", "content": env.step(reply)[0]}]
    return env.unwrapped.task, env.unwrapped.upstream_messages(chat)


def test_the_opening(prompt_file):
    task, chat = translated()
    question = f"Next: {task.question}\nEntities: [{', '.join(task.entities)}]"
    assert [message["content"] for message in chat] == [
        "The rules.",
        "Ready.",
        "Sample question.",
        "Sample reply.",
        question,
    ]
    assert [message["role"] for message in chat] == ["user", "assistant", "user", "assistant", "user"]


@pytest.mark.parametrize(
    ("reply", "kept", "observation"),
    [
        ("Action: get\\_relations(m.x)\nObservation: [a]", "Action: get_relations(m.x)\n", "Observation: []"),
        ("Hmm.", None, "No action."),
        ("Action: None", None, "No call."),
        ("Action: count(#0", None, "Typo in count, it seems."),
        ("Action: argmax(#0,a.b)", None, "argmax(#0, a.b) failed."),
        ("Action: intersection(#0, #1)", None, "intersection(#0, #1) mismatched."),
        ("Final Answer: #4", None, "Bad variable."),
    ],
)
def test_turns(prompt_file, reply, kept, observation):
    assert [message["content"] for message in translated(reply)[1][-2:]] == [kept or reply, observation]


def test_another_file_is_refused(prompt_file):
    prompt_file.write_text("INSTRUCTIONS = ''")
    with pytest.raises(SetupError, match="not upstream's file"):
        translated()
