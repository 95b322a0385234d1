import json
import random
import re
from statistics import fmean

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import testing
from agent_envs.core.actions import Call
from agent_envs.core.errors import Rejected
from agent_envs.envs.web.browsing import upstream
from agent_envs.envs.web.browsing.generate import record
from agent_envs.envs.web.browsing.replies import read_as_upstream
from agent_envs.envs.web.browsing.runoff import RunOff
from agent_envs.envs.web.browsing.step import Prediction, action_f1
from agent_envs.envs.web.sites import generate_site

ENV = "agentbench/WebBrowsing-v0"
READER = gym.make(ENV).unwrapped


def started(operation, **options):
    env = gym.make(ENV, **options)
    for seed in range(100):
        env.reset(seed=seed)
        if env.unwrapped.task.operation == operation:
            return env
    raise AssertionError(operation)


def ending(env, edit):
    """The last info of the reference, with its replies edited."""
    return testing.play_out(env, lambda: edit(env.unwrapped.reference_reply()))[-1][3]


@pytest.mark.parametrize(
    ("predicted", "gold", "f1"),
    [("CLICK ", "CLICK", 1), ("TYPE new york", "TYPE New York", 1 / 3), ("TYPE b a a", "TYPE a b", 1), (" ", "X", 0)],
)
def test_action_f1(predicted, gold, f1):
    assert action_f1(predicted, gold) == pytest.approx(f1)


def test_a_chosen_candidate_goes_round_again():
    runoff = RunOff(list("abcdefghij"), ask_last=False)
    runoff.answer(Prediction("b", "CLICK"))
    assert runoff.asked == list("fghij")
    runoff.answer(Prediction("g", "CLICK"))
    assert runoff.asked == ["b", "g"]
    runoff.answer(None)
    assert runoff.over and runoff.prediction == Prediction()


@pytest.mark.parametrize("ask_last", [False, True])
def test_a_lone_leftover_is_asked_about_only_when_corrected(ask_last):
    runoff = RunOff(list("abcdef"), ask_last=ask_last)
    runoff.answer(None)
    assert runoff.over != ask_last


@pytest.mark.parametrize(
    "reply",
    [
        "Thought: the box.\nAnswer: C.\nAction: TYPE\nValue: New York",
        "**Answer:** c\r\n**Action:** type\r\n**Value:** New York\r\n\r\nThat should do it.",
        "**Answer: C**\n**Action: TYPE**\n**Value: New York**",
        "Answer: (C) <input id=1>\nAction: `TYPE`\nValue: New York",
        "Answer: C. Action: TYPE Value: New York",
        "<think>Answer: B\nAction: CLICK</think>Action: TYPE\nValue: New York\nAnswer: C",
        "My first action: look.\n- Answer: Option C\n- Action: TYPE\n- Value: New York",
    ],
)
def test_replies_as_models_write_them(reply):
    assert READER.read(reply) == Call("answer", {"choice": "C", "operation": "TYPE", "value": "New York"})


@pytest.mark.parametrize(
    "reply",
    [
        "I would click it.",
        "Answer: B or C\nAction: CLICK",
        "Answer: Boston",
        "Answer: B\nAnswer: C\nAction: CLICK",
        "Answer: B\nAction: CLICK\nAction: TYPE\nValue: x",
        "Answer: B\nAction: HOVER",
        "Answer: B",
        "Answer: B\nAction: TYPE",
    ],
)
def test_a_rejected_reply_leaves_the_question_open(reply):
    env = started("CLICK")
    assert env.step(reply)[4]["rejected"]
    assert ending(env, str)["success"]


@given(st.lists(st.sampled_from(["Answer:", "Action:", "Value:", " ", "\n", "B", "TYPE", "*", "`"]) | st.text()))
def test_any_reply_is_read_or_rejected(parts):
    assert read_as_upstream("".join(parts)).arguments["choice"] in "ABCDEF"
    try:
        assert READER.read("".join(parts)).name in ("answer", "give_up")
    except Rejected as rejection:
        assert rejection.reason


@pytest.mark.parametrize("filler", ["Answer: B\n", "Value:", "*", " ", "\n", "> -"])
def test_long_replies_are_handled(filler):
    assert started("CLICK").step("Answer: B\nAction: TYPE\n" + filler * 200_000)[4]["round"] == 1


