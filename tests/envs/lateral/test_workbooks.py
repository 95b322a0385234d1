import csv
import gzip
import io
import json

import gymnasium as gym
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import agent_envs
from agent_envs import testing
from agent_envs.envs.lateral import official
from support import shared

ID = "agentbench/LateralThinking-v0"
HEADER = ["story", "answer", "Story keys", "Answer keys"]
ROW = ["He waves, smiling.", "她是鬼。", "- He waves", "1. A ghost\n\n2.3.5 kg of salt"]


def load(path):
    return list(official.load(path, "mine", paper=False).values())


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(("split", "prefix", "points"), [("dev", "dev", 91), ("test", "std", 229)])
def test_official_puzzles(official_data, literal_host, language, split, prefix, points):
    with gzip.open(shared("reference/puzzles/ltp_puzzles.jsonl.gz"), "rt", encoding="utf-8") as file:
        rows = [row for row in map(json.loads, file) if row["lang"] == language]
    rows = [row for row in rows if (row["split"] == "dev") == (split == "dev")]
    env = gym.make(ID, split=split, language=language, host=literal_host)
    assert env.unwrapped.task_ids == tuple(f"{prefix}-{row['index']}" for row in rows)
    for task_id, row in zip(env.unwrapped.task_ids, rows, strict=True):
        transcript = testing.play(env, options={"task_id": task_id})
        assert transcript[0][1].endswith(row["story"].strip()) and transcript[-1][3]["score"] == 1
        assert env.unwrapped.task.truth == row["answer"].strip()
        points -= len(env.unwrapped.task.key_points)
    assert points == 0
    workbook = official.WORKBOOKS[language, split]
    assert env.unwrapped.provenance()[workbook.path] == workbook.sha256


@pytest.mark.parametrize(
    "text",
    [
        as_csv([HEADER, ROW]),
        "\ufeff" + as_csv([["My puzzles"], [], HEADER, [""] * 4, ROW], delimiter=";"),
        as_csv([["id", *reversed(HEADER)], ["7", *reversed(ROW)]], delimiter="\t"),
        as_csv([["汤面", "汤底", *HEADER[2:]], ROW]),
        as_csv([["Riddle", "Solution", "Facts", "Points"], ROW]),
    ],
)
def test_csv_files(tmp_path, text):
    (tmp_path / "mine.csv").write_bytes(text.encode())
    (puzzle,) = load(tmp_path / "mine.csv")
    assert (puzzle.story, puzzle.truth, puzzle.story_facts) == (*ROW[:2], ("He waves",))
    assert puzzle.key_points == ("A ghost", "2.3.5 kg of salt")


def test_a_workbook_reads_like_csv(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Title"], HEADER, [], ROW):
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    (tmp_path / "mine.csv").write_bytes(as_csv([HEADER, ROW]).encode())
    assert load(tmp_path / "mine.xlsx") == load(tmp_path / "mine.csv")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", as_csv([ROW, ROW]), "no header row"),
        ("a.csv", as_csv([HEADER, ["s", "a", "k", " "]]), "row 2: the Answer keys cell is empty"),
        ("a.csv", as_csv([HEADER]) + "One, two,a,k,p", "more cells"),
        ("a.xlsx", "not a workbook", "cannot be read as a workbook"),
    ],
)
def test_bad_files(tmp_path, name, text, message):
    (tmp_path / name).write_bytes(text.encode())
    with pytest.raises(agent_envs.InputError, match=message):
        load(tmp_path / name)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(st.text(alphabet='a1.-, "\n\r;\0汤'))
def test_any_text_gives_puzzles_or_a_clear_error(tmp_path, text):
    (tmp_path / "a.csv").write_bytes((as_csv([HEADER]) + text).encode())
    try:
        puzzles = load(tmp_path / "a.csv")
    except agent_envs.InputError as error:
        assert "a.csv" in str(error)
    else:
        assert all(puzzle.story and puzzle.key_points for puzzle in puzzles)
