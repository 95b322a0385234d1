import asyncio

import gymnasium as gym
import pytest

import toy_env
from agent_envs import InputError
from agent_envs.baselines import OraclePolicy, bind, make_policy, policy_settings
from support import needs


def test_names_of_policies():
    needs("openai")
    assert isinstance(make_policy("oracle"), OraclePolicy)
    assert make_policy("toy_env:bisect") is toy_env.bisect
    policy = make_policy("openai:org/m:8b@2024@http://me:hunter2@localhost:1/v1", "http://other", temperature=0.5)
    assert policy_settings(policy) == {
        "policy": "openai:org/m:8b@2024",
        "temperature": 0.5,
        "base_url": "http://me:***@localhost:1/v1",
    }


@pytest.mark.parametrize("spec", ["gpt-4", "nonesuch:policy", "toy_env:nonesuch", "toy_env:TOY", "openai:", ":"])
def test_wrong_names_are_refused(spec):
    with pytest.raises(InputError):
        make_policy(spec, "http://localhost:1")


def test_an_async_policy_answers_inside_a_running_loop():
    async def policy(messages):
        await asyncio.sleep(0)
        return "Hi"

    async def notebook():
        return bind(policy, gym.make(toy_env.TOY))([]).text

    assert asyncio.run(notebook()) == "Hi"
