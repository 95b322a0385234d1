"""Reads Chromium's DOM snapshot into the page model, keeping what a person could see."""

from typing import Any, NamedTuple

from agent_envs.envs.web import dom
from agent_envs.envs.web.dom import Element

#: The arguments of `DOMSnapshot.captureSnapshot`.
REQUEST = {"computedStyles": ["visibility", "cursor", "overflow-y"]}

_ELEMENT, _TEXT = 1, 3
_CONTROL_TAGS = frozenset({"button", "input", "select", "summary", "textarea"})
_CONTROL_ROLES = frozenset({"button", "checkbox", "link", "menuitem", "option", "radio", "switch", "tab"})
_NEVER_CONTROLS = frozenset({"html", "body", "label", "option", "optgroup"})
_WITHOUT_TEXT = frozenset({"checkbox", "radio"})
_STATES = {"disabled": "disabled", "readonly": "readonly", "multiple": "multiple", "data-has-focus": "focused"}
_ARIA_STATES = ("checked", "disabled", "expanded", "selected")


class LivePage(NamedTuple):
    """A page's model, and the elements that can be acted on in document order."""

    root: Element
    controls: list[Element]


def read_snapshot(snapshot: dict[str, Any]) -> LivePage:
    """The main frame of a snapshot."""
    return _Reader(snapshot).read()


class _Reader:
    def __init__(self, snapshot: dict[str, Any]) -> None:
        # An absent string has the index -1.
        self.strings: list[str] = [*snapshot["strings"], ""]
        document = snapshot["documents"][0]
        self.nodes, layout = document["nodes"], document["layout"]
        self.parents: list[int] = self.nodes["parentIndex"]
        self.values = self._sparse("inputValue") | self._sparse("textValue")
        self.pseudo = self._sparse("pseudoType")
        self.checked, self.selected, self.clickable = (
            set(self.nodes[name]["index"]) for name in ("inputChecked", "optionSelected", "isClickable")
        )
        self.shown: set[int] = set()
        self.pointer: set[int] = set()
        self.collapsed: set[int] = set()
        for node, style, bounds in zip(layout["nodeIndex"], layout["styles"], layout["bounds"], strict=True):
            if style:
                self._note_layout(node, bounds[3], *(self.strings[index] for index in style))

    def _sparse(self, name: str) -> dict[int, str]:
        column = self.nodes[name]
        return {node: self.strings[value] for node, value in zip(column["index"], column["value"], strict=True)}

    def _note_layout(self, node: int, height: float, visibility: str, cursor: str, overflow: str) -> None:
        if cursor == "pointer":
            self.pointer.add(node)
        tag = self._tag(node)
        if height == 0 and (tag == "#text" or overflow != "visible") and tag not in ("html", "body", "#document"):
            self.collapsed.add(node)
        while visibility == "visible" and node >= 0 and node not in self.shown:
            self.shown.add(node)
            node = self.parents[node]

    def _tag(self, node: int) -> str:
        return self.strings[int(self.nodes["nodeName"][node])].lower()

    def read(self) -> LivePage:
        root = dom.add_element(None, "page", 0, {})
        models = {0: root}
        controls = []
        for node, kind in enumerate(self.nodes["nodeType"]):
            parent = models.get(self.parents[node])
            if parent is None or not self._visible(node, parent):
                continue
            if kind == _TEXT:
                dom.add_text(parent, self.strings[self.nodes["nodeValue"][node]])
            elif kind == _ELEMENT:
                words = [self.strings[index] for index in self.nodes["attributes"][node]]
                attributes = dict(zip(words[::2], words[1::2], strict=True))
                models[node] = element = self._element(node, parent, attributes)
                if self._is_control(node, element, attributes):
                    controls.append(element)
        for control in controls:
            # An icon has nothing but its class or id to be known by.
            if control.tag not in _CONTROL_TAGS - {"button"} and not dom.text_of(control):
                control.set("class", control.get("html_class") or control.get("html_id", ""))
        return LivePage(root, controls)

    def _visible(self, node: int, parent: Element) -> bool:
        if node in self.pseudo or node in self.collapsed or parent.tag == "textarea":
            return False
        if parent.tag == "details" and "expanded" not in parent.get("state", ""):
            return self._tag(node) == "summary"
        if parent.tag in ("select", "optgroup"):  # The options of a closed list have no layout.
            return self._tag(node) in ("option", "optgroup")
        return node in self.shown or parent.tag == "option"

    def _element(self, node: int, parent: Element, attributes: dict[str, str]) -> Element:
        element = dom.add_element(parent, self._tag(node), self.nodes["backendNodeId"][node], attributes)
        if self.values.get(node) and attributes.get("type") not in _WITHOUT_TEXT:
            element.set("input_value", dom.storable(self.values[node]))
        if node in self.checked:
            element.set("input_checked", "true")
        if node in self.selected:
            element.set("option_selected", "true")
        states = [state for name, state in _STATES.items() if name in attributes and element.tag != "body"]
        states += [state for state in _ARIA_STATES if attributes.get(f"aria-{state}") == "true"]
        if element.tag == "details":
            states.append("expanded" if "open" in attributes else "collapsed")
        if attributes.get("contenteditable") in ("", "true"):
            states.append("editable")
        if states:
            element.set("state", " ".join(dict.fromkeys(states)))
        return element

    def _is_control(self, node: int, element: Element, attributes: dict[str, str]) -> bool:
        return element.tag not in _NEVER_CONTROLS and (
            element.tag in _CONTROL_TAGS
            or attributes.get("role") in _CONTROL_ROLES
            or node in self.clickable
            or (node in self.pointer and self.parents[node] not in self.pointer)
        )
