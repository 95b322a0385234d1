"""The Gymnasium face of the live browser."""

import io
import random
import weakref
from collections.abc import Coroutine, Mapping
from typing import Any

import numpy as np

from agent_envs.core.actions import Call
from agent_envs.core.env import Check, Outcome, TextEnv
from agent_envs.core.errors import BackendError, Rejected, require
from agent_envs.envs.web import dom
from agent_envs.envs.web.live import miniwob
from agent_envs.envs.web.live.actions import ACTIONS
from agent_envs.envs.web.live.browser import chromium
from agent_envs.envs.web.live.screen import Screen, operation
from agent_envs.envs.web.live.snapshot import read_snapshot
from agent_envs.envs.web.live.tab import Tab
from agent_envs.envs.web.live.tasks import LiveTask, SiteTask, Verdict
from agent_envs.envs.web.sites import generate_site

_MAX_TEXT = 2000
_RULES = """\
You operate a web browser to carry out a task. After each action you see the whole page as simplified HTML. Elements \
that you can act on have an id, which is a number. You have {rounds} replies, and no need to scroll.

{ending}"""
_FINISH = """\
Do what the task asks and nothing more: leave fields and settings that it does not mention as they are. Bookings, \
orders and alerts cannot be taken back. When you are done, finish; the site's state at that moment is graded."""
_PAGE_ENDS = "The page ends the episode by itself when you submit or complete the task, and you get one attempt."


class LiveBrowserEnv(TextEnv[LiveTask]):
    """Carry out a task on working pages in Chromium, seen as text."""

    metadata = TextEnv.metadata | {"render_modes": ["ansi", "rgb_array"]}
    actions = ACTIONS
    default_rounds = 15
    official_splits = ("miniwob",)
    blocking = True
    forks_by_replay = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if self.render_mode == "rgb_array":
            require("PIL.Image", "playwright")
        self._tab: Tab | None = None

    def generate(self, rng: random.Random, level: int, held_out: bool) -> LiveTask:
        return SiteTask(generate_site(rng, level, held_out))

    def load_split(self, split: str) -> Mapping[str, LiveTask]:
        return miniwob.Tasks()

    def describe(self) -> str:
        return _RULES.format(rounds=self.max_rounds, ending=_FINISH if self.generated else _PAGE_ENDS)

    def begin(self, task: LiveTask) -> str:
        self.close()
        self._chromium = browser = chromium()
        self._episode = task.new_episode()
        self._numbers: dict[tuple[int, str], int] = {}
        self._screens: list[Screen] = []
        self._tab = tab = Tab(browser.run(browser.new_context()), self._episode.serve)
        self._release = weakref.finalize(self, browser.discard, tab.context)
        self._release.atexit = False
        browser.run(tab.open(self._episode.path))
        self._goal = browser.run(tab.guarded(self._episode.start(tab)))
        self._observe(tab, None)
        return f"Task: {self._goal}\n\n{self._screens[-1].text}"

    def act(self, call: Call) -> Outcome:
        if call.name == "finish":
            return self.settle()._replace(text="You finished.", done=True)
        assert self._tab is not None
        refusal = self._observe(self._tab, getattr(self._tab, call.name)(*self._checked_arguments(call)))
        if self._verdict.over:
            return self.settle()._replace(text="The page ended the task.", done=True)
        note = f"Nothing happened: {refusal}.\n\n" if refusal else ""
        return Outcome(note + self._screens[-1].text, failed=bool(refusal))

    def _checked_arguments(self, call: Call) -> list[int | str]:
        if "id" not in call.arguments:
            return list(call.arguments.values())
        number, *texts = call.arguments.values()
        control = self._screens[-1].controls.get(number)
        if control is None:
            raise Rejected("invalid_action", f"The current page has no element with the id {number}.")
        if call.name not in ("click", operation(control)):
            raise Rejected(
                "invalid_action", f"{call.name} does not work on element {number}; {operation(control)} does."
            )
        if any(len(text) > _MAX_TEXT or dom.storable(text) != text for text in texts):
            raise Rejected("invalid_action", f"Text may have up to {_MAX_TEXT:,} characters, and no control codes.")
        return [int(control.get(dom.NODE_ID)), *texts]

    def _observe(self, tab: Tab, action: Coroutine[Any, Any, str] | None) -> str:
        """Carry out an action and read the page after it. Returns why the action could not be done, if so."""

        async def act_and_look() -> tuple[str, dict[str, Any], Verdict]:
            return await action if action else "", await tab.look(), await self._episode.verdict(tab)

        refusal, snapshot, self._verdict = self._chromium.run(tab.guarded(act_and_look()))
        self._screens.append(Screen(read_snapshot(snapshot), tab.document, self._numbers))
        return refusal

    def settle(self) -> Outcome:
        return Outcome("", score=float(self._verdict.solved))

    def available_actions(self) -> tuple[str, ...]:
        """The action that each control is made for, with `...` in place of text, and then the others."""
        controls = self._screens[-1].controls.items()
        on_controls = (f"{(name := operation(one))}({n}{'' if name == 'click' else ', ...'})" for n, one in controls)
        return (*on_controls, "press(...)", "back", "finish")

    def reference_call(self) -> Call:
        return self.task.reference(self._goal, self._screens)

    def random_call(self, rng: random.Random) -> Call:
        controls = self._screens[-1].controls
        if not controls or rng.random() < 0.25:
            return rng.choice([Call("finish", {}), Call("back", {}), Call("press", {"key": "Enter"})])
        number = rng.choice(list(controls))
        name = operation(controls[number])
        if name == "select":
            options = [dom.text_of(option) for option in controls[number].iter("option")]
            return Call(name, {"id": number, "option": rng.choice(options or [""])})
        return Call(name, {"id": number} | ({"text": rng.choice(self._goal.split())} if name == "type" else {}))

    def tags(self) -> Mapping[str, str]:
        return self.task.tags

    def provenance(self) -> dict[str, str]:
        facts = {"browser": _browser_name()}
        return facts if self.generated else facts | {"miniwob": miniwob.version()}

    @classmethod
    def diagnose(cls, options: Mapping[str, Any]) -> list[Check]:
        try:
            return [Check("Chromium", True, _browser_name())]
        except BackendError as error:
            return [Check("Chromium", False, str(error))]

    def render(self) -> Any:
        """With `render_mode="rgb_array"`, a screenshot of the window."""
        if self.render_mode != "rgb_array":
            return super().render()
        if self._tab is None:
            return None
        png = self._chromium.run(self._tab.guarded(self._tab.screenshot()))
        return np.array(require("PIL.Image", "playwright").open(io.BytesIO(png)).convert("RGB"))

    def close(self) -> None:
        if self._tab is not None:
            self._release()
        self._tab = None
        self.running = False


def _browser_name() -> str:
    browser = chromium()
    return f"Chromium {browser.run(browser.version())}"
