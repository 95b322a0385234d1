"""Generated tasks are solvable from the observations, have the stated optimum, and resist shortcuts."""

import copy
import random
import re
from functools import cache
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

import gymnasium as gym
import pytest

from agent_envs.core.actions import Call
from agent_envs.envs.cordis import Component, Forecast, System, dispose, replace, restart, write
from agent_envs.envs.cordis.reconfigure.actions import change_call
from agent_envs.envs.cordis.reconfigure.planner import shortest_plan
from agent_envs.envs.cordis.reconfigure.task import Goal
from agent_envs.testing import play_out
from agent_envs.wrappers import FinishReason

RECONFIGURE = "cordis/Reconfigure-v0"


@cache
def started(level, count=40, **options):
    envs = [gym.make(RECONFIGURE, level=level, **options).unwrapped for _ in range(count)]
    for seed, env in enumerate(envs):
        env.reset(seed=seed)
    return envs


def score_of(env, plan, last="commit"):
    env = copy.deepcopy(env)
    for call in [*map(change_call, plan), Call(last, {})]:
        if env.running:
            env.step(env.write(call))
    return env.score


def legal_changes(forecast, goal):
    names = sorted(forecast.active - {goal.change.name})
    spares = [replace(each.replaces, each.name) for each in forecast.system.components if each.replaces in names]
    return [*map(dispose, names), *map(restart, names), *spares]


def faults(forecast, goal):
    final = forecast.after(goal.change)
    return goal.misses(final) + 10 * len(goal.stopped(final) + goal.overfired(final) + goal.unfired(final))


def disposing_in_turn(task, names):
    """Dispose of each that still runs, and stop as soon as the goal is met."""
    forecast, plan = task.start, []
    for name in names:
        if name in forecast.active and len(plan) < task.budget and faults(forecast, task.goal):
            plan.append(dispose(name))
            forecast = forecast.after(plan[-1])
    return plan


def leaving(task):
    system = task.start.system
    return system.names(system.reach(task.start.running, task.goal.change)[0])[1:]


def later_writers(task, rng):
    system, names = task.start.system, leaving(task)
    groups = [[name for name in names if system.index[name] in system.writes[slot]] for slot in task.goal.values]
    return disposing_in_turn(task, sorted({name for group in groups for name in group[1:]}))


def newest_first(task, rng):
    return disposing_in_turn(task, leaving(task)[::-1])


def largest_cascades(task, rng):
    system = task.start.system
    sizes = {name: system.cone(task.start.running, system.index[name]).bit_count() for name in leaving(task)}
    return disposing_in_turn(task, sorted(sizes, key=sizes.get, reverse=True))


def six_random_plans(task, rng):
    plans = [disposing_in_turn(task, rng.sample(leaving(task), len(leaving(task)))) for _ in range(6)]
    return min(plans, key=lambda plan: faults(after_all(task.start, plan), task.goal))


def after_all(forecast, plan):
    for change in plan:
        forecast = forecast.after(change)
    return forecast


def greedy(task, rng, what_ifs=1000, verbs=("dispose", "restart", "replace")):
    forecast, plan = task.start, []
    while len(plan) < task.budget and faults(forecast, task.goal):
        changes = [change for change in legal_changes(forecast, task.goal) if change.verb in verbs]
        tried = rng.sample(changes, min(len(changes), what_ifs))
        if not tried:
            break
        what_ifs -= len(tried) if what_ifs < 1000 else 0
        plan.append(min(tried, key=lambda change: faults(forecast.after(change), task.goal)))
        forecast = forecast.after(plan[-1])
    return plan


SHORTCUTS = {
    "commit at once": lambda task, rng: [],
    "later writers": later_writers,
    "newest first": newest_first,
    "largest cascades": largest_cascades,
    "six random plans": six_random_plans,
    "greedy with six what-ifs": lambda task, rng: greedy(task, rng, what_ifs=6),
    "greedy disposal": lambda task, rng: greedy(task, rng, verbs=("dispose",)),
    "greedy": greedy,
}


@pytest.mark.parametrize("level", [2, 3, 4, 5])
def test_shortcuts_fail(level):
    rng, envs = random.Random(0), started(level)
    scores = {name: fmean(score_of(env, plan(env.task, rng)) for env in envs) for name, plan in SHORTCUTS.items()}
    scores["refuse"] = fmean(score_of(env, [], "refuse") for env in envs)
    assert max(scores.values()) <= 0.15, scores


def test_level_1_is_the_papers_task():
    envs = started(1)
    assert {env.tags()["size"] for env in envs} == {"2", "4", "8", "16", "24", "32"}
    assert all(score_of(env, later_writers(env.task, None)) == 1 for env in envs)
    assert not any(score_of(env, []) for env in envs)


def brute_force(forecast, goal, depth):
    if not faults(forecast, goal):
        return True
    changes = legal_changes(forecast, goal) if depth else ()
    return any(brute_force(forecast.after(change), goal, depth - 1) for change in changes)


