"""The MCP server, played with the MCP SDK's client."""

import json
from contextlib import contextmanager

import pytest

import agent_envs
from agent_envs.core.registry import short_name
from serving_support import local_episode, served, served_by_command
from support import cli_command, cli_environment, needs
from toy_env import TOY, GuessEnv

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def mcp():
    return needs("mcp")


@contextmanager
def server(env_id=TOY, **limits):
    from agent_envs.integrations.serving.mcp_server import mcp_app

    with served(mcp_app, env_id, {"protocol": "tools"}, **limits) as (url, sessions):
        yield f"{url}/mcp", sessions


async def start(client, **arguments):
    return {"episode_id": (await client.call_tool("start_episode", arguments)).structured_content["episode_id"]}


async def replay(client, episode, name_it=True):
    """Play a local episode's replies, and check that every result is the same."""
    result = await client.call_tool("start_episode", {"seed": 3})
    named = {"episode_id": result.structured_content["episode_id"]} if name_it else {}
    assert result.content[0].text == episode[0][1]
    assert all(episode_id in result.content[1].text for episode_id in named.values())
    for reply, text, reward, info in episode[1:]:
        call = json.loads(reply)
        result = await client.call_tool(call["name"], call["arguments"] | named)
        got = result.structured_content
        assert (result.content[0].text, got["text"], got["reward"]) == (text, text, reward)
        assert (got["done"], got["info"]) == (bool(info["finish_reason"]), json.loads(json.dumps(info)))
    assert "The episode is over" in result.content[1].text


@pytest.mark.parametrize("env_id", agent_envs.ENVIRONMENTS, ids=short_name)
async def test_a_served_episode_equals_a_local_one(mcp, env_id):
    episode = local_episode(env_id, protocol="tools")
    with server(env_id) as (url, sessions):
        async with mcp.Client(url) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["start_episode", *(tool["function"]["name"] for tool in sessions.tools)]
            await replay(client, episode)
        assert len(sessions) == 0


async def test_the_command_serves_older_clients_too(mcp):
    with served_by_command("toy_env:Guess", "--mcp", "--set", "level=4") as url:
        async with mcp.Client(url, mode="legacy") as client:
            await replay(client, local_episode(TOY, protocol="tools", level=4))


async def test_over_stdio_calls_need_no_episode_id(mcp):
    command, *arguments = cli_command("serve", "toy_env:Guess", "--mcp", "--stdio", "--max-sessions", 1)
    async with mcp.Client(mcp.StdioServerParameters(command=command, args=arguments, env=cli_environment())) as client:
        assert "episode_id" not in (await client.list_tools()).model_dump_json()
        assert (await client.call_tool("probe", {"number": 1})).is_error
        await start(client)
        await replay(client, local_episode(TOY, protocol="tools"), name_it=False)


async def test_a_client_needs_the_token(mcp):
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    with server(token="open-sesame") as (url, sessions):
        with pytest.raises(ExceptionGroup):
            async with mcp.Client(url) as client:
                await start(client)
        assert len(sessions) == 0
        async with (
            httpx2.AsyncClient(headers={"Authorization": "Bearer open-sesame"}) as http,
            mcp.Client(streamable_http_client(url, http_client=http)) as client,
        ):
            await replay(client, local_episode(TOY, protocol="tools"))


async def test_episodes_are_apart_limited_and_over_when_they_end(mcp):
    with server(max_sessions=2) as (url, _):
        async with mcp.Client(url) as client:
            first, second = await start(client), await start(client)
            assert "capacity" in (await client.call_tool("start_episode")).content[0].text
            assert (await client.call_tool("give_up", first)).structured_content["done"]
            for named in (first, {}, {"episode_id": ["made up"]}):
                result = await client.call_tool("probe", named | {"number": 1})
                assert result.is_error and "start_episode" in result.content[0].text
            assert (await client.call_tool("probe", second | {"number": 1})).structured_content["info"]["round"] == 1
            assert await start(client) not in (first, second)


async def test_the_reference_and_the_options_are_out_of_reach(mcp):
    with server() as (url, _):
        async with mcp.Client(url) as client:
            assert (await client.call_tool("start_episode", {"tasks": "mine.json"})).is_error
            result = await client.call_tool("reference_reply", await start(client))
            assert result.structured_content["info"]["rejected"] == "invalid_action"
            assert client.server_capabilities.resources is client.server_capabilities.prompts is None


async def test_a_fault_is_an_error_without_a_reward(mcp, monkeypatch):
    monkeypatch.setattr(GuessEnv, "act", lambda env, call: 1 / 0)
    with server() as (url, sessions):
        async with mcp.Client(url) as client:
            result = await client.call_tool("probe", await start(client) | {"number": 1})
        assert result.is_error and result.structured_content is None and len(sessions) == 0
        assert result.content[0].text.startswith("environment_error")
