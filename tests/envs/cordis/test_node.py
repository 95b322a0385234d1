"""The Python model against the real Cordis."""

import copy
from collections import Counter

import gymnasium as gym
import pytest

import agent_envs
from agent_envs.envs.cordis import Forecast, dispose
from agent_envs.envs.cordis.node import NodeRuntime
from agent_envs.envs.cordis.questions.env import QuestionsEnv
from agent_envs.testing import play_out
from support import unavailable

RECONFIGURE = "cordis/Reconfigure-v0"
EPISODES_PER_TASK = 4


@pytest.fixture(scope="module")
def real():
    with gym.make(RECONFIGURE, runtime="node") as env:
        try:
            env.reset(seed=0)
        except agent_envs.SetupError as error:
            unavailable(str(error))
        yield env


def test_500_episodes_are_the_same_on_cordis(real):
    model = gym.make(RECONFIGURE)
    actions, texts = Counter(), []
    for episode in range(500):
        number, attempt = divmod(episode, EPISODES_PER_TASK)
        task = {"task_id": f"generated-L{(1, 2, 3, 4, 5, 5)[number % 6]}-{number}"}
        assert real.reset(seed=episode, options=task) == model.reset(seed=episode, options=task)
        while model.unwrapped.running:
            reply = model.unwrapped.random_reply() if attempt else model.unwrapped.reference_reply()
            step = model.step(reply)
            assert real.step(reply) == step
            assert real.unwrapped.forecast[1:3] == model.unwrapped.forecast[1:3], "plugins, values and memories"
            texts.append(step[0])
        actions.update(turn.action for turn in model.unwrapped.turns if not turn.rejected)
    assert set(actions) == {"inspect", "what_if", "dispose", "restart", "replace", "commit", "refuse"}
    assert min(actions.values()) >= 20
    for event in ("Did not start", "Performed", "cannot be undone", " or "):
        assert any(event in text for text in texts), event


def test_listed_orders_are_the_same_on_cordis(real):
    questions = QuestionsEnv(family="reconfiguration", size=8)
    for seed in range(3):
        questions.reset(seed=seed)
        listed = questions.task.listed
        start = Forecast.start(listed.state.system)
        for order, final in zip(listed.orders, listed.finals, strict=True):
            run = real.unwrapped.node.run(start, dispose(listed.provider), order)
            assert run["stopped"] == [*order, listed.provider]
            assert run["values"] == {slot: [value] for slot, value in final.values.items()}


def test_a_fork_has_its_own_process(real):
    real.reset(seed=1)
    with copy.deepcopy(real) as fork:
        forked = play_out(fork, fork.unwrapped.reference_reply)
        process = fork.unwrapped.node.start()
    assert process.poll() is not None
    assert play_out(real, real.unwrapped.reference_reply) == forked


def test_a_dead_process_is_a_backend_error(real):
    real.reset(seed=1)
    process = real.unwrapped.node.start()
    process.kill()
    process.wait()
    with pytest.raises(agent_envs.BackendError, match="has ended"):
        real.step("Action: commit")
    real.reset(seed=1)
    assert play_out(real, real.unwrapped.reference_reply)[-1][3]["success"]


def test_the_process_ends_with_its_input(real):
    runtime = NodeRuntime()
    process = runtime.start()
    process.stdin.close()
    assert process.wait(60) == 0
    runtime.close()


def test_without_node_the_error_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(agent_envs.SetupError, match=r"needs Node\.js"):
        gym.make(RECONFIGURE, runtime="node", level=1).reset()
