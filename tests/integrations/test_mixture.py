import copy
import pickle
from collections import Counter

import gymnasium as gym
import pytest

import agent_envs
from agent_envs import InputError, testing
from agent_envs.core import registry
from agent_envs.integrations.mixture import Mixture, register_mixture
from agent_envs.wrappers import ChatHistory, ContextLimit
from toy_env import TOY

HOUSEHOLD = "agentbench/Household-v0"
WEIGHTS = {"Guess": 3, HOUSEHOLD: 1}


@pytest.fixture
def mixed_id(monkeypatch):
    monkeypatch.setattr(registry, "_registered", dict(registry._registered))
    register_mixture("test/Mixed-v0", WEIGHTS)
    yield "test/Mixed-v0"
    del gym.registry["test/Mixed-v0"]


def test_episodes_follow_the_weights():
    with Mixture(WEIGHTS | {"DB": 0}) as env:
        drawn = Counter(env.reset(seed=seed)[1]["env_id"] for seed in range(400))
    assert drawn.keys() == {TOY, HOUSEHOLD}
    assert 270 < drawn[TOY] < 330


@pytest.mark.parametrize("protocol", ["text", "tools"])
def test_an_episode_is_that_of_its_environment(protocol):
    with Mixture(WEIGHTS, protocol=protocol) as env:
        for seed in range(8):
            mixed = testing.play(env, seed=seed)
            info = mixed[-1][3]
            name, _, task_id = info["task_id"].partition(":")
            assert name == registry.short_name(info["env_id"]) and info["tags"]["environment"] == info["env_id"]
            with gym.make(info["env_id"], protocol=protocol) as alone:
                plain = testing.play(alone, options={"task_id": task_id})
                assert env.unwrapped.tools == alone.unwrapped.tools
            assert [step[:3] for step in mixed] == [step[:3] for step in plain]
            assert testing.play(env, options={"task_id": info["task_id"]}) == mixed


def test_finite_splits_take_turns_and_options_reach_one_environment():
    with Mixture(WEIGHTS, split="generated-test", env_options={"guess": {"max_rounds": 1}}) as env:
        assert len(env.task_ids) == 400
        assert env.task_ids[:2] == ("Guess:generated-test-L1-0", "Household:generated-test-L1-0")
        assert testing.play(env, options={"task_id": env.task_ids[0]})[-1][3]["finish_reason"] == "task_limit_exceeded"
        assert testing.play(env, options={"task_id": env.task_ids[1]})[-1][3]["success"]


def test_wrappers_follow_the_episode():
    with ContextLimit(ChatHistory(Mixture(WEIGHTS)), max_tokens=5) as env:
        for seed in range(6):
            task_id = env.reset(seed=seed)[1]["task_id"]
            info = env.step("")[4]
            assert (info["finish_reason"], info["task_id"]) == ("context_limit_exceeded", task_id)


@pytest.mark.parametrize("fork", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_fork_goes_on_to_the_same_episodes(fork):
    with Mixture(WEIGHTS) as env:
        env.reset(seed=0)
        with fork(env) as twin:
            assert [twin.reset() for _ in range(8)] == [env.reset() for _ in range(8)]


@pytest.mark.parametrize(
    "check", [check for check in testing.CHECKS if check is not testing.check_splits], ids=lambda check: check.__name__
)
def test_a_registered_mixture_keeps_the_contract(mixed_id, check):
    if check is testing.check_determinism:  # Its fresh process knows only the built-in ids.
        gym.spec(mixed_id).kwargs["weights"] = {"Household": 1, "WebShop": 1}
    testing.run_check(check, mixed_id)


def test_the_runner_plays_a_registered_mixture(mixed_id):
    report = agent_envs.evaluate(mixed_id, "oracle", episodes=8, options={"level": 2}, progress=False)
    result = report["runs"][0]["environments"][mixed_id]
    assert (result["episodes"], result["score"]) == (8, 1.0)


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        ({}, {}, "above 0"),
        ({"Guess": 0}, {}, "above 0"),
        ({"Guess": -1}, {}, "at least 0"),
        ({"Guess": float("nan")}, {}, "at least 0"),
        ({"Guess": "1"}, {}, "at least 0"),
        (["Guess"], {}, "must map"),
        ({"Guess": 1, TOY: 1}, {}, "twice"),
        ({"Chess": 1}, {}, "no environment"),
        ({"Guess": 1}, {"env_options": {"DB": {}}}, "does not hold"),
    ],
)
def test_bad_mixtures_are_refused(weights, options, message):
    with pytest.raises(InputError, match=message):
        Mixture(weights, **options)


def test_a_task_id_must_name_its_environment():
    with pytest.raises(InputError, match="Guess:, Household:"):
        Mixture(WEIGHTS).reset(options={"task_id": "generated-L1-0"})
