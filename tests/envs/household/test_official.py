"""Official splits and users' own game files."""

import copy
import json
import shutil
import zipfile

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import InputError, NoReference, SetupError, testing
from agent_envs.envs.household.env import HouseholdEnv
from agent_envs.envs.household.problem import read_game
from agent_envs.envs.household.world import World
from support import shared

ID = "agentbench/Household-v0"


@pytest.mark.parametrize("rules", ["corrected", "paper"])
@pytest.mark.parametrize(("split", "listing"), [("test", "standard"), ("dev", "dev")])
def test_agentbench_splits_keep_their_order(split, listing, rules):
    groups = json.loads(shared(f"datasets/agentbench/data/alfworld/{listing}.json").read_text())
    env = gym.make(ID, split=split, rules=rules)
    assert list(env.unwrapped.task_ids) == [game for group in groups.values() for game in group]
    last = testing.play(env, seed=0)[-1][3]
    assert last["success"] and f"/{last['tags']['family']}-" in last["task_id"]
    assert len(env.unwrapped.provenance()) == 2


@pytest.mark.parametrize(("split", "count"), [("valid_unseen", 134), ("valid_seen", 140)])
def test_alfworld_splits_leave_out_unusable_games(games, tmp_path, monkeypatch, split, count):
    (tmp_path / "alfworld").symlink_to(games["put"])
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    ids = gym.make(ID, split=split).unwrapped.task_ids
    assert len(ids) == count and all(game.startswith(f"json_2.1.1/{split}/") for game in ids)


def test_a_split_is_unpacked_from_the_archive(kitchen, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(tmp_path / "cache"))
    (tmp_path / "alfworld").mkdir()
    game = "json_2.1.1/train/small/trial_1/game.tw-pddl"
    with zipfile.ZipFile(tmp_path / "alfworld/json_2.1.1_tw-pddl.zip", "w") as archive:
        archive.writestr(game, json.dumps(kitchen))
    last = testing.play(gym.make(ID, split="train"))[-1][3]
    assert last["task_id"] == game and last["success"]
    with pytest.raises(SetupError, match="valid_seen"):
        gym.make(ID, split="valid_seen").reset()


def test_an_unpacked_folder_or_the_archive_counts_as_data_that_is_here(tmp_path, monkeypatch):
    def here():
        return [file.path for file in HouseholdEnv.data_files if file.location.exists() and file.fetch()]

    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    (tmp_path / "alfworld/json_2.1.1/valid_unseen").mkdir(parents=True)
    assert here() == ["alfworld/json_2.1.1/valid_unseen"]
    (tmp_path / "alfworld/json_2.1.1_tw-pddl.zip").touch()
    assert here() == [f"alfworld/json_2.1.1/{split}" for split in ("train", "valid_seen", "valid_unseen")]


def test_a_listed_game_that_is_missing_is_named(tmp_path, monkeypatch):
    shutil.copytree(shared("datasets/agentbench/data/alfworld"), tmp_path / "agentbench/data/alfworld")
    (tmp_path / "alfworld/json_2.1.1/valid_unseen").mkdir(parents=True)
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    with pytest.raises(SetupError, match=r"game\.tw-pddl is missing"):
        gym.make(ID, split="dev").reset()


def test_a_game_is_picked_by_index_or_path(games):
    env = gym.make(ID, tasks=games["move"])
    game = env.unwrapped.task_ids[3]
    for wanted in (3, game, game.removeprefix("json_2.1.1/")):
        assert env.reset(options={"task_id": wanted})[1]["task_id"] == game
    with pytest.raises(InputError, match="no task"):
        env.reset(options={"task_id": 20})


def test_tasks_is_a_folder_a_file_or_a_list(kitchen, save, tmp_path):
    path = save(kitchen, "mine/game.tw-pddl")
    save(kitchen | {"solvable": False}, "broken/game.tw-pddl")
    listing = save({"heat": ["mine/game.tw-pddl"]}, "list.json")
    for tasks, game in ((tmp_path, "mine/game.tw-pddl"), (path, "game.tw-pddl"), (listing, "mine/game.tw-pddl")):
        env = gym.make(ID, tasks=tasks)
        assert env.unwrapped.task_ids == (game,)
        assert testing.play(env)[-1][3]["success"]


