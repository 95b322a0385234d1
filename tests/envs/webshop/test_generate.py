import copy
import random
from statistics import fmean

import gymnasium as gym
import pytest

from agent_envs.envs.webshop.generate import generate_task
from agent_envs.envs.webshop.generate.departments import departments, kinds
from agent_envs.envs.webshop.pages import RESULTS_PER_PAGE
from agent_envs.envs.webshop.reference import keywords
from agent_envs.envs.webshop.reward import Purchase, grade_exactly
from agent_envs.testing import play, play_out

ENV_ID = "agentbench/WebShop-v0"


@pytest.fixture(scope="module")
def tasks():
    return [generate_task(random.Random(seed), seed % 5 + 1, held_out=seed % 4 == 0) for seed in range(300)]


def stock(task):
    return list(map(task.catalogue.product, range(len(task.catalogue.index.tie_breakers))))


def best_reward(task, product):
    chosen = {group: value for group, value in task.goal.options if value in product.options[group]}
    return grade_exactly(task.goal, Purchase(product, chosen, product.price)).reward


def first_page(task, query=None):
    hits = task.catalogue.index.search(query or task.goal.instruction)
    return list(map(task.catalogue.product, hits[:RESULTS_PER_PAGE]))


def test_exactly_one_product_fits(tasks):
    for task in tasks:
        assert [product for product in stock(task) if best_reward(task, product) == 1] == [task.goal.target]


def test_pages_state_the_facts_that_are_graded(tasks):
    for task in tasks:
        for product in stock(task):
            shown = " ".join((product.title, *product.bullets)).lower()
            if product.query == task.goal.target.query:
                for value in (*task.goal.attributes, *task.contraries):
                    assert (value in shown) == (value in product.attributes), (value, shown)


def test_buying_the_first_result_does_not_pay(tasks):
    firsts = [(task, first_page(task)[0]) for task in tasks]
    assert fmean(grade_exactly(task.goal, Purchase(p, {}, p.price)).reward for task, p in firsts) <= 0.15
    with_options = [best_reward(task, product) for task, product in firsts]
    assert max(with_options) < 1 and fmean(with_options) <= 0.25


PICKS = {
    "cheapest": lambda page: min(page, key=lambda product: product.price),
    "dearest": lambda page: max(page, key=lambda product: product.price),
    "shortest title": lambda page: min(page, key=lambda product: len(product.title)),
    "smallest id": lambda page: min(page, key=lambda product: product.asin),
    **{f"result {rank + 1}": lambda page, rank=rank: page[rank] for rank in range(RESULTS_PER_PAGE)},
}


@pytest.mark.parametrize("pick", PICKS)
def test_picking_without_reading_seldom_wins_even_with_the_right_options(tasks, pick):
    assert fmean(best_reward(task, PICKS[pick](first_page(task))) == 1 for task in tasks) <= 0.15


def test_no_rank_pays_for_a_search_with_every_wanted_word(tasks):
    pages = [first_page(task, " ".join((keywords(task), *dict(task.goal.options).values()))) for task in tasks]
    for ranked in zip(*pages, strict=True):
        rewards = list(map(best_reward, tasks, ranked))
        assert rewards.count(1) <= 0.15 * len(tasks) and fmean(rewards) <= 0.55


def test_test_tasks_ask_for_things_that_training_never_shows(tasks):
    held_out = {kind for _, kind in kinds(held_out=True)}
    for seed, task in enumerate(tasks):
        if seed % 4 == 0:
            assert task.goal.target.query in held_out
        else:
            assert held_out.isdisjoint(product.query for product in stock(task))


def test_no_facet_value_is_part_of_another_word_of_its_department():
    for department in departments():
        values = [value for facet in department.facets.values() for value in facet]
        words = [*values, *department.kinds, *department.held_out_kinds]
        assert [(value, word) for value in values for word in words if value in word and value != word] == []


def test_the_reference_solves_the_whole_test_split_under_paper():
    env = gym.make(ENV_ID, split="generated-test", rules="paper")
    assert all(play(env, options={"task_id": task_id})[-1][3]["success"] for task_id in env.unwrapped.task_ids)


def test_a_correction_changes_what_is_graded():
    env, corrected = gym.make(ENV_ID), 0
    for seed in range(60):
        replies = [reply for reply, *_ in play(env, seed=seed)[1:]]
        played = seed % len(replies)
        env.reset(seed=seed)
        for reply in replies[:played]:
            env.step(reply)
        if correction := env.unwrapped.amend():
            corrected += 1
            stubborn = copy.deepcopy(env)
            assert [stubborn.step(reply) for reply in replies[played:]][-1][4]["score"] < 1
            transcript = play_out(env, env.unwrapped.reference_reply)
            assert correction in transcript[0][1] and transcript[-1][3]["score"] == 1
    assert corrected >= 55
