"""Agreement with recordings of upstream on its 1,000 products."""

import json
import re

import gymnasium as gym
import pytest

from agent_envs.envs.webshop import official
from agent_envs.envs.webshop.analysis import terms
from agent_envs.envs.webshop.goals import Goal
from agent_envs.envs.webshop.nouns import choose_tagger
from agent_envs.envs.webshop.reward import Purchase, grade_as_paper
from agent_envs.envs.webshop.store import open_store
from support import shared

ENV_ID = "agentbench/WebShop-v0"


@pytest.fixture
def catalogue(small_data):
    return open_store(small_data / "items_shuffle_1000.json", small_data / "items_ins_v2_1000.json").catalogue


@pytest.fixture
def products(catalogue):
    return {product.asin: product for product in map(catalogue.product, range(1000))}


def test_documents_have_lucenes_terms(products, recorded):
    ours = {asin: " ".join(terms(product.search_text)) for asin, product in products.items()}
    assert ours == recorded("golden_doc_tokens.json.xz")


def test_searches_give_lucenes_top_50(catalogue, recorded):
    for search in recorded("golden_search.jsonl.xz"):
        found = [catalogue.product(number).asin for number in catalogue.index.search(search["query"])]
        assert found == [asin for asin, _ in search["hits"]], search["query"]


def test_episodes_replay_page_for_page(small_data, products, recorded, tmp_path):
    episodes = recorded("golden_episodes.jsonl.xz")
    goals = tmp_path / "goals.json"
    goals.write_text(json.dumps([episode["goal"] for episode in episodes]))
    env = gym.make(
        ENV_ID, tasks=goals, rules="paper", max_rounds=20, nouns=shared("reference/webshop/title_nouns.json")
    )
    pages = 0
    for number, episode in enumerate(episodes):
        observation, info = env.reset(options={"task_id": f"goal-{number}"})
        for step in episode["steps"]:
            if step["action"]:
                observation, reward, terminated, _, info = env.step(f"Action: {step['action']}")
                assert terminated == step["done"]
            assert list(info["available_actions"]) == step["available"]["clickables"]
            if not step.get("done"):
                assert observation.endswith(f"\n{step['observation']}\n\nAvailable Actions:\n{step['available']}")
                pages += 1
            elif info["metrics"]["price_match"] == episode["reward_info"]["r_price"]:
                assert reward == pytest.approx(step["reward"])
            else:
                # Upstream's draw within a price range was not seeded.
                assert len(env.unwrapped.visit.purchase.product.prices) == 2
    assert pages == 897


def agreeing_rewards(purchases, products, nouns):
    tagger, agreeing = choose_tagger(nouns), 0
    for bought in purchases:
        wanted = bought["goal"]
        options = wanted["goal_options"]
        synthetic = isinstance(options, dict)
        goal = Goal(
            "synthetic" if synthetic else "human",
            wanted["instruction_text"],
            products[wanted["asin"]],
            wanted["attributes"],
            list(options.items()) if synthetic else [("", value) for value in options],
            wanted["price_upper"],
        )
        grade = grade_as_paper(goal, Purchase(products[bought["asin"]], bought["options"], bought["price"]), tagger)
        agreeing += grade.reward == pytest.approx(bought["reward"])
    return agreeing


def test_rewards_are_exact_with_stored_nouns_and_close_without(products, recorded):
    purchases = recorded("golden_rewards.jsonl.xz")
    assert agreeing_rewards(purchases, products, shared("reference/webshop/title_nouns.json")) == len(purchases)
    assert agreeing_rewards(purchases, products, "heuristic") >= 0.95 * len(purchases)


def test_goal_numbers_are_upstreams(small_data, recorded):
    tasks = {**official.load_split("small"), **official.load_split("small-test")}
    expected = {f"synthetic-{n}": goal for n, goal in enumerate(recorded("golden_synthetic_goal_order.json.xz"))}
    for episode in recorded("golden_episodes.jsonl.xz"):
        goal = episode["goal"]
        expected[f"{episode['goal_set']}-{episode['goal_index']}"] = [goal["asin"], goal["instruction_text"]]
    assert tasks.keys() == expected.keys()
    cap = re.compile(r", and price lower than \d+0\.00 dollars$")
    for task_id, (asin, text) in expected.items():
        goal = tasks[task_id].goal
        assert (goal.target.asin, cap.sub("", goal.instruction)) == (asin, cap.sub("", text))
        assert goal.target.price < goal.price_cap
