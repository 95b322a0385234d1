import asyncio
import threading
from collections import Counter
from functools import partial

import gymnasium as gym
import pytest

import agent_envs
from agent_envs import BackendError, InputError, SetupError, UnplayableTask, evaluate
from agent_envs.baselines import ContextOverflow, Policy, Reply, Usage
from agent_envs.core import registry
from agent_envs.evaluation import export_records, load_report
from scripted_server import ScriptedServer, completion, failure
from support import needs
from toy_env import TOY, GuessEnv, bisect

OTHER = "test/Other-v0"


def result(report, env_id=TOY):
    return report["runs"][0]["environments"][env_id]


@pytest.fixture
def register(monkeypatch):
    """Registers a variant of the toy as OTHER, beside the toy alone."""
    monkeypatch.setattr(registry, "_registered", {TOY: None})
    yield lambda **members: agent_envs.register(OTHER, type("Other", (GuessEnv,), members))
    gym.registry.pop(OTHER)


def test_sync_and_async_policies_from_a_running_loop():
    async def slow(messages):
        await asyncio.sleep(0.001)
        return bisect(messages)

    async def notebook():
        return [result(evaluate(TOY, policy)) for policy in (bisect, slow, "oracle")]

    for played in asyncio.run(notebook()):
        assert (played["episodes"], played["score"], played["finish_reasons"]) == (20, 1.0, {"complete": 20})


def test_hundreds_of_episodes_are_in_flight_at_once():
    together = threading.Barrier(256)

    def policy(messages):
        together.wait(60)
        return "Action: give_up"

    assert result(evaluate(TOY, policy, episodes=256, concurrency=256))["finish_reasons"] == {"complete": 256}


def test_a_slow_environment_does_not_stall_the_others(register):
    others_done, finished = threading.Event(), []

    def act(self, call):
        assert others_done.wait(60)
        return GuessEnv.act(self, call)

    def policy(messages):
        if not messages[0]["content"].startswith("Slow"):
            finished.append(1)
            if len(finished) == 30:
                others_done.set()
        return "Action: answer(1)"

    register(act=act, describe=lambda self: "Slow")
    assert evaluate([OTHER, TOY], policy, episodes=30, concurrency=4).errors == 0


def test_errors_are_retried_then_left_out_of_the_score_and_played_again_on_resume(register, tmp_path):
    tries, broken = Counter(), {"std-3"}

    def act(self, call):
        tries[self.task_id] += self.round == 1
        if self.task_id in broken or (self.task_id == "std-4" and tries["std-4"] == 1):
            raise BackendError("The backend died.")
        return GuessEnv.act(self, call)

    register(act=act)
    report = evaluate(OTHER, bisect, split="test", out=tmp_path)
    played = result(report, OTHER)
    assert (played["score"], played["scored"], report.errors) == (1.0, 9, 1)
    assert played["finish_reasons"] == {"complete": 9, "environment_error": 1}
    assert (tries["std-3"], tries["std-4"], tries["std-5"]) == (3, 2, 1)
    assert "The backend died." in str(report)
    broken.clear()
    assert result(evaluate(OTHER, bisect, split="test", out=tmp_path), OTHER)["finish_reasons"] == {"complete": 10}
    assert tries.total() == 14


@pytest.mark.parametrize(("rules", "score"), [("paper", 0.9), ("corrected", 1.0)])
def test_an_unplayable_task_counts_as_zero_under_the_papers_rules(register, rules, score):
    def begin(self, task):
        if task == 0:
            raise UnplayableTask("Its script fails.")
        return GuessEnv.begin(self, task)

    register(begin=begin)
    report = evaluate(OTHER, "oracle", split="test", options={"rules": rules})
    assert (result(report, OTHER)["score"], report.errors) == (pytest.approx(score), 0)
    assert result(report, OTHER)["finish_reasons"]["unplayable_task"] == 1


@pytest.mark.parametrize(
    ("error", "reason", "score"), [(ContextOverflow, "context_limit_exceeded", 0), (KeyError, "policy_error", None)]
)
def test_what_a_policy_raises(error, reason, score):
    def policy(messages):
        raise error("no")

    played = result(evaluate(TOY, policy, episodes=2))
    assert (played["finish_reasons"], played["score"]) == ({reason: 2}, score)


def test_a_policy_that_always_fails_does_not_use_up_the_run():
    report = evaluate(TOY, lambda messages: None, episodes=5000, concurrency=32)
    assert 50 <= result(report)["episodes"] < 200 and "errors in a row" in report["stopped"][0]


def test_a_wrong_key_stops_the_run_and_no_key_is_stored(tmp_path, monkeypatch):
    needs("openai")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-123456")
    with ScriptedServer(failure(401, "Bad key sk-secret-123456")) as server, pytest.raises(SetupError, match="401"):
        evaluate(TOY, "openai:m", base_url=server.url, episodes=500, concurrency=4, out=tmp_path)
    assert len(server.requests) <= 4
    with ScriptedServer(failure(400, "Odd, sk-secret-123456"), completion("?", "length")) as server:
        url = server.url.replace("//", "//me:hunter2@")
        report = evaluate(TOY, f"openai:m@{url}", episodes=2, sampling={"max_tokens": 5}, out=tmp_path)
    assert (result(report)["cut_replies"], result(report)["input_tokens"]) == (6, 60)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"Odd, ***" in stored and b"sk-secret" not in stored and b"hunter2" not in stored


