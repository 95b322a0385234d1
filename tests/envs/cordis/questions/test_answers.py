"""Reading and scoring replies."""

import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs.envs.cordis.questions.env import QuestionsEnv
from agent_envs.envs.cordis.questions.question import Question
from agent_envs.envs.cordis.questions.summary import summarize

GOLD = {"localization": ["a", "b"], "schedule_prediction": [1, 2], "outcome_count": 1024}


class FixedEnv(QuestionsEnv):
    def generate(self, rng, level, held_out):
        family = self.kinds[0][1]
        return Question("formal", family, 2, "system", "?", GOLD[family], ("x0", "x1"))


def reply_to(family, reply, **options):
    env = FixedEnv(family=family, **options)
    env.reset(seed=0)
    _, _, terminated, _, info = env.step(reply)
    assert terminated
    return info


@pytest.mark.parametrize(
    ("family", "reply", "score"),
    [
        ("localization", 'x[0] matters.\n**Answer:** ["b", "a", "a"]\nThis answer is minimal.', 1),
        ("localization", 'Final answer:\n```json\n[\n "a",\n "b"\n]\n```', 1),
        ("localization", '<think>Answer: ["c"]</think>["a","b"]', 1),
        ("localization", 'See x[0].\n```json\n["a",\n"b"]\n```', 1),
        ("localization", 'Answer: ["a","b"]\nAnswer: ["a", "b"]', 1),
        ("localization", 'Answer: ["a", "c"]', 1 / 3),
        ("localization", 'Answer: first find the cone.\nAnswer: ["a", "b"]', 1),
        ("localization", "Answer: []", 0),
        ("localization", 'Both stop, so the answer is **["a", "b"]**.', 1),
        ("localization", "Answer: ['a', 'b']", 1),
        ("localization", "Answer: [a, b]", 1),
        ("localization", 'Answer: {"answer": ["a", "b"]}', 1),
        ("localization", 'Both stop.\n<answer>["a", "b"]</answer>', 1),
        ("localization", 'The form is\nAnswer: <JSON>\nAnswer: <["a", "b"]>', 1),
        ("schedule_prediction", r"Answer: \([1, 2]\)", 1),
        ("outcome_count", "The answer is 1024.", 1),
        ("schedule_prediction", 'Answer: ["1", 2.0]', 1),
        ("schedule_prediction", "Answer: [true, 2]", 0.5),
        ("schedule_prediction", "Answer: [1]", 0.5),
        ("schedule_prediction", "Answer: [null, 2]", 0.5),
        ("outcome_count", "Answer: 1,024.", 1),
        ("outcome_count", "**Answer: 1024** (from 2*512)", 1),
        ("outcome_count", r"Answer: $\boxed{1024}$", 1),
        ("outcome_count", "Answer: 1023", 0),
    ],
)
def test_corrected_replies(family, reply, score):
    info = reply_to(family, reply)
    assert info["score"] == score and not info["rejected"] and info["metrics"]["parse_rate"] == 1


@pytest.mark.parametrize(
    ("family", "reply"),
    [
        ("localization", 'Answer: ["a"]\nAnswer: ["a", "b"]'),
        ("localization", '<think>Answer: ["a", "b"]'),
        ("localization", "Answer: 3"),
        ("localization", 'The answer is ["a"] or ["a", "b"].'),
        ("localization", "Answer: [a or b]"),
        ("localization", 'Answer: [["a"]]'),
        ("outcome_count", "Answer: 1024^2"),
        ("outcome_count", "Answer: 1024 * 2"),
        ("outcome_count", "Answer: 1024.5"),
        ("outcome_count", "Answer: " + "9" * 5000),
    ],
)
def test_rejected_replies(family, reply):
    info = reply_to(family, reply)
    assert info["rejected"] == "invalid_format" and info["score"] == info["metrics"]["parse_rate"] == 0


@pytest.mark.parametrize("value", [["a", "b"], '["a", "b"]'])
def test_tool_call(value):
    reply = json.dumps({"name": "answer", "arguments": {"answer": value}})
    assert reply_to("localization", reply, protocol="tools")["success"]


PIECES = st.sampled_from(["Answer:", "answer is", "[", "]", "{", "}", '"a"', ",", "1", "NaN", "1e999", "\n", "```"])


@given(st.lists(PIECES | st.text(max_size=3)).map("".join), st.sampled_from(list(GOLD)))
def test_any_reply_is_scored(reply, family):
    for rules in ("corrected", "paper"):
        info = reply_to(family, reply, rules=rules)
        assert 0 <= info["score"] <= info["metrics"]["parse_rate"]


def test_counts_stay_out_of_the_score():
    infos = [reply_to("localization", 'Answer: ["a"]'), reply_to("outcome_count", "Answer: 1024")]
    assert QuestionsEnv.aggregate(infos) == 0.5


def episode(system, **metrics):
    return {"tags": {"setting": "formal", "family": "f", "size": "2", "cluster": system}, "metrics": metrics}


def test_intervals_resample_whole_systems():
    infos = [episode(str(system), jaccard=system % 2) for system in range(10)]
    (once,), (repeated,) = (summarize(sample).values() for sample in (infos, infos * 20))
    assert once["jaccard"][:3] == repeated["jaccard"][:3] == (0.5, 0.2, 0.8)
    assert math.isnan(summarize(infos[:1], by=())[()]["jaccard"].low)


def test_accuracy_is_pooled_over_observables():
    infos = [
        episode("a", per_observable_accuracy=1, observables=1),
        episode("b", per_observable_accuracy=0, observables=3),
    ]
    assert summarize(infos, by=["family"])["f",]["per_observable_accuracy"].mean == 0.25
