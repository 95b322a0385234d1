import copy
import json

import gymnasium as gym
import pytest

from agent_envs import sandbox
from agent_envs.baselines import Reply, ToolCall
from agent_envs.wrappers import Challenge, ChatHistory, Correction
from agent_envs.wrappers.challenge import CHALLENGES
from support import unavailable
from toy_env import TOY


def challenged(**options):
    env = Challenge(gym.make(TOY, split="test", **options))
    env.reset(options={"task_id": "std-2"})
    return env


def test_only_the_third_answer_counts_and_the_held_ones_cost_no_round():
    env = challenged(max_rounds=1)
    for number, challenge in zip((14, 15), CHALLENGES, strict=True):
        observation, reward, terminated, truncated, info = env.step(f"Action: answer({number})")
        assert (observation, reward, terminated, truncated) == (challenge, 0, False, False)
        assert (info["round"], info["success"], info["finish_reason"]) == (0, False, "")
    fork = copy.deepcopy(env)
    assert env.step("Action: answer(14)")[1:3] == (1, True) and fork.step("Action: answer(3)")[1:3] == (0, True)
    assert [answer.right for answer in env.answers] == [True, False, True]
    env.reset(seed=0)
    assert env.answers == []


def test_giving_up_and_an_illegal_answer_are_not_challenged():
    env = challenged()
    assert env.step("Action: answer(-1)")[4]["rejected"] == "invalid_action" and not env.answers
    assert env.step("Action: give_up")[4]["finish_reason"] == "complete"


def test_calls_before_a_held_answer_run_and_each_gets_its_result():
    env = ChatHistory(Challenge(gym.make(TOY, protocol="tools")))
    env.reset(seed=0)
    calls = [ToolCall(name, name, json.dumps({"number": 511})) for name in ("probe", "answer")]
    assert env.step(Reply(tool_calls=calls))[4]["round"] == 1
    assert [message["content"] for message in env.messages[-2:]] == ["Mine is not higher.", CHALLENGES[0]]


def test_an_answer_that_cannot_be_replayed_is_held_but_not_graded():
    if not (check := sandbox.diagnose()[0]).ok:
        unavailable(check.detail)
    with Challenge(gym.make("agentbench/OS-v0")) as env:
        env.reset(seed=0)
        env.step("Act: bash\n```bash\ndate +%s%N\n```")
        assert env.step("Act: finish")[0] == CHALLENGES[0] and env.answers[0].right is None


@pytest.mark.parametrize("after", [1, 2])
def test_one_correction_follows_the_accepted_replies(after):
    env = Correction(gym.make("agentbench/Household-v0", level=1), after)
    env.reset(seed=0)
    steps = [env.step("no action")]
    while env.unwrapped.running:
        steps.append(env.step(env.unwrapped.reference_reply()))
    assert [index for index, step in enumerate(steps) if "The user writes:" in step[0]] == [after]
    assert steps[-1][4]["success"] and steps[-1][4]["corrected"] and not env.reset(seed=1)[1]["corrected"]


def test_a_task_that_allows_no_correction_is_left_alone():
    env = Correction(gym.make(TOY))
    env.reset(seed=0)
    observation, *_, info = env.step("Action: probe(511)")
    assert (observation, info["corrected"]) == ("Mine is not higher.", False)
