"""Actions, budgets and grading, on one small task."""

import gzip
import json

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import InputError
from agent_envs.core.errors import Rejected
from agent_envs.envs.cordis import Component, Forecast, System, dispose, replace, restart, write
from agent_envs.envs.cordis.reconfigure.actions import read_plan
from agent_envs.envs.cordis.reconfigure.env import ReconfigureEnv
from agent_envs.envs.cordis.reconfigure.task import Goal, Task
from agent_envs.testing import play
from support import shared

RECONFIGURE = "cordis/Reconfigure-v0"
SYSTEM = System(
    [
        Component("db", provides=("sql",)),
        Component("old", ("sql",), effect=(write("mode", 1),), fires="flush"),
        Component("new", ("sql",), effect=(write("mode", 2),)),
        Component("one", ("sql",), effect=(write("size", 1),)),
        Component("two", ("sql",), effect=(write("size", 2),)),
        Component("ui"),
        Component("idle"),
        Component("till", fires="refund"),
    ],
    {"mode": 0, "size": 0},
)
GOAL = Goal(dispose("db"), {"mode": 0, "size": 0}, ("ui",), {"flush": 1, "refund": 0})


class SmallEnv(ReconfigureEnv):
    def generate(self, rng, level, held_out):
        return Task(Forecast.start(SYSTEM), GOAL, 3, 2, list(SYSTEM.index), "Please {change}.")


def run(*actions, **options):
    env = SmallEnv(**options)
    env.reset(seed=0)
    return [env.step(f"Action: {action}") for action in actions][-1]


@pytest.mark.parametrize(
    ("actions", "score", "verdict"),
    [
        (["dispose(new)", "dispose(two)", "commit"], 1, "success"),
        (["dispose(new)", "dispose(two)", "dispose(idle)", "commit"], 3 / 4, "nonminimal_success"),
        (["dispose(new)", "dispose(two)", "dispose(ui)", "commit"], 0, "collateral_change"),
        (["dispose(new)", "commit"], 0, "missed_target"),
        (["dispose(old)", "dispose(two)", "commit"], 0, "missed_target"),
        (["dispose(till)"], 0, "collateral_change"),
        (["restart(old)", "commit"], 0, "collateral_change"),
        (["refuse"], 0, "missed_target"),
        (["dispose(new)", "dispose(two)", "give_up"], 0, "missed_target"),
    ],
)
def test_endings(actions, score, verdict):
    _, reward, terminated, _, info = run(*actions)
    assert terminated and reward == score and info["success"] == (score == 1)
    verdicts = ("success", "nonminimal_success", "collateral_change", "missed_target")
    assert [name for name in verdicts if info["metrics"][name]] == [verdict]


def test_paper_rules_pay_what_the_instructions_promise():
    assert run("dispose(new)", "dispose(two)", "dispose(idle)", "commit", rules="paper")[1] == 3 / 4


@pytest.mark.parametrize(
    ("loose", "strict"),
    [
        ("what_if dispose new, dispose two", "what_if(dispose new, dispose two)"),
        ("what_if: dispose(new) -> dispose(two) -> commit", "what_if(dispose new, dispose two)"),
        ("what_if([dispose new, dispose two])", "what_if(dispose new, dispose two)"),
        ("what_if([])", "what_if"),
        ("dispose `new`.\nThat clears mode.", "dispose(new)"),
        ("replace new with two", "replace(new, two)"),
        ("inspect mode and size", "inspect(mode, size)"),
        ("inspect(['mode', 'size'])", 'inspect(["mode", "size"])'),
    ],
)
def test_brackets_and_quotes_may_be_left_out(loose, strict):
    assert run(loose) == run(strict)


def test_partial_credit_counts_slots_gained():
    assert run("commit", partial_credit=True)[1] == 0
    assert run("dispose(new)", "commit", partial_credit=True)[1] == 0.125
    assert run("dispose(new)", "dispose(ui)", "commit", partial_credit=True)[1] == 0


def test_what_if_changes_nothing_and_names_no_slot():
    text = run("what_if(dispose new)")[0]
    assert text.startswith("Fail: 1 of the 2") and "size" not in text
    assert run("what_if(dispose(new), dispose(two))")[0].startswith("Pass")
    assert "irreversible" in run("what_if(dispose till)")[0]
    assert run("what_if(dispose new, dispose two)", "what_if()")[0].startswith("Fail: 2 of the 2")


def test_inspect():
    text = run("inspect(mode, old, flush)")[0]
    assert "- new: cleanup restores 1" in text and "(mode=0) and performs flush" in text and "inspections 3" in text


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (["dispose(db)"], "Only commit"),
        (["dispose(nobody)"], "no plugin 'nobody'"),
        (["dispose(new)", "restart(new)"], "not running"),
        (["replace(new, two)"], "not a spare"),
        (["restart(ui)"] * 4, "No changes are left"),
        (["what_if"] * 4, "No what-ifs"),
        (["what_if(restart ui, restart ui, restart ui, restart ui)"], "takes 4 changes"),
        (["inspect(mode, size, ui, old)"] * 2, "you have 2 left"),
        (["inspect(mode, sql)"], "'sql'"),
    ],
)
def test_illegal_actions(actions, message):
    text, _, terminated, _, info = run(*actions)
    assert message in text and info["rejected"] == "invalid_action" and not terminated


def test_the_rounds_follow_the_budgets():
    env = SmallEnv()
    assert "replies 15." in env.reset(seed=0)[0] and env.max_rounds == 15


@pytest.mark.parametrize(
    "items",
    [
        ["dispose a", "replace b c", "restart d"],
        ["Dispose(a); replace(b, c); restart(d)"],
        ['"dispose a", then replace b with c, restart d, commit'],
    ],
)
def test_ways_to_write_a_plan(items):
    assert read_plan(items) == [dispose("a"), replace("b", "c"), restart("d")]


@given(st.lists(st.sampled_from(["dispose", "replace", "commit", "a", ","]) | st.text()))
def test_any_plan_is_read_or_rejected(items):
    try:
        plan = read_plan(items)
    except Rejected:
        return
    assert all(change.name and bool(change.spare) == (change.verb == "replace") for change in plan)


@pytest.mark.parametrize(
    "options",
    [
        {"size": 1},
        {"size": "8"},
        {"size": 10**6},
        {"size": 8, "level": 2},
        {"runtime": "deno"},
        {"goal": "safe"},
        {"goal": "hard", "level": 3},
        {"partial_credit": "no"},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        gym.make(RECONFIGURE, **options)


def test_the_authors_questions_as_tasks():
    release = shared("datasets/cordisbench/release-v2.0.1.jsonl.gz")
    with gzip.open(release, "rt") as file:
        oracles = {record["id"]: record["oracle"] for record in map(json.loads, file) if "oracle" in record}
    env = gym.make(RECONFIGURE, tasks=release)
    assert list(env.unwrapped.task_ids) == list(oracles) and len(oracles) == 96
    for task_id, oracle in oracles.items():
        info = play(env, options={"task_id": task_id})[-1][3]
        assert info["success"] and info["metrics"]["cost"] == oracle["minimum_predisposals"] + 1
