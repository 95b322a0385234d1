import asyncio
import copy
import re
from itertools import count

import gymnasium as gym
import numpy as np
import pytest

from agent_envs import InputError, testing
from agent_envs.envs.web.live import miniwob


def task_where(family, level, fits=lambda site: True):
    source = gym.make("browser/Live-v0").unwrapped
    task_ids = (f"generated-L{level}-{number}" for number in count())
    return next(one for one in task_ids if (site := source.find_task(one)[0].site).family == family and fits(site))


def seen(env):
    return env.unwrapped.events[-1].observation


def number(env, pattern):
    """The id of the first control on the page whose markup goes on as the pattern does."""
    page = next(event.observation for event in reversed(env.unwrapped.events) if "<page>" in event.observation)
    return int(re.search(rf"id=(\d+)[^<]*{pattern}", page)[1])


def play_until_finish(env):
    while (reply := env.unwrapped.reference_reply()) != "Action: finish":
        env.step(reply)


def test_going_back_does_not_book_again(make):
    env = make(task_where("booking", 1))
    assert "this is the first page" in env.step("Action: back")[0] and env.unwrapped.turns[-1].failed
    env.reset(options={"task_id": env.unwrapped.task_id})
    play_until_finish(env)
    env.step(f"Action: click({number(env, 'home')})")
    assert env.step("Action: back")[0].count("Confirmed:") == 1
    assert env.step("Action: finish")[1:3] == (1.0, True)


def test_only_the_final_state_counts(make):
    env = make(task_where("settings", 1))
    play_until_finish(env)
    with copy.deepcopy(env) as careless:
        careless.step(f"Action: type({number(careless, 'newsletter')}, <b id=5>me</b>)")
        assert "Subscribed: &lt;b id=5&gt;me" in careless.step("Action: press(enter)")[0]
        assert careless.step("Action: finish")[1] == 0
    assert env.step("Action: finish")[4]["success"]


def test_a_cookie_wall_covers_the_page(make):
    env = make(task_where("booking", 4, lambda site: site.cookies))
    observation, *_, info = env.step(f"Action: click({number(env, 'home')})")
    assert observation.startswith("Nothing happened: something else covers it.") and not info["rejected"]


def test_a_folded_menu_shows_once_opened(make):
    env = make(task_where("booking", 4, lambda site: site.clutter.has_menu and not site.cookies))
    assert "My bookings" not in seen(env)
    assert "My bookings" in env.step(f"Action: click({number(env, 'Menu')})")[0]


def test_illegal_actions_are_rejected(make):
    env = make(task_where("shopping", 1), patience=10)
    home = number(env, "home")
    env.step(f"Action: click({home})")
    field = number(env, "newsletter")
    for action in (
        f"click({home})",
        f"type({number(env, 'home')}, x)",
        f"select({field}, x)",
        f"type({field}, {'x' * 2001})",
        f"type({field}, a\0b)",
        "press(F5)",
    ):
        assert env.step(f"Action: {action}")[4]["rejected"] == "invalid_action", action
    assert 'value="Zoë, 海"' in env.step(f"Action: type({field}, Zoë, 海)")[0]
    assert "Zoë" not in env.step(f'Action: type({field}, "")')[0]


def test_a_select_is_never_left_open(make):
    env = make("choose-list/0", split="miniwob")
    solution = [reply for reply, *_ in testing.play(env, options={"task_id": "choose-list/0"})[1:]]
    env.reset(options={"task_id": "choose-list/0"})
    assert "no such option" in env.step("Action: select(0, Atlantis)")[0]
    rewards = [env.step(reply)[1] for reply in (solution[0], "Action: click(0)", "Action: press(Space)", solution[1])]
    assert rewards == [0, 0, 0, 1]


def test_screenshots_follow_the_page(make):
    env = make(task_where("booking", 1), render_mode="rgb_array")
    before = env.render()
    env.step(env.unwrapped.reference_reply())
    assert before.shape == (768, 1024, 3) and before.dtype == np.uint8 and (before != env.render()).any()


def test_episodes_run_side_by_side_inside_an_event_loop(make):
    async def play_all():
        first, second = make(), make()
        together = await asyncio.gather(*(asyncio.to_thread(testing.play, env, seed=1) for env in (first, second)))
        assert together[0] == together[1] and together[0][-1][3]["success"]

    asyncio.run(play_all())


@pytest.mark.parametrize("page", miniwob.PAGES)
def test_each_listed_miniwob_page_is_solved(make, page):
    env = make(f"{page}/0", split="miniwob")
    info = testing.play_out(env, env.unwrapped.reference_reply)[-1][3]
    assert info["success"] and info["finish_reason"] == "complete" and info["tags"]["family"] == page


def test_miniwob_ids(make):
    env = make("enter-text/123456", split="miniwob")
    first = seen(env)
    assert len(miniwob.PAGES) >= 50 and "enter-text/0" in env.unwrapped.task_ids
    assert env.reset(options={"task_id": "enter-text/123456"})[0] == first
    assert env.reset(options={"task_id": "enter-text/1"})[0] != first
    with pytest.raises(InputError):
        env.reset(options={"task_id": "../core/0"})


def test_miniwob_gives_nothing_for_a_wrong_or_unfinished_answer(make):
    env = make("click-checkboxes-large/0", split="miniwob")
    replies = [reply for reply, *_ in testing.play(env, options={"task_id": "click-checkboxes-large/0"})[1:]]
    for attempt in (replies[1:], [*replies[:-1], "Action: finish"]):
        env.reset(options={"task_id": "click-checkboxes-large/0"})
        assert [env.step(reply) for reply in attempt][-1][1:3] == (0, True)


def test_what_a_page_hides_is_not_observed(make):
    assert not re.search(r"> \d+ <|reward", seen(make("find-greatest/0", split="miniwob")))
