"""The reference semantics against CordisBench's gold answers and recorded runs of Cordis."""

import gzip
import json
from collections import Counter
from functools import cache

import pytest

from agent_envs.envs.cordis import Component, Forecast, Op, Outcomes, State, System, dispose, write
from agent_envs.envs.cordis.node import CORDIS_VERSION
from agent_envs.envs.cordis.records import native_system
from support import shared


@cache
def rows(name):
    with gzip.open(shared(f"reference/cordis/{name}.jsonl.gz"), "rt") as file:
        return [json.loads(line) for line in file]


def formal_state(world):
    def op(step):
        return Op(step["kind"], f"x{step['i']}", step["value"], "" if step["j"] is None else f"x{step['j']}")

    components = [
        Component(each["name"], tuple(each["requires"]), tuple(each["provides"]), tuple(map(op, each["effect"])))
        for each in world["components"]
    ]
    values = {f"x{cell}": value for cell, value in enumerate(world["start"])}
    return State.given(System(components, values, world["modulus"]))


def true_labels(query, is_reachable):
    return sorted(each["label"] for each in query["conditions"] if is_reachable(each) == (each["op"] == "=="))


def formal_answer(world, kind, query):
    state, root = formal_state(world), world["disable"]
    if kind == "withdrawal_cone":
        return sorted(state.cone(root))
    if kind == "schedule_prediction":
        values = state.after(dispose(root), world["schedule"]).values
        return [values[f"x{cell}"] for cell in query["cells"]]
    outcomes = Outcomes(state, root)
    if kind == "outcome_count_diagnostic":
        return outcomes.count
    return true_labels(query, lambda each: tuple(each["value"]) in outcomes.reachable([f"x{i}" for i in each["cells"]]))


def native_answer(world, kind, query):
    listed = native_system(world)
    if kind == "order_sensitive_slots":
        return listed.sensitive_slots
    if kind == "schedule_prediction":
        final = listed.finals[list(world["schedules"]).index(query["schedule"])]
        return [final.values[slot] for slot in query["slots"]]
    if kind == "outcome_count_diagnostic":
        return listed.count
    if kind == "reconfiguration_set":
        assert sorted(listed.writers) == query["query_slots"]
        assert listed.check(listed.minimal_plan) == "success"
        return listed.minimal_plan
    return true_labels(query, lambda each: each["value"] in listed.reachable(each["slot"]))


@pytest.mark.parametrize(("prefix", "total"), [("", 1200), ("fixed2-", 240)])
def test_gold_answers(prefix, total):
    worlds = {world["world_id"]: world for world in rows(f"{prefix}worlds")}
    questions = rows(f"{prefix}questions")
    assert len(questions) == total
    for question in questions:
        setting, _, kind = question["task_type"].partition("_")
        answer = formal_answer if setting == "formal" else native_answer
        assert answer(worlds[question["world_id"]], kind, question["query"]) == json.loads(question["gold"])


def test_plan_verdicts():
    worlds = {world["world_id"]: world for world in rows("worlds")}
    world_of = {question["id"]: worlds[question["world_id"]] for question in rows("questions")}
    cases = map(json.loads, shared("reference/cordis/reconfiguration-cases.jsonl").read_text().splitlines())
    checked = Counter()
    for case in cases:
        if case["kind"] != "malformed":  # Those never reach the model; the environment's tests cover all 480.
            assert native_system(world_of[case["id"]]).check(json.loads(case["response"])) == case["execution_status"]
            checked[case["execution_status"]] += 1
    assert checked.total() == 420 and len(checked) == 5


def test_runtime_traces():
    traces = rows("runtime-dag-traces")
    assert len(traces) == 300
    for trace in traces:
        components = [
            Component(
                plugin["name"],
                tuple(f"p{index}" for index in plugin["inject"]),
                (plugin["name"],),
                tuple(write(*pair) for pair in plugin["writes"].items()),
                plugin["cleanup"],
            )
            for plugin in trace["plugins"]
        ]
        system = System(components, trace["base"])
        state, forecast, run = State.start(system), Forecast.start(system), trace["runs"][CORDIS_VERSION]
        for index, completion in zip(trace["plan"], run["completion"], strict=True):
            name = f"p{index}"
            if name not in state.active:
                assert completion == []
                continue
            order = system.stop_order(system.members(state.cone(name)), trace["priority"])
            assert [system.components[position].name for position in order] == completion
            state, forecast = state.after(dispose(name), trace["priority"]), forecast.after(dispose(name))
        assert state.values == run["slots"]
        assert state.active == forecast.active == set(run["active"])
        assert all(value in forecast.values[slot] for slot, value in run["slots"].items())
