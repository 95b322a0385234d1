"""One suite over every registered id."""

import json
import os

import gymnasium as gym
import pytest

import agent_envs
from agent_envs import testing
from agent_envs.core.registry import short_name
from support import ROOT, unavailable
from toy_env import TOY


@pytest.fixture(params=[*agent_envs.ENVIRONMENTS, TOY], ids=short_name)
def env_id(request):
    try:
        with gym.make(request.param) as env:
            env.reset(seed=0)
    except agent_envs.SetupError as error:
        unavailable(str(error))
    return request.param


@pytest.mark.parametrize("check", testing.CHECKS, ids=lambda check: check.__name__)
def test_contract(env_id, check):
    testing.run_check(check, env_id)


def test_golden_transcript(env_id):
    """A released id never changes its seeded tasks or grading. UPDATE_GOLDEN=1 writes a new id's transcript."""
    with gym.make(env_id) as env:
        episodes = [testing.play(env, seed=seed) for seed in (0, 1)]
    played = [[[reply, text, round(reward, 9)] for reply, text, reward, _ in episode] for episode in episodes]
    golden = ROOT / "tests" / "golden" / f"{env_id.partition('/')[2]}.json"
    if os.environ.get("UPDATE_GOLDEN"):
        golden.parent.mkdir(exist_ok=True)
        golden.write_text(json.dumps(played, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    assert played == json.loads(golden.read_text(encoding="utf-8"))
