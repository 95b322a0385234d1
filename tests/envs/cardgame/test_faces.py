"""The two faces as users meet them."""

import copy
import json
import pickle
import subprocess
import sys

import gymnasium as gym
import pettingzoo
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pettingzoo.test import api_test, seed_test

from agent_envs import BackendError, InputError, testing
from agent_envs.baselines import RandomPolicy
from agent_envs.core.chat import Reply, ToolCall
from agent_envs.envs.cardgame import matches, upstream
from agent_envs.envs.cardgame.species import CLASSIC

ID = "agentbench/CardGame-v0"
PASS = '{"guess_type": null}'
SPRAY = '{"pick_fish": "spray", "action": "active", "target_position": 0}'


def started(**options):
    env = gym.make(ID, split="test", **options)
    env.reset(options={"task_id": "std-0"})
    return env


def two_seats(**options):
    env = pettingzoo.make("aec", ID, **options)
    env.reset(seed=0)
    return env


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{}, {"rules": "paper"}, {"stage": 1, "protocol": "tools"}, {"max_rounds": 1}])
def test_pettingzoos_own_checks(options):
    api_test(two_seats(**options))
    seed_test(lambda: two_seats(**options))


@pytest.mark.parametrize(
    "imports", ["import pettingzoo, agent_envs", "import sys, agent_envs; assert 'pettingzoo' not in sys.modules"]
)
def test_either_import_order_registers_the_face(imports):
    code = f"{imports}; import pettingzoo; print(pettingzoo.make('aec', {ID!r}).possible_agents)"
    assert "player_1" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_a_seat_cannot_tell_untouched_enemies_apart():
    views = []
    for enemy in (CLASSIC, CLASSIC[::-1], ("turtle", "eel", "octopus", "clownfish")):
        env = two_seats(teams=[CLASSIC, enemy])
        view = [env.last(), env.reference_reply()]
        env.step(PASS)
        views.append([*view, env.last(), env.reference_reply()])
    assert views[0] == views[1] == views[2]


def test_the_friend_that_a_skill_chooses_stays_secret():
    views = set()
    for slot in (1, 2):
        env = two_seats(stage=1, teams=[("mobula", "eel", "flame", "spray"), CLASSIC])
        env.step(json.dumps({"pick_fish": "mobula", "action": "active", "target_position": slot}))
        views.add(env.observe("player_1"))
    assert len(views) == 1 and "Enemy slot 0 used a skill" in views.pop()


def test_giving_up_hands_the_other_seat_the_win():
    env = two_seats()
    env.step("Action: give_up")
    assert env.rewards == {"player_0": 0.0, "player_1": 0.7} and "You win" in env.observe("player_1")


def test_two_seats_fork_and_pickle():
    env = two_seats()
    for _ in range(5):
        env.step(env.random_reply())
    forks = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    for fork in forks:
        for _ in range(4):
            fork.step(fork.random_reply())
    assert forks[0].last() == forks[1].last() == env.last()


@pytest.mark.parametrize("protocol", ["text", "tools"])
@pytest.mark.parametrize("seat", [0, 1])
def test_a_policy_plays_the_other_seat_to_the_end(seat, protocol):
    env = gym.make(ID, opponent=RandomPolicy(), seat=seat, protocol=protocol)
    transcript = testing.play(env, "random", seed=1)
    assert len(transcript) > 6 and transcript[-1][1].endswith(("\nYou win.", "\nYou lose."))
    assert testing.play(env, "random", seed=1) == transcript


def test_a_policy_reads_what_an_agent_in_its_seat_would():
    chats = []

    async def opponent(messages):
        chats.append(messages)
        return PASS if len(chats) == 1 else SPRAY

    env, both = started(opponent=opponent, rules="paper"), two_seats(split="test", rules="paper")
    for reply in (PASS, SPRAY):
        env.step(reply)
        both.step(reply)
    assert chats[0] == [{"role": "user", "content": both.observe("player_1")}]
    assert [message["role"] for message in chats[1]] == ["user", "assistant", "user"]


def test_an_opponents_native_tool_calls_stay_tool_calls():
    chats = []
    calls = [ToolCall("a", "guess", "{}"), ToolCall("b", "act", SPRAY)]

    def opponent(messages):
        chats.append(messages)
        return Reply(tool_calls=calls)

    env = started(opponent=opponent, protocol="tools")
    for _ in range(2):
        env.step(Reply(tool_calls=calls).action)
    _, made, first, second = chats[1]
    assert made == Reply(tool_calls=calls).message and (first["tool_call_id"], second["tool_call_id"]) == ("a", "b")
    assert "You made no guess" in second["content"] and "Guess phase" in second["content"]


@pytest.mark.parametrize("rules", ["corrected", "paper"])
def test_the_turtles_skill_works_with_upstreams_one_target(rules):
    env = two_seats(stage=1, rules=rules, teams=[["turtle", *CLASSIC[:3]], CLASSIC])
    env.step('{"pick_fish": "spray", "action": "normal", "target_position": 1}')
    env.step(SPRAY)
    env.step('{"pick_fish": "turtle", "action": "active", "target_position": 2}')
    assert env.infos["player_1"]["hp"] == [400, 180, 400, 400]


