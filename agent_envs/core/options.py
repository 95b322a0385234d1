"""Checks on the options that users pass."""

import inspect
from collections.abc import Collection
from typing import TypeVar

from agent_envs.core.errors import InputError

T = TypeVar("T")


def one_of(name: str, value: T, choices: Collection[object]) -> T:
    """`value`, if it is among `choices`."""
    if not any(value == choice for choice in choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def positive(name: str, value: T) -> T:
    """`value`, if it is a positive integer or None."""
    if value is not None and (isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < 1):
        raise InputError(f"{name} must be a positive integer, not {value!r}.")
    return value


def option_names(cls: type) -> tuple[str, ...]:
    """The keyword options of a class whose constructors pass `**options` up."""
    constructors = (vars(base)["__init__"] for base in cls.__mro__[:-1] if "__init__" in vars(base))
    names = (
        parameter.name
        for constructor in constructors
        for parameter in list(inspect.signature(constructor).parameters.values())[1:]
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    )
    return tuple(dict.fromkeys(names))
