"""The HTML report, in Chromium."""

import shutil

import pytest

from agent_envs import evaluate
from agent_envs.baselines import Reply, Usage
from agent_envs.evaluation import load_report
from agent_envs.evaluation.page import write_page
from support import needs, unavailable
from toy_env import TOY, bisect

MARKUP = "</script><img src=x onerror=\"document.title='run'\">{{ 7 * 7 }}\ud800"


@pytest.fixture
def page():
    if (chromium := shutil.which("chromium")) is None:
        unavailable("needs chromium on PATH")
    with needs("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
        yield page
        assert problems == []


def test_ten_thousand_episodes_can_be_filtered_and_text_stays_text(page, tmp_path):
    def hostile(messages):
        return Reply(MARKUP, usage=Usage(100, 10))

    hostile.name = MARKUP
    evaluate(TOY, lambda messages: "Action: give_up", episodes=9990, out=tmp_path / "many")
    evaluate(TOY, bisect, episodes=5, out=tmp_path / "good")
    evaluate(TOY, hostile, episodes=5, out=tmp_path / "hostile", prices=(1, 2), system=MARKUP)
    write_page(load_report(*(tmp_path / name for name in ("many", "good", "hostile"))), tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect = needs("playwright.sync_api").expect
    expect.set_options(timeout=60_000)
    expect(page.locator("#count")).to_have_text("1–25 of 10000")
    page.click("#next")
    expect(page.locator("#count")).to_have_text("26–50 of 10000")
    page.select_option("#filter-outcome", "solved")
    expect(page.locator("#count")).to_have_text("1–5 of 5")
    expect(page.locator("#transcript .assistant").first).to_contain_text("probe(255)")
    page.select_option("#filter-outcome", "")
    page.fill("#filter-text", "ONERROR")
    expect(page.locator("#transcript .assistant").first).to_contain_text(MARKUP[:-1])
    expect(page.locator("#count")).to_have_text("1–5 of 5")
    expect(page.locator("h3").filter(has_text=MARKUP[:-1])).to_have_count(1)
    assert page.title() == "agent-envs report" and page.locator("img").count() == 0
    assert page.locator("svg").count() == 3 and "Paired difference" in page.inner_text("body")
