import random
from collections import Counter
from dataclasses import replace
from statistics import fmean

import gymnasium as gym
import pytest
from envs.kg.programs import SetAlgebra, random_program

from agent_envs.envs.kg.generate import generate_task
from agent_envs.envs.kg.program import Count, Entity, Extreme, Hop, Intersection, size
from agent_envs.envs.kg.task import grade
from agent_envs.testing import play


@pytest.fixture(scope="module")
def tasks():
    return [generate_task(random.Random(seed), seed % 5 + 1, False) for seed in range(1500)]


def f1(task, program):
    return grade(task, task.world.graph, program)["f1"]


def test_the_engine_finds_the_independently_computed_answers(tasks):
    assert all(f1(task, task.solution) == 1 for task in tasks)


@pytest.mark.parametrize("protocol", ["text", "tools"])
@pytest.mark.parametrize("split", ["generated", "generated-test"])
def test_the_reference_wins_under_the_papers_rules_with_rounds_to_spare(split, protocol):
    env = gym.make("agentbench/KG-v0", split=split, rules="paper", protocol=protocol)
    for seed in range(100):
        *_, info = play(env, seed=seed)[-1]
        assert info["score"] == 1 and info["round"] <= 13


def test_the_reference_recovers_from_a_detour():
    env = gym.make("agentbench/KG-v0", level=2, max_rounds=30)
    for seed in range(20):
        env.reset(seed=seed)
        for _ in range(2):
            env.step(env.unwrapped.random_reply())
        while env.unwrapped.running:
            env.step(env.unwrapped.reference_reply())
        assert env.unwrapped.score == 1


def test_questions_are_varied_and_name_their_entities(tasks):
    assert len({task.question for task in tasks}) > 0.99 * len(tasks)
    assert all(name in task.question for task in tasks for name in task.entities)
    assert not any(mark in task.question for task in tasks for mark in "/{}")
    assert min(Counter(task.family for task in tasks)[family] for family in ("hops", "intersection", "count")) > 200
    sizes = [fmean(size(task.solution) for task in tasks[level::5]) for level in range(5)]
    assert sizes == sorted(sizes)


def test_held_out_tasks_have_their_own_wordings_worlds_and_domains(tasks):
    held_out = [generate_task(random.Random(seed), seed % 5 + 1, True) for seed in range(200)]

    def openings(some):
        return {task.question.split()[0] for task in some}

    def domains(some):
        return {name.partition(".")[0] for task in some for name in task.world.ontology.ranges}

    assert openings(held_out).isdisjoint(openings(tasks))
    assert {task.solution for task in held_out}.isdisjoint(task.solution for task in tasks)
    assert domains(held_out) - domains(tasks) == {"cookery", "seafaring"}


def one_hop(task, choose):
    entity = Entity(next(iter(task.entities.values())))
    graph, ontology = task.world
    return Hop(entity, choose([name for name in graph.properties(entity) if name in ontology.ranges]))


def overlapping_words(task):
    return lambda names: max(
        names, key=lambda name: sum(word in task.question for word in name.split(".")[-1].split("_"))
    )


@pytest.mark.parametrize(
    ("strategy", "most"),
    [
        (lambda task: one_hop(task, min), 0.05),
        (lambda task: one_hop(task, max), 0.05),
        (lambda task: Count(one_hop(task, min)), 0.05),
        (lambda task: Count(one_hop(task, max)), 0.05),
        (lambda task: one_hop(task, overlapping_words(task)), 0.15),
    ],
)
def test_cheap_strategies_score_little(tasks, strategy, most):
    assert fmean(f1(task, strategy(task)) for task in tasks) < most


def test_no_answer_is_common(tasks):
    assert Counter(task.answer for task in tasks).most_common(1)[0][1] < 0.1 * len(tasks)


def without_one_condition(program):
    if isinstance(program, Intersection):
        yield from (program.left, program.right)
        yield from (replace(program, left=left) for left in without_one_condition(program.left))
        yield from (replace(program, right=right) for right in without_one_condition(program.right))
    elif not isinstance(program, Entity):
        yield from (replace(program, source=source) for source in without_one_condition(program.source))


def test_no_condition_can_be_ignored(tasks):
    for task in tasks:
        most = 0 if task.family in ("count", "superlative") else 2 / 3
        assert all(f1(task, program) <= most for program in without_one_condition(task.solution)), task.question


def test_a_superlative_cannot_be_skipped_or_reversed(tasks):
    ranked = [task for task in tasks if isinstance(task.solution, Extreme)]
    assert len(ranked) > 200
    for task in ranked:
        assert f1(task, task.solution.source) <= 0.5
        assert f1(task, replace(task.solution, largest=not task.solution.largest)) == 0


def test_the_engine_is_set_algebra(tasks):
    world, rng = tasks[0].world, random.Random(0)
    algebra = SetAlgebra(world.graph.triples())
    entities = sorted(algebra.facts)
    for _ in range(500):
        program = random_program(rng, world, entities)
        members = algebra.members(program)
        assert set(world.graph.members(program)) == members
        names = {name for node in members for name, items in algebra.facts[node].items() if items}
        assert set(world.graph.properties(program)) == names
