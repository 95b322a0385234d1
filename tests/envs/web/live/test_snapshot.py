import json
import lzma

import pytest
from lxml import etree

from agent_envs.envs.web import dom
from agent_envs.envs.web.live import browser, snapshot
from agent_envs.envs.web.live.screen import Screen, operation
from support import shared


async def capture(path):
    """A saved page's snapshot, with scripts off."""
    context = await browser.chromium().new_context(java_script_enabled=False)
    page = await context.new_page()
    await page.goto(path.as_uri())
    session = await context.new_cdp_session(page)
    captured = await session.send("DOMSnapshot.captureSnapshot", snapshot.REQUEST)
    await context.close()
    return captured


def marked_node(captured, action_uid):
    nodes, mark = captured["documents"][0]["nodes"], captured["strings"].index(action_uid)
    (node_id,) = (
        node for node, words in zip(nodes["backendNodeId"], nodes["attributes"], strict=True) if mark in words
    )
    return str(node_id)


@pytest.mark.parametrize("index", range(4))
def test_real_pages_offer_their_target_and_no_marker(make, tmp_path, index):
    make()
    step = json.loads(shared("reference/webbrowsing/rebuilt_steps.json").read_text(encoding="utf-8"))[index]
    packed = shared(f"reference/webbrowsing/snapshots/{step['action_uid']}_before.mhtml.xz")
    (tmp_path / "page.mhtml").write_bytes(lzma.decompress(packed.read_bytes()))
    captured = browser.chromium().run(capture(tmp_path / "page.mhtml"))
    page = snapshot.read_snapshot(captured)
    screen = Screen(page, 0, {})

    marked = dom.by_node_id(page.root)[marked_node(captured, step["action_uid"])]
    target = next(element for element in (marked, *marked.iterancestors()) if element in screen.numbers)
    assert target.tag == step["pos_candidates"][0]["tag"]
    assert operation(target) == step["operation"]["op"].lower()
    assert f"<{target.tag} id={screen.numbers[target]}" in screen.text
    everything = screen.text + etree.tostring(page.root, encoding="unicode")
    assert not any(marker in everything for marker in ("buckeye", "playwright", step["action_uid"]))
