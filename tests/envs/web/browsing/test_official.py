import codecs
import json
import pickle
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import InputError, SetupError, UnplayableTask, testing
from agent_envs.envs.web.browsing import index, official
from agent_envs.envs.web.browsing.records import NO_POSITIVE, RANKED_OUT, read_steps
from support import shared

ENV = "agentbench/WebBrowsing-v0"


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(tmp_path / "cache"))


def action(uid, positives=(3,), nodes=12):
    links = "".join(f'<a backend_node_id="{node}"><text>Room {node}</text></a>' for node in range(1, nodes + 1))
    return {
        "action_uid": uid,
        "raw_html": "<p>unused",
        "cleaned_html": f'<html backend_node_id="0">{links}</html>',
        "operation": {"op": "CLICK", "original_op": "HOVER", "value": ""},
        "pos_candidates": [{"backend_node_id": str(node)} for node in positives],
        "neg_candidates": [{"backend_node_id": str(node)} for node in range(1, nodes + 1) if node not in positives],
    }


def task(name, *actions):
    lines = [f"[link]  Café {number} -> CLICK" for number in range(len(actions))]
    return {"annotation_id": name, "confirmed_task": "Open room 3", "action_reprs": lines, "actions": list(actions)}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def ids(**options):
    return gym.make(ENV, **options).unwrapped.task_ids


@pytest.fixture
def mixed(tmp_path):
    """Three steps: one that can be won, one whose right element is ranked last, and one without any."""
    tasks = write(tmp_path / "tasks.json", [task("t", action("won"), action("last"), action("none", ()))])
    best_first = {"t_won": [3, *range(4, 13), 1, 2], "t_last": [*range(4, 13), 1, 2, 3]}
    ranks = {step: {str(node): rank for rank, node in enumerate(nodes)} for step, nodes in best_first.items()}
    return {"tasks": tasks, "scores": write(tmp_path / "scores.pkl", pickle.dumps({"scores": {}, "ranks": ranks}))}


@pytest.mark.parametrize("rules", ["corrected", "paper"])
def test_the_real_steps_are_ranked_and_solved(rules):
    env = gym.make(ENV, tasks=shared("reference/webbrowsing/rebuilt_steps.json"), rules=rules)
    assert len(env.unwrapped.task_ids) == 4 and env.unwrapped.provenance()["ranker"] == "lexical-v1"
    for task_id in env.unwrapped.task_ids:
        info = testing.play(env, options={"task_id": task_id})[-1][3]
        assert info["metrics"] == {"element_acc": 1, "action_f1": 1, "step_sr": 1}
        assert info["tags"]["ranker"] == "lexical-v1"


def test_unreachable_steps_are_left_out_and_named(mixed, caplog):
    env = gym.make(ENV, **mixed).unwrapped
    assert env.task_ids == ("t_won",)
    assert env.unreachable == {"t_last": RANKED_OUT, "t_none": NO_POSITIVE}
    assert env.provenance()["unreachable"].startswith("2 of 3 steps") and "2 of 3 steps" in caplog.text
    assert env.provenance()["ranker"] == "Mind2Web's score file (2 steps); lexical-v1 (1 steps)"
    env.reset()
    assert sorted(map(int, env.task.candidates)) == list(range(3, 13))


def test_the_papers_rules_keep_them_except_for_training(mixed):
    env = gym.make(ENV, **mixed, rules="paper")
    assert env.unwrapped.task_ids == ("t_won", "t_last", "t_none")
    with pytest.raises(UnplayableTask, match=RANKED_OUT):
        env.reset(options={"task_id": "t_last"})
    assert ids(**mixed, rules="paper", split="train") == ("t_won",)


@pytest.mark.parametrize("rules", ["corrected", "paper"])
def test_the_reference_wins_with_any_number_of_candidates(tmp_path, rules):
    actions = [action(f"{nodes}-{copy}", (2,), nodes) for nodes in range(2, 11) for copy in range(12)]
    env = gym.make(ENV, tasks=write(tmp_path / "tasks.json", [task("t", *actions)]), rules=rules)
    assert all(testing.play(env, options={"task_id": one})[-1][3]["success"] for one in env.unwrapped.task_ids)


def test_a_question_shows_the_last_five_actions(tmp_path):
    env = gym.make(ENV, tasks=write(tmp_path / "tasks.json", [task("t", *(action(str(n)) for n in range(8)))]))
    observation, _ = env.reset(options={"task_id": "t_7"})
    assert [number for number in range(8) if f"Café {number}" in observation] == [2, 3, 4, 5, 6]


