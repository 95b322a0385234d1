"""The OpenEnv server, played with OpenEnv's client. test_openenv.py runs these where that package is installed."""

import json
import time

import httpx
import pytest
from openenv import GenericEnvClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import agent_envs
from agent_envs.core import registry
from agent_envs.integrations.mixture import register_mixture
from agent_envs.integrations.serving.openenv_server import openenv_app
from serving_support import local_episode, served, served_by_command
from toy_env import TOY, GuessEnv

PROBE = {"message": "Action: probe(1)"}


def client_of(url, **options):
    return GenericEnvClient(base_url=url, message_timeout_s=300, **options).sync()


def replay(client, episode, as_action=lambda reply: {"message": reply}):
    """Play a local episode's replies, and check that every result is the same."""
    assert client.reset(seed=3).observation["text"] == episode[0][1]
    for reply, text, reward, info in episode[1:]:
        result = client.step(as_action(reply))
        assert (result.observation["text"], result.reward, result.done) == (text, reward, bool(info["finish_reason"]))
        assert result.metadata == json.loads(json.dumps(info))
    assert client.state() == {"episode_id": episode[0][3]["task_id"], "step_count": len(episode) - 1}


@pytest.mark.parametrize("env_id", agent_envs.ENVIRONMENTS, ids=registry.short_name)
def test_a_served_episode_equals_a_local_one(env_id):
    episode = local_episode(env_id)
    with served(openenv_app, env_id) as (url, _), client_of(url) as client:
        replay(client, episode)


def test_a_mixture_is_served():
    register_mixture("test/Mixed-v0", {"Guess": 1, "Household": 1})
    with served(openenv_app, "test/Mixed-v0") as (url, _), client_of(url) as client:
        replay(client, local_episode("test/Mixed-v0"))


def test_the_command_serves_clients_that_have_the_token():
    with served_by_command("toy_env:Guess", "--openenv", AGENT_ENVS_TOKEN="open-sesame") as url:
        with pytest.raises(ConnectionError, match="403"), client_of(url):
            pass
        with client_of(url, headers={"Authorization": "Bearer open-sesame"}) as client:
            replay(client, local_episode(TOY))
        with_password = url.replace("://", "://me:open-sesame@")
        with client_of(with_password) as client:
            replay(client, local_episode(TOY))
        assert [httpx.get(f"{address}/schema").status_code for address in (url, with_password)] == [401, 200]


def test_replies_arrive_in_the_forms_that_verifiers_sends():
    with served(openenv_app, TOY, {"protocol": "tools"}) as (url, _), client_of(url) as client:
        assert httpx.get(f"{url}/schema").json()["action"]["required"] == ["message"]
        episode = local_episode(TOY, protocol="tools")
        replay(client, episode, json.loads)
        replay(client, episode, lambda reply: {"message": [json.loads(reply)]})
        client.reset()
        for stray in ({"message": 5}, {"message": "\ud800"}):
            assert client.step(stray).metadata["rejected"] == "invalid_format"


def test_sessions_are_limited_and_freed_by_leaving():
    with served(openenv_app, TOY, max_sessions=1) as (url, sessions), client_of(url) as second:
        with client_of(url) as first:
            first.reset()
            with pytest.raises(RuntimeError, match="capacity"):
                second.reset()
            assert httpx.post(f"{url}/reset").status_code == 400
        while len(sessions):
            time.sleep(0.01)
        replay(second, local_episode(TOY))


def test_an_expired_session_says_so_and_a_reset_starts_again():
    with served(openenv_app, TOY, idle_timeout=0.05) as (url, sessions), client_of(url) as client:
        client.reset()
        while len(sessions):
            time.sleep(0.01)
        sessions.idle_timeout = 3600
        with pytest.raises(RuntimeError, match="expired"):
            client.step(PROBE)
        replay(client, local_episode(TOY))


def test_a_fault_is_an_error_without_a_reward(monkeypatch):
    with served(openenv_app, TOY) as (url, _), client_of(url) as client:
        client.reset()
        with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="environment_error"):
            patch.setattr(GuessEnv, "act", lambda env, call: 1 / 0)
            client.step(PROBE)
        replay(client, local_episode(TOY))


def test_options_other_origins_and_plain_http_steps_are_refused():
    with served(openenv_app, TOY) as (url, _), client_of(url) as client:
        with pytest.raises(RuntimeError, match="only seed, task_id, level"):
            client.reset(tasks="mine.json")
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{url.replace('http', 'ws')}/ws", origin="http://site.test", proxy=None)
        assert "/ws" in httpx.post(f"{url}/step", json={"action": PROBE}).json()["detail"]
        assert httpx.post(f"{url}/Guess/tasks", json={"split": "test"}).status_code == 501
        assert httpx.get(f"{url}/metadata").json()["name"] == TOY