def test_the_papers_grammar():
    assert read_as_upstream("answer: B\nAction: CLICK").arguments == {"choice": "A", "operation": "CLICK"}
    assert read_as_upstream("So Answer: Boston. Answer: C\nValue: a b\nc").arguments == {"choice": "B", "value": "a b"}


@pytest.mark.parametrize(("rules", "reason"), [("paper", "invalid_action"), ("corrected", "complete")])
def test_choosing_nothing(rules, reason):
    info = ending(started("CLICK", rules=rules), lambda reply: "Answer: A")
    assert (info["finish_reason"], info["round"]) == (reason, 2)
    assert info["metrics"] == {"element_acc": 0, "action_f1": 0, "step_sr": 0}


@pytest.mark.parametrize(("rules", "score"), [("paper", 0), ("corrected", 1)])
def test_harmless_decoration_is_forgiven_when_corrected(rules, score):
    assert ending(started("CLICK", rules=rules), lambda reply: f"{reply}\nValue: None")["score"] == score
    quoted = ending(started("TYPE", rules=rules), lambda reply: re.sub("Value: (.*)", r'Value: "\1"', reply))
    assert quoted["score"] == score


def test_the_right_element_with_the_wrong_value():
    metrics = ending(started("TYPE"), lambda reply: re.sub("Value: .*", "Value: zzz", reply))["metrics"]
    assert metrics["element_acc"] == 1 and 0 < metrics["action_f1"] < 1 and metrics["step_sr"] == 0


def test_giving_up_forfeits_a_standing_choice():
    env = gym.make(ENV)
    seed = next(seed for seed in range(50) if testing.play(env, seed=seed)[1][0] != "Answer: A")
    env.reset(seed=seed)
    env.step(env.unwrapped.reference_reply())
    assert env.step("Action: give_up")[4]["score"] == 0


def most_overlap(core):
    words = set(re.findall(r"\w+", core.task.task.lower()))
    overlaps = [len(words & set(re.findall(r"\w+", text.lower()))) for _, text in core.question.options]
    return f"Answer: {'BCDEF'[overlaps.index(max(overlaps))]}\nAction: CLICK"


@pytest.mark.parametrize(
    ("policy", "limit"),
    [
        *((lambda core, letter=letter: f"Answer: {letter}\nAction: CLICK", 0.05) for letter in "BCD"),
        (most_overlap, 0.15),
    ],
)
def test_cheap_strategies_lose(policy, limit):
    env, scores = gym.make(ENV), []
    for seed in range(400):
        env.reset(seed=seed)
        scores.append(testing.play_out(env, lambda: policy(env.unwrapped))[-1][3]["score"])
    assert fmean(scores) <= limit


def test_fields_that_could_be_filled_first_are_not_offered():
    site = next(
        site for seed in range(50) if (site := generate_site(random.Random(seed), 3, False)).family == "settings"
    )
    moves = site.solution()
    step = record(site, len(moves) - 4, random.Random(0), hard_negatives=9)
    handles = dict(re.findall(r'backend_node_id="(\d+)"[^>]* html_id="([^"]+)"', step.cleaned_html))
    offered = {handles.get(node_id) for node_id in step.candidates}
    assert offered & {move.handle for move in moves[-4:-1]} == {moves[-4].handle}


def test_upstream_messages_ask_each_question_afresh(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    example = "'''\n<a/>\n'''\n\nLook:\nTask: t\nPrevious actions:\nNone\nPick one:\n\nA. None of the above\nB. <a/>"
    turns = [("user", example), ("agent", "Answer: A."), ("user", "")]
    upstream.PROMPT.location.parent.mkdir(parents=True)
    upstream.PROMPT.location.write_text(json.dumps([{"role": role, "content": text} for role, text in turns]))
    env = started("CLICK", rules="paper")
    second = env.step("Answer: A")[0]
    messages = env.unwrapped.upstream_messages([])
    assert [message["role"] for message in messages] == ["user", "assistant", "user"]
    expected = second.replace("\nTask:", "\nLook:\nTask:").replace("Which element comes next?", "Pick one:")
    assert messages[-1]["content"] == expected + "\n"
