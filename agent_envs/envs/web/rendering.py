"""Turns a pruned page into the markup that an agent reads."""

import json
from collections.abc import Callable, Iterable
from html import escape
from typing import NamedTuple

from agent_envs.envs.web.dom import DESCRIPTIVE, TEXT, Element
from agent_envs.envs.web.pruning import Node

_TEXT_WORDS = 20
_VALUE_WORDS = 5
_LONG_WORD = 15
_MEANINGLESS = frozenset({"hidden", "none", "presentation", "null", "undefined"})
_TIDYING = (('"', " "), ("meta= ", ""), ("id= ", "id="), (" >", ">"))
_ENTITIES = {"quot": '"', "amp": "&", "lt": "<", "gt": ">", "nbsp": " ", "ndash": "-", "rsquo": "'", "lsquo": "'"}
_ENTITIES |= {"ldquo": '"', "rdquo": '"', "#39": "'", "#40": "(", "#41": ")"}

_NAMING = ("role", "type", "alt", "aria_label", "title", "name", "placeholder", "class")
_FLAGS = {"input_checked": "checked", "option_selected": "selected"}
_INLINE = frozenset({"a", "b", "button", "em", "i", "img", "input", "label", "option", "select", "small", "span"})
_INLINE |= {"strong", "td", "th", "textarea"}


class Style(NamedTuple):
    """How much of a page is spelled out."""

    attributes: Callable[[Node], str]
    text: Callable[[str], str]
    #: What stands after an element's opening tag, and what stands before and after the element.
    spacing: Callable[[Element], tuple[str, str, str]]
    finish: Callable[[str], str]


def render(node: Node, style: Style) -> str:
    """The markup of a node and all below it."""
    return style.finish(_markup(node, style))


def _markup(node: Node, style: Style) -> str:
    element = node.element
    tag = element.tag
    inside, before, after = style.spacing(element)
    if tag == TEXT:
        return style.text(element.text or "") + after
    content = inside + "".join([_markup(child, style) for child in node.children])
    opening = f"{before}<{tag}{style.attributes(node)}"
    return f"{opening}>{content}</{tag}>{after}" if content else f"{opening}/>{after}"


def description(element: Element, names: Iterable[str] = DESCRIPTIVE) -> str:
    """A few lower-case words from an element's attributes."""
    attributes = dict(element.items())
    phrases: dict[str, None] = {}
    for name in names:
        value = attributes.get(name)
        if value and (value := value.lower()) not in _MEANINGLESS and not value.startswith("http"):
            phrases[" ".join([word for word in value.split() if len(word) < _LONG_WORD][:_VALUE_WORDS])] = None
    return " ".join(" ".join(phrases).split()[:_TEXT_WORDS])


def _brief_attributes(node: Node) -> str:
    number = "" if node.number is None else f' id="{node.number}"'
    words = description(node.element)
    return f'{number} meta="{escape(words, quote=False).replace(chr(34), "&quot;")}"' if words else number


def _brief_text(text: str) -> str:
    return escape(" ".join(text.split()[:_TEXT_WORDS]), quote=False)


def _source_spacing(element: Element) -> tuple[str, str, str]:
    return escape(element.text or "", quote=False), "", escape(element.tail or "", quote=False)


def _brief_finish(markup: str) -> str:
    for old, new in _TIDYING:
        markup = markup.replace(old, new)
    if "&" in markup:
        for name, character in _ENTITIES.items():
            markup = markup.replace(f"&{name};", character)
    return " ".join(markup.split())


def _full_attributes(node: Node) -> str:
    element = node.element
    parts = [] if node.number is None else [f"id={node.number}"]
    parts.append(_inert(description(element, _NAMING)))
    if value := element.get("input_value"):
        parts.append(f"value={_inert(json.dumps(value, ensure_ascii=False))}")
    parts += [f"[{flag}]" for name, flag in _FLAGS.items() if element.get(name)]
    parts += [f"[{state}]" for state in element.get("state", "").split()]
    return "".join(f" {part}" for part in parts if part)


def _inert(text: str) -> str:
    return text.replace("<", "&lt;").replace(">", "&gt;")


def _line_spacing(element: Element) -> tuple[str, str, str]:
    inline = element.tag in _INLINE or element.tag == TEXT
    return " " if len(element) else "", "" if inline else "\n", " "


def _full_finish(markup: str) -> str:
    return "\n".join(line.rstrip() for line in markup.strip().split("\n"))


#: AgentBench's form: one line, with texts and values cut short.
BRIEF = Style(_brief_attributes, _brief_text, _source_spacing, _brief_finish)
#: For acting on a page: whole texts, exact values and the state of controls. Text cannot pass for a tag.
FULL = Style(_full_attributes, _inert, _line_spacing, _full_finish)
