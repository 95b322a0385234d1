"""The real graph: embedded, and in Debian's Virtuoso."""

import json
import random
import shutil

import gymnasium as gym
import pytest
from envs.kg import virtuoso
from envs.kg.programs import random_program

from agent_envs import BackendError
from agent_envs.envs.kg import fb15k
from agent_envs.envs.kg.endpoint import Endpoint
from agent_envs.envs.kg.program import Entity, Hop
from agent_envs.envs.kg.sparql import iri
from agent_envs.envs.kg.task import grade
from agent_envs.testing import play
from support import shared, unavailable

USA = Entity("m.09c7w0")


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    shared("datasets/fb15k-237")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AGENT_ENVS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield fb15k.index()


@pytest.fixture(scope="module")
def installed():
    if not shutil.which("virtuoso-t"):
        unavailable("needs Virtuoso: apt-get install virtuoso-opensource-7-bin")


@pytest.fixture(scope="module")
def url(installed, index, tmp_path_factory):
    triples = tmp_path_factory.mktemp("virtuoso") / "fb15k.nt"
    fb15k.export(triples)
    with virtuoso.serving(triples) as address:
        yield address
    shutil.rmtree(triples.parent)


def test_every_answer_is_found_by_its_solution(index):
    assert len(index.tasks) == 2000
    assert all(grade(task, index.graph, task.solution)["f1"] == 1 for task in index.tasks.values())
    assert {task.family for task in index.tasks.values()} == {"hops", "intersection", "count", "superlative"}


@pytest.mark.parametrize("rules", ["corrected", "paper"])
def test_the_reference_wins_and_random_play_does_not(index, rules):
    env = gym.make("agentbench/KG-v0", split="fb15k", rules=rules)
    assert all(play(env, options={"task_id": task_id})[-1][3]["score"] == 1 for task_id in env.unwrapped.task_ids[:300])
    assert sum(play(env, "random", seed=seed)[-1][3]["score"] for seed in range(200)) < 0.1 * 200
    assert env.unwrapped.world.graph is index.graph


def test_own_tasks_run_on_the_embedded_graph(index, tmp_path):
    record = {
        "question": "How many films did Spielberg direct?",
        "entities": {"Spielberg": "m.06pj8"},
        "actions": ["get_neighbors(m.06pj8,film.director.film)", "count(#0)"],
        "answer": [{"answer_argument": index.graph.count(Hop(Entity("m.06pj8"), "film.director.film"))}],
    }
    (tmp_path / "mine.json").write_text(json.dumps([record]))
    assert play(gym.make("agentbench/KG-v0", split="fb15k", tasks=tmp_path / "mine.json"))[-1][3]["score"] == 1


def test_virtuoso_agrees_on_1000_random_programs(index, url):
    endpoint, rng = Endpoint(url, 300), random.Random(0)
    entities = sorted({entity for task in index.tasks.values() for entity in task.entities.values()})
    with_members = 0
    for _ in range(1000):
        program = random_program(rng, index.world, entities)
        members = index.graph.members(program)
        assert endpoint.count(program) == endpoint.count(program, members) == len(members), program
        assert sorted(endpoint.properties(program)) == index.graph.properties(program), program
        with_members += bool(members)
    assert with_members > 600


def test_episodes_are_the_same_through_virtuoso(index, url):
    embedded = gym.make("agentbench/KG-v0", split="fb15k")
    remote = gym.make("agentbench/KG-v0", split="fb15k", endpoint=url)
    for seed in range(20):
        for policy in ("reference", "random"):
            assert play(remote, policy, seed=seed) == play(embedded, policy, seed=seed)


def test_a_set_larger_than_the_row_limit_is_graded_in_full(index, url):
    places = Hop(USA, "location.location.contains")
    members = index.graph.members(places)
    assert Endpoint(url, 300).count(places, members) == len(members) > virtuoso.MAX_ROWS


def test_a_capped_listing_is_noticed(installed, tmp_path):
    facts = [(entity, number) for entity, total in (("m.exact", 5), ("m.more", 6)) for number in range(total)]
    lines = (f"{iri(entity)} {iri(f'relation{number}')} {iri('m.other')} .\n" for entity, number in facts)
    (tmp_path / "small.nt").write_text("".join(lines))
    with virtuoso.serving(tmp_path / "small.nt", max_rows=5) as address:
        assert len(Endpoint(address, 300).properties(Entity("m.exact"))) == 5
        with pytest.raises(BackendError, match="capped a result at 5 rows"):
            Endpoint(address, 300).properties(Entity("m.more"))


def test_the_official_questions_are_refused_on_this_graph(url):
    with pytest.raises(BackendError, match="does not hold this task's graph"):
        gym.make("agentbench/KG-v0", split="test", endpoint=url).reset(options={"task_id": "std-0"})
