import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import InputError
from agent_envs.envs.os.checkers import Checker
from agent_envs.envs.os.task import Script
from agent_envs.envs.os.taskfile import read_own_tasks

RECORD = {"description": "Count.", "create": {"init": "touch a"}, "evaluation": {"match": "1"}}
STOCK = {"language": "python", "file": "check/string-match.py"}


def read(folder, text, name="mine.json"):
    (folder / name).write_bytes(text.encode())
    return read_own_tasks(folder / name, paper=False)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (json.dumps([RECORD]), "mine.json"),
        ("\ufeff" + json.dumps(RECORD, indent=2).replace("\n", "\r\n"), "mine.json"),
        ("\n" + json.dumps(RECORD) + "\r\n\r\n", "mine.jsonl"),
    ],
)
def test_every_way_of_saving_gives_the_same_task(tmp_path, text, name):
    assert read(tmp_path, text, name) == {"mine-00000": read(tmp_path, json.dumps(RECORD), "x.json")["x-00000"]}


def test_a_folder_in_upstreams_layout(tmp_path):
    data, scripts = tmp_path / "data" / "4", tmp_path / "scripts" / "4"
    data.mkdir(parents=True)
    scripts.mkdir(parents=True)
    (scripts / "init.sh").write_bytes(b"\xef\xbb\xbftouch a\r\n")
    for name in ("b.json", "a.jsonl"):
        (data / name).write_text(json.dumps(RECORD | {"create": {"init": {"file": "init.sh", "code": "unused"}}}))
    tasks = read_own_tasks(data, paper=False)
    assert list(tasks) == ["a-00000", "b-00000"]
    assert tasks["a-00000"].init[0].code == "touch a\n"


def test_a_stock_checker_needs_no_file_but_the_users_own_version_wins(tmp_path):
    text = json.dumps(RECORD | {"evaluation": {"check": [None, STOCK], "example": "echo 1"}})
    assert read(tmp_path, text)["mine-00000"].grader.steps == (Checker("string-match"),)
    (tmp_path / "check").mkdir()
    (tmp_path / STOCK["file"]).write_text("exit(0)")
    assert read(tmp_path, text)["mine-00000"].grader.steps == (Script(tmp_path / STOCK["file"], "python"),)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"description": 5}, "description"),
        ({"evaluation": None}, "evaluation"),
        ({"evaluation": {"check": []}}, '"match" or "check"'),
        ({"evaluation": {"check": [None, STOCK]}}, "example"),
        ({"evaluation": {"check": STOCK}}, "must give a key"),
        ({"evaluation": {"match": {"regex": "("}}}, "regular expression"),
        ({"evaluation": {"match": ["1"]}}, "match"),
        ({"create": "touch a"}, "create"),
        ({"create": {"init": {"file": "gone.sh"}}}, "gone.sh"),
        ({"start": {"language": "c", "code": "int main;"}}, "language"),
        ({"start": {}}, "code"),
    ],
)
def test_a_bad_record_is_named_with_its_cause(tmp_path, fields, cause):
    with pytest.raises(InputError, match=f"mine.json, item 2: .*{cause}"):
        read(tmp_path, json.dumps([RECORD, RECORD | fields]))


KEYS = st.sampled_from(["init", "match", "check", "example", "code", "file", "language", "regex", "answer"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just(STOCK),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(["create", "start", "evaluation"]), VALUES))
def test_any_record_is_a_task_or_an_input_error(tmp_path, fields):
    try:
        assert list(read(tmp_path, json.dumps([RECORD | fields]))) == ["mine-00000"]
    except InputError as error:
        assert "item 1" in str(error)
