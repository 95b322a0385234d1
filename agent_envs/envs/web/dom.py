"""The page model: an lxml tree in the form of Mind2Web's `cleaned_html`.

Elements carry `backend_node_id`, text sits in `<text>` children, and attribute names use underscores.
"""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from lxml import etree

Element: TypeAlias = Any

NODE_ID = "backend_node_id"
TEXT = "text"
#: What an element's description is made of, in the order in which it is read.
DESCRIPTIVE = (
    "role",
    "aria_role",
    "type",
    "alt",
    "aria_description",
    "aria_label",
    "label",
    "title",
    "name",
    "text_value",
    "value",
    "placeholder",
    "input_checked",
    "input_value",
    "option_selected",
    "class",
)
#: Attributes by which programs find an element. They are not part of its description.
HANDLES = frozenset({NODE_ID, "html_id", "html_class"})

# A list of what to keep, so that a recorder's marks and a page's `data-` attributes never reach an agent.
_FROM_HTML = {name.replace("_", "-"): name for name in DESCRIPTIVE} | {"id": "html_id", "class": "html_class"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PLAIN_TAG = re.compile("[a-z][a-z0-9-]*")


def parse(xml: str) -> Element:
    """The root of a `cleaned_html` string. Raises `etree.XMLSyntaxError`."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, encoding="utf-8")
    return etree.fromstring(xml.encode(errors="replace"), parser)


def by_node_id(root: Element) -> dict[str, Element]:
    """Every element by its id, in document order."""
    return {element.get(NODE_ID): element for element in root.iter(etree.Element)}


def storable(text: str) -> str:
    """The text without the control characters that XML cannot hold."""
    return _NOT_IN_XML.sub("", text)


def add_element(parent: Element | None, tag: str, node_id: int, html_attributes: Mapping[str, str]) -> Element:
    """Append the model of an HTML element."""
    attributes = {NODE_ID: str(node_id)}
    for name, value in html_attributes.items():
        if value and name in _FROM_HTML:
            attributes[_FROM_HTML[name]] = storable(value)
    tag = tag if tag != TEXT and _PLAIN_TAG.fullmatch(tag) else "span"
    return etree.Element(tag, attributes) if parent is None else etree.SubElement(parent, tag, attributes)


def add_text(parent: Element, text: str | None) -> None:
    """Append a run of text, unless it is blank."""
    if text and (words := storable(text).split()):
        etree.SubElement(parent, TEXT).text = " ".join(words)


def text_of(element: Element) -> str:
    """All the text in and below an element."""
    return " ".join(run.text for run in element.iter(TEXT) if run.text)
