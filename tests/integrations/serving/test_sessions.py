import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_envs import InputError, SetupError, UnplayableTask
from agent_envs.integrations.serving import sessions as module
from agent_envs.integrations.serving.sessions import NoSession, Refused, Sessions
from toy_env import TOY, GuessEnv

PROBE = "Action: probe(1)"


class Clock:
    """Stands in for the `time` module, so that only the test moves the sessions' time."""

    now = 0.0

    def monotonic(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(module, "time", Clock())
    monkeypatch.setattr(module, "_LONGEST_SWEEP_INTERVAL", 0.002)
    return module.time


@pytest.fixture
def sessions(clock):
    with Sessions(TOY, max_sessions=2, idle_timeout=100) as made:
        yield made


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_the_limit_holds_under_a_rush_and_an_ended_session_frees_its_place(sessions):
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(sessions.start, {}) for _ in range(8)]
    started = [attempt.result()[0] for attempt in attempts if not attempt.exception()]
    assert len(started) == 2
    with pytest.raises(Refused, match="capacity of 2"):
        sessions.start({})
    sessions.end(started[0])
    assert sessions.start({})[1].text.startswith("Find my number.")


def test_an_abandoned_session_expires_and_is_closed_but_a_slow_one_lives(sessions, clock, monkeypatch):
    closed = []
    monkeypatch.setattr(GuessEnv, "close", lambda env: closed.append(env.task_id))
    abandoned, slow = sessions.start({"task_id": "generated-L1-1"})[0], sessions.start({})[0]
    for _ in range(5):
        clock.now += 90
        assert not sessions.step(slow, PROBE).done
    until(lambda: closed)
    assert closed == ["generated-L1-1"] and len(sessions) == 1
    with pytest.raises(NoSession, match="expired"):
        sessions.step(abandoned, PROBE)


def test_a_session_does_not_expire_during_a_long_step(sessions, clock, monkeypatch):
    act = GuessEnv.act

    def long_act(env, call):
        clock.now += 1000
        until(lambda: len(sessions) == 1)
        return act(env, call)

    busy, _ = sessions.start({})[0], sessions.start({})
    monkeypatch.setattr(GuessEnv, "act", long_act)
    sessions.step(busy, PROBE)
    assert sessions.step(busy, "Action: give_up").done


def test_sessions_do_not_wait_for_each_other(sessions, monkeypatch):
    together, act = threading.Barrier(2, timeout=120), GuessEnv.act
    monkeypatch.setattr(GuessEnv, "act", lambda env, call: (together.wait(), act(env, call))[1])
    ids = [sessions.start({})[0] for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        assert [served.info["round"] for served in pool.map(sessions.step, ids, [PROBE] * 2)] == [1, 1]


def test_a_reused_environment_does_not_continue_its_last_players_seed(sessions):
    drawn = set()
    for _ in range(3):
        seeded = sessions.start({"seed": 1})[0]
        sessions.step(seeded, "Action: give_up")
        sessions.end(seeded)
        unseeded, served = sessions.start({})
        drawn.add(served.info["task_id"])
        sessions.end(unseeded)
    assert len(drawn) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tasks": "mine.json"}, "only seed, task_id, level"),
        ({"split": "test"}, "only seed"),
        ({"options": {"tasks": "mine.json"}}, "only seed"),
        ({"seed": -1}, "seed must"),
        ({"seed": "1"}, "seed must"),
        ({"level": 9}, "level must"),
        ({"level": [1]}, "level must"),
        ({"task_id": "std-1"}, "no task with task_id 'std-1'"),
    ],
)
def test_a_client_chooses_only_the_task(sessions, arguments, message):
    with pytest.raises(Refused, match=message):
        sessions.start(arguments)
    assert len(sessions) == 0


@pytest.mark.parametrize(("error", "reason"), [(KeyError, "environment_error"), (UnplayableTask, "unplayable_task")])
def test_a_fault_has_no_reward_and_its_text_stays_in_the_log(sessions, monkeypatch, caplog, error, reason):
    def fail(env, call):
        raise error("the answer is 42")

    session_id = sessions.start({})[0]
    with monkeypatch.context() as patch, pytest.raises(Refused, match=reason) as raised:
        patch.setattr(GuessEnv, "act", fail)
        sessions.step(session_id, PROBE)
    assert "42" not in str(raised.value) and "the answer is 42" in caplog.text
    with pytest.raises(NoSession):
        sessions.step(session_id, PROBE)
    sessions.reset(session_id, {})
    assert sessions.step(session_id, PROBE).reward == 0.0


def test_what_cannot_be_served_is_refused_at_the_start(monkeypatch):
    def lack(env, task):
        raise SetupError("No data.")

    with pytest.raises(InputError, match="idle timeout"):
        Sessions(TOY, idle_timeout=0)
    monkeypatch.setattr(GuessEnv, "begin", lack)
    with pytest.raises(SetupError, match="No data"):
        Sessions(TOY)
