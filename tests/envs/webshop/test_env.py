import re

import gymnasium as gym
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent_envs.core.errors import Rejected
from agent_envs.envs.webshop import upstream
from agent_envs.testing import play

ENV_ID = "agentbench/WebShop-v0"


def shop(folder, *clicks, **options):
    """Open the first product and click on. Returns the last step."""
    env = gym.make(ENV_ID, tasks=folder, nouns="heuristic", **options)
    env.reset(seed=0)
    env.step("Action: search[mug]")
    return [env.step(f"Action: click[{label}]") for label in ("B0", *clicks)][-1]


def test_chosen_options_are_shown_only_when_corrected(own_shop):
    folder = own_shop({"groups": {"Color": ["Red / White", "Blue"]}})
    assert "Selected options: color: red  |  white\n" in shop(folder, "Red | White", "features", "< Prev")[0]
    assert "Selected options: none" in shop(folder, "blue", "< prev", "b0")[0]
    assert shop(folder, "blue", rules="paper")[0] == shop(folder, rules="paper")[0]


def test_a_missing_button_is_rejected_or_under_paper_ignored(own_shop):
    folder = own_shop({})
    observation, *_, info = shop(folder, "add to cart")
    assert info["rejected"] == "invalid_action" and "'add to cart'" in observation and "'buy now'" in observation
    observation, *_, info = shop(folder, "add to cart", rules="paper")
    assert not info["rejected"] and observation == shop(folder, rules="paper")[0]


@pytest.mark.parametrize("keywords", ["", "mug " * 3000], ids=["empty", "long"])
def test_a_search_must_have_a_sensible_length(keywords):
    env = gym.make(ENV_ID)
    env.reset(seed=0)
    observation, *_, info = env.step(f"Action: search[{keywords}]")
    assert info["rejected"] and info["has_search_bar"] and "10,000 characters" in observation


@pytest.mark.parametrize("protocol", ["text", "tools"])
@pytest.mark.parametrize(
    ("groups", "wanted"),
    [
        ({"Height": ["5", "7"], "Width": ["5", "7"]}, ["5", "7"]),
        ({"Style": ["[new] tall", "odd]"], "Print": ["Description", "Search"]}, ["odd]", "description"]),
        ({"Print": ["★", "é"], "Size": ['"big"']}, ["★", '"big"']),
        ({"Color": ["red"]}, ["red", "a size it never had"]),
    ],
)
def test_awkward_goals_can_be_met_when_corrected(own_shop, groups, wanted, protocol):
    folder = own_shop({"groups": groups, "name": "Mug " * 11 + "\ud800"}, options=wanted, attributes=["unlisted"])
    assert play(gym.make(ENV_ID, tasks=folder, protocol=protocol), seed=0)[-1][3]["score"] == 1
    info = play(gym.make(ENV_ID, tasks=folder, protocol=protocol, rules="paper", nouns="heuristic"), seed=0)[-1][3]
    assert info["score"] < 1 and info["metrics"]["purchased"]


def test_a_named_size_must_be_that_size_when_corrected(own_shop):
    folder = own_shop({"groups": {"Size": ["large", "x-large"]}})
    (folder / "items_human_ins.json").unlink()
    (folder / "items_ins.json").write_text('{"B0": {"instruction": "A mug", "instruction_attributes": ["ceramic"]}}')
    assert sorted(shop(folder, size, "buy now")[1] for size in ("large", "x-large")) == pytest.approx([2 / 3, 1])


def test_endings(own_shop):
    folder = own_shop({})
    _, reward, _, truncated, info = shop(folder, *["features", "< prev"] * 4)
    assert truncated and reward == 0 and info["metrics"] == {"purchased": 0}
    env = gym.make(ENV_ID, tasks=folder, rules="paper", nouns="heuristic")
    env.reset()
    assert env.step("search[mug]")[4]["finish_reason"] == "invalid_format"


@settings(suppress_health_check=list(HealthCheck), deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(["Action:", "action: click[", "Action:\n search[", "[", "]", "\n", " ", "x"])))
def test_paper_grammar_agrees_with_its_plain_definition(pieces):
    reply = "".join(pieces)
    found = re.search(r"(?:A|a)ction:[ ]*\n*[ ]*(?P<verb>click|search)\[(?P<argument>.+?)\]", reply)
    if found is None:
        with pytest.raises(Rejected):
            upstream.read_reply(reply)
    else:
        expected = "click[]" if "[" in found["argument"][:-1] else f"{found['verb']}[{found['argument']}]"
        assert upstream.write_reply(upstream.read_reply(reply)) == f"Action: {expected}"


@pytest.mark.parametrize("reply", ["Action: click[" * 150_000, "Action:" + " " * 2_000_000], ids=["open", "spaces"])
def test_paper_grammar_survives_long_replies(reply):
    with pytest.raises(Rejected):
        upstream.read_reply(reply)


def test_upstream_messages_come_from_the_source_as_data():
    upstream.PROMPT_FILE.location.parent.mkdir(parents=True)
    upstream.PROMPT_FILE.location.write_text(
        'rules: str = "Go shopping."\n'
        "def start(chat):\n"
        '    chat.add({"role": "user", "content": rules})\n'
        '    chat.add({"role": "agent", "content": "Fine."})\n'
        '    chat.add({"role": "user", "content": f"Page: {page}"})\n'
    )
    env = gym.make(ENV_ID, rules="paper")
    observation, _ = env.reset(seed=0)
    reply = {"role": "assistant", "content": "Hello"}
    messages = env.unwrapped.upstream_messages([{"role": "user", "content": observation}, reply])
    assert messages[:2] == [{"role": "user", "content": "Go shopping."}, {"role": "assistant", "content": "Fine."}]
    assert messages[2]["content"].startswith("Observation:\nWebShop [SEP]") and messages[3:] == [reply]
