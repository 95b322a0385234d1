"""The rollout helper, without a model."""

import threading

import gymnasium as gym
import pytest

import agent_envs
from agent_envs.baselines import ContextOverflow, OraclePolicy, Policy, PolicyError
from agent_envs.core.env import Outcome
from agent_envs.integrations.rollout import Rollouts, Task, Trajectory, advantages, rollout
from agent_envs.wrappers import FinishReason, FormatValidation
from toy_env import TOY, GuessEnv, bisect


def bisect_all(conversations):
    return [bisect(messages) for messages in conversations]


def toy(**members):
    """A factory of the toy with some members replaced."""
    return lambda: FinishReason(FormatValidation(type("Variant", (GuessEnv,), members)()))


def failing(error):
    """Answering 13 breaks the backend."""

    def act(self, call):
        if call.arguments["number"] == 13:
            raise error
        return Outcome("Done.", done=True, score=call.arguments["number"] / 10)

    return toy(act=act)


def test_a_group_plays_one_task_and_groups_differ():
    episodes = rollout(TOY, bisect_all, range(3), 4, system="Be quick.")
    assert [episode.task.seed for episode in episodes] == [0] * 4 + [1] * 4 + [2] * 4
    assert [episode.task_id for episode in episodes[::4]] == [
        gym.make(TOY).reset(seed=s)[1]["task_id"] for s in range(3)
    ]
    assert len({(episode.task, episode.task_id) for episode in episodes}) == 3
    for episode in episodes:
        assert (episode.reward, episode.finish_reason, episode.info["success"]) == (1.0, "complete", True)
        assert episode.messages[0] == {"role": "system", "content": "Be quick."}
        assert len(episode.messages) == 2 + 2 * len(episode.rewards) and episode.completion_ids == []


def test_each_round_is_one_call_for_the_unfinished():
    sizes = []

    async def first_gives_up(conversations):
        sizes.append(len(conversations))
        conversations[0][0]["content"] = "edited"
        return ["Action: give_up", *["Action: probe(1)"] * (len(conversations) - 1)]

    episodes = rollout(TOY, first_gives_up, [5, 6], 2)
    assert sizes == [4, 3, 2, 1] and [len(episode.replies) for episode in episodes] == [1, 2, 3, 4]
    assert all(episode.messages[0]["content"].startswith("Find") for episode in episodes)


def test_blocking_environments_step_at_the_same_time():
    everyone = threading.Barrier(6, timeout=60)

    def act(self, call):
        everyone.wait()
        return Outcome("Done.", done=True, score=1)

    assert [episode.reward for episode in rollout(toy(act=act, blocking=True), bisect_all, range(3), 2)] == [1.0] * 6


def test_a_fault_masks_one_episode_and_leaves_the_baseline_alone():
    with Rollouts(failing(agent_envs.BackendError("The server is gone."))) as rollouts:
        episodes = rollouts.play(lambda _: [f"Action: answer({number})" for number in (6, 13, 8)], [0], 3)
        assert [episode.reward for episode in episodes] == [0.6, None, 0.8]
        assert (episodes[1].finish_reason, episodes[1].error) == ("environment_error", "The server is gone.")
        assert advantages(episodes) == pytest.approx([-1, 0, 1])
        assert [episode.reward for episode in rollouts.play(lambda _: ["Action: answer(1)"] * 3, [0], 3)] == [0.1] * 3


@pytest.mark.parametrize(
    ("error", "reason"), [(OSError(), "environment_error"), (agent_envs.UnplayableTask(), "unplayable_task")]
)
def test_a_task_that_cannot_start_is_masked(error, reason):
    def begin(self, task):
        if self.task_level == 2:
            raise error
        return GuessEnv.begin(self, task)

    broken, fine = rollout(toy(begin=begin), bisect_all, [Task(level=2), Task(level=1)])
    assert (broken.masked, broken.finish_reason, fine.reward) == (True, reason, 1.0)
    assert advantages([broken, fine]) == [0, 0]


def test_a_machine_that_lacks_something_is_an_error_and_not_a_batch_of_masks():
    with pytest.raises(agent_envs.SetupError):
        rollout(failing(agent_envs.SetupError("Install it.")), lambda _: ["Action: answer(13)"], [0])


@pytest.mark.parametrize(
    ("error", "ending"),
    [(PolicyError(), (None, "policy_error")), (ContextOverflow(), (0.25, "context_limit_exceeded"))],
)
def test_a_bound_policy_fails_for_its_own_episode(error, ending):
    class Failing(Policy):
        def bind(self, env):
            def respond(messages):
                if env.task_level == 2:
                    raise error
                return bisect(messages)

            return respond

    episodes = rollout(toy(settle=lambda _: Outcome("", score=0.25)), Failing(), [Task(level=2), Task(level=1)])
    assert [(episode.reward, episode.finish_reason) for episode in episodes] == [ending, (1.0, "complete")]


def test_copies_are_reused_and_closed():
    closed = []
    with Rollouts(toy(close=lambda self: closed.append(self))) as rollouts:
        with pytest.raises(ZeroDivisionError):
            rollouts.play(lambda _: 1 / 0, range(3))
        rollouts.play(bisect_all, range(2), 2)
        assert closed == []
    assert len(closed) == len(set(closed)) == 4


def test_several_environments_and_task_ids():
    with Rollouts({"toy": TOY, "graph": "KG"}, split="generated-test") as rollouts:
        tasks = [Task(task_id="generated-test-L1-0", environment=name) for name in ("toy", "graph")]
        episodes = rollouts.play(OraclePolicy(), tasks)
    assert [(episode.task_id, episode.reward) for episode in episodes] == [("generated-test-L1-0", 1.0)] * 2
    assert ["Question:" in episode.messages[0]["content"] for episode in episodes] == [False, True]


def test_equal_rewards_have_no_advantage():
    assert advantages([Trajectory(Task(), reward=0.1) for _ in range(3)]) == [0, 0, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rollout(TOY, bisect_all, 8), "list of seeds"),
        (lambda: rollout(TOY, bisect_all, [0], 0), "group_size"),
        (lambda: rollout(TOY, lambda _: "x", [0]), "must return a list"),
        (lambda: rollout(TOY, lambda _: ["x"], [0, 1]), "each of its 2"),
        (lambda: rollout(gym.make(TOY), bisect_all, [0]), "its own copy"),
        (lambda: rollout(TOY, bisect_all, ["nonsense"]), "has no task"),
        (lambda: rollout(TOY, bisect_all, [0], max_completion_tokens=9), "needs a tokenizer"),
        (lambda: Rollouts({"toy": TOY}).play(bisect_all, [0]), "must be one of 'toy'"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(agent_envs.InputError, match=message):
        call()
