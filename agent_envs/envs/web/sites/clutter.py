"""What surrounds a page's content: menus, stories that echo the task, a newsletter form, a footer and a cookie wall."""

from collections.abc import Mapping, Sequence

from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.sites.markup import folded, form, link_list, submit, tag
from agent_envs.envs.web.sites.words import BLURBS, HEADLINES, NAMES, SIDE_PAGES, SITE_ENDINGS, Draw

MENU = "menu"
COOKIE_CHOICES = {"accept": "Accept all cookies", "reject": "Reject optional cookies"}

_STYLE = """
body {font: 15px sans-serif; margin: 0; color: #222} a {color: var(--accent)} h3, li p {margin: 4px 0}
header, footer {background: #eef0f3; padding: 8px 24px} main, aside {padding: 8px 24px}
ul {display: flex; flex-wrap: wrap; gap: 12px; list-style: none; padding: 0} label {margin: 0 8px 0 2px}
.card {border: 1px solid #ccd; border-radius: 6px; padding: 10px; width: 250px} .field, fieldset {margin: 8px 0}
button {background: var(--accent); color: white; border: 0; border-radius: 4px; padding: 6px 14px; margin: 2px}
.wall {position: fixed; inset: 0; background: #0008; display: grid; place-items: center}
.wall div {background: white; padding: 24px}
"""


class Clutter:
    """The frame of every page of one site. `sections` are the paths that matter, with their link texts."""

    def __init__(self, draw: Draw, sections: Mapping[str, str], topics: Sequence[str]) -> None:
        rng = draw.rng
        self.brand = f"{draw.one(NAMES)} {draw.one(SITE_ENDINGS)}"
        self.has_menu = rng.random() < draw.by_level(0, 0, 0.3, 0.5, 0.5)
        side = draw.several(SIDE_PAGES, draw.by_level(5, 6, 8, 9, 10))
        headlines = draw.several(HEADLINES, draw.by_level(1, 2, 2, 3, 3))
        stories = [headline.format(rng.choice(topics)) for headline in headlines]
        stories = [story[0].upper() + story[1:] for story in stories]
        self.side_pages = {f"/page/{number}": title for number, title in enumerate(side + stories)}
        paths = list(self.side_pages)
        self._titles = self.side_pages | dict(sections)
        self._navigation = draw.shuffled([*sections, *paths[:2]])
        self._utilities, self._footer = paths[2:4], paths[4 : len(side)]
        self._stories = [(path, draw.one(BLURBS)) for path in paths[len(side) :]]
        self._stories_first = rng.random() < 0.5
        self._hue = rng.randrange(360)

    def around(self, title: str, content: Sequence[Element], *, cookie_wall: bool) -> Element:
        """A whole page."""
        links = link_list(map(self._link, self._navigation))
        header = tag(
            "header",
            tag("div", tag("a", self.brand, href="/", title="Home"), *map(self._link, self._utilities)),
            tag("nav", folded("Menu", MENU, links) if self.has_menu else links, aria_label="Main"),
        )
        stories = (tag("li", self._link(path), tag("p", blurb), class_="card") for path, blurb in self._stories)
        middle = [tag("main", tag("h1", title), *content), tag("aside", tag("h2", "Stories"), tag("ul", *stories))]
        address = tag("input", type="text", name="subscriber", placeholder="Newsletter address")
        footer = tag(
            "footer",
            form("/subscribe", [address, submit("Subscribe", "subscribe")]),
            link_list(map(self._link, self._footer)),
            tag("small", f"© {self.brand}. All rights reserved."),
        )
        body = tag("body", header, tag("div", *(middle[::-1] if self._stories_first else middle)), footer)
        if cookie_wall:
            body.append(_cookie_wall())
        head = tag("head", tag("title", f"{title} | {self.brand}"), tag("style", _STYLE))
        return tag("html", head, body, style=f"--accent: hsl({self._hue} 60% 35%)")

    def _link(self, path: str) -> Element:
        return tag("a", self._titles[path], href=path, id=path)


def _cookie_wall() -> Element:
    buttons = (submit(words, choice, name="cookies", value=choice) for choice, words in COOKIE_CHOICES.items())
    box = tag("div", form("/", [tag("p", "Choose how we use cookies before you go on."), *buttons]))
    return tag("div", box, role="dialog", aria_label="Cookies", class_="wall")
