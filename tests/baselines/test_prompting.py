import copy
import json
import pickle
import re

import gymnasium as gym
import pytest

import agent_envs
from agent_envs import InputError, NoReference, testing
from agent_envs.baselines import ActOnly, FewShot, OraclePolicy, Policy, ReAct, bind, policy_settings
from agent_envs.core.actions import Call
from agent_envs.core.registry import short_name
from agent_envs.integrations.mixture import Mixture
from agent_envs.wrappers import ChatHistory
from scripted_server import ScriptedServer, completion
from support import cli, needs, unavailable
from toy_env import TOY, GuessEnv, bisect


class Listening(Policy):
    """Plays the reference after a thought, and keeps what it was sent."""

    name = "listening"

    def bind(self, env):
        self.prompts = []
        return lambda messages: self.prompts.append(messages) or f"Thought: One more step.\n{env.reference_reply()}"


def play(prompting, env, **reset):
    """The first user message as the policy got it, the recorded chat, and the last info."""
    env = ChatHistory(env, system="Be brief.")
    _, info = env.reset(**reset)
    respond = bind(prompting, env)
    while not info["finish_reason"]:
        info = env.step(respond(env.messages))[4]
    return prompting.policy.prompts[0][1]["content"], env.messages, info


def examples(opening):
    return re.findall("<example>\n(.*?)\n</example>", opening, re.DOTALL)


@pytest.mark.parametrize(("kind", "words"), [(ActOnly, "nothing else"), (ReAct, '"Thought:"'), (FewShot, "<example>")])
def test_only_the_first_user_message_changes_and_it_stays_the_same(kind, words):
    prompting = kind(Listening())
    opening, messages, _ = play(prompting, gym.make(TOY), seed=9)
    assert words in opening and words not in messages[1]["content"]
    assert opening.startswith("Find my number.") and "It is between 0 and 511." in opening
    for prompt in prompting.policy.prompts:
        assert prompt == [messages[0], {"role": "user", "content": opening}, *messages[2 : len(prompt)]]


@pytest.mark.parametrize("env_id", agent_envs.ENVIRONMENTS, ids=short_name)
def test_every_environment_gives_examples_and_reads_past_a_thought(env_id):
    try:
        with gym.make(env_id, split="generated-test") as env:
            opening, _, info = play(FewShot(Listening(), shots=1, level=1), env, seed=0)
            assert opening.endswith(env.unwrapped.task_text) and len(examples(opening)) == 1
            assert env.unwrapped.task_text not in examples(opening)[0]
            assert not any(turn.rejected for turn in env.unwrapped.turns)
            assert info["score"] == testing.play(env, seed=0)[-1][3]["score"]
    except agent_envs.SetupError as error:
        unavailable(str(error))


@pytest.mark.parametrize("protocol", ["text", "tools"])
def test_examples_are_training_episodes_in_the_protocol_being_played(protocol):
    opening, *_ = play(FewShot(Listening(), seed=4), gym.make(TOY, split="test", protocol=protocol), seed=0)
    assert len(examples(opening)) == 2
    for seed, example in enumerate(examples(opening), 4):
        solved = testing.play(gym.make(TOY, level=2, protocol=protocol), seed=seed)
        assert re.findall(r"\[You\]\n(.*)", example) == [reply for reply, *_ in solved[1:]]


def test_a_task_is_never_its_own_example():
    prompting = FewShot(Listening())
    usual = examples(play(prompting, gym.make(TOY, level=2), seed=99)[0])
    own = examples(play(prompting, gym.make(TOY, level=2), seed=0)[0])
    assert len(own) == 2 and own[0] == usual[1] and usual[0] not in own


def test_examples_follow_the_episode_of_a_mixture():
    prompting = FewShot(Listening())
    with Mixture({"Guess": 1, "Household": 1}) as env:
        for name in ("Guess", "Household"):
            opening, *_ = play(prompting, env, options={"task_id": f"{name}:generated-L1-1"})
            assert [("probe" in example) for example in examples(opening)] == [name == "Guess"] * 2


def test_a_reference_that_fails_gives_no_examples(monkeypatch):
    monkeypatch.setattr(GuessEnv, "reference_call", lambda env: Call("answer", {"number": 999}))
    with pytest.raises(NoReference, match="too few"):
        play(FewShot(Listening()), gym.make(TOY), seed=0)


def test_settings_name_the_prompting_and_it_can_travel():
    prompting = pickle.loads(pickle.dumps(FewShot(OraclePolicy(), shots=3)))
    expected = {"policy": "oracle", "prompting": "few-shot", "shots": 3, "shot_level": 2, "shot_seed": 0}
    assert policy_settings(prompting) == expected and copy.deepcopy(prompting) is prompting


def test_an_async_callable_is_evaluated_and_a_run_keeps_its_prompting(tmp_path):
    async def policy(messages):
        assert "Thought:" in messages[0]["content"]
        return bisect(messages)

    run = agent_envs.evaluate(TOY, policy, prompting="react", episodes=3, out=tmp_path, progress=False)["runs"][0]
    assert run["settings"]["prompting"] == "react" and run["environments"][TOY]["score"] == 1.0
    with pytest.raises(InputError, match="prompting"):
        agent_envs.evaluate(TOY, policy, prompting="act", episodes=3, out=tmp_path, progress=False)


@pytest.mark.parametrize("options", [{"prompting": "tree"}, {"prompting": "react", "suite": "agentbench-paper"}])
def test_unknown_or_clashing_prompting_is_refused(options):
    with pytest.raises(InputError, match="prompting"):
        agent_envs.evaluate(None, "oracle", **options)


def test_the_command_line_prompts_a_model(tmp_path):
    needs("openai")
    with ScriptedServer(completion("Action: give_up")) as server:
        policy = f"openai:small@{server.url}"
        cli("run", "toy_env:Guess", "--policy", policy, "--prompting", "few-shot", "--episodes", 1, "--out", tmp_path)
    assert "<example>" in str(server.requests[0])
    assert json.loads(cli("report", tmp_path, "--json").stdout)["runs"][0]["settings"]["shots"] == 2
