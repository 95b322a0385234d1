import copy

import pettingzoo
import pytest
from pettingzoo.test import api_test, seed_test

import agent_envs

ID = "agentbench/LateralThinking-v0"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("rules", ["corrected", "paper"])
def test_pettingzoo_checks(rules):
    api_test(pettingzoo.make("aec", ID, rules=rules), num_cycles=100)
    seed_test(lambda: pettingzoo.make("aec", ID, rules=rules), num_cycles=60)


@pytest.mark.parametrize("rules", ["corrected", "paper"])
def test_both_faces_play_the_same_game(hosted, puzzle_file, rules):
    single, host = hosted("Yes: 1", rules=rules)
    env = pettingzoo.make("aec", ID, tasks=puzzle_file, rules=rules)
    env.reset(seed=0)
    prompts, total, expected = [], 0.0, None
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, info = env.last()
        total += reward
        if agent == "player":
            assert "SECRET" not in observation
            assert expected is None or (observation, terminated, truncated, info) == (expected[0], *expected[2:])
        if terminated or truncated:
            assert info["finish_reason"]
            env.step(None)
        elif agent == "host":
            prompts.append(observation)
            env.step("Yes: 1")
        else:
            question = f"Is there a long and winding explanation, number {len(prompts)}?"
            expected = single.step(question)
            if "tags" in expected[4]:
                expected[4]["tags"]["host"] = "agent"
            env.step(question)
    assert total == pytest.approx(1)
    assert prompts == ["\n\n".join(message["content"] for message in call) for call in host.calls]


def test_a_fork_in_the_hosts_turn(puzzle_file):
    env = pettingzoo.make("aec", ID, tasks=puzzle_file)
    env.reset()
    env.step("Is she a ghost?")
    fork = copy.deepcopy(env)
    fork.step("")
    env.step("Yes")
    assert (fork.agent_selection, fork.last()[0], env.agent_selection) == ("player", "Irrelevant.", "host")


def test_it_takes_no_host_policy():
    with pytest.raises(agent_envs.InputError, match="host is an agent"):
        pettingzoo.make("aec", ID, host=print)
