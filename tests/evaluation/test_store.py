"""Resuming, on SQLite and on a real PostgreSQL server."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from agent_envs import InputError, evaluate
from agent_envs.evaluation import Store, export_records, load_report
from agent_envs.evaluation.database import StoreError
from support import cli, cli_command, cli_environment, free_port, needs, unavailable
from toy_env import TOY

PASSWORD = "not-for-the-folder"


@pytest.fixture(scope="module")
def postgresql():
    needs("psycopg")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        unavailable("needs PostgreSQL's server programs")
    user = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "-U", "me", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-w", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        yield f"postgresql://me:{PASSWORD}@127.0.0.1:{port}/postgres"
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request):
    return request.getfixturevalue("postgresql") if request.param == "postgresql" else None


def stored(folder, url=None):
    try:
        return {record["number"]: record["started_at"] for record in export_records(folder, store=url)}
    except (InputError, StoreError):
        return {}


def command(folder, episodes, url=None):
    store = ["--store", url] if url else []
    return ["run", f"toy_env:{TOY}", "--policy", "toy_env:bisect", "--episodes", episodes, "--out", folder, *store]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_with_nothing_lost_or_repeated(tmp_path, url, ending):
    arguments = command(tmp_path, 10**9, url)
    earlier = {}
    for _ in range(2):
        with subprocess.Popen(cli_command(*arguments), env=cli_environment(), stderr=subprocess.PIPE) as run:
            while len(stored(tmp_path, url)) <= len(earlier) + 50:
                assert run.poll() is None
                time.sleep(0.05)
            run.send_signal(ending)
            assert b"Traceback" not in run.communicate(timeout=60)[1] and run.returncode != 0
        now = stored(tmp_path, url)
        assert earlier.items() < now.items()
        earlier = now
    assert set(range(len(earlier) - 16 * 50)) <= earlier.keys()
    assert PASSWORD.encode() not in b"".join(path.read_bytes() for path in tmp_path.iterdir())


def test_a_full_disk_is_named_and_the_run_resumes(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    assert "The store of" in cli(*command(tmp_path, 500), status=1, preexec_fn=limit_file_size).stderr
    before = stored(tmp_path)
    cli(*command(tmp_path, 500))
    assert 0 < len(before) < 500 and before.items() < stored(tmp_path).items()
    assert list(stored(tmp_path)) == list(range(500))


def test_runs_share_a_server_and_keep_any_text_and_their_failed_attempts(tmp_path, url):
    calls = count()

    def policy(messages):
        if next(calls) == 0:
            raise ValueError("\0\ud800")
        return "\0\ud800海"

    for name, episodes in (("a", 2), ("b", 3)):
        evaluate(TOY, policy, episodes=episodes, out=tmp_path / name, store=url)
    runs = load_report(tmp_path / "a", tmp_path / "b", store=url)["runs"]
    assert [run["environments"][TOY]["finish_reasons"] for run in runs] == [{"invalid_format": n} for n in (2, 3)]
    assert next(export_records(tmp_path / "a", store=url))["messages"][1]["content"] == "\0\ud800海"


def test_a_wrong_password_is_explained(tmp_path, postgresql):
    with pytest.raises(StoreError, match="password authentication failed"):
        evaluate(TOY, out=tmp_path, store=postgresql.replace(PASSWORD, "wrong"))


def test_one_writer_at_a_time_and_no_newer_format(tmp_path):
    with Store(tmp_path, write=True), pytest.raises(InputError, match="Another process"):
        Store(tmp_path, write=True)
    with closing(sqlite3.connect(tmp_path / "run.sqlite")) as database, database:
        database.execute("UPDATE agent_envs_schema SET version = 99")
    with pytest.raises(StoreError, match="format 99"):
        load_report(tmp_path)
    with pytest.raises(InputError, match="holds no run"):
        load_report(tmp_path / "nonesuch")
