import os
import select
import socket
import subprocess
import sys
import tempfile
import time

import psutil
import pytest

from agent_envs import BackendError, testing
from agent_envs.envs.web.live import browser
from agent_envs.envs.web.live.tab import Resource, Tab

REACHING_OUT = """<!doctype html>
<link rel="preconnect" href="http://HOST"><link rel="stylesheet" href="http://HOST/style">
<img src="http://HOST/image"><script src="http://HOST/script"></script>
<script>
  const fails = (target) => new Promise((resolve) => (target.onerror = () => resolve("failed")));
  const peer = new RTCPeerConnection({ iceServers: [{ urls: ["stun:HOST", "turn:HOST?transport=tcp"],
                                                      username: "u", credential: "c" }] });
  peer.createDataChannel("channel");
  peer.setLocalDescription();
  navigator.sendBeacon("http://HOST/beacon");
  window.attempts = Promise.all([
    fetch("http://HOST/fetch", { mode: "no-cors" }).catch(() => "failed"),
    fails(new WebSocket("ws://HOST")),
    fails(new EventSource("http://HOST/events")),
    fetch("/own").then((response) => response.status),
  ]);
</script>"""


def test_pages_reach_nothing_but_their_site(make):
    make()
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(tcp.getsockname())
        host = "{}:{}".format(*tcp.getsockname())
        page = Resource(REACHING_OUT.replace("HOST", host).encode(), "text/html")

        async def visit():
            tab = Tab(await browser.chromium().new_context(), lambda path, navigation: page)
            await tab.open("/")
            assert await tab.evaluate("attempts") == ["failed", "failed", "failed", 200]
            await tab.evaluate(f"location.href = 'http://{host}/away'")
            await tab.look()
            assert await tab.evaluate("location.host") == "site.test"
            return tab

        tab = browser.chromium().run(visit())
        assert select.select([tcp, udp], [], [], 0.5)[0] == []
        browser.chromium().run(tab.context.close())


def ours(role):
    """The processes below this one whose arguments hold `role`."""
    found = []
    for process in psutil.Process().children(recursive=True):
        try:
            if role in " ".join(process.cmdline()):
                found.append(process)
        except psutil.Error:
            continue
    return found


@pytest.mark.parametrize("role", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_a_crash_is_a_backend_error_and_reset_works(make, role):
    env = make()
    victims = ours(role)
    assert victims
    for process in victims:
        try:
            process.kill()
        except psutil.NoSuchProcess:
            continue
    with pytest.raises(BackendError):
        env.step(env.unwrapped.reference_reply())
    assert testing.play(env, seed=0)[-1][3]["success"]


def test_the_drivers_heap_is_capped_without_changing_our_variables(make):
    make()
    (driver,) = ours("run-driver")
    assert "--max-semi-space-size" in driver.environ()["NODE_OPTIONS"]
    assert "--max-semi-space-size" not in os.environ.get("NODE_OPTIONS", "")


def test_one_browser_and_one_context_for_each_episode(make):
    first, second = make(), make()
    old = first.unwrapped._tab.context
    first.reset(seed=1)
    contexts = [env.unwrapped._tab.context for env in (first, second)]
    assert contexts[0] is not contexts[1] and contexts[0].browser is contexts[1].browser
    assert eventually(lambda: old not in old.browser.contexts)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("killed", [False, True])
def test_nothing_is_left_without_close(make, killed):
    make()
    code = "import agent_envs, gymnasium; e = gymnasium.make('browser/Live-v0'); e.reset(); print(flush=True); input()"
    # Chromium puts a socket in this folder, and pytest's own paths are too long for one.
    with tempfile.TemporaryDirectory() as folder:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([sys.executable, "-c", code], env=os.environ | {"TMPDIR": folder}, **pipes) as child:
            child.stdout.readline()
            descendants = psutil.Process(child.pid).children(recursive=True)
            assert descendants and os.listdir(folder)
            if killed:
                child.kill()
            else:
                assert child.communicate(b"\n")[1] == b""
        assert eventually(lambda: not any(map(running, descendants)) and not os.listdir(folder))


@pytest.mark.parametrize(
    ("setup", "fix"),
    [
        ("sys.modules['playwright'] = None", "pip install 'agent-envs[playwright]'"),
        ("os.environ['AGENT_ENVS_CHROMIUM'] = 'no-such-program'", "AGENT_ENVS_CHROMIUM is 'no-such-program'"),
        ("os.environ.update(PATH='', AGENT_ENVS_CHROMIUM='', PLAYWRIGHT_BROWSERS_PATH=os.getcwd())", "apt-get install"),
    ],
)
def test_a_missing_part_names_its_fix(make, tmp_path, setup, fix):
    make()
    code = f"import os, sys; {setup}; import agent_envs, gymnasium; gymnasium.make('browser/Live-v0').reset()"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path)
    last_line = result.stderr.splitlines()[-1]
    assert "SetupError" in last_line and fix in last_line
