"""The official tasks, against what MySQL and upstream recorded, and users' files in their format."""

import json

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

import agent_envs
from agent_envs import testing
from agent_envs.core.files import read_records
from agent_envs.envs.db import errata, official
from agent_envs.envs.db.embedded.engine import EmbeddedEngine
from agent_envs.envs.db.engine import SqlError, shorten, show
from agent_envs.envs.db.grading import table_digest
from agent_envs.envs.db.official import read_task
from support import shared

ID = "agentbench/DB-v0"
# In this run upstream failed seven right INSERTs, most of them the gold statement itself.
FAULTY_RUN = "2026-02-04-02-33-06"
RECORD = {
    "description": "How old is Ann?",
    "label": ["41"],
    "type": ["other"],
    "table": {
        "table_name": "100% People",
        "table_info": {"columns": [{"name": "Name"}, {"name": "Age"}], "rows": [["Ann", 41], ["Bo", None]]},
    },
}


def recorded(name):
    return [record for _, record in read_records(shared(f"reference/db/{name}"))]


@pytest.fixture(scope="module")
def tasks():
    """The 2025 tasks, uncorrected."""
    folder = shared("datasets/agentbench/data/dbbench")
    files = {"dev": folder / "dev.jsonl", "std": folder / "standard.jsonl"}
    return {
        f"{prefix}-{number}": official.read_task(record, place)
        for prefix, path in files.items()
        for number, (place, record) in enumerate(read_records(path))
    }


def test_recorded_statements_behave_as_on_mysql(tasks):
    engine, agreed = EmbeddedEngine(), {"gold write": [], "gold read": [], "model": []}
    for record in recorded("db_mysql_reference.jsonl"):
        task = tasks[record["id"]]
        engine.load(task.tables)
        try:
            same = show(engine.execute(record["sql"])) == shorten(record["result"] or "")
        except SqlError as error:
            same = str(error)[:12] == (record["error"] or "")[:12]
        kind = "model" if record["origin"] == "model" else "gold write" if task.is_write else "gold read"
        agreed[kind].append(same and table_digest(engine.contents(task.tables[0])) == record["table_hash"])
    assert agreed["gold write"] == [True] * 240 and all(agreed["gold read"])
    assert sum(agreed["model"]) >= 0.995 * len(agreed["model"])


def test_recorded_episodes_get_upstreams_verdicts(tasks):
    env, compared, differing = gym.make(ID, split="test", protocol="tools", max_rounds=99), 0, []
    for episode in recorded("db_recorded_episodes.jsonl"):
        if episode["id"] not in env.unwrapped.task_ids:
            continue
        env.reset(options={"task_id": episode["id"]})
        for sql, _ in episode["steps"]:
            env.step(json.dumps({"name": "execute_sql", "arguments": {"query": sql or ""}}))
        if episode["status"] == "completed" and env.unwrapped.running:
            env.step(json.dumps({"name": "commit_final_answer", "arguments": {"answers": episode["answer"] or []}}))
        compared += 1
        if env.unwrapped.score != episode["reward"]:
            differing.append(episode)
    assert compared > 1300
    explained = [
        episode["id"] in errata.WRONG_HASH
        or episode["answer"] == [""]  # Upstream reads a blank as 0 or "none".
        or (episode["run"] == FAULTY_RUN and tasks[episode["id"]].category == "INSERT" and episode["reward"] == 0)
        for episode in differing
    ]
    assert all(explained) and len(explained) == 13


@pytest.mark.parametrize(("split", "count"), [("test", 276), ("dev", 56)])
def test_the_reference_wins_every_corrected_task_and_a_blank_none(tasks, split, count):
    env = gym.make(ID, split=split)
    assert len(env.unwrapped.task_ids) == count
    for task_id in env.unwrapped.task_ids:
        assert testing.play(env, options={"task_id": task_id})[-1][3]["score"] == 1.0, task_id
        env.reset(options={"task_id": task_id})
        assert env.step('Action: Answer\nFinal Answer: [""]')[1] == 0.0


def test_the_errata_cover_the_audit(tasks):
    audit = json.loads(shared("reference/db/db_audit.json").read_text())["tasks"]

    def flagged(*flags):
        return {task_id for task_id, entry in audit.items() if set(flags) & set(entry["flags"])}

    assert flagged("label_contradicts_table", "label_doubtful") == errata.LEFT_OUT
    assert flagged("value_not_in_question", "value_case_differs") == errata.UNSTATED_VALUES
    env = gym.make(ID, split="test")
    assert '`Role`: "Lead Actor"' in env.reset(options={"task_id": "std-105"})[0]
    assert all(f"`{name}`" in env.reset(options={"task_id": "std-13"})[0] for name in tasks["std-13"].tables[0].columns)


def test_the_paper_keeps_its_wrong_keys_and_broken_tables(tasks):
    env = gym.make(ID, split="test", rules="paper")
    assert len(env.unwrapped.task_ids) == 300
    assert testing.play(env, options={"task_id": "std-225"})[-1][3]["score"] == 0.0
    for task_id in ("std-13", "std-14", "std-17", "std-77"):
        with pytest.raises(agent_envs.UnplayableTask):
            env.reset(options={"task_id": task_id})
    assert "agentbench-v0.2/data/dbbench/standard.jsonl" in env.unwrapped.provenance()


def test_a_users_file_is_played(tmp_path):
    write = RECORD | {"type": ["DELETE"], "label": ["DELETE FROM `100% People` WHERE Age IS NULL"]}
    path = tmp_path / "mine.jsonl"
    path.write_bytes(f"\ufeff{json.dumps(RECORD)}\r\n\r\n{json.dumps(write)}\r\n".encode())
    env = gym.make(ID, tasks=path)
    assert env.unwrapped.task_ids == ("mine-0", "mine-1")
    assert all(testing.play(env, options={"task_id": task_id})[-1][3]["success"] for task_id in env.unwrapped.task_ids)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": []}, "label is missing"),
        ({"description": 3}, "description"),
        ({"type": ["UPDATE"], "label": ["UPDATE nowhere SET a = 1"]}, "1146"),
        ({"table": {"table_name": "t", "table_info": {"columns": [{"name": "a"}], "rows": [[1, 2]]}}}, "row 1 of t"),
    ],
)
def test_a_bad_task_is_refused_with_its_line(tmp_path, change, message):
    path = tmp_path / "mine.jsonl"
    path.write_text(f"{json.dumps(RECORD)}\n{json.dumps(RECORD | change)}\n")
    with pytest.raises(agent_envs.InputError, match=f"line 2.*{message}"):
        gym.make(ID, tasks=path).reset()


ANY_JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["table_name", "table_info", "columns", "rows", "name"]), inner)
    ),
    max_leaves=8,
)


@given(st.sampled_from([*RECORD, "answer_md5", "sql", "evidence"]), ANY_JSON)
def test_any_record_is_read_or_refused(field, value):
    try:
        assert official.read_task(RECORD | {field: value}, "here").tables
    except agent_envs.InputError as error:
        assert str(error).startswith("here: ")


def test_a_write_is_recognised_however_its_type_is_typed():
    table = {"table_name": "t", "table_info": {"columns": [{"name": "a"}], "rows": []}}
    record = {"description": "Add 1.", "type": [" insert "], "label": ["INSERT INTO t VALUES (1)"], "table": table}
    assert read_task(record, "here").category == "INSERT"
