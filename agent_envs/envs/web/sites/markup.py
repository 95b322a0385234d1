"""Builds HTML as trees, so that whatever an agent typed stays text."""

from collections.abc import Iterable, Mapping

from lxml import etree

from agent_envs.envs.web.dom import Element


def tag(name: str, /, *content: Element | str, **attributes: str) -> Element:
    """An element with a text or children. `aria_label` is written `aria-label`, and `class_` is `class`."""
    element = etree.Element(name, {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items()})
    for item in content:
        if isinstance(item, str):
            element.text = item
        else:
            element.append(item)
    return element


def link_list(links: Iterable[Element]) -> Element:
    return tag("ul", *(tag("li", link) for link in links))


def form(action: str, content: Iterable[Element], hidden: Mapping[str, str] | None = None) -> Element:
    """A form that also sends the `hidden` values."""
    carried = (tag("input", type="hidden", name=name, value=value) for name, value in (hidden or {}).items())
    return tag("form", *content, *carried, action=action, autocomplete="off")


def submit(text: str, handle: str, **attributes: str) -> Element:
    return tag("button", text, type="submit", id=handle, **attributes)


def folded(summary: str, handle: str, *content: Element) -> Element:
    """Content that shows once its summary is clicked."""
    return tag("details", tag("summary", summary, id=handle), *content)


def notice(text: str) -> Element:
    return tag("p", text, role="status")
