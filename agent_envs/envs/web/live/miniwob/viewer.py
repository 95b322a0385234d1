"""Runs a reference script against what the agent has seen."""

import re
from collections.abc import Callable, Iterator, Sequence

from agent_envs.core.actions import Call
from agent_envs.core.errors import NoReference
from agent_envs.envs.web.dom import Element, text_of
from agent_envs.envs.web.live.screen import Screen, operation

Calls = Iterator[Call]


class Viewer:
    """The task's words and the current screen. A script that yields a call is resumed with the screen after it."""

    def __init__(self, goal: str, screen: Screen) -> None:
        self.goal = goal
        self.screen = screen

    def words(self, pattern: str) -> tuple[str, ...]:
        """The groups of a pattern in the task."""
        return next(re.finditer(pattern, self.goal)).groups()

    @property
    def quoted(self) -> list[str]:
        return re.findall(r'"(.*?)"', self.goal)

    @property
    def numbers(self) -> list[int]:
        return [int(number) for number in re.findall(r"-?\d+", self.goal)]

    def find(self, path: str, **variables: str) -> list[Element]:
        """The visible elements at an XPath, in which `#name` tests an element's HTML id and `~name` a class."""
        path = re.sub(r"#([\w-]+)", r"@html_id='\1'", path)
        path = re.sub(r"~([\w-]+)", r"contains(concat(' ', @html_class, ' '), ' \1 ')", path)
        return list(self.screen.root.xpath(path, **variables))

    def text(self, path: str, **variables: str) -> str:
        return text_of(self.find(path, **variables)[0])

    def named(self, text: str) -> list[Element]:
        """The controls with exactly this text, innermost last."""
        return [control for control in self.screen.numbers if text_of(control) == text]

    @property
    def fields(self) -> list[Element]:
        return [control for control in self.screen.numbers if operation(control) == "type"]

    def click(self, target: Element | str) -> Call:
        """Click the control that holds an element, or the one with a text."""
        element = self.named(target)[-1] if isinstance(target, str) else target
        control = next(one for one in (element, *element.iterancestors()) if one in self.screen.numbers)
        return Call("click", {"id": self.screen.numbers[control]})

    def type(self, field: Element, text: object) -> Call:
        return Call("type", {"id": self.screen.numbers[field], "text": str(text)})

    def select(self, option: str) -> Call:
        return Call("select", {"id": self.screen.numbers[self.find("//select")[0]], "option": option})

    def submit(self) -> Call:
        """Click the page's last button."""
        return self.click(self.find("//button")[-1])

    def fill(self, *texts: object) -> Calls:
        """Type into the page's fields in order, and submit."""
        for index, text in enumerate(texts):
            yield self.type(self.fields[index], text)
        yield self.submit()


Script = Callable[[Viewer], Calls]


def next_call(script: Script, goal: str, screens: Sequence[Screen]) -> Call:
    """The script's call after it has been shown these screens, one for each call that it made before."""
    viewer = Viewer(goal, screens[0])
    try:
        calls = script(viewer)
        for viewer.screen in screens:
            call = next(calls)
    except (LookupError, StopIteration, RuntimeError, ValueError) as error:
        raise NoReference("The episode has left the reference solution's path.") from error
    return call
