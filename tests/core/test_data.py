import functools
import hashlib
import multiprocessing
import os
import signal
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agent_envs import SetupError
from agent_envs.core.data import DataFile, build_once
from support import free_port

CONTENT = b"official data" * 10_000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def url(tmp_path):
    (tmp_path / "file").write_bytes(CONTENT)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/file"
        server.shutdown()


def in_processes(count, function):
    processes = [multiprocessing.get_context("fork").Process(target=function) for _ in range(count)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return {process.exitcode for process in processes}


def test_a_download_is_checked_and_a_file_that_is_there_is_used_as_it_is(url):
    with pytest.raises(SetupError, match="checksum"):
        DataFile("set/file", url, "0" * 64).fetch()
    file = DataFile("set/file", url, SHA256)
    assert not any(file.location.parent.iterdir())
    assert file.fetch().read_bytes() == CONTENT
    file.location.write_text("edited")
    assert file.fetch().read_text() == "edited"


def test_with_no_network_the_error_says_which_file_to_put_where():
    file = DataFile("set/file", f"http://127.0.0.1:{free_port()}/file", SHA256)
    with pytest.raises(SetupError) as raised:
        file.fetch()
    assert file.url in str(raised.value) and str(file.location) in str(raised.value)


def test_32_processes_start_together_on_empty_folders(url, tmp_path):
    import pooch  # noqa: F401  Loaded once, before the forks.

    def build(folder):
        with (tmp_path / "builds").open("a") as log:
            log.write("x")
        time.sleep(0.1)
        (folder / "index").write_text("whole")

    def start():
        assert DataFile("set/file", url, SHA256).fetch().read_bytes() == CONTENT
        assert (build_once("index", build) / "index").read_text() == "whole"

    assert in_processes(32, start) == {0}
    assert (tmp_path / "builds").read_text() == "x"


def test_a_killed_build_is_not_mistaken_for_complete():
    def die(folder):
        (folder / "half").touch()
        os.kill(os.getpid(), signal.SIGKILL)

    assert in_processes(1, lambda: build_once("index", die)) == {-signal.SIGKILL}
    folder = build_once("index", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]
