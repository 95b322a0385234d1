"""What the agent sees of a page: its text, and a number for each control."""

from agent_envs.envs.web import dom
from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.live.snapshot import LivePage
from agent_envs.envs.web.pruning import prune
from agent_envs.envs.web.rendering import FULL, render

_UNTYPABLE = frozenset({"button", "checkbox", "file", "image", "radio", "reset", "submit"})


class Screen:
    """One observation.

    `known` holds the numbers given out so far, and is added to. A control keeps its number and no number is reused,
    so one that is out of date can never hit something else.
    """

    def __init__(self, page: LivePage, document: int, known: dict[tuple[int, str], int]) -> None:
        self.root = page.root
        self.numbers = {
            control: known.setdefault((document, control.get(dom.NODE_ID)), len(known)) for control in page.controls
        }
        self.controls = {number: control for control, number in self.numbers.items()}

    @property
    def text(self) -> str:
        return render(prune(self.root, self.numbers, set(self.root.iter())), FULL)


def operation(control: Element) -> str:
    """The action that a control is made for."""
    if control.tag == "select":
        return "select"
    is_field = control.tag == "textarea" or (control.tag == "input" and control.get("type") not in _UNTYPABLE)
    return "type" if is_field or "editable" in control.get("state", "") else "click"
