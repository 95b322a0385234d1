"""An environment as an MCP server: one tool starts an episode, and the others are its actions."""

import json
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

import agent_envs
from agent_envs.core.errors import InputError
from agent_envs.core.registry import env_class
from agent_envs.core.tasks import LEVELS
from agent_envs.integrations.mixture import Mixture
from agent_envs.integrations.serving.guard import MAX_REQUEST_BYTES
from agent_envs.integrations.serving.sessions import NoSession, Refused, Served, Sessions

START = "start_episode"
EPISODE_ID = "episode_id"

_START_TOOL = types.Tool(
    name=START,
    description="Start an episode, and read its rules and its task. Call this first, then play with the other tools.",
    input_schema={
        "type": "object",
        "properties": {
            "seed": {"type": "integer", "minimum": 0, "description": "Chooses the task; by default at random."},
            "task_id": {"type": "string", "description": "The task to play, if you were given one."},
            "level": {"type": "integer", "minimum": LEVELS[0], "maximum": LEVELS[-1], "description": "Difficulty."},
        },
        "additionalProperties": False,
    },
)


class _Tools:
    """MCP over HTTP keeps no state between calls, so there each call names its episode. A sole client need not."""

    def __init__(self, sessions: Sessions, sole_client: bool) -> None:
        if issubclass(env_class(sessions.env_id), Mixture):
            raise InputError("MCP agents list the tools once, but a mixture's change. Serve each of its environments.")
        if sessions.options.get("protocol") != "tools":
            raise InputError('MCP plays through tools, so it needs the option protocol="tools".')
        self.sessions = sessions
        self.sole_client = sole_client
        self.listed = [_START_TOOL, *(self._tool(**tool["function"]) for tool in sessions.tools)]
        self._sole_episode = ""
        self._threads = anyio.CapacityLimiter(1 if sole_client else sessions.max_sessions + 1)

    def _tool(self, name: str, description: str, parameters: dict[str, Any]) -> types.Tool:
        if name == START or EPISODE_ID in parameters["properties"]:
            raise InputError(f"The MCP server reserves the action name {START} and the argument name {EPISODE_ID}.")
        if not self.sole_client:
            episode_id = {EPISODE_ID: {"type": "string", "description": f"The id that {START} gave."}}
            parameters = parameters | {
                "properties": episode_id | parameters["properties"],
                "required": [EPISODE_ID, *parameters["required"]],
            }
        return types.Tool(name=name, description=description, input_schema=parameters)

    async def list_tools(self, context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self.listed)

    async def call_tool(self, context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments = dict(params.arguments or {})
        try:
            return await anyio.to_thread.run_sync(self._call, params.name, arguments, limiter=self._threads)
        except Refused as refusal:
            hint = f" Call {START} for a new one." if isinstance(refusal, NoSession) else ""
            return types.CallToolResult(content=[types.TextContent(text=f"{refusal}{hint}")], is_error=True)

    def _call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        if name == START:
            return self._start(arguments)
        episode_id = arguments.pop(EPISODE_ID, self._sole_episode)
        if not (self.sole_client or episode_id):
            raise Refused(f"Pass the {EPISODE_ID} that {START} gave.")
        episode_id = str(episode_id)
        try:
            served = self.sessions.step(episode_id, json.dumps({"name": name, "arguments": arguments}))
        except Refused:
            self.sessions.end(episode_id)
            raise
        if not served.done:
            return _result(episode_id, served)
        self.sessions.end(episode_id)
        ending = f"The episode is over ({served.info['finish_reason']}), with a score of {served.info['score']:.3f}."
        return _result(episode_id, served, ending)

    def _start(self, arguments: dict[str, Any]) -> types.CallToolResult:
        self.sessions.end(self._sole_episode)
        episode_id, served = self.sessions.start(arguments)
        if self.sole_client:
            self._sole_episode = episode_id
            return _result(episode_id, served)
        return _result(episode_id, served, f'Pass {EPISODE_ID}="{episode_id}" with every tool call of this episode.')


def _result(episode_id: str, served: Served, *notes: str) -> types.CallToolResult:
    """Some agents show the model only the text, and others only the structured form, so each is complete."""
    return types.CallToolResult(
        content=[types.TextContent(text=text) for text in (served.text, *notes)],
        structured_content={EPISODE_ID: episode_id, **served._asdict()},
    )


def mcp_server(sessions: Sessions, sole_client: bool = False) -> Server[Any]:
    """The server, for any transport. For a `sole_client`, the tools act on the latest episode and take no id."""
    tools = _Tools(sessions, sole_client)
    return Server(
        sessions.env_id,
        version=agent_envs.__version__,
        instructions=f"Call {START} to get a task, and solve it with the other tools until the episode is over.",
        on_list_tools=tools.list_tools,
        on_call_tool=tools.call_tool,
    )


def mcp_app(sessions: Sessions) -> ASGIApp:
    """The ASGI app, with Streamable HTTP at `/mcp`. Serve it through a `Listener`, which guards it."""
    return mcp_server(sessions).streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        # The guard checks hosts and origins, also for the addresses that a token allows.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )


def serve_stdio(sessions: Sessions) -> None:
    """Serve the agent that started this process, until it closes standard input."""
    server = mcp_server(sessions, sole_client=True)

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
