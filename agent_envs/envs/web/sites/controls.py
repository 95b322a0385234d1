"""Form controls: how they look, how they are set, and how a task asks for a value."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from agent_envs.envs.web.dom import Element
from agent_envs.envs.web.sites.markup import tag
from agent_envs.envs.web.sites.words import Draw, listed

Kind = Literal["text", "select", "radio", "checkbox"]
ON = "on"
ANY = "Any"
_MOST_RADIOS = 4


class Move(NamedTuple):
    """One action of a solution, on the element whose HTML id is `handle`."""

    operation: Literal["CLICK", "TYPE", "SELECT"]
    handle: str
    value: str = ""


def click(handle: str) -> Move:
    return Move("CLICK", handle)


def same_text(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()


@dataclass(frozen=True)
class Control:
    """A control of one site. The task wants it to end as `wanted`; without a `phrase`, that is how it starts."""

    kind: Kind
    label: str
    options: Sequence[str] = ()
    initial: str = ""
    wanted: str = ""
    phrase: str = ""

    @property
    def name(self) -> str:
        return "-".join(self.label.lower().rstrip("?").split())

    def html(self, values: Mapping[str, str] | None = None) -> Element:
        """The control as it starts, or holding what a form sent."""
        name = self.name
        value = self.initial if values is None else values.get(name, "")
        label = tag("label", self.label, for_=name)
        if self.kind == "text":
            return tag("div", label, tag("input", type="text", id=name, name=name, value=value), class_="field")
        if self.kind == "checkbox":
            box = tag("input", type="checkbox", id=name, name=name, **_flag("checked", value == ON))
            return tag("div", box, label, class_="field")
        if self.kind == "select":
            options = (tag("option", option, **_flag("selected", option == value)) for option in self.options)
            return tag("div", label, tag("select", *options, id=name, name=name), class_="field")
        group = tag("fieldset", tag("legend", self.label))
        for index, option in enumerate(self.options):
            handle, checked = f"{name}-{index}", _flag("checked", option == value)
            button = tag("input", type="radio", id=handle, name=name, value=option, **checked)
            group.append(tag("span", button, tag("label", option, for_=handle)))
        return group

    def move(self) -> Move:
        """The action that gives it the wanted value."""
        if self.kind == "radio":
            return click(f"{self.name}-{self.options.index(self.wanted)}")
        if self.kind == "checkbox":
            return click(self.name)
        return Move("TYPE" if self.kind == "text" else "SELECT", self.name, self.wanted)

    def unasked(self) -> Self:
        """The same control, left out of the task."""
        return replace(self, wanted=self.initial, phrase="")


def _flag(name: str, present: bool) -> dict[str, str]:
    return {name: name} if present else {}


def moves(controls: Iterable[Control]) -> list[Move]:
    return [control.move() for control in controls if control.wanted != control.initial]


def phrases(controls: Iterable[Control]) -> list[str]:
    return [control.phrase for control in controls if control.phrase]


def sent(controls: Iterable[Control], query: Mapping[str, str]) -> dict[str, str]:
    """The controls' values in a request."""
    return {control.name: query.get(control.name, "").strip() for control in controls}


def as_wanted(controls: Iterable[Control], values: Mapping[str, str]) -> bool:
    return all(same_text(values.get(control.name, ""), control.wanted) for control in controls)


class Field(NamedTuple):
    """What a theme may put on a form. `labels` are alternatives, and `phrase` asks for a value."""

    kind: Literal["text", "choice", "switch"]
    labels: str
    phrase: str
    values: Sequence[str] = ()

    def draw(self, draw: Draw) -> Control:
        """A control whose wanted value differs from its first."""
        rng = draw.rng
        label = rng.choice(listed(self.labels))
        if self.kind == "switch":
            initial, wanted = draw.shuffled(("", ON))
            return Control("checkbox", label, (), initial, wanted, self.phrase.split("|")[wanted != ON])
        if self.kind == "text":
            wanted = draw.one(self.values)
            return Control("text", label, (), "", wanted, self.phrase.format(wanted))
        initial, wanted = rng.sample(self.values, 2)
        kind: Kind = "radio" if len(self.values) <= _MOST_RADIOS and rng.random() < 0.3 else "select"
        return Control(kind, label, self.values, initial, wanted, self.phrase.format(wanted))


def text(labels: str, phrase: str, values: Sequence[str]) -> Field:
    return Field("text", labels, phrase, values)


def choice(labels: str, phrase: str, values: str) -> Field:
    return Field("choice", labels, phrase, listed(values))


def switch(labels: str, phrase_on: str, phrase_off: str) -> Field:
    return Field("switch", labels, f"{phrase_on}|{phrase_off}")


def draw_form(draw: Draw, fields: Sequence[Field], asked: int, unasked: int) -> list[Control]:
    """Controls for some of the fields in a random order, of which `asked` must be changed."""
    controls = [field.draw(draw) for field in draw.shuffled(fields)[: asked + unasked]]
    for index, control in enumerate(controls[asked:], asked):
        # A box that is already as asked punishes clicking whatever the task mentions.
        as_asked = asked and control.kind == "checkbox" and draw.rng.random() < draw.by_level(0, 0.1, 0.3, 0.3, 0.3)
        controls[index] = replace(control, initial=control.wanted) if as_asked else control.unasked()
    return draw.shuffled(controls)


def summary(controls: Iterable[Control], values: Mapping[str, str]) -> str:
    """What a form sent, as a page repeats it."""
    return "; ".join(f"{control.label.rstrip('?')}: {values.get(control.name) or 'none'}" for control in controls)
