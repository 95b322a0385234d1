import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_envs.envs.web import dom
from agent_envs.envs.web.browsing.runoff import SavedPage
from agent_envs.envs.web.pruning import prune, surroundings
from agent_envs.envs.web.rendering import FULL, description, render
from support import shared


def test_pruning_and_rendering_match_agentbench():
    steps = json.loads(shared("reference/webbrowsing/rebuilt_steps.json").read_text(encoding="utf-8"))
    pages = {step["action_uid"]: SavedPage(step["cleaned_html"]) for step in steps}
    lines = shared("reference/webbrowsing/golden_pruning.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 60
    for golden in map(json.loads, lines):
        question = pages[golden["action_uid"]].question(golden["candidate_ids"])
        assert question.page == golden["pruned_html"]
        assert list(map(list, question.options)) == golden["choices"]


def test_surroundings_stop_at_their_limits():
    root = dom.parse(f"<html>{'<p/>' * 5}<ul>{'<i>' * 8}{'</i>' * 8}{'<li/>' * 60}</ul>{'<p/>' * 5}</html>")
    tags = [element.tag for element in surroundings([root.find("ul")])]
    assert [tags.count(tag) for tag in ("html", "p", "i", "li")] == [1, 6, 6, 44]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('name="Q" role="Search"', "search q"),
        ('role="presentation" value="https://example.org" title="Kept"', "kept"),
        ('alt="one two fifteen-letters three four five six"', "one two three four five"),
        ('title="Same" name="same"', "same"),
        ('data_pw_testid_buckeye="target"', ""),
    ],
)
def test_description(attributes, expected):
    assert description(dom.parse(f"<a {attributes}/>")) == expected


def test_entities_are_decoded_in_upstreams_order():
    xml = '<a backend_node_id="1" title="&quot;x&quot;"><text>"a" &amp;lt; b &amp;rsquo; &amp;quot;</text></a>'
    assert SavedPage(xml).question(["1"]).page == '<a id=0 "x"> a < b \' &quot;</a>'


def test_a_page_cannot_pull_in_a_file(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hidden words")
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><a backend_node_id="1"><text>&e;</text></a>'
    assert "hidden" not in SavedPage(xml).question(["1"]).page


@given(st.text(), st.text())
def test_text_cannot_pass_for_a_control_in_the_full_style(text, label):
    root = dom.add_element(None, "p", 1, {"aria-label": f"<b id=7>{label}"})
    dom.add_text(root, f"<button id=9>{text}")
    markup = render(prune(root, {}, {root}), FULL)
    assert markup.count("<") == markup.count(">") == 2
