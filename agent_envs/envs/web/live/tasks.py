"""What the environment needs from a task, and tasks on the generated sites."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from lxml import etree

from agent_envs.core.actions import Call
from agent_envs.core.errors import NoReference
from agent_envs.envs.web.live.screen import Screen
from agent_envs.envs.web.live.tab import Resource, Tab
from agent_envs.envs.web.sites.site import Site


class Verdict(NamedTuple):
    """Whether the task is solved as things stand, and whether the page has ended the episode."""

    solved: bool
    over: bool = False


class Episode(Protocol):
    """One attempt at a task: the server's side of the site, and its checker."""

    path: str

    def serve(self, path: str, navigation: bool) -> Resource | None: ...

    async def start(self, tab: Tab) -> str:
        """Prepare the opened page and return the task's words."""

    async def verdict(self, tab: Tab) -> Verdict: ...


class LiveTask(Protocol):
    @property
    def tags(self) -> Mapping[str, str]: ...

    def new_episode(self) -> Episode: ...

    def reference(self, goal: str, screens: Sequence[Screen]) -> Call:
        """The next call of a solution, given what was seen at the start and after each of its calls so far."""


class SiteTask(NamedTuple):
    site: Site

    @property
    def tags(self) -> Mapping[str, str]:
        return {"family": self.site.family, "theme": self.site.theme}

    def new_episode(self) -> Episode:
        return _SiteEpisode(self.site)

    def reference(self, goal: str, screens: Sequence[Screen]) -> Call:
        remaining = self.site.solution()[len(screens) - 1 :]
        if not remaining:
            return Call("finish", {})
        operation, handle, value = remaining[0]
        for number, control in screens[-1].controls.items():
            if control.get("html_id") == handle:
                argument = {"CLICK": {}, "TYPE": {"text": value}, "SELECT": {"option": value}}[operation]
                return Call(operation.lower(), {"id": number, **argument})
        raise NoReference("The episode has left the reference solution's path.")


class _SiteEpisode:
    path = "/"

    def __init__(self, site: Site) -> None:
        self._site = site
        self._state = site.new_state()

    def serve(self, path: str, navigation: bool) -> Resource | None:
        if not navigation:
            return None
        page = self._site.respond(path, self._state)
        html = etree.tostring(page, method="html", encoding="utf-8", doctype="<!doctype html>")
        return Resource(html, "text/html; charset=utf-8")

    async def start(self, tab: Tab) -> str:
        return self._site.task

    async def verdict(self, tab: Tab) -> Verdict:
        return Verdict(self._site.solved(self._state))
