"""Replies under the corrected rules and under the paper's."""

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs.envs.household.snapping import snap

ID = "agentbench/Household-v0"
AT_SHELF = ("go to shelf 1",)
WITH_APPLE = (*AT_SHELF, "take apple 2 from shelf 1")


@pytest.fixture
def after(kitchen, save):
    def start(commands, **options):
        env = gym.make(ID, tasks=save(kitchen), **options)
        env.reset()
        for command in commands:
            assert env.step(f"ACTION: {command}")[4]["command"] == command
        return env

    return start


@pytest.mark.parametrize(
    ("before", "asked", "meant"),
    [
        ((), "Go to the Fridge 1.", "go to fridge 1"),
        ((), "<go to fridge 1>", "go to fridge 1"),
        ((), "go to fridge 1 (apples are kept cold)", "go to fridge 1"),
        ((), "**go to fridge 1**. Then I will see.", "go to fridge 1"),
        ((), "go to microwave", "go to microwave 1"),
        ((), "walk to drawer_2", "go to drawer 2"),
        (AT_SHELF, "pick up the apple", "take apple 2 from shelf 1"),
        (AT_SHELF, "turn on lamp 1", "use lamp 1"),
        (AT_SHELF, "open drawer", "open drawer 2"),
        (WITH_APPLE, "put apple 2 on shelf 1", "put apple 2 in/on shelf 1"),
        (WITH_APPLE, "put apple 2 in shelf 1", "put apple 2 in/on shelf 1"),
        (WITH_APPLE, "move apple 2 to shelf 1", "put apple 2 in/on shelf 1"),
        ((*WITH_APPLE, "go to microwave 1"), "heat apple 2 in microwave 1", "heat apple 2 with microwave 1"),
    ],
)
def test_plain_equivalents_run_and_say_so(after, before, asked, meant):
    observation, *_, info = after(before).step(f"ACTION: {asked}")
    assert info["command"] == meant and not info["snapped"]
    assert f'"{meant}"' in observation and info["feedback"] in observation


def test_a_remark_that_names_another_place_is_not_dropped(after):
    info = after(()).step("ACTION: go to fridge 1 (or go to shelf 1)")[4]
    assert (info["command"], info["rejected"]) == ("", "invalid_action")


@pytest.mark.parametrize(
    ("before", "asked", "reason"),
    [
        ((), "go to fridge 99", "no place called fridge 99"),
        ((), "go to drawer", "drawer 1 or drawer 2"),
        ((), "open fridge 1", "not at the fridge 1"),
        (AT_SHELF, "go to drawer 2", "already at the drawer 2"),
        (AT_SHELF, "open shelf 1", "does not open"),
        (AT_SHELF, "close drawer 2", "already closed"),
        (AT_SHELF, "take apple 1 from shelf 1", "no apple 1 at the shelf 1"),
        (AT_SHELF, "take lamp 1 from shelf 1", "cannot be picked up"),
        (AT_SHELF, "use knife 1", "Only lamps"),
        (AT_SHELF, "examine apple 2", "not carrying the apple 2"),
        (WITH_APPLE, "take knife 1 from shelf 1", "already carrying the apple 2"),
        (WITH_APPLE, "put apple 1 on shelf 1", "not carrying the apple 1"),
        (WITH_APPLE, "put apple 2 in drawer 2", "drawer 2 is closed"),
        (WITH_APPLE, "heat apple 2 with shelf 1", "does not heat"),
        (WITH_APPLE, "slice bowl 1 with apple 2", "not a knife"),
        ((*AT_SHELF, "take bowl 1 from shelf 1"), "put bowl 1 on shelf 1", "does not go in or on"),
        ((*AT_SHELF, "take bowl 1 from shelf 1", "go to fridge 1"), "cool bowl 1 with fridge 1", "cannot cool"),
    ],
)
def test_a_failed_attempt_is_explained_and_changes_nothing(after, before, asked, reason):
    env = after(before)
    admissible = env.unwrapped.available_actions()
    observation, _, terminated, _, info = env.step(f"ACTION: {asked}")
    assert observation.startswith(f"Nothing happens. {info['reason']}") and reason in info["reason"]
    assert (info["command"], info["rejected"], terminated) == ("", "", False)
    assert info["available_actions"] == admissible


