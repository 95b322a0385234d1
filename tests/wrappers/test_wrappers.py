import copy
import json

import gymnasium as gym
import pytest

from agent_envs import InputError
from agent_envs.wrappers import (
    ChatHistory,
    ContextLimit,
    FinishReason,
    FormatValidation,
    count_paper_tokens,
    truncate_history,
)
from support import shared
from toy_env import TOY

PROBE = "Action: probe(5)"


def ending(env, replies):
    env.reset(seed=0)
    *earlier, (_, _, terminated, truncated, info) = map(env.step, replies)
    assert not any(step[2] or step[3] or step[4]["finish_reason"] for step in earlier)
    return info["finish_reason"], terminated, truncated


@pytest.mark.parametrize(
    ("options", "replies", "expected"),
    [
        ({}, ["Action: answer(1)"], ("complete", True, False)),
        ({"max_rounds": 3}, [PROBE] * 3, ("task_limit_exceeded", False, True)),
        ({"max_rounds": 2}, [PROBE, "Action: answer(1)"], ("complete", True, False)),
        ({"max_rounds": 2}, [PROBE, "?"], ("invalid_format", True, False)),
        ({}, ["?", "?", PROBE, "?", "?", "?"], ("invalid_format", True, False)),
        ({}, ["?", "Action: fly", "Action: probe(-1)"], ("invalid_action", True, False)),
        ({"patience": 1}, ["?"], ("invalid_format", True, False)),
        ({"rules": "paper"}, ["?"], ("invalid_format", True, False)),
    ],
)
def test_finish_reasons(options, replies, expected):
    assert ending(gym.make(TOY, **options), replies) == expected


def test_a_penalty_changes_the_reward_but_not_the_score():
    env = FinishReason(FormatValidation(gym.make(TOY).unwrapped, patience=2, penalty=0.25))
    env.reset(seed=0)
    steps = [env.step("?") for _ in range(2)]
    assert [step[1] for step in steps] == [-0.25, -0.25]
    assert steps[-1][2] and steps[-1][4]["score"] == 0


def test_wrapping_twice_names_the_option():
    with pytest.raises(InputError, match="patience="):
        FormatValidation(gym.make(TOY))


def test_history_only_grows_and_forks_have_their_own():
    env = ChatHistory(gym.make(TOY), system="Be brief.")
    first, _ = env.reset(seed=0)
    fork = copy.deepcopy(env)
    second, *_ = env.step(PROBE)
    assert [(message["role"], message["content"]) for message in env.messages] == [
        ("system", "Be brief."),
        ("user", first),
        ("assistant", PROBE),
        ("user", second),
    ]
    assert fork.messages == env.messages[:2]


def test_a_token_budget_ends_the_episode_or_truncates():
    budget = count_paper_tokens(gym.make(TOY).reset(seed=0)[0]) + 15
    assert ending(ContextLimit(gym.make(TOY), budget), [PROBE] * 2) == ("context_limit_exceeded", True, False)
    env = ContextLimit(gym.make(TOY), budget, truncate=True)
    env.reset(seed=0)
    assert [env.step(PROBE)[4]["omitted_messages"] for _ in range(3)] == [0, 2, 4]
    assert len(env.history.messages) == 7


def test_truncation_matches_upstream():
    vectors = json.loads(shared("reference/scoring/truncation_vectors.json").read_text(encoding="utf-8"))
    for case in vectors["token_counts"]:
        assert count_paper_tokens(case["text"]) == case["tokens"]
    for case in vectors["histories"]:
        messages = [
            {"role": "assistant" if index % 2 else "user", "content": "1" * tokens, "index": index}
            for index, tokens in enumerate(case["message_tokens"])
        ]
        kept = truncate_history(messages)
        assert [message["index"] for message in kept] == case["kept_indices"]
        assert kept[0]["content"] == messages[0]["content"] + case["suffix"]
