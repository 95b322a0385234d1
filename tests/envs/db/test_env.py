"""Replies, grading and generated tasks."""

import json
import random
from collections import Counter

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import testing
from agent_envs.core.errors import Rejected
from agent_envs.envs.db import upstream
from agent_envs.envs.db.env import DBEnv
from agent_envs.envs.db.generate import generate_task, reads, writes
from agent_envs.envs.db.grading import answers_match, paper_answers_match

ID = "agentbench/DB-v0"


def operation(sql):
    return f"Action: Operation\n```sql\n{sql}\n```"


def start_write(env):
    seed = next(seed for seed in range(99) if env.reset(seed=seed) and env.unwrapped.task.category == "DELETE")
    return env.reset(seed=seed)


@pytest.mark.parametrize(
    ("reply", "answers"),
    [
        ('Action: Answer\nFinal Answer: ["a", 1.50]\nThat is all [1].', ["a", "1.50"]),
        ("**Final Answer:** ['a, b', 'c']", ["a, b", "c"]),
        ('Final answer:\n```json\n[\n "a",\n "b"\n]\n```', ["a", "b"]),
        ("Final Answer: [('a',), ('b',)]", ["a", "b"]),
        ("Final Answer: Ole Mørk\nHope that helps.", ["Ole Mørk"]),
        ("Final Answer: [done]", ["done"]),
        ("Final Answer: 1 + 1", ["1 + 1"]),
    ],
)
def test_answers_are_read_as_models_write_them(reply, answers):
    assert DBEnv().read(reply).arguments == {"answers": answers}


@given(st.text("[]()'\",1a\\\n ", max_size=12), st.sampled_from(["corrected", "paper"]))
def test_any_answer_is_read_or_rejected(text, rules):
    try:
        assert isinstance(DBEnv(rules=rules).read(f"Action: Answer\nFinal Answer: {text}").arguments["answers"], list)
    except Rejected as rejection:
        assert rejection.reason


@pytest.mark.parametrize("rules", ["corrected", "paper"])
def test_an_answer_is_never_run(tmp_path, rules):
    env = gym.make(ID, rules=rules)
    env.reset(seed=0)
    env.step(f"Action: Answer\nFinal Answer: [open({str(tmp_path / 'made')!r}, 'w')]")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("answer", "key", "corrected", "paper"),
    [
        (["1,174"], ["1174.0"], True, False),
        (["1"], ["1.0"], True, True),
        (["3.33"], ["3.3333"], True, False),
        (["3.3"], ["3.3333"], False, False),
        (["1,2"], ["12"], False, False),
        (["b", "a"], ["a", "b"], True, True),
        (["a", "b", "c"], ["a", "b"], False, False),
        (["None"], ["none"], True, False),
        *[([blank], ["0.0"], False, False) for blank in ("", " ", "none", "null", "nan")],
        ([], ["0"], False, False),
    ],
)
def test_comparators(answer, key, corrected, paper):
    assert (answers_match(answer, key), paper_answers_match(answer, key)) == (corrected, paper)


def test_a_number_may_be_answered_as_its_cell_spells_it():
    env, spelled = gym.make(ID), 0
    for seed in range(150):
        env.reset(seed=seed, options={"level": 3})
        task = env.unwrapped.task
        for cell in (cell for row in task.tables[0].rows for cell in row if task.units and task.answer):
            if task.units[0] in cell and "".join(filter(str.isdigit, cell)) == task.answer[0]:
                spelled += 1
                assert env.step(f'Final Answer: ["{cell}"]')[1] == 1.0
    assert spelled
    assert not answers_match(["€5"], ["5"], ["$"])


def test_the_papers_grammar():
    env = DBEnv(rules="paper")
    assert env.read(operation("SELECT\n1") + "\n```sql\nSELECT 2\n```").arguments == {"query": "SELECT 1"}
    assert env.read("\nFinal Answer: word").arguments == {"answers": [" word"]}
    assert env.read("\nFinal Answer: 'ab'").arguments == {"answers": ["a", "b"]}
    for reply in ("Final Answer: [1]", operation("SELECT 1").replace("n\n", "n \n"), "Action: Operation\nSELECT 1"):
        with pytest.raises(Rejected):
            env.read(reply)