@pytest.mark.parametrize("level", [2, 3, 4, 5])
def test_no_shorter_plan_exists(level):
    tasks = [env.task for env in started(level) if env.task.optimum in (2, 3)][:4]
    assert tasks and not any(brute_force(task.start, task.goal, task.optimum - 1) for task in tasks)


def test_impossible_goals_have_no_plan():
    task = next(env.task for env in started(3, 8, goal="impossible") if env.task.budget == 3)
    assert not brute_force(task.start, task.goal, task.budget)


def read_system(briefing, reports):
    """Rebuild the task from what the agent was shown."""
    defaults = {slot: int(value) for slot, value in re.findall(r"Slot (\w+) .* default is (\d+)", reports)}
    kinds = {"restores": "restore", "resets": "reset", "throws": "throw"}
    cleanups = dict(re.findall(r"(?:- |Plugin )(\w+)(?::| .* Its) cleanup (\w+)", reports))
    fires = {name: event for event, name in re.findall(r"Action (\w+) .* cleanup of (\w+)", reports)}
    failing = re.findall(r"Plugin (\w+) .* fails to start", reports)
    components = {}
    for name, outline in re.findall(r"^- (\w+): ((?:needs|provides|spare|idle).*)", briefing, re.MULTILINE):
        parts = {verb: text.split(", ") for verb, text in re.findall(r"(needs|provides|writes|for) ([^;]+)", outline)}
        writes = [pair.split("=") for pair in parts.get("writes", ())]
        components[name] = Component(
            name,
            tuple(parts.get("needs", ())),
            tuple(parts.get("provides", ())),
            tuple(write(slot, int(value)) for slot, value in writes if slot in defaults),
            kinds[cleanups.get(name, "restores")],
            fires.get(name, ""),
            parts.get("for", [""])[0],
            name in failing,
        )
    order = TopologicalSorter()
    for name, component in components.items():
        order.add(name, *(other.name for other in components.values() if set(other.provides) & set(component.requires)))
    for report in reports.split("Slot ")[1:]:
        for earlier, later in pairwise(re.findall(r"^- (\w+):", report, re.MULTILINE)):
            order.add(later, earlier)
    system = System([components[name] for name in order.static_order()], defaults)
    retired, replaced, spare = re.search(r"retire (\w+)|replace (\w+) with (\w+)", briefing).groups()
    return system, Goal(
        dispose(retired) if retired else replace(replaced, spare),
        {slot: int(value) for slot, value in re.findall(r"^- (\w+) = (\d+)", briefing, re.MULTILINE)},
        tuple(re.search(r"Still running: (.*)", briefing)[1].split(", ")),
        {event: int(how == "exactly") for event, how in re.findall(r"action (\w+) (?:has|must) \w+ (\w+)", briefing)},
    )


@pytest.mark.parametrize("level", [1, 2, 3, 4, 5])
def test_the_observations_are_enough(level):
    for env in map(copy.deepcopy, started(level)[:12]):
        briefing = env.task_text
        names = re.findall(r"^- (\w+)(?: = |: spare for \w+; needs)", briefing, re.MULTILINE)
        names += re.findall(r"irreversible action (\w+)", briefing)
        reports, *_ = env.step(f"Action: inspect({', '.join(names)})")
        system, goal = read_system(briefing, reports)
        plan = shortest_plan(
            Forecast.start(system), goal, int(re.search(r"changes (\d+)", briefing)[1]), flat=level == 1
        )
        assert score_of(env, plan or [], "refuse" if plan is None else "commit") == 1


@pytest.mark.parametrize("kind", ["safe", "impossible"])
@pytest.mark.parametrize("level", [3, 5])
def test_reference_on_the_rare_goals(level, kind):
    for env in map(copy.deepcopy, started(level, 8, goal=kind)[:4]):
        wrapped = FinishReason(env)
        *_, (reply, _, _, info) = play_out(wrapped, env.reference_reply)
        assert info["score"] == 1 and info["tags"]["category"] == kind
        assert reply == ("Action: commit" if kind == "safe" else "Action: refuse")


def test_higher_levels_have_what_the_paper_leaves_out():
    tasks = [env.task for env in started(5)]
    components = [each for task in tasks for each in task.start.system.components]
    assert {each.cleanup for each in components} == {"restore", "reset", "throw"}
    assert any(each.fails for each in components)
    assert {task.goal.change.verb for task in tasks} == {"dispose", "replace"}
    assert {times for task in tasks for times in task.goal.events.values()} == {0, 1}
    assert {task.budget - task.optimum for task in tasks if task.optimum} == {0, 1, 2}


def test_held_out_names_and_wording():
    held_out, training = started(5, 5, split="generated-test"), started(5)

    def vocabulary(envs):
        return {word for env in envs for word in re.findall(r"\b([a-z_]+)\d+", env.task_text)}

    assert not vocabulary(held_out) & vocabulary(training)
    assert not {env.task.wording for env in held_out} & {env.task.wording for env in training}
