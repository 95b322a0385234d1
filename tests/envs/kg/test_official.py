"""Official tasks and users' files. Each is played on a made-up graph, since Freebase itself is too large."""

import json

import gymnasium as gym
import pytest
from envs.kg.servers import graph_for
from hypothesis import given
from hypothesis import strategies as st

from agent_envs import InputError, NoReference, SetupError
from agent_envs.envs.kg import official, players
from agent_envs.envs.kg.embedded import EmbeddedGraph
from agent_envs.envs.kg.task import World, grade
from agent_envs.envs.kg.tools import FINAL_ANSWER, Toolbox
from agent_envs.testing import play
from support import shared

RECORD = {
    "question": "Who directed Amélie?",
    "entities": {"Amélie": "m.01"},
    "actions": ["get_relations(m.01)", "get_neighbors(m.01,film.film.directed_by)"],
    "answer": [{"answer_argument": "m.02"}],
}


def reference_scores(service, split, rules):
    env = gym.make("agentbench/KG-v0", split=split, rules=rules, endpoint=service.url)
    scores = {}
    for task_id in env.unwrapped.task_ids:
        service.hold(graph_for(env.unwrapped.find_task(task_id)[0]))
        try:
            scores[task_id] = play(env, options={"task_id": task_id})[-1][3]["score"]
        except NoReference:
            scores[task_id] = None
    return scores


@pytest.mark.parametrize(("split", "prefix", "total"), [("dev", "dev", 20), ("test", "std", 150)])
def test_every_solution_is_playable_under_the_corrected_rules(service, split, prefix, total):
    assert reference_scores(service, split, "corrected") == {f"{prefix}-{number}": 1 for number in range(total)}


def test_the_paper_refuses_the_solutions_that_upstream_refuses(service):
    scores = reference_scores(service, "test", "paper")
    refused = {int(task_id.removeprefix("std-")) for task_id, score in scores.items() if score is None}
    assert refused == {7, 9, 38, 41, 73, 126, 143} | {22, 50, 62} | {54, 88, 116}
    # Their answer is the entity that they start from, which upstream removes from every result.
    assert {task_id for task_id, score in scores.items() if score not in (1, None)} == {"std-107", "std-148"}


def test_every_training_solution_is_playable():
    shared("datasets/agentbench")
    tasks, ontology = official.official_tasks("train", paper=False), official.freebase_ontology(paper=False)
    assert len(tasks) == 1214
    for task_id, task in tasks.items():
        graph = EmbeddedGraph.from_triples(graph_for(task))
        toolbox = Toolbox(World(graph, ontology), task.entities, strict=False, staying=task.staying)
        while (call := players.next_call(toolbox, task.solution)).name != FINAL_ANSWER:
            toolbox.prepare(call)()
        assert grade(task, graph, toolbox.variable(call.arguments["variable"]))["f1"] == 1, task_id


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_an_official_split_needs_an_endpoint(split):
    with pytest.raises(SetupError, match=r"endpoint=.*--set KG\.endpoint="):
        gym.make("agentbench/KG-v0", split=split)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([RECORD]),
        json.dumps(RECORD) + "\n\n",
        "\ufeff" + json.dumps([RECORD], indent=1).replace("\n", "\r\n"),
    ],
)
def test_own_tasks(service, tmp_path, text):
    (tmp_path / "mine.json").write_bytes(text.encode())
    service.hold([("m.01", "film.film.directed_by", "m.02")])
    env = gym.make("agentbench/KG-v0", tasks=tmp_path / "mine.json", endpoint=service.url)
    transcript = play(env, options={"task_id": "mine-0"})
    assert transcript[0][1].endswith("Question: Who directed Amélie?\nEntities: [Amélie]")
    assert transcript[-1][3]["score"] == 1 and "mine.json" in env.unwrapped.provenance()


def test_a_task_without_actions_has_no_reference(service, tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps([RECORD | {"actions": []}]))
    service.hold([("m.01", "film.film.directed_by", "m.02")])
    with pytest.raises(NoReference):
        play(gym.make("agentbench/KG-v0", tasks=tmp_path / "mine.json", endpoint=service.url))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"question": None}, "question"),
        ({"entities": ["m.01"]}, "entities"),
        ({"entities": {"A": "m.01> ?p ?o"}}, "must look like"),
        ({"answer": []}, "answer"),
        ({"answer": [{"answer_argument": "Jean-Pierre Jeunet"}]}, "an id or a count"),
        ({"actions": ["count(#3)"]}, "not a valid call"),
        ({"actions": [*RECORD["actions"], "count(#0)", "count(#1)"]}, "not a valid call"),
    ],
)
def test_a_bad_record_is_named(tmp_path, change, complaint):
    (tmp_path / "mine.json").write_text(json.dumps([RECORD, RECORD | change]))
    with pytest.raises(InputError, match=f"item 2: .*{complaint}"):
        official.read_tasks(tmp_path / "mine.json", "mine", paper=False)


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.sampled_from(["m.01", "count(#0)", *RECORD["actions"]]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["answer_argument", "A"]), inner),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(list(RECORD)), VALUES))
def test_any_record_is_a_task_or_a_clear_error(change):
    try:
        assert official.parse_task(RECORD | change, "here", paper=False).answer
    except InputError as error:
        assert str(error).startswith("here: ")