def test_the_paper_runs_fifteen_statements_and_grades_a_write_however_it_ends():
    env = gym.make(ID, rules="paper")
    start_write(env)
    for sql in (*env.unwrapped.task.solution, *["SELECT 1"] * 15)[:15]:
        assert not any(env.step(operation(sql))[2:4])
    _, reward, _, truncated, _ = env.step(operation(f"DELETE FROM `{env.unwrapped.task.tables[0].name}`"))
    assert truncated and reward == 1.0


def test_a_corrected_write_needs_an_answer_and_shows_its_differences():
    env = gym.make(ID)
    start_write(env)
    for sql in env.unwrapped.task.solution:
        env.step(operation(sql))
    assert env.step("Action: give_up")[1] == 0.0
    start_write(env)
    env.step(operation("SELECT COMPRESS('a')"))
    info = env.step("Final Answer: done")[4]
    assert (info["score"], info["metrics"]["not_emulated"], info["metrics"]["DELETE_accuracy"]) == (0.0, 1.0, 0.0)
    missing, unexpected = env.unwrapped.differences()[env.unwrapped.task.tables[0].name]
    assert unexpected and not missing


def test_the_score_is_the_mean_over_reads_and_each_kind_of_write():
    scores = [("counting", 1.0), ("ranking", 0.0), ("other", 0.5), ("INSERT", 1.0), ("UPDATE", 0.0)]
    assert DBEnv.aggregate({"tags": {"category": name}, "score": score} for name, score in scores) == 0.5


@pytest.mark.parametrize("split", ["generated", "generated-test"])
def test_the_reference_solves_every_family_also_after_a_correction(split):
    env, families = gym.make(ID, split=split), set()
    for seed in range(400):
        env.reset(seed=seed)
        original = env.unwrapped.task
        if seed % 2:
            for _ in range(seed % (len(original.solution) + 1)):
                env.step(env.unwrapped.reference_reply())
            assert env.unwrapped.amend()
            assert (env.unwrapped.task.answer, env.unwrapped.task.expected) != (original.answer, original.expected)
        info = testing.play_out(env, env.unwrapped.reference_reply)[-1][3]
        assert info["success"] and not info["metrics"]["sql_errors"], info
        families.add(info["tags"]["family"])
    assert families == {*reads.FAMILIES, *writes.FAMILIES}


def test_cheap_strategies_lose():
    tasks = [generate_task(random.Random(seed), seed % 5 + 1, False) for seed in range(1500)]
    assert Counter(task.answer for task in tasks if task.answer).most_common(1)[0][1] < 0.05 * len(tasks)
    assert sum(task.answer == task.tables[0].rows[0][:1] for task in tasks) < 0.05 * len(tasks)
    for task in tasks:
        if task.is_write:
            assert task.expected[0].rows and Counter(task.expected[0].rows) != Counter(task.tables[0].rows)


def test_held_out_tasks_have_tables_of_their_own():
    def names(held_out):
        tasks = (generate_task(random.Random(seed), 5, held_out) for seed in range(200))
        return {name for task in tasks for table in task.tables for name in (table.name, *table.columns)}

    assert names(True) & names(False) == {"Name"}


def test_upstream_messages_put_its_prompt_first(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    upstream.PROMPT_FILE.location.parent.mkdir(parents=True)
    upstream.PROMPT_FILE.location.write_text(f"big_prompt = {json.dumps('Stand-in rules.')}\n")
    env = DBEnv()
    chat = [{"role": "user", "content": env.reset(seed=0)[0]}, {"role": "assistant", "content": "Hmm."}]
    contents = [message["content"] for message in env.upstream_messages(chat)]
    assert contents == ["Stand-in rules.", "Ok.", env.task_text, "Hmm."]
