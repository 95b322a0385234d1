"""`agent-envs serve`."""

import logging
import sys
from contextlib import ExitStack, redirect_stdout, suppress
from typing import Annotated

import typer

from agent_envs.cli.common import Assignments, BaseUrl, EnvId, Split, env_options
from agent_envs.core.errors import InputError, require

_SERVING = "agent_envs.integrations.serving"


def serve(
    name: EnvId,
    openenv: Annotated[bool, typer.Option("--openenv", help="Serve OpenEnv, for verifiers and TRL.")] = False,
    mcp: Annotated[bool, typer.Option("--mcp", help="Serve MCP at /mcp, for any MCP agent.")] = False,
    stdio: Annotated[bool, typer.Option("--stdio", help="With --mcp: use standard input and output.")] = False,
    split: Split = None,
    assignments: Assignments = None,
    base_url: BaseUrl = None,
    host: Annotated[str, typer.Option(help="Any but a loopback address requires a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    token: Annotated[
        str | None, typer.Option(envvar="AGENT_ENVS_TOKEN", help="What clients must send as a bearer token.")
    ] = None,
    max_sessions: Annotated[int, typer.Option(min=1, help="Environments in play at once.")] = 64,
    idle_timeout: Annotated[float, typer.Option(metavar="SECONDS", help="How long a model may think.")] = 3600,
) -> None:
    """Serve an environment over OpenEnv or MCP. Clients choose the task, and no other option."""
    from agent_envs.core.registry import resolve_id
    from agent_envs.integrations.serving.sessions import Sessions

    if openenv == mcp:
        raise InputError("Give one of --openenv and --mcp.")
    if stdio and not mcp:
        raise InputError("--stdio goes with --mcp.")
    env_id = resolve_id(name)
    extra = "mcp" if mcp else "openenv"
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger(_SERVING).setLevel(logging.INFO)

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        if not stdio:
            listener = stack.enter_context(require(f"{_SERVING}.listener", extra).Listener(host, port, token))
        server = require(f"{_SERVING}.{extra}_server", extra)
        with redirect_stdout(sys.stderr):  # Standard output may be the protocol's.
            options = ({"protocol": "tools"} if mcp else {}) | env_options(env_id, assignments, split, base_url)
            sessions = Sessions(env_id, options, max_sessions=max_sessions, idle_timeout=idle_timeout)
        stack.enter_context(sessions)
        if stdio:
            server.serve_stdio(sessions)
        else:
            app = server.mcp_app(sessions) if mcp else server.openenv_app(sessions)
            print(f"Serving {env_id} at {listener.url}{'/mcp' if mcp else ''}", flush=True)
            listener.serve(app)
