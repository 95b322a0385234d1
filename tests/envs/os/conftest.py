import json
from contextlib import ExitStack

import gymnasium as gym
import pytest

from agent_envs import sandbox
from agent_envs.core.actions import Call
from sandbox_support import full_image_cache
from support import unavailable


@pytest.fixture(scope="session")
def _sandbox_works():
    (check,) = sandbox.diagnose()
    if not check.ok:
        unavailable(check.detail)


@pytest.fixture
def make(_sandbox_works):
    """Makes OS environments, and closes them after the test."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(gym.make("agentbench/OS-v0", **options))


@pytest.fixture
def env(make):
    return make()


@pytest.fixture
def own_task(make, tmp_path):
    """Starts an episode of one task, given as the fields of its record."""

    def start(rules="corrected", **record):
        path = tmp_path / "mine.json"
        path.write_text(json.dumps({"description": "Do it.", **record}))
        env = make(tasks=path, rules=rules)
        env.reset(seed=0)
        return env

    return start


@pytest.fixture
def with_image(monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(full_image_cache()))


@pytest.fixture
def submit():
    """Runs scripts in an episode, then answers or finishes. Gives the reward."""

    def play(env, *scripts, answer=None):
        calls = [Call("bash_action", {"script": script}) for script in scripts]
        calls.append(Call("finish_action", {}) if answer is None else Call("answer_action", {"answer": answer}))
        return [env.step(env.unwrapped.write(call))[1] for call in calls][-1]

    return play