@pytest.mark.parametrize("seat", [0, 1])
def test_an_opponent_that_cannot_reply_forfeits(seat):
    *_, (_, text, _, info) = testing.play(gym.make(ID, opponent=lambda _: "?", seat=seat), "random", seed=0)
    assert info["success"] and info["finish_reason"] == "complete" and "forfeits" in text


def test_a_failing_opponent_is_not_the_agents_fault():
    with pytest.raises(BackendError, match="opponent"):
        gym.make(ID, opponent=lambda _: 1 / 0, seat=1).reset(seed=0)


def test_search_beats_the_greedy_player():
    env = gym.make(ID, split="dev", opponent="greedy")
    assert sum(testing.play(env, options={"task_id": f"dev-{n}"})[-1][3]["success"] for n in range(12)) >= 10


def test_paper_rules_give_five_attempts_a_phase():
    env = started(rules="paper")
    assert [env.step("?")[4]["phase"] for _ in range(5)] == ["guess"] * 4 + ["action"]
    endings = [env.step(reply)[4]["finish_reason"] for reply in ("?", "{}", "?", "?", "?")]
    assert endings == [""] * 4 + ["invalid_action"]


def test_paper_rules_take_the_first_legal_object():
    env = started(rules="paper")
    assert "right" in env.step("{} {'guess_type': 'eel', 'target_position': '2'} " + PASS)[0]
    assert "Your slot 1 made" in env.step('{"pick_fish": "0", "action": "normal", "target_position": 0}')[0]


@pytest.mark.parametrize(
    ("reply", "rejected"),
    [
        ("```json\n{'Pick_Fish': 'Eel', 'action': 'ACTIVE', 'why': 'all'}\n``` Done.", ""),
        ("{'pick_fish': 'eel', 'action': 'active', 'target_position': None}", ""),
        (SPRAY + SPRAY.replace("spray", "eel"), "invalid_format"),
        ('{"pick_fish": spray}', "invalid_format"),
        (SPRAY.replace("spray", "turtle"), "invalid_action"),
        ('{"pick_fish": "eel", "action": "normal", "target_position": -1}', "invalid_action"),
    ],
)
def test_corrected_replies(reply, rejected):
    assert started(stage=1).step(reply)[4]["rejected"] == rejected


VALUES = st.sampled_from([None, True, -1, 0, 1.5, "0", "eel", "normal", "active", [], ["eel"], 10**30])
KEYS = ("pick_fish", "action", "target_position", "enemy_position", "guess_type")


@given(st.fixed_dictionaries(dict.fromkeys(KEYS, VALUES)), st.sampled_from(["paper", "corrected"]), st.integers(1, 2))
def test_any_object_is_played_or_rejected(found, rules, stage):
    env = started(rules=rules, stage=stage)
    info = env.step(json.dumps(found))[4]
    assert bool(info["rejected"]) != bool(env.unwrapped.battle.history)


@pytest.mark.parametrize("reply", ["", PASS, SPRAY, PASS + SPRAY])
def test_no_constant_reply_wins(reply):
    env = gym.make(ID)
    for seed in range(20):
        env.reset(seed=seed)
        assert not testing.play_out(env, lambda: reply)[-1][3]["success"]


def test_line_ups_are_fixed_only_under_the_papers_rules():
    assert {match.teams for match in matches.official("test", True).values()} == {(CLASSIC, CLASSIC)}
    assert len({match.teams[1 - match.seat] for match in matches.official("test", False).values()}) > 10
    assert len(matches.official("dev", False)) == 12


def test_training_never_deals_a_held_out_match():
    training, held_out = gym.make(ID).unwrapped, gym.make(ID, split="generated-test").unwrapped
    seen = {training.find_task(f"generated-L{n % 5 + 1}-{n}")[0].teams for n in range(3000)}
    assert seen.isdisjoint(held_out.find_task(task_id)[0].teams for task_id in held_out.task_ids)


@pytest.mark.parametrize(
    "options",
    [{"stage": 3}, {"seat": 2}, {"opponent": "x"}, {"teams": [CLASSIC]}, {"teams": [CLASSIC, ["eel"] * 4]}],
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options)).removesuffix("s")):
        gym.make(ID, **options)


def test_upstream_messages_keep_guesses_and_actions_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    values = {
        "fish_description": dict.fromkeys(CLASSIC, "fish"),
        "guess_format": "",
        "action_format": "",
        "GUESS_RULE": "",
        "GUESS_PROMPT": "guess rules%.0s%.0s%s",
        "ACTION_PROMPT": "action rules%s%.0s%.0s%s",
        "guess_prompt": "%s %s%.0s%.0s",
        "action_prompt": "act%.0s%.0s%.0s",
    }
    upstream.PROMPTS_FILE.location.parent.mkdir(parents=True)
    upstream.PROMPTS_FILE.location.write_text("\n".join(f"{name} = {value!r}" for name, value in values.items()))
    upstream.CLIENT_FILE.location.write_text("pair = (system, 'ready')")
    env = started(rules="paper")
    replies = ["?", '{"guess_type": "eel", "target_position": 2}', SPRAY]
    for reply in replies:
        env.step(reply)
    chat = env.unwrapped.upstream_messages([{"role": "assistant", "content": reply} for reply in replies])
    rules = ["guess rules", "ready"]
    expected = [*rules, *rules, "False ['0', '1', '2', '3']", replies[1], *rules, "True ['0', '1', '3']"]
    assert [message["content"] for message in chat] == expected