def test_a_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    path = write(tmp_path / "tasks.json", [task("t", action("a"))])
    assert ids(tasks=path) == ("t_a",)
    with monkeypatch.context() as patch:
        patch.setattr(index, "read_steps", None)
        assert ids(tasks=path) == ("t_a",)
    assert ids(tasks=write(path, [task("t", action("new"))])) == ("t_new",)


def test_files_as_people_save_them(tmp_path):
    tasks = [task("s", action("a")), task("t", action("b"))]
    pretty = json.dumps(tasks, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    for number, content in enumerate(
        [codecs.BOM_UTF8 + f"\r\n{pretty}".encode(), "\n\n".join(map(json.dumps, tasks)).encode()]
    ):
        assert ids(tasks=write(tmp_path / f"{number}.json", content)) == ("s_a", "t_b")
    for one in tasks:
        write(tmp_path / "folder" / f"{one['annotation_id']}.json", one)
    assert ids(tasks=tmp_path / "folder") == ("s_a", "t_b")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no tasks"),
        (b"PK\3\4", "Unzip it yourself"),
        (json.dumps([task("t", action("a"))]).encode()[:-9], "cut short"),
        (json.dumps([task("t", action("a"))]).encode("utf-16"), "UTF-8"),
        ([7], "task 1: expected a JSON object"),
        ([task("t", action("a") | {"cleaned_html": ""})], "step 1: 'cleaned_html' is not well-formed"),
        ([task("t", action("a") | {"operation": {"op": "DRAG"}})], "'op' must be one of"),
        ([task("t", action("a") | {"neg_candidates": [1]})], "each of 'neg_candidates'"),
        ([task("t", action("a"), action("a"))], "occurs twice"),
        ([task("t", action("a", ()))], "1 of 1 steps cannot be won"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        ids(tasks=write(tmp_path / "tasks.json", content))


_JSON = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=2), max_leaves=3)


@given(name=st.sampled_from([*action("a"), *task("t")]), value=_JSON)
def test_any_field_is_read_or_refused(tmp_path, name, value):
    path = write(tmp_path / "tasks.json", [task("t", action("a") | {name: value}) | {name: value}])
    try:
        assert len(list(read_steps(path, {}))) == 1
    except InputError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_scores_may_hold_numpy_numbers(tmp_path, mixed, protocol):
    ranks = defaultdict(dict, t_last={"3": np.int64(0), "4": np.int64(9), "5": np.int64(10)})
    write(mixed["scores"], pickle.dumps({"scores": {"t_last": {"3": np.float32(0.5)}}, "ranks": ranks}, protocol))
    env = gym.make(ENV, **mixed).unwrapped
    env.reset(options={"task_id": "t_last"})
    assert env.task.candidates == ["3", "4"]


def test_a_score_file_runs_nothing(tmp_path, mixed):
    class Creates:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    for content in (pickle.dumps({"ranks": Creates()}), pickle.dumps([1]), b"<html>Not found</html>"):
        write(mixed["scores"], content)
        with pytest.raises(InputError, match="not a Mind2Web score file"):
            ids(**mixed)
    assert not (tmp_path / "made").exists()


def test_official_splits_are_separate_and_samples_fixed():
    def shard(name):
        return [task(f"{name}{number}", action("a"), action("b")) for number in range(60)]

    write(official.TRAIN[4].location, shard("train"))
    write(official.DEV.location, shard("dev"))
    write(official.TEST.location / "test_domain_0.json", shard("test"))
    for split, size in (("train", 120), ("dev", 100), ("test", 100)):
        env = gym.make(ENV, split=split).unwrapped
        assert len(env.task_ids) == size and all(task_id.startswith(split) for task_id in env.task_ids)
        assert ("substitutes" in env.provenance().get("sample", "")) == (split != "train")
    write(official.TEST.location / "test_domain_0.json", shard("test")[::-1])
    assert ids(split="test") == env.task_ids
    with pytest.raises(InputError, match="nobody train on it"):
        ids(split="train", tasks=official.TEST.location)


@pytest.mark.parametrize(("split", "message"), [("test", "test.zip.*unzip yourself"), ("train", "train_0.json")])
def test_missing_data_names_its_source(split, message):
    with pytest.raises(SetupError, match=message):
        ids(split=split)
