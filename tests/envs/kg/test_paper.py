"""The paper's rules against episodes that upstream played on full Freebase."""

import json
import lzma
import re
from collections import Counter
from types import SimpleNamespace

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs.core.actions import Call
from agent_envs.core.errors import Rejected
from agent_envs.envs.kg import official, paper
from agent_envs.envs.kg.program import size
from agent_envs.envs.kg.task import World
from agent_envs.envs.kg.tools import FINAL_ANSWER, Toolbox
from support import shared


@pytest.fixture(scope="module")
def episodes():
    shared("datasets/agentbench")
    with lzma.open(shared("reference/kg/kg_recorded_episodes.jsonl.xz")) as file:
        return [json.loads(line) for line in file]


def listed(observation):
    return sorted(filter(None, observation.removeprefix("Observation: [").removesuffix("]").split(", ")))


def error_kind(message):
    for start, kind in (("No executable", paper.NO_ACTION), ("Function is not", paper.NO_CALL)):
        if message.startswith(start):
            return kind
    return message.partition(paper.CANNOT_RUN)[0]


def replay(episode, ontology):
    """How each step compares with the record. The graph answers each listing as Freebase did."""
    graph = SimpleNamespace()
    toolbox = Toolbox(World(graph, ontology), episode["entities"], strict=True)
    for reply, recorded in episode["steps"]:
        graph.properties = lambda program, recorded=recorded: listed(recorded)
        try:
            call = paper.read_reply(reply, toolbox.prepare)
        except Rejected as rejection:
            if recorded.startswith("Observation: variable") and rejection.reason.endswith("on this argument first."):
                toolbox.strict = False
                graph.properties = lambda program: ontology.ranges
                assert toolbox.prepare(paper.read_reply(reply, toolbox.prepare))() == recorded
                toolbox.strict = True
                yield "upstream remembered a listing from another episode"
            elif rejection.reason.endswith(paper.UNCLOSED):
                assert recorded.startswith(rejection.reason.split()[0]) and paper.CANNOT_RUN in recorded
                yield "upstream echoed an earlier call's arguments"
            else:
                assert error_kind(rejection.reason) == error_kind(recorded), reply
                yield "same"
            continue
        if recorded is None:
            assert call.name == FINAL_ANSWER and toolbox.variable(call.arguments["variable"])
        elif paper.CANNOT_RUN in recorded:
            assert call.name == "get_relations" and size(toolbox.variable(call.arguments["variable"])) > 5
            yield "upstream's server failed on five hops or more"
            continue
        elif recorded.startswith("Observation: ["):
            assert listed(toolbox.prepare(call)()) == listed(recorded)
        else:
            assert toolbox.prepare(call)() == recorded, reply
        yield "same"


def test_recorded_replies_have_upstreams_outcome(episodes):
    ontology = official.freebase_ontology(paper=True)
    assert Counter(outcome for episode in episodes for outcome in replay(episode, ontology)) == {
        "same": 2426,
        "upstream remembered a listing from another episode": 3,
        "upstream echoed an earlier call's arguments": 3,
        "upstream's server failed on five hops or more": 9,
    }


def test_recorded_calls_also_parse_under_the_corrected_rules(episodes):
    env, refused = gym.make("agentbench/KG-v0").unwrapped, []
    for episode in episodes:
        for reply, recorded in episode["steps"]:
            if recorded is None or recorded.startswith("Observation:"):
                try:
                    assert env.read(reply).name == paper.read_reply(reply, bool).name
                except Rejected as rejection:
                    refused.append(rejection.reason)
    assert len(refused) == 2 and all("more than one action" in reason for reason in refused)


def read(reply):
    def check(call):
        if "bad" in call.arguments.values():
            raise Rejected("invalid_action", "Bad.")

    return paper.read_reply(reply, check)


@pytest.mark.parametrize(
    ("reply", "name", "arguments"),
    [
        ("Action: count(#0)\nFinal Answer: #2 or Final Answer: #3", FINAL_ANSWER, ["#2"]),
        ("Find Answer: #1", FINAL_ANSWER, ["#1"]),
        ("Action: count(#0)\nObservation: made up\nFinal Answer: #1", "count", ["#0"]),
        ("Action 2: get\\_neighbors(A ,  b.c)\nAction: count(#0)", "get_neighbors", ["A", "b.c"]),
        ("Action: union(#0, #1) count(bad) get_relations('A')", "get_relations", ["'A'"]),
        ("Action: get_relations(A (film))", "get_relations", ["A (film"]),
    ],
)
def test_grammar(reply, name, arguments):
    call = read(reply)
    assert (call.name, list(call.arguments.values())) == (name, arguments)


@pytest.mark.parametrize(
    ("reply", "kind", "reason"),
    [
        (" Action: count(#0)", "invalid_format", paper.NO_ACTION),
        ("action: count(#0)", "invalid_format", paper.NO_ACTION),
        ("Action: None\nAction: count(#0)", "invalid_format", paper.NO_CALL),
        ("Action: count(#0", "invalid_format", paper.UNCLOSED),
        ("Action: union(#0, #1)", "invalid_action", "no such tool"),
        ("Action: get_relations(Paris, France)", "invalid_action", "get_relations(Paris, France) cannot"),
    ],
)
def test_refusals(reply, kind, reason):
    with pytest.raises(Rejected, match=re.escape(reason)) as caught:
        read(reply)
    assert caught.value.kind == kind


@given(st.lists(st.sampled_from(["Action:", "count(", "argmax(", ")", ",", " ", "\n", "#0", "bad", "Final Answer: "])))
def test_any_reply_is_a_call_or_a_rejection(pieces):
    try:
        assert isinstance(read("".join(pieces)), Call)
    except Rejected as rejection:
        assert rejection.reason


@pytest.mark.parametrize("rules", ["paper", "corrected"])
@pytest.mark.parametrize("start", ["Action: ", "Action: count(", "Final Answer: #"])
@pytest.mark.parametrize("unit", ["a", " ", "count(", ",", "9", "#1 ", "#1 #2"])
def test_huge_replies_give_short_observations(rules, start, unit):
    env = gym.make("agentbench/KG-v0", rules=rules)
    env.reset(seed=0)
    observation, *_, info = env.step(start + unit * (300_000 // len(unit)) + ")")
    assert info["rejected"] and len(observation) < 3000