def test_a_budget_is_kept_over_restarts(tmp_path):
    def policy(messages):
        return Reply("Action: give_up", usage=Usage(900, 100))

    def run(**budget):
        return evaluate(TOY, policy, episodes=100, concurrency=64, out=tmp_path, prices=(1000, 1000), **budget)

    report = run(budget_tokens=20_000)
    assert result(report)["episodes"] == 20 and "budget" in report["stopped"][0]
    assert result(run(budget_tokens=20_000))["episodes"] == 20
    assert result(run(budget_money=50))["cost"] == 50
    assert result(run())["episodes"] == 100
    with pytest.raises(InputError, match="prices"):
        evaluate(TOY, policy, budget_money=1)


def test_different_settings_in_the_same_folder_are_refused_by_name(tmp_path):
    evaluate(TOY, "oracle", episodes=2, out=tmp_path)
    for change, named in (
        ({"policy": "random"}, 'policy was "oracle", and is now "random"'),
        ({"options": {"level": 2}}, "level was unset, and is now 2"),
        ({"split": "test"}, "split was"),
        ({"sampling": {"temperature": 1}}, "temperature"),
    ):
        with pytest.raises(InputError, match=named):
            evaluate(TOY, **{"policy": "oracle", "episodes": 2, "out": tmp_path} | change)
    evaluate(TOY, "oracle", episodes=2, out=tmp_path, concurrency=1, options={"rules": "corrected"})
    assert len(list(export_records(tmp_path))) == 2


def test_with_no_id_what_cannot_run_is_explained_and_with_an_id_nothing_is_played(register, tmp_path):
    def begin(self, task):
        raise SetupError("Install the thing.")

    register(begin=begin)
    report = evaluate(policy="oracle", episodes=1)
    assert list(report["runs"][0]["environments"]) == [TOY] and report["skipped"] == {OTHER: "Install the thing."}
    with pytest.raises(SetupError, match="Install the thing"):
        evaluate([TOY, OTHER], "oracle", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_broken_first_task_is_only_that_episodes_error(register):
    def begin(self, task):
        return GuessEnv.begin(self, task) if task else 1 / 0

    register(begin=begin)
    assert result(evaluate(OTHER, split="test"), OTHER)["finish_reasons"] == {"complete": 9, "environment_error": 1}


def test_options_go_to_all_or_to_one(register, tmp_path):
    register()
    evaluate([TOY, OTHER], "random", options={"Other.level": 1, "level": 3}, episodes=1, out=tmp_path)
    assert {record["env_id"]: record["tags"]["level"] for record in export_records(tmp_path)} == {TOY: "3", OTHER: "1"}
    with pytest.raises(InputError, match="no option 'levle'"):
        evaluate(TOY, options={"levle": 1})


def test_any_text_is_stored_whole_and_results_do_not_depend_on_concurrency(tmp_path):
    text = "\0 海龟汤 \ud800 [red]x[/red] \x1b[2J"
    evaluate(TOY, lambda messages: text, episodes=1, out=tmp_path / "text")
    assert next(export_records(tmp_path / "text"))["messages"][1]["content"] == text
    for concurrency in (1, 8):
        evaluate(TOY, "random", repeats=2, concurrency=concurrency, out=tmp_path / str(concurrency))
    serial, parallel = ([record["messages"] for record in export_records(tmp_path / name)] for name in "18")
    assert serial == parallel and serial[::2] != serial[1::2]
    assert result(load_report(tmp_path / "1"))["episodes"] == 40


def say(text, messages):
    return text


def saying(text):
    return lambda messages: text


class Sayer:
    def __init__(self, text):
        self.text, self.calls = text, 0

    def __call__(self, messages):
        self.calls += 1
        return self.text


class BoundSayer(Policy):
    def __init__(self, text):
        self.text = text

    def bind(self, env):
        return saying(self.text)


@pytest.mark.parametrize(
    "policies",
    [
        (lambda messages: "a", lambda messages: "b"),
        (saying("a"), saying("b")),
        (partial(say, "a"), partial(say, "b")),
        (Sayer("a"), Sayer("b")),
        (BoundSayer("a"), BoundSayer("b")),
        (Sayer("a").__call__, Sayer("b").__call__),
    ],
)
def test_a_policy_resumes_its_run_and_its_namesake_is_refused(tmp_path, policies):
    for _ in range(2):
        evaluate(TOY, policies[0], episodes=1, out=tmp_path)
    with pytest.raises(InputError, match="code_and_arguments was"):
        evaluate(TOY, policies[1], episodes=1, out=tmp_path)


def test_a_budget_is_not_ignored_when_no_tokens_are_reported():
    report = evaluate(TOY, saying("Action: give_up"), episodes=500, budget_tokens=10)
    assert result(report)["episodes"] == 20 and "reports no tokens" in report["stopped"][0]
