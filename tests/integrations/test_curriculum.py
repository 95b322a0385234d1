import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium as gym
import pytest

from agent_envs import BackendError, InputError, testing
from agent_envs.integrations.curriculum import Curriculum, FollowCurriculum
from agent_envs.integrations.mixture import Mixture
from agent_envs.wrappers import ContextLimit
from toy_env import TOY

GIVE_UP = "Action: give_up"


def follower(curriculum):
    return FollowCurriculum(gym.make(TOY), curriculum)


def test_the_level_moves_with_success_and_stays_in_range():
    env = follower(Curriculum(window=2))
    climbed = [testing.play(env, seed=seed)[-1][3]["tags"]["level"] for seed in range(12)]
    assert "".join(climbed) == "112233445555"
    fallen = []
    for seed in range(100, 112):
        env.reset(seed=seed)
        fallen.append(env.step(GIVE_UP)[4]["tags"]["level"])
    assert "".join(fallen) == "554433221111"


def test_a_middling_rate_and_late_results_move_nothing():
    curriculum = Curriculum(3, window=4)
    for number in range(20):
        curriculum.record(3, number % 2 == 0)
        curriculum.record(2, True)
    assert curriculum.level() == 3


def test_a_group_plays_one_task_while_the_level_moves():
    curriculum = Curriculum(window=1)
    with ThreadPoolExecutor(2) as pool:
        group = list(pool.map(lambda _: testing.play(follower(curriculum), seed=7), range(8)))
    assert all(episode == group[0] for episode in group)
    assert curriculum.level(TOY) == 2
    assert "-L2-" in follower(curriculum).reset(seed=8)[1]["task_id"]


def test_a_recurring_seed_moves_on_after_its_group():
    env = follower(Curriculum(window=1, group_size=3))
    assert "".join(testing.play(env, seed=7)[-1][3]["tags"]["level"] for _ in range(7)) == "1112223"


def test_each_environment_of_a_mixture_has_its_own_level():
    curriculum = Curriculum(2, window=2)
    with Mixture({"Guess": 1, "Household": 1}, curriculum=curriculum) as env:
        for seed in range(24):
            solve = env.reset(seed=seed)[1]["env_id"] == TOY
            testing.play_out(env, env.reference_reply if solve else lambda: env.write(env.read("ACTION: give_up")))
    assert (curriculum.level(TOY), curriculum.level("agentbench/Household-v0")) == (5, 1)


def test_chosen_tasks_abandoned_episodes_and_faults_are_not_counted(monkeypatch):
    curriculum = Curriculum(3, window=1)
    env = follower(curriculum)
    testing.play(env, options={"level": 3})
    testing.play(env, options={"task_id": "generated-L3-1"})
    env.reset(seed=0)
    env.reset(seed=1)
    monkeypatch.setattr(env.unwrapped, "act", lambda call: 1 / 0)
    with pytest.raises(BackendError):
        env.step("Action: probe(1)")
    env.reset(seed=2)
    assert curriculum.level(TOY) == 3


def test_an_episode_that_an_outer_wrapper_ends_is_counted():
    curriculum = Curriculum(3, window=1)
    env = ContextLimit(follower(curriculum), max_tokens=5)
    env.reset(seed=0)
    assert env.step("")[4]["finish_reason"] == "context_limit_exceeded"
    assert "-L2-" in env.reset(seed=1)[1]["task_id"]


def test_processes_and_later_runs_share_a_file(tmp_path):
    curriculum = Curriculum(3, window=2, path=tmp_path / "levels.db")
    vector = gym.vector.AsyncVectorEnv([partial(follower, pickle.loads(pickle.dumps(curriculum)))] * 2)
    try:
        assert len(set(vector.reset(seed=[5, 5])[1]["task_id"])) == 1
        vector.step([GIVE_UP] * 2)
    finally:
        vector.close()
    assert curriculum.level(TOY) == Curriculum(path=tmp_path / "levels.db").level(TOY) == 2


def test_without_a_file_it_is_shared_by_forks_and_refused_to_processes():
    env = follower(Curriculum())
    assert copy.deepcopy(env).curriculum is env.curriculum
    with pytest.raises(InputError, match="path="):
        pickle.dumps(env.curriculum)


@pytest.mark.parametrize("options", [{"start": 0}, {"window": 0}, {"raise_at": 0.1}, {"group_size": -1}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Curriculum(**options)


def test_other_files_and_official_splits_are_refused(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Not a curriculum.\n" * 20)
    with pytest.raises(InputError, match=r"notes\.txt"):
        Curriculum(path=notes)
    assert notes.read_text() == "Not a curriculum.\n" * 20
    with pytest.raises(InputError, match="generated"):
        FollowCurriculum(gym.make(TOY, split="test"), Curriculum())
