"""The tools protocol: an action is the JSON text of a function call, or of a list of them."""

import json
import re
from collections.abc import Sequence
from typing import Any

from agent_envs.core.actions import Action, Call
from agent_envs.core.errors import Rejected
from agent_envs.core.text import excerpt, without_reasoning

_SHAPE = '{"name": "<tool>", "arguments": {...}}'
_CALL_START = re.compile(r'(?:\[\s*+)?\{\s*+"(?:name|arguments|function|type|id)"\s*+:')
_decode = json.JSONDecoder(strict=False).raw_decode  # Models put raw newlines in scripts.


class ToolGrammar:
    """Reads and writes tool calls for a set of declared actions."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self.actions = {action.name: action for action in actions}
        self.help = f"Reply with a tool call: {_SHAPE}. The tools are:\n" + "\n".join(map(_signature, actions))

    def write(self, call: Call) -> str:
        """The reply that makes this call."""
        return json.dumps({"name": call.name, "arguments": call.arguments}, ensure_ascii=False)

    def split(self, reply: str) -> list[Any]:
        """The calls in a reply, still unchecked, so that those before a bad one can run."""
        try:
            value, end = _decode(reply)
            if end == len(reply) and value and isinstance(value, dict | list):
                return value if isinstance(value, list) else [value]
        except (ValueError, RecursionError):
            pass
        reply = without_reasoning(reply)
        calls: list[Any] = []
        position = max(reply.find("<tool_call>"), 0)
        while start := _CALL_START.search(reply, position):
            try:
                value, position = _decode(reply, start.start())
            except (ValueError, RecursionError) as error:
                raise Rejected("invalid_format", f"The tool call is not valid JSON: {excerpt(error)}.") from None
            calls += value if isinstance(value, list) else [value]
        if not calls:
            raise Rejected("invalid_format", "The reply has no tool call.")
        return calls

    def bind(self, raw: Any) -> Call:
        """Check one item from `split`."""
        if isinstance(raw, dict) and isinstance(raw.get("function"), dict):
            raw = raw["function"]
        if not isinstance(raw, dict) or not isinstance(raw.get("name"), str):
            raise Rejected("invalid_format", f"A tool call has the form {_SHAPE}.")
        action = self.actions.get(raw["name"])
        if action is None:
            raise Rejected("invalid_action", f"There is no tool {excerpt(raw['name'])!r}.")
        arguments = raw.get("arguments") or raw.get("parameters") or {}
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments, strict=False)
            except (ValueError, RecursionError):
                raise Rejected("invalid_format", f"The arguments of {action.name} are not valid JSON.") from None
        if not isinstance(arguments, dict):
            raise Rejected("invalid_format", f"The arguments of {action.name} must be a JSON object.")
        return action.bind(arguments)


def _signature(action: Action) -> str:
    params = (
        f"{param.name}{'' if param.required else '?'}: {' | '.join(param.choices) or param.kind}"
        for param in action.params
    )
    return f"- {action.name}({', '.join(params)}): {action.description}"
