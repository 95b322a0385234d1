"""Components, their effects on shared slots, and the changes that can be made to them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Cleanup = Literal["restore", "reset", "throw"]


class Op(NamedTuple):
    """One step of an effect. A `write` is undone from memory; the others are arithmetic, undone by their inverse."""

    kind: str
    slot: str
    value: int = 0
    other: str = ""


def write(slot: str, value: int) -> Op:
    """`slot = value`"""
    return Op("write", slot, value)


def add(slot: str, value: int) -> Op:
    """`slot += value`"""
    return Op("add", slot, value)


def scale(slot: str, value: int) -> Op:
    """`slot *= value`"""
    return Op("scale", slot, value)


def shear(slot: str, value: int, other: str) -> Op:
    """`slot += value * other`"""
    return Op("shear", slot, value, other)


def swap(slot: str, other: str) -> Op:
    """Exchange two slots."""
    return Op("swap", slot, 0, other)


class Component(NamedTuple):
    """A plugin. It runs while every service that it `requires` is provided by a running component.

    Attributes:
        cleanup: `restore` undoes the effect, `reset` writes the slots' defaults, and `throw` does nothing.
        fires: The name of an irreversible external action that the cleanup performs, unless it throws.
        replaces: Makes this a spare, which is loaded only when it replaces the component of that name.
        fails: It throws on starting, before it has done anything.
    """

    name: str
    requires: tuple[str, ...] = ()
    provides: tuple[str, ...] = ()
    effect: tuple[Op, ...] = ()
    cleanup: Cleanup = "restore"
    fires: str = ""
    replaces: str = ""
    fails: bool = False

    def apply(self, values: dict[str, int], modulus: int) -> dict[str, int]:
        """Perform the effect on `values`. Returns what the component remembers."""
        remembered = {op.slot: values[op.slot] for op in self.effect}
        for kind, slot, value, other in self.effect:
            if kind == "write":
                values[slot] = value
            elif kind == "add":
                values[slot] = (values[slot] + value) % modulus
            elif kind == "scale":
                values[slot] = values[slot] * value % modulus
            elif kind == "shear":
                values[slot] = (values[slot] + value * values[other]) % modulus
            else:
                values[slot], values[other] = values[other], values[slot]
        return remembered

    def undo(self, values: dict[str, int], modulus: int, remembered: Mapping[str, int]) -> None:
        """Reverse the effect on `values`, last step first."""
        for kind, slot, value, other in self.effect[::-1]:
            if kind == "write":
                values[slot] = remembered[slot]
            elif kind == "add":
                values[slot] = (values[slot] - value) % modulus
            elif kind == "scale":
                values[slot] = values[slot] * pow(value, -1, modulus) % modulus
            elif kind == "shear":
                values[slot] = (values[slot] - value * values[other]) % modulus
            else:
                values[slot], values[other] = values[other], values[slot]


class Change(NamedTuple):
    """Something done to one running component. It reaches everything that depends on that component."""

    verb: str
    name: str
    spare: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def dispose(name: str) -> Change:
    """Stop a component and its dependents for good."""
    return Change("dispose", name)


def restart(name: str) -> Change:
    """Stop a component and its dependents, then start them again."""
    return Change("restart", name)


def replace(name: str, spare: str) -> Change:
    """Dispose of a component and load its spare. Dependents whose services return start again."""
    return Change("replace", name, spare)
