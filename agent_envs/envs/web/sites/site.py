"""What all generated sites share: routing, a visitor's state and the frame of a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from agent_envs.envs.web.dom import Element, storable
from agent_envs.envs.web.sites.clutter import COOKIE_CHOICES, MENU, Clutter
from agent_envs.envs.web.sites.controls import Move, click
from agent_envs.envs.web.sites.markup import notice, tag
from agent_envs.envs.web.sites.words import Draw

Query = Mapping[str, str]
Record = dict[str, str]

_COOKIE_PHRASES = ("Click {} first.", "When asked, choose {}.", "On the cookie notice, pick {}.", "Begin with {}.")


class View(NamedTuple):
    """A page without its frame."""

    title: str
    content: Sequence[Element]


@dataclass
class State:
    """All that one visitor has changed. Tasks are graded on this alone."""

    #: Bookings, orders or alerts. They cannot be taken back.
    commitments: list[Record] = field(default_factory=list)
    #: A basket or a shortlist, by the ticket of each line.
    basket: dict[str, Record] = field(default_factory=dict)
    settings: Record = field(default_factory=dict)
    cookies: str = ""
    subscribed: bool = False
    _tickets_issued: int = 0
    _tickets_used: set[str] = field(default_factory=set)

    def ticket(self) -> Record:
        """A hidden field for a form that changes something, so that going back to its result does not repeat it."""
        self._tickets_issued += 1
        return {"ticket": str(self._tickets_issued)}

    def redeem(self, query: Query) -> bool:
        """Whether this request carries a ticket that was not seen before."""
        fresh = "ticket" in query and query["ticket"] not in self._tickets_used
        self._tickets_used.add(query.get("ticket", ""))
        return fresh


class Site:
    """A site and one task on it. It never changes; a visitor's changes go into a `State`."""

    family: ClassVar[str]

    def __init__(
        self, draw: Draw, theme: str, task: str, sections: Mapping[str, str], topics: Sequence[str] = ()
    ) -> None:
        self.theme = theme
        self.clutter = Clutter(draw, sections, [theme, *topics])
        walled = draw.rng.random() < draw.by_level(0, 0.2, 0.3, 0.5, 0.5)
        self.cookies = draw.rng.choice(list(COOKIE_CHOICES)) if walled else ""
        if walled:
            task += " " + draw.one(_COOKIE_PHRASES).format(f'"{COOKIE_CHOICES[self.cookies]}"')
        self.task = task

    def view(self, path: str, query: Query, state: State) -> View | None:
        """Carry out a request for one of the family's own pages."""
        raise NotImplementedError

    def achieved(self, state: State) -> bool:
        """Whether the family's part of the state is as the task asks."""
        raise NotImplementedError

    def route(self) -> list[Move]:
        """A solution, from the home page."""
        raise NotImplementedError

    def new_state(self) -> State:
        return State()

    def solution(self) -> list[Move]:
        """A whole solution."""
        return [click(self.cookies), *self.route()] if self.cookies else self.route()

    def solved(self, state: State) -> bool:
        return self.achieved(state) and state.cookies == self.cookies and not state.subscribed

    def go_to(self, section: str) -> list[Move]:
        return [click(MENU), click(section)] if self.clutter.has_menu else [click(section)]

    def respond(self, url: str, state: State) -> Element:
        """The HTML page at an address."""
        address = urlsplit(url)
        query = {name: storable(value) for name, value in parse_qsl(address.query)}
        state.cookies = state.cookies or query.get("cookies", "")
        title, content = self.view(address.path, query, state) or self._common_view(address.path, query, state)
        return self.clutter.around(title, content, cookie_wall=bool(self.cookies) and not state.cookies)

    def _common_view(self, path: str, query: Query, state: State) -> View:
        if path == "/":
            return View(f"Welcome to {self.clutter.brand}", [tag("p", f"Your place for {self.theme}.")])
        if path == "/subscribe":
            subscriber = query.get("subscriber")
            state.subscribed |= bool(subscriber)
            return View("Newsletter", [notice(f"Subscribed: {subscriber}" if subscriber else "Enter an address.")])
        return View(self.clutter.side_pages.get(path, "Not found"), [tag("p", "There is nothing to do on this page.")])
