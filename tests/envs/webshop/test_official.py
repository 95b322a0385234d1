import json

import gymnasium as gym
import pytest

from agent_envs import InputError, SetupError
from agent_envs.core.data import data_dir
from agent_envs.envs.webshop import official
from agent_envs.envs.webshop.nouns import choose_tagger, spacy_is_installed
from agent_envs.envs.webshop.reward import Purchase, best_choices, grade_as_paper
from agent_envs.testing import play

ENV_ID = "agentbench/WebShop-v0"


def test_small_splits_share_no_target(small_data):
    train, test = ({task.goal.target.asin for task in official.load_split(s).values()} for s in official.SMALL_SPLITS)
    assert train.isdisjoint(test) and len(train) > 3 * len(test) > 150


@pytest.mark.parametrize("split", official.SMALL_SPLITS)
def test_a_perfect_purchase_always_scores_one(small_data, split):
    env = gym.make(ENV_ID, split=split)
    for task_id in env.unwrapped.task_ids:
        assert play(env, options={"task_id": task_id})[-1][3]["score"] == 1, task_id


def test_paper_keeps_the_colour_defect(small_data):
    tagger, short = choose_tagger("heuristic"), 0
    for split in official.SMALL_SPLITS:
        for goal, *_ in official.load_split(split).values():
            perfect = Purchase(goal.target, best_choices(goal), goal.target.price)
            short += grade_as_paper(goal, perfect, tagger).reward < 1
    assert short == 458


def test_a_goal_and_its_cap_do_not_depend_on_the_seed(small_data):
    env = gym.make(ENV_ID, split="small")
    task = {"task_id": env.unwrapped.task_ids[20]}
    assert len({env.reset(seed=seed, options=task)[0] for seed in range(5)}) == 1


def test_results_name_the_data_and_the_noun_method(small_data):
    env = gym.make(ENV_ID, split="small")
    assert play(env, seed=0)[-1][3]["tags"]["nouns"] == "heuristic"
    provenance = env.unwrapped.provenance()
    assert provenance["nouns"] == "heuristic" and provenance["webshop/items_ins_v2_1000.json"].startswith("f88a36")


def test_full_splits_are_agentbenchs_ranges(own_shop):
    folder = own_shop(*[{"name": f"Mug {number}"} for number in range(1100)])
    goal = {"instruction": "a mug", "instruction_attributes": ["mug"], "instruction_options": []}
    (folder / "items_human_ins.json").write_text(json.dumps({f"B{number}": [goal] for number in range(1100)}))
    (folder / "items_ins_v2.json").write_text("{}")
    data_dir().mkdir()
    folder.rename(data_dir() / "webshop")
    for split, numbers in (("test", range(200)), ("dev", range(200, 280)), ("train", range(1000, 1100))):
        env = gym.make(ENV_ID, split=split)
        assert env.unwrapped.task_ids == tuple(f"human-{number}" for number in numbers)
        assert play(env, seed=0)[-1][3]["score"] == 1


GOAL = {"instruction": "x", "instruction_attributes": ["a"], "instruction_options": []}
LISTED = {"asin": "B06Y3VLDFB", "instruction_text": "x", "attributes": ["a"], "goal_options": [], "price_upper": 900}


@pytest.mark.parametrize("content", [{"B06Y3VLDFB": [GOAL]}, [LISTED]])
def test_own_goals_as_windows_saves_them(small_data, tmp_path, content):
    path = tmp_path / "goals.json"
    path.write_text(json.dumps(content, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert play(gym.make(ENV_ID, tasks=path), seed=0)[-1][3]["score"] == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"B0NOSUCH": [GOAL]}, "no product 'B0NOSUCH'"),
        ({"B06Y3VLDFB": GOAL}, "list of instructions"),
        ({"B06Y3VLDFB": [GOAL | {"instruction_options": "red"}]}, "instruction_options must be a list"),
        ([LISTED, LISTED | {"price_upper": "9"}], "item 2: price_upper"),
        ([], "holds no tasks"),
    ],
)
def test_bad_goals_are_named(small_data, tmp_path, content, message):
    path = tmp_path / "goals.json"
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        gym.make(ENV_ID, tasks=path).reset()


def test_bad_nouns_are_named(tmp_path):
    with pytest.raises(InputError, match="'heuristic', 'spacy' or the path"):
        gym.make(ENV_ID, nouns="nltk")
    (tmp_path / "nouns.json").write_text('{"B0": "mug"}')
    with pytest.raises(InputError, match="B0: expected a list"):
        gym.make(ENV_ID, nouns=tmp_path / "nouns.json")


def test_spacy_is_named_in_results_or_its_install_command_is():
    if spacy_is_installed():
        assert gym.make(ENV_ID, rules="paper").unwrapped.tagger.method.startswith("spacy en_core_web_lg")
    else:
        with pytest.raises(SetupError, match=r"agent-envs\[spacy\]|spacy download"):
            gym.make(ENV_ID, nouns="spacy")
