"""The paper's rules reproduce what upstream's loop does with a stub host."""

import gymnasium as gym
import pytest

from agent_envs import testing
from agent_envs.envs.lateral import upstream

ID = "agentbench/LateralThinking-v0"
LONG = "Could it be that all of this has something to do with a zebra, a xylophone and quite a few jugglers?"


def play(env, reply):
    return testing.play_out(env, lambda: reply)[-1][3]


def test_call_counts(puzzle_file):
    for answer, expected in (("Irrelevant", 25), ("Yes", 199)):
        calls = []

        def host(messages, answer=answer, calls=calls):
            calls.append(messages)
            return "No" if "Key point:" in messages[-1]["content"] else answer

        env = gym.make(ID, tasks=puzzle_file, host=host, rules="paper")
        env.reset()
        info = play(env, LONG)
        assert len(calls) == expected and info["metrics"]["single_game_accuracy"] == (answer == "Yes")


def test_it_finishes_at_half_and_plays_on(hosted):
    info = play(hosted("Yes", rules="paper")[0], LONG)
    assert info["metrics"]["round_efficiency"] == pytest.approx(0.88)
    assert (info["score"], info["success"], info["finish_reason"]) == (1, True, "task_limit_exceeded")


def test_short_questions_earn_nothing(hosted):
    assert play(hosted("Yes", rules="paper")[0], "A ghost?")["score"] == 0


def test_the_hosts_words_reach_the_player_and_only_their_prefix_counts(hosted):
    env, _ = hosted("Not relevant.", rules="paper", max_rounds=1)
    observation, *_, info = env.step(LONG)
    assert observation == "Not relevant." and info["metrics"]["query_relevance"] == 1


def test_only_the_first_line_is_sent(hosted):
    env, host = hosted("Irrelevant", rules="paper")
    env.step("\nIs he sad?")
    assert host.calls[0][-1]["content"] == ""


@pytest.mark.parametrize(("reply", "rounds"), [("", 1), ("Give me another story", 3)])
def test_quitting_completes(hosted, reply, rounds):
    env, host = hosted("Yes", rules="paper")
    info = play(env, reply)
    assert (info["round"], info["finish_reason"], host.calls) == (rounds, "complete", [])


def test_the_story_filter_counts_characters(hosted):
    env, host = hosted("Yes", rules="paper")
    assert "already says" in env.step("Is the house empty?")[0] and not host.calls


def test_blank_lines_count_as_key_points(official_data):
    env = gym.make(ID, split="test", rules="paper", host=lambda messages: "Yes")
    env.reset(options={"task_id": "std-27"})
    assert play(env, LONG * 4)["score"] == pytest.approx(6 / 11)


def test_the_reference_solves_generated_mysteries():
    env = gym.make(ID, rules="paper")
    assert all(testing.play(env, seed=seed)[-1][3]["success"] for seed in range(10))


def test_upstream_messages(hosted, tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_ENVS_DATA", str(tmp_path))
    upstream.TASK_FILE.location.parent.mkdir(parents=True)
    upstream.TASK_FILE.location.write_text(
        "class ENPrompter:\n"
        "    def rules_solver(self): return 'Ask.'\n"
        "    def solver_instruction(self, story): return f'{self.rules_solver()} Tale: {story}'\n"
        "    def solver_hint_invalid(self): return 'Go on.'\n"
        "    def solver_hint_appeared_in_story(self): return 'Known.'\n"
    )
    env, _ = hosted("Yes", rules="paper")
    texts = ["ours", "Great job", env.step("Great job")[0]]
    chat = [{"role": role, "content": text} for role, text in zip(("user", "assistant", "user"), texts, strict=True)]
    sent = [message["content"] for message in env.unwrapped.upstream_messages(chat)]
    assert sent == ["Ask. Tale: A man waves at an empty house.", "Great job", "Go on."]
