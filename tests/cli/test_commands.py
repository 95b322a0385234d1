import json
import subprocess
import sys

import pytest

import agent_envs
from agent_envs.cli.common import parse_assignments
from scripted_server import ScriptedServer, completion, failure
from support import cli, needs
from toy_env import TOY, bisect

GUESS = f"toy_env:{TOY}"


def test_list_shows_every_id():
    shown = cli("list").stdout
    assert all(env_id in shown for env_id in agent_envs.ENVIRONMENTS) and "valid_unseen" in shown


def test_help_and_import_load_no_backend():
    code = "import sys, agent_envs.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"gymnasium", "sqlalchemy", "sqlglot", "lxml", "openai", "torch", "agent_envs.envs"} & set(loaded)


@pytest.mark.parametrize(
    "imports", ["agent_envs, gymnasium", "gymnasium, agent_envs", "agent_envs.wrappers, gymnasium"]
)
def test_ids_are_registered_in_any_import_order(imports):
    code = f"import {imports}; print(*gymnasium.registry)"
    listed = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True, text=True).stdout.split()
    assert set(agent_envs.ENVIRONMENTS) < set(listed)


def test_play_reads_replies_up_to_an_empty_line():
    replies = "?\n\nI think\nAction: probe(3)\n\nAction: answer(14)\n"
    shown = cli("play", GUESS, "--split", "test", "--task-id", "std-2", input=replies).stdout
    assert "Action: probe(255)" in shown and "complete after 2 rounds, with a score of 1.000" in shown


def test_run_report_and_export(tmp_path):
    needs("openai")
    with ScriptedServer(lambda body: completion(bisect(body["messages"]))) as server:
        arguments = ["run", GUESS, "--policy", "openai:m", "--base-url", server.url, "--episodes", 3]
        arguments += ["--temperature", 0.5, "--extra-body", '{"top_k": 2}', "--input-price", 1, "--output-price", 2]
        assert "1.000" in cli(*arguments, cwd=tmp_path).stdout
        assert "Resuming" in cli(*arguments, cwd=tmp_path).stderr
    assert len(server.requests) == 30 and server.requests[0]["top_k"] == 2
    (folder,) = (tmp_path / "runs").iterdir()
    (run,) = json.loads(cli("report", folder, "--json").stdout)["runs"]
    result = run["environments"][TOY]
    assert (run["overall"], run["settings"]["temperature"]) == (None, 0.5)
    assert (result["episodes"], result["score"], result["cost"]) == (3, 1, pytest.approx(600e-6))
    assert "parity=even" in cli("report", folder).stdout
    records = [json.loads(line) for line in cli("export", folder, "--format", "jsonl").stdout.splitlines()]
    assert [(record["env_id"], record["finish_reason"]) for record in records] == [(TOY, "complete")] * 3
    training = json.loads(cli("export", folder, "--format", "sft").stdout.splitlines()[0])
    assert training == {"messages": records[0]["messages"][:-1]}


def test_errors_that_remain_fail_the_run_and_their_text_stays_text(tmp_path):
    needs("openai")
    with ScriptedServer((400, "[bold]\x1b[2J[/x]", {})) as server:
        done = cli("run", GUESS, "--policy", f"openai:m@{server.url}", "--episodes", 1, "--out", tmp_path, status=1)
    assert "policy_error 1" in done.stdout and r"[bold]\x1b[2J[/x]" in done.stdout
    with ScriptedServer(failure(401, "No")) as server:
        done = cli("run", GUESS, "--policy", f"openai:m@{server.url}", "--out", tmp_path, status=1)
    assert "OPENAI_API_KEY" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "Nonesuch", "--policy", "oracle"], "Choose from"),
        (["run", GUESS, "--policy", "oracle", "--set", "level=9"], "1 to 5"),
        (["run", GUESS, "--policy", "oracle", "--set", "level"], "KEY=VALUE"),
        (["report", "nonesuch"], "holds no run"),
    ],
)
def test_wrong_input_is_explained(tmp_path, arguments, cause):
    assert cause in cli(*arguments, status=2, cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())


def test_values_are_json_or_text():
    assert parse_assignments(["a=1", "b=False", 'c=["x"]', "KG.endpoint=http://h/?a=b"]) == {
        "a": 1,
        "b": False,
        "c": ["x"],
        "KG.endpoint": "http://h/?a=b",
    }


def test_doctor_and_data_status_say_what_is_missing(tmp_path):
    empty = {"AGENT_ENVS_DATA": str(tmp_path)}
    shown = cli("doctor", "DB", variables=empty).stdout
    assert "starts" in shown and "agent-envs data status" in shown
    assert "missing, downloaded on first use: agentbench/" in cli("data", "status", "DB", variables=empty).stdout


def test_no_error_shows_a_password():
    shown = cli("report", "postgresql:/x?password=hunter2", status=2).stderr
    assert "holds no run" in shown and "hunter2" not in shown
