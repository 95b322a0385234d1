import json

import pytest

from agent_envs.envs.lateral import turtlebench
from agent_envs.envs.lateral.env import LateralThinkingEnv
from support import cli, shared


@pytest.fixture
def guesses():
    return shared("reference/puzzles/turtlebench_en.jsonl.gz")


def test_a_constant_host_equals_the_majority_baseline(guesses):
    replies, three_way, binary = LateralThinkingEnv.diagnose({"host": lambda messages: "No", "guesses": guesses})
    assert replies.ok and not three_way.ok and not binary.ok
    assert three_way.detail == "46.6% of 1,532 guesses; majority baseline 46.6%. Not fit to judge."
    assert binary.detail.startswith("57.8% of 1,532 guesses; majority baseline 57.8%")


def test_a_host_that_knows_the_labels_is_fit(guesses):
    labels = {guess.text: guess.label for guess in turtlebench.read_guesses(guesses)}

    def host(messages):
        return labels[json.loads(messages[1]["content"])["question"]]

    checks = LateralThinkingEnv.diagnose({"host": host, "guesses": guesses, "max_guesses": 100})
    assert all(check.ok and "of 100 " in check.detail for check in checks)


def test_the_published_layout(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    turtlebench.STORIES.location.parent.mkdir()
    turtlebench.STORIES.location.write_text('[{"title": "Wave", "surface": "He waves.", "bottom": "A ghost."}]')
    turtlebench.CASES.location.write_text("A ghost\t|\tWave\t|\tCorrect\nA Monday\t|\tWave\t|\tUnknown")
    replies, three_way, _ = LateralThinkingEnv.diagnose({"host": lambda messages: "Hmm"})
    assert not replies.ok and three_way.detail.startswith("50.0% of 2 guesses")


def test_failures_are_reported_as_checks(guesses, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"story": "s"}')
    for file, message in ((guesses, "division by zero"), (tmp_path / "bad.jsonl", "Each line must be")):
        (check,) = LateralThinkingEnv.diagnose({"host": lambda messages: 1 / 0, "guesses": file})
        assert not check.ok and message in check.detail


def test_the_command_line(guesses, puzzle_file, tmp_path):
    (tmp_path / "hosts.py").write_text("def agreeable(messages):\n    return 'Yes'\n")
    variables = {"PYTHONPATH": str(tmp_path), "COLUMNS": "250"}
    doctor = cli("doctor", "--host", "hosts:agreeable", "--set", f"guesses={guesses}", variables=variables)
    assert "42.2% of 1,532 guesses; majority baseline 46.6%" in doctor.stdout
    options = ("--set", "host=hosts:agreeable", "--set", f"tasks={puzzle_file}", "--out", tmp_path / "run")
    cli("run", "LateralThinking", "--policy", "oracle", *options, variables=variables)
    report = cli("report", tmp_path / "run", "--json").stdout
    assert "hosts:agreeable" in report and "round_efficiency" in report
