"""Whatever goes wrong with a server is a BackendError, never a score."""

import copy
import random
import threading

import gymnasium as gym
import pytest
from envs.kg import servers
from envs.kg.programs import random_program

from agent_envs import BackendError, InputError
from agent_envs.envs.kg import official
from agent_envs.envs.kg.endpoint import Endpoint
from agent_envs.envs.kg.env import KGEnv
from agent_envs.envs.kg.generate import generate_task
from agent_envs.testing import play, play_out

TASK = {"task_id": "std-0"}


@pytest.fixture
def env(service):
    service.hold(servers.graph_for(official.official_tasks("test", paper=False)["std-0"]))
    return gym.make("agentbench/KG-v0", split="test", endpoint=service.url)


def test_a_standard_server_agrees_with_the_embedded_graph(service):
    world, rng = generate_task(random.Random(0), 1, False).world, random.Random(0)
    triples = list(world.graph.triples())
    service.hold(triples)
    endpoint, entities = Endpoint(service.url, 60), sorted({subject for subject, *_ in triples})
    for _ in range(100):
        program = random_program(rng, world, entities)
        members = world.graph.members(program)
        assert endpoint.count(program) == endpoint.count(program, members) == len(members)
        assert sorted(endpoint.properties(program)) == world.graph.properties(program)


@pytest.mark.parametrize(
    ("response", "complaint"),
    [
        ((500, {}, b"Out of memory"), "HTTP 500: Out of memory"),
        ((200, {}, b"<html>Welcome</html>"), "did not answer with SPARQL results"),
        ((200, {}, b'{"results": {"bindings": [{'), "did not answer with SPARQL results"),
        ((200, {"X-SQL-State": "S1TAT"}, b'{"results": {"bindings": []}}'), "partial result"),
    ],
)
@pytest.mark.parametrize("good_steps", [0, 7])
def test_a_fault_in_mid_episode_is_raised_and_reset_recovers(service, env, response, complaint, good_steps):
    env.reset(options=TASK)
    for _ in range(good_steps):
        env.step(env.unwrapped.reference_reply())
    reply = env.unwrapped.reference_reply()
    service.respond = lambda query: response
    with pytest.raises(BackendError, match=complaint):
        env.step(reply)
    del service.respond
    assert play(env, options=TASK)[-1][3]["score"] == 1


def test_reset_notices_the_wrong_graph(service, env):
    service.hold([("m.other", "some.relation", "m.thing")])
    with pytest.raises(BackendError, match="does not hold this task's graph"):
        env.reset(options=TASK)
    assert not KGEnv.diagnose({"endpoint": service.url})[0].ok


def test_reset_notices_a_stopped_server(service, env):
    service.shutdown()
    service.server_close()
    with pytest.raises(BackendError, match="cannot be reached"):
        env.reset(options=TASK)


def test_a_silent_server_times_out(service):
    released = threading.Event()
    service.respond = lambda query: released.wait()
    try:
        with pytest.raises(BackendError, match=r"timed out after 0\.05 s"):
            gym.make("agentbench/KG-v0", split="test", endpoint=service.url, timeout=0.05).reset(options=TASK)
    finally:
        released.set()


def test_a_password_is_sent_and_never_shown(service):
    url = service.url.replace("//", "//ann:s%40cret@") + "?token=s3cret"
    env = gym.make("agentbench/KG-v0", split="test", endpoint=url)
    with pytest.raises(BackendError) as caught:
        env.reset(options=TASK)
    assert service.authorization == "Basic YW5uOnNAY3JldA=="
    assert "cret" not in f"{caught.value} {env.unwrapped.provenance()}"


def test_a_fork_plays_on(env):
    env.reset(options=TASK)
    env.step(env.unwrapped.reference_reply())
    fork = copy.deepcopy(env)
    assert play_out(fork, fork.unwrapped.reference_reply)[-1][3]["score"] == 1 and env.unwrapped.round == 1


@pytest.mark.parametrize(
    "change",
    [{"endpoint": ""}, {"endpoint": "localhost/sparql"}, {"endpoint": 8890}, {"timeout": 0}, {"split": "generated"}],
)
def test_bad_options(service, change):
    with pytest.raises(InputError):
        gym.make("agentbench/KG-v0", **{"split": "test", "endpoint": service.url} | change)
