"""Carries out moves on a generated site without a browser."""

from urllib.parse import urlencode

from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.sites.controls import ON, Move
from agent_envs.envs.web.sites.site import Site


class Visit:
    """One visitor's state and the HTML page before them."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.state = site.new_state()
        self.html = site.respond("/", self.state)

    def find(self, handle: str) -> Element:
        """The element with this HTML id, or None."""
        return next(iter(self.html.xpath("//*[@id=$handle]", handle=handle)), None)

    def perform(self, move: Move) -> None:
        element = self.find(move.handle)
        if move.operation == "TYPE":
            element.set("value", move.value)
        elif move.operation == "SELECT":
            for option in element:
                _mark(option, "selected", option.text == move.value)
        elif element.tag == "summary":
            _mark(element.getparent(), "open", element.getparent().get("open") is None)
        elif element.get("type") == "checkbox":
            _mark(element, "checked", element.get("checked") is None)
        elif element.get("type") == "radio":
            for button in self.html.xpath("//input[@name=$name]", name=element.get("name")):
                _mark(button, "checked", button is element)
        else:
            self.html = self.site.respond(element.get("href") or _submission(element), self.state)


def _mark(element: Element, flag: str, present: bool) -> None:
    if present:
        element.set(flag, flag)
    else:
        element.attrib.pop(flag, None)


def _submission(button: Element) -> str:
    form = next(button.iterancestors("form"))
    values = {button.get("name"): button.get("value")} if button.get("name") else {}
    for control in form.iter("input", "select"):
        if control.tag == "select":
            values[control.get("name")] = control.findtext("option[@selected]")
        elif control.get("type") not in ("checkbox", "radio") or control.get("checked"):
            values[control.get("name")] = control.get("value", ON if control.get("checked") else "")
    return f"{form.get('action')}?{urlencode(values)}"