@pytest.mark.parametrize("form", ["take {} from fridge 1", "take {}", "use {}", "examine {}", "cool {} with fridge 1"])
@pytest.mark.parametrize("before", [(), ("go to fridge 1",)])
def test_reasons_do_not_tell_what_is_hidden(after, before, form):
    hidden, absent = (after(before).step(f"ACTION: {form.format(name)}")[0] for name in ("egg 1", "yam 1"))
    assert hidden == absent.replace("yam", "egg")


@pytest.mark.parametrize("asked", ["dance", "go", "go to fridge 1 and open it"])
def test_what_is_no_command_is_rejected_with_the_forms(after, asked):
    observation, *_, info = after(()).step(f"ACTION: {asked}")
    assert info["rejected"] == "invalid_action" and "take THING from PLACE" in observation


@given(seed=st.integers(0, 50), data=st.data())
def test_a_command_runs_only_on_the_names_asked_for(seed, data):
    env = gym.make(ID)
    env.reset(seed=seed)
    for _ in range(2):
        env.step(env.unwrapped.reference_reply())
    game = env.unwrapped.task
    names = st.sampled_from([*game.places, *game.kinds, "ghost 1"])
    form = data.draw(
        st.sampled_from(["go to {}", "open {}", "use {}", "take {} from {}", "put {} on {}", "examine {}"])
    )
    asked = form.format(data.draw(names), data.draw(names))
    assert env.step(f"ACTION: {asked}")[4]["command"] in ("", asked.replace(" on ", " in/on "))


@given(text=st.text(), rules=st.sampled_from(["corrected", "paper"]))
def test_any_text_runs_an_admissible_command_or_gives_a_reason(text, rules):
    env = gym.make(ID, rules=rules)
    admissible = env.reset(seed=0)[1]["available_actions"]
    info = env.step(f"ACTION: go to {text}")[4]
    assert info["command"] in admissible or info["reason"]


def test_prompts_and_equivalents_follow_the_games_dialect(games):
    env = gym.make(ID, tasks=games["move"])
    observation, _ = env.reset(options={"task_id": len(env.unwrapped.task_ids) - 1})
    assert "move THING to PLACE" in observation and "in/on" not in observation
    while not (reply := env.unwrapped.reference_reply()).startswith("ACTION: move"):
        env.step(reply)
    assert env.step(reply.replace("move", "put").replace(" to ", " in/on "))[4]["feedback"].startswith("You move")


def test_show_actions_hides_the_list_from_every_observation():
    env = gym.make(ID, show_actions=False)
    first, info = env.reset(seed=0)
    route = next(command for command in info["available_actions"] if command.startswith("go to"))
    for observation in (first, *(env.step(reply)[0] for reply in ("ACTION: look", "ACTION: dance", "?"))):
        assert route not in observation and "AVAILABLE" not in observation
    with pytest.raises(ValueError, match="show_actions"):
        gym.make(ID, show_actions="no")


def test_snapping_matches_upstream(recorded):
    read = gym.make(ID, rules="paper").unwrapped.read
    cases = [(state["admissible"], case) for state in recorded("reply_snapping") for case in state["cases"]]
    assert len(cases) == 540
    for admissible, case in cases:
        assert snap(read(case["reply"]).arguments["action"].strip().lower(), admissible) == case["command"]


def test_the_papers_rules_snap_and_report_it(after):
    env = after((), rules="paper")
    info = env.step("THOUGHT: hm\n ACTION: GO TO FRIDGE 99\nACTION: look")[4]
    assert (info["command"], info["snapped"]) == ("go to fridge 1", True)
    observation, _, terminated, _, info = env.step("ACTION: dance")
    assert observation.startswith("Nothing happens.") and not terminated and not info["rejected"]


@pytest.mark.parametrize("reply", ["Action: look", "ACTION:\nlook", ""])
def test_the_papers_rules_end_on_a_reply_without_a_command(after, reply):
    _, _, terminated, _, info = after((), rules="paper").step(reply)
    assert terminated and info["finish_reason"] == "invalid_action"


@pytest.mark.parametrize(("rules", "last"), [("paper", "invalid_action"), ("corrected", "")])
def test_three_identical_replies_end_the_papers_episode_from_round_four(after, rules, last):
    env = after((), rules=rules)
    assert [env.step("ACTION: look")[4]["finish_reason"] for _ in range(4)] == ["", "", "", last]
