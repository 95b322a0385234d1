"""The tools and the grading, on a graph small enough to check by eye."""

import copy

import gymnasium as gym
import pytest

from agent_envs.envs.kg.embedded import EmbeddedGraph
from agent_envs.envs.kg.task import Ontology, Task, World

TRIPLES = [
    *(("m.ann", "person.films", film) for film in ("m.f1", "m.f2", "m.f3", "m.f4")),
    *(("g.rome", "city.works", film) for film in ("m.f2", "m.f3", "m.f9")),
    ("m.f1", "film.cast", "m.ann"),
    ("m.f1", "film.cast", "m.bob"),
    ("m.f1", "film.length", 90.0),
    ("m.f2", "film.length", 120.0),
    ("m.f3", "film.length", 120.0),
    ("m.ann", "internal.key", "m.key"),
]
RANGES = {"person.films": "film", "city.works": "work", "film.cast": "person"}
WORLD = World(EmbeddedGraph.from_triples(TRIPLES), Ontology(RANGES, frozenset({"film.length"})))
ENTITIES = {"Ann": "m.ann", "Rome, Italy (city)": "g.rome"}
FILMS = "Action: get_neighbors(Ann, person.films)"


def start(answer=("m.f2", "m.f3"), **options):
    env = gym.make("agentbench/KG-v0", **options)
    env.unwrapped.generate = lambda *_: Task("Which?", ENTITIES, frozenset(answer), None, "test", WORLD)
    env.reset(seed=0)
    return env


def last_step(env, *replies):
    for reply in replies[:-1]:
        assert not env.step(reply)[4]["rejected"], reply
    return env.step(replies[-1])


def test_listings_keep_to_the_vocabulary():
    env = start()
    assert env.step("Action: get_relations(Ann)")[0] == "Observation: [person.films]"
    assert env.step(FILMS)[0] == "Observation: variable #0, which are instances of film"
    assert env.step("Action: get_relations(#0)")[0] == "Observation: [film.cast]"
    assert env.step("Action: get_attributes(#0)")[0] == "Observation: [film.length]"
    assert env.step("Action: count(#0)")[0] == "Observation: variable #1, which is a number"
    assert env.step("Action: get_relations(m.unknown_to_the_graph)")[0] == "Observation: []"


@pytest.mark.parametrize(
    ("calls", "answer", "score"),
    [
        ([], ["m.f2", "m.f3"], 2 / 3),
        ([], ["4"], 0),
        (["argmax(#0, film.length)"], ["m.f2", "m.f3"], 1),
        (["argmin(#0, film.length)"], ["m.f1"], 1),
        (["argmin(#0, film.length)", "get_neighbors(#1, film.cast)"], ["m.bob"], 1),
        (["argmax(#0, film.length)", "count(#1)"], ["2"], 1),
        (["get_neighbors(#0, film.cast)", "count(#1)"], ["1"], 1),
        (["count(#0)"], ["3"], 0),
        (["get_neighbors(Rome, Italy (city), city.works)", "intersection(#0, #1)"], ["m.f2", "m.f3"], 1),
    ],
)
def test_scores(calls, answer, score):
    replies = [FILMS, *(f"Action: {call}" for call in calls), f"Final Answer: #{len(calls)}"]
    _, reward, terminated, _, info = last_step(start(answer), *replies)
    assert terminated and reward == pytest.approx(score) and info["success"] == (score == 1)
    assert info["metrics"] == {"f1": reward, "exact_match": score == 1, "executability": 1}


@pytest.mark.parametrize(
    "reply",
    [
        'Action: get_neighbors("Ann", "person.films")',
        "**Action:** `get\\_neighbors(ann, person.films)`\nThat should do it.",
        "Action: get_neighbors(variable=m.ann, relation=person.films)",
    ],
)
def test_ways_to_write_a_call(reply):
    assert start().step(reply)[0].startswith("Observation: variable #0")


@pytest.mark.parametrize(
    "reply",
    [
        "**Final Answer:** #1.",
        "final answer: Variable #1 (the count of #0)",
        "Final Answer: #1, which counts #0",
        "Action: Final Answer: #1",
        "Action: final_answer(#1)",
    ],
)
def test_ways_to_answer(reply):
    assert last_step(start(["4"]), FILMS, "Action: count(#0)", reply)[1] == 1


@pytest.mark.parametrize(
    ("reply", "kind", "hint"),
    [
        ("Action: get_relations(Anne)", "invalid_action", "'Ann', 'Rome, Italy (city)'"),
        ("Action: get_relations(m.x> ?p ?o)", "invalid_action", "neither a variable"),
        ("Action: get_neighbors(Ann, internal.key)", "invalid_action", "not among"),
        ("Action: get_neighbors(#0, film.length)", "invalid_action", "not among"),
        ("Action: get_attributes(Ann)", "invalid_action", "not a variable"),
        ("Action: count(#1)", "invalid_action", "is a number"),
        ("Action: union(#0, #0)", "invalid_action", "no action"),
        ("Final Answer: #2", "invalid_action", "newest is #1"),
        ("Final Answer: 1", "invalid_action", "not a variable"),
        ("Final Answer: #0 and #1", "invalid_format", "more than one"),
        ("Final Answer: #0, #1", "invalid_format", "more than one"),
    ],
)
def test_rejections_say_what_is_wrong(reply, kind, hint):
    observation, _, terminated, _, info = last_step(start(), FILMS, "Action: count(#0)", reply)
    assert (info["rejected"], terminated) == (kind, False) and hint in observation


def test_a_query_cannot_grow_without_bound():
    doublings = [f"Action: intersection(#{number}, #{number})" for number in range(4)]
    assert "more than 40 steps" in last_step(start(), FILMS, *doublings)[0]


def test_the_paper_demands_a_listing_in_this_episode():
    env = start(rules="paper")
    assert not last_step(env, "Action: get_relations(Ann)", FILMS)[4]["rejected"]
    env.reset(seed=0)
    assert env.step(FILMS)[4]["rejected"] == "invalid_action"
    assert env.step("Action: get_relations(g.rome)")[4]["rejected"] == "invalid_action"


def test_the_paper_plays_on_through_bad_replies():
    env = start(rules="paper")
    assert [env.step("Hmm.")[2] for _ in range(15)] == [False] * 14 + [True]


def test_running_out_of_rounds_predicts_nothing():
    _, reward, _, truncated, info = last_step(start(max_rounds=1), FILMS)
    assert truncated and reward == 0 and info["metrics"]["executability"] == 0


def test_forks_share_the_graph_and_not_the_variables():
    env = start()
    fork = copy.deepcopy(env)
    fork.step(FILMS)
    assert fork.unwrapped.toolbox.world is WORLD and not env.unwrapped.toolbox.variables
