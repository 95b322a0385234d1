"""Tells apart callables that share a name, such as two lambdas, or one class with different arguments."""

import dis
import hashlib
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType
from typing import Any

from agent_envs.core.secrets import redact_settings

_DEEPEST = 6


def fingerprint(function: object) -> str:
    """A hash of a callable's own code and of the plain values that it was made with, equal in every process.

    Whatever changes while it plays, such as a counter or a list, is left out, so that it can resume its run.
    """
    return hashlib.sha256(ascii(redact_settings(_describe(function, _DEEPEST))).encode()).hexdigest()[:12]


def _describe(value: Any, depth: int) -> Any:
    if isinstance(value, str | int | float | PurePath):
        return str(value)
    if not depth:
        return None
    if isinstance(value, tuple):
        return [_describe(item, depth - 1) for item in value]
    if not callable(value):
        return None
    return {name: _describe(part, depth - 1) for name, part in _parts(value).items()}


def _parts(value: Any) -> Mapping[str, Any]:
    if isinstance(value, partial):
        return {"()": (value.func, value.args), **value.keywords}
    if inspect.ismethod(value):
        return {"()": value.__func__, **_arguments(value.__self__)}
    if isinstance(value, FunctionType):
        return {"()": (_text(value.__code__), value.__defaults__), **(value.__kwdefaults__ or {}), **_captured(value)}
    call = type(value).__call__
    return {"()": call if inspect.isfunction(call) else type(value).__qualname__, **_arguments(value)}


def _arguments(instance: object) -> dict[str, Any]:
    """The attributes that are named like the constructor's parameters."""
    constructor = type(instance).__init__
    names = list(inspect.signature(constructor).parameters)[1:] if inspect.isfunction(constructor) else []
    return {name: getattr(instance, name, getattr(instance, f"_{name}", None)) for name in names}


def _captured(function: FunctionType) -> dict[str, Any]:
    steps = (step for code in _nested(function.__code__) for step in dis.get_instructions(code))
    rebound = {step.argval for step in steps if step.opname == "STORE_DEREF"}
    captured = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            if name not in rebound:
                captured[name] = cell.cell_contents
    return captured


def _text(code: CodeType) -> str:
    """The source, which is the same in every version of Python. Lambdas may share a line, so they give bytecode."""
    if code.co_name != "<lambda>":
        with suppress(OSError):
            return inspect.getsource(code)
    steps = (step for part in _nested(code) for step in dis.get_instructions(part))
    return repr([(step.opname, _operand(step.argval)) for step in steps])


def _operand(value: object) -> object:
    if isinstance(value, frozenset):  # Its order depends on the hash seed.
        return sorted(map(repr, value))
    return None if isinstance(value, CodeType) else value


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
