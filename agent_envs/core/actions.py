"""Action declarations: the one source of parsers, format help and tool schemas."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from agent_envs.core.errors import Rejected
from agent_envs.core.text import excerpt, well_formed

_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_KIND_NAMES = {"string": "text", "integer": "an integer", "array": "a list of strings", "json": "a JSON value"}


class Call(NamedTuple):
    """One action with checked arguments, whichever protocol it came in."""

    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Param:
    """An argument of an action. `array` is a list of strings; `json` is any value, left unchecked."""

    name: str
    description: str
    kind: Literal["string", "integer", "array", "json"] = "string"
    required: bool = True
    choices: tuple[str, ...] = ()

    @property
    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = {} if self.kind == "json" else {"type": self.kind}
        if self.kind == "array":
            schema["items"] = {"type": "string"}
        if self.choices:
            schema["enum"] = list(self.choices)
        return schema | {"description": self.description}

    def convert(self, value: Any) -> Any:
        """The value as the declared kind. Models mix up `5` and `"5"`, and `"a"` and `["a"]`."""
        if self.kind == "string":
            text = self._text(value)
            return self._choice(text) if self.choices else text
        if self.kind == "integer":
            text = self._text(value).strip()
            if not _INTEGER.fullmatch(text):
                raise self._wrong_kind()
            return int(text)
        if self.kind == "array":
            return [self._text(item) for item in _as_list(value)]
        return value

    def _text(self, value: Any) -> str:
        if isinstance(value, str):
            return well_formed(value)
        if isinstance(value, int | float):
            return json.dumps(value)
        raise self._wrong_kind()

    def _choice(self, text: str) -> str:
        wanted = text.strip().lower()
        for choice in self.choices:
            if choice.lower() == wanted:
                return choice
        choices = ", ".join(self.choices)
        raise Rejected("invalid_action", f"{self.name} must be one of {choices}, not {excerpt(text)!r}.")

    def _wrong_kind(self) -> Rejected:
        return Rejected("invalid_format", f"{self.name} must be {_KIND_NAMES[self.kind]}.")


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value, parse_float=str)
        except (ValueError, RecursionError):
            raise Rejected("invalid_format", 'Write the list as JSON, such as ["first", "second"].') from None
    return value if isinstance(value, list) else [value]


class Syntax:
    """How one action is written in the text protocol.

    A syntax with a `label` reads what follows `label:` (and its `keyword`, if it has one). A syntax with no label
    reads the whole reply, and is tried only when the reply has no labelled action.
    """

    label: str = ""
    keyword: str = ""

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        """Every set of raw arguments in `text`, a part of `reply`. Raise `Rejected` if the action is malformed."""
        raise NotImplementedError

    def write(self, arguments: Mapping[str, Any]) -> str:
        """A reply that `read` turns back into these arguments."""
        raise NotImplementedError

    def template(self, params: Sequence[Param]) -> str:
        """The form shown in format help."""
        return self.write({param.name: f"<{param.name}>" for param in params})


@dataclass(frozen=True, slots=True)
class Action:
    """Something an agent can do. A `final` action hands in the agent's work."""

    name: str
    description: str
    syntax: Syntax
    params: tuple[Param, ...] = ()
    final: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        """The action as an OpenAI-style function tool."""
        parameters = {
            "type": "object",
            "properties": {param.name: param.schema for param in self.params},
            "required": [param.name for param in self.params if param.required],
            "additionalProperties": False,
        }
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}

    def bind(self, raw: Mapping[str, Any]) -> Call:
        """Check raw arguments against the declaration. Optional ones that are absent or null are left out."""
        arguments = {}
        for param in self.params:
            value = raw.get(param.name)
            if value is not None:
                arguments[param.name] = param.convert(value)
            elif param.required:
                raise Rejected("invalid_format", f"{self.name} needs the argument {param.name}.")
        if len(raw) > len(arguments):
            known = [param.name for param in self.params]
            for name in raw:
                if name not in known:
                    takes = ", ".join(known) or "none"
                    raise Rejected(
                        "invalid_format", f"{self.name} has no argument {excerpt(name)!r}; it takes {takes}."
                    )
        return Call(self.name, arguments)
