"""Every request here goes to the test's own server on loopback; only its headers name other places."""

import base64
import http.client
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest

from agent_envs import InputError, SetupError
from support import cli, needs


@pytest.fixture(autouse=True)
def sdk():
    needs("mcp")


@contextmanager
def guarded(token=None):
    from starlette.applications import Starlette
    from starlette.responses import PlainTextResponse
    from starlette.routing import Route

    from agent_envs.integrations.serving.listener import Listener

    app = Starlette(routes=[Route("/", lambda request: PlainTextResponse("Reached."))])
    with Listener(token=token) as listener, listener.in_background(app) as url:
        yield urlsplit(url).netloc


def status(address, headers):
    with closing(http.client.HTTPConnection(address)) as connection:
        connection.request("GET", "/", headers=headers)
        return connection.getresponse().status


def test_without_a_token_only_loopback_names_and_no_other_origin_get_through():
    with guarded() as address:
        assert address.startswith("127.0.0.1:")
        for headers in ({}, {"Host": "localhost:1"}, {"Host": "[::1]:1"}, {"Origin": f"http://{address}"}):
            assert status(address, headers) == 200
        for host in ("site.test", "localhost.site.test", "127.0.0.1.site.test:80", "[", ""):
            assert status(address, {"Host": host, "Origin": f"http://{host}"}) == 421
        for origin in ("http://site.test", "null", "http://localhost:1"):
            assert status(address, {"Origin": origin}) == 403
        assert status(address, {"Sec-Fetch-Site": "cross-site"}) == 403
        assert status(address, {"Content-Length": str(2**30)}) == 413


def test_a_token_is_required_once_it_is_set():
    basic = "Basic " + base64.b64encode(b"anyone:open sesame").decode()
    with guarded("open sesame\n") as address:
        for right in ("Bearer open sesame", "bearer open sesame", basic):
            assert status(address, {"Authorization": right, "Host": "trainer.test"}) == 200
        for wrong in ("", "Bearer", "Bearer open", "Bearer é", "open sesame", "Basic é", "Basic YQ"):
            assert status(address, {"Authorization": wrong}) == 401
        assert status(address, {}) == 401
        assert status(address, {"Authorization": basic, "Origin": "http://site.test"}) == 403


def test_a_body_of_undeclared_length_is_cut_off(monkeypatch):
    import anyio

    from agent_envs.integrations.serving import guard

    async def endless():
        return {"type": "http.request", "body": b"x" * 40, "more_body": True}

    async def app(scope, receive, send):
        seen.extend([(await receive())["type"] for _ in range(3)])

    seen = []
    monkeypatch.setattr(guard, "MAX_REQUEST_BYTES", 100)
    anyio.run(guard.Guard(app, None), {"type": "http", "headers": [(b"host", b"localhost")]}, endless, None)
    assert seen == ["http.request", "http.request", "http.disconnect"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "site.test"])
@pytest.mark.parametrize("token", [None, "", " "])
def test_another_address_is_refused_before_it_is_bound(monkeypatch, host, token):
    from agent_envs.integrations.serving.listener import Listener

    monkeypatch.setattr("socket.create_server", lambda *args, **options: pytest.fail("bound"))
    with pytest.raises(InputError, match="requires a token"):
        Listener(host, token=token)


def test_a_taken_port_is_named():
    from agent_envs.integrations.serving.listener import Listener

    with Listener() as first, pytest.raises(SetupError, match="Cannot listen"):
        Listener(port=urlsplit(first.url).port)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--mcp", "--host", "0.0.0.0"], "requires a token"),
        (["--openenv", "--host", "0.0.0.0"], "requires a token"),
        ([], "one of --openenv and --mcp"),
        (["--openenv", "--stdio"], "goes with --mcp"),
        (["--mcp", "--port", "0", "--set", "protocol=text"], 'protocol="tools"'),
    ],
)
def test_the_command_refuses_at_the_start(arguments, message):
    done = cli("serve", "toy_env:Guess", *arguments, status=2, variables={"AGENT_ENVS_TOKEN": ""}, timeout=120)
    assert message in done.stderr