def test_a_list_elsewhere_finds_the_official_games():
    env = gym.make(ID, tasks=shared("datasets/agentbench/data/alfworld/dev.json"))
    assert env.unwrapped.task_ids == gym.make(ID, split="dev").unwrapped.task_ids
    assert testing.play(env, seed=0)[-1][3]["success"]


def test_a_file_saved_on_windows_is_the_same_game(kitchen, save, tmp_path):
    windows = {key: value.replace("\n", "\r\n") if key != "solvable" else value for key, value in kitchen.items()}
    (tmp_path / "windows.tw-pddl").write_text(json.dumps(windows, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert gym.make(ID, tasks=tmp_path / "windows.tw-pddl").reset()[0] == gym.make(ID, tasks=save(kitchen)).reset()[0]


@pytest.mark.parametrize(
    ("key", "old", "new", "message"),
    [
        ("pddl_domain", "(domain alfred)", "(domain blocksworld)", "domain 'blocksworld'"),
        ("pddl_domain", "(heatable ?o)\n", "", "'heatobject'"),
        ("pddl_domain", "(:action look", "(:action dance :effect ()) (:action look", "'dance'"),
        ("grammar", "You close the", "You slam the", "unknown grammar"),
        ("pddl_problem", "(isHot ?o)", "(not (isHot ?o))", ":goal"),
        ("pddl_problem", "(and ", "(or ", ":goal"),
        ("pddl_problem", "(isHot ?o)", "(isHot ?o) (isSliced ?o)", ":goal"),
        ("pddl_problem", "(:init", "(:start", ":init"),
        ("pddl_problem", "(atLocation agent1 loc_bar_0)", "", "atLocation"),
        ("pddl_problem", "(objectType Egg_bar_0 EggType)", "", "egg 1"),
    ],
)
def test_other_rules_are_refused_by_name(kitchen, save, key, old, new, message):
    assert old in kitchen[key]
    with pytest.raises(InputError, match=rf"game\.tw-pddl: .*{message}"):
        gym.make(ID, tasks=save(kitchen | {key: kitchen[key].replace(old, new)})).reset()


@pytest.mark.parametrize("value", [[], {"pddl_domain": 1}, {"heat": ["absent.tw-pddl"]}, {"heat": [3]}, {}, "text"])
def test_other_files_are_refused(save, value):
    with pytest.raises(InputError, match=r"tasks\.json"):
        gym.make(ID, tasks=save(value, "tasks.json")).reset()


def test_the_task_sentence_is_text_and_never_code(kitchen, save):
    grammar = kitchen["grammar"].replace("Your task is to: ", "Your task is to: {1 + 1} ")
    assert "{1 + 1}" in gym.make(ID, tasks=save(kitchen | {"grammar": grammar})).reset()[0]


def test_a_game_that_cannot_be_won_has_no_reference(kitchen, save):
    problem = kitchen["pddl_problem"].replace("?o AppleType", "?o PearType")
    env = gym.make(ID, tasks=save(kitchen | {"pddl_problem": problem}))
    env.reset()
    with pytest.raises(NoReference):
        env.unwrapped.reference_reply()


def test_a_damaged_problem_is_refused_or_plays(kitchen):
    problem = kitchen["pddl_problem"]

    @given(start=st.integers(0, len(problem)), length=st.integers(0, 60), text=st.text("() ?-;a_\n", max_size=6))
    def check(start, length, text):
        damaged = problem[:start] + text + problem[start + length :]
        try:
            world = World(read_game(kitchen["pddl_domain"], kitchen["grammar"], damaged))
        except InputError:
            return
        assert not world.won
        for route in world.game.routes:
            world.run(route)
            assert all(copy.deepcopy(world).run(command) != "Nothing happens." for command in world.admissible)

    check()
