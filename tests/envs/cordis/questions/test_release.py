"""The authors' release, parser and scores, and users' files in their format."""

import gzip
import json
from collections import Counter
from statistics import fmean

import gymnasium as gym
import pytest

from agent_envs import InputError, SetupError
from agent_envs.envs.cordis.questions.env import QuestionsEnv
from agent_envs.envs.cordis.questions.question import canonical
from agent_envs.envs.cordis.questions.summary import summarize
from agent_envs.envs.cordis.questions.upstream import parse_reply
from agent_envs.testing import play
from support import shared

QUESTIONS = "cordis/Questions-v0"


def rows(name):
    return [json.loads(line) for line in shared(f"reference/cordis/{name}.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def release():
    with gzip.open(shared("datasets/cordisbench/release-v2.0.1.jsonl.gz"), "rt") as file:
        return [json.loads(line) for line in file]


@pytest.fixture
def paper(release):
    return gym.make(QUESTIONS, split="test", rules="paper")


def answer(env, task_id, reply):
    env.reset(options={"task_id": task_id})
    return env.step(reply)[4]


def test_prompts_are_sent_as_they_are(release, paper):
    assert paper.unwrapped.task_ids == tuple(record["id"] for record in release) and len(release) == 1200
    corrected = gym.make(QUESTIONS, split="test")
    for record in release:
        transcript = play(paper, options={"task_id": record["id"]})
        assert transcript[0][1] == record["prompt"] and transcript[-1][3]["success"]
        assert answer(corrected, record["id"], record["answer"])["success"], "a bare answer, as the prompt asks"


def test_parser_cases(paper):
    cases = rows("parser-cases")
    assert len(cases) == 56
    for case in cases:
        parsed = parse_reply(case["response"], case["answer_type"], case.get("observables", ()))
        assert (None if parsed is None else canonical(parsed)) == case["parsed"], case
        if "question_id" in case:
            info = answer(paper, case["question_id"], case["response"])
            assert list(paper.unwrapped.task.observables) == case["observables"]
            assert info["metrics"]["parse_rate"] == (case["parsed"] is not None)


def test_plan_verdicts(paper):
    cases = rows("reconfiguration-cases") + rows("luna-whatif")
    assert len(cases) == 480 + 96
    for case in cases:
        status = case["execution_status"]
        info = answer(paper, case["id"], case["response"])
        assert info["metrics"]["executed_success" if status == "success" else status] == 1
        assert info["score"] == (status == "success")


def test_rescoring_gives_the_authors_figures(paper):
    infos = []
    for row in rows("luna-size16-low"):
        infos.append(info := answer(paper, row["id"], row["prediction"] or ""))
        assert info["success"] == row["correct"]
        assert info["metrics"].get("jaccard") == row["jaccard"]
    assert sum(info["success"] for info in infos) == 27
    assert summarize(infos, by=())[()]["jaccard"].mean == pytest.approx(0.6704086154767347)
    table = summarize(infos)
    for setting, family, metric, expected in [
        ("native", "guaranteed_conditions", "jaccard", 0.720370),
        ("native", "localization", "jaccard", 1),
        ("native", "reachable_conditions", "jaccard", 0.756061),
        ("native", "reconfiguration", "executed_success", 2 / 6),
        ("native", "schedule_prediction", "per_observable_accuracy", 42 / 48),
        ("formal", "guaranteed_conditions", "jaccard", 0.460890),
        ("formal", "reachable_conditions", "jaccard", 0.313335),
        ("formal", "schedule_prediction", "per_observable_accuracy", 149 / 192),
        ("formal", "localization", "jaccard", 0.998333),
    ]:
        estimate = table[setting, family, "16"][metric]
        assert estimate.mean == pytest.approx(expected, abs=1e-6)
        cell = [info for info in infos if info["tags"]["cell"] == f"{setting}/{family}/16"]
        assert QuestionsEnv.aggregate(cell) == pytest.approx(expected, abs=1e-6)
        assert estimate.low <= estimate.mean <= estimate.high
    assert QuestionsEnv.aggregate(infos) == pytest.approx(fmean(info["score"] for info in infos))


def test_filters(release):
    assert len(gym.make(QUESTIONS, split="test", family="outcome_count").unwrapped.task_ids) == 144
    sizes = Counter((record["task_type"], record["metadata"]["semantic_size"]) for record in release)
    env = gym.make(QUESTIONS, split="test", family="formal_withdrawal_cone", size=8)
    assert len(env.unwrapped.task_ids) == sizes["formal_withdrawal_cone", 8]
    with pytest.raises(InputError, match="The sizes there are"):
        gym.make(QUESTIONS, split="test", size=3).reset()


def test_a_missing_release_says_where_to_put_it(monkeypatch, tmp_path):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    with pytest.raises(SetupError, match=r"put it at .*release-v2\.0\.1\.jsonl\.gz"):
        gym.make(QUESTIONS, split="test").reset()


RECORD = {"id": "mine", "task_type": "formal_withdrawal_cone", "prompt": "Which stop?", "answer": '["b", "a"]'}


@pytest.mark.parametrize(("name", "pack"), [("mine.jsonl", bytes), ("mine.jsonl.gz", gzip.compress)])
def test_own_file(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(f"\ufeff{json.dumps(RECORD)}\r\n\r\n".encode()))
    assert answer(gym.make(QUESTIONS, tasks=tmp_path / name), "mine", 'Answer: ["a", "b"]')["success"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "mine"}, "used twice"),
        ({"task_type": "other"}, "task_type must be"),
        ({"answer": "[a"}, "not valid JSON"),
        ({"answer": "3"}, "list of names"),
        ({"metadata": {"semantic_size": float("inf")}}, "semantic_size must be an integer"),
        ({"prompt": None}, "prompt must be"),
        ({"task_type": "cordis_reconfiguration_set"}, "'oracle' is missing"),
        ({"task_type": "formal_schedule_prediction", "answer": "[]"}, "one or more"),
    ],
)
def test_bad_records(tmp_path, change, message):
    path = tmp_path / "mine.jsonl"
    path.write_text(f"{json.dumps(RECORD)}\n{json.dumps(RECORD | {'id': 'next'} | change)}\n")
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        gym.make(QUESTIONS, tasks=path).reset()


def test_a_cut_off_archive(tmp_path):
    (tmp_path / "mine.jsonl.gz").write_bytes(gzip.compress(json.dumps(RECORD).encode())[:-12])
    with pytest.raises(InputError, match="not gzipped"):
        gym.make(QUESTIONS, tasks=tmp_path / "mine.jsonl.gz").reset()
