"""The actions, and the reading of their arguments."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from agent_envs.core.actions import Action, Call, Param
from agent_envs.core.errors import Rejected
from agent_envs.core.syntax import Command
from agent_envs.core.text import excerpt
from agent_envs.envs.cordis.components import Change

_WORD = re.compile(r"""[^\s,;()\[\]"'`]+""")
_MAX_WORDS = 5000
_ARITY = {"dispose": 1, "restart": 1, "replace": 2}
_FILLERS = ("with", "then", "and", "->", "→")
_PLAN_EXAMPLE = "dispose a, restart b, replace c d"
_PLUGIN = Param("plugin", "The name of a running plugin")


class _NameCommand(Command):
    """A command whose brackets and quotes may be left out, as they are in a plan: `Action: replace a b`."""

    def read(self, text: str, reply: str, params: Sequence[Param]) -> list[dict[str, Any]]:
        line = text.partition("\n")[0].strip(" \t*`:.")
        if params and line and not line.startswith(("(", "[")):
            text = f"({', '.join(read_words([line]))})"
        (arguments,) = super().read(text, reply, params)
        return [{name: value if '"' in value else value.strip("[]") for name, value in arguments.items()}]


def _action(name: str, description: str, *params: Param, final: bool = False) -> Action:
    return Action(name, description, _NameCommand("Action", name), params, final)


ACTIONS = (
    _action(
        "inspect",
        "Look at one or more slots, plugins or irreversible actions. Each name uses one inspection.",
        Param("names", "Names of slots, plugins or irreversible actions", "array"),
    ),
    _action(
        "what_if",
        f"Try changes and then the commit on a copy, and learn how many goal slots miss. A plan reads: {_PLAN_EXAMPLE}."
        " It may be empty.",
        Param("plan", 'Changes in order, such as "dispose a" or "replace c d"', "array", required=False),
    ),
    _action("dispose", "Stop a plugin and its dependents for good.", _PLUGIN),
    _action("restart", "Stop a plugin and its dependents, then start them again.", _PLUGIN),
    _action(
        "replace",
        "Dispose of a plugin and load one of its spares. Dependents start again if their services return.",
        _PLUGIN,
        Param("spare", "The name of a spare for that plugin"),
    ),
    _action("commit", "Make the requested change and finish.", final=True),
    _action("refuse", "Finish by stating that the goal cannot be guaranteed within the budget.", final=True),
)


def read_words(items: Iterable[str]) -> list[str]:
    """The words of a list, whether it came as items or as one string, with or without quotes and brackets."""
    words = [word[0] for word in islice(_WORD.finditer(" ".join(items)), _MAX_WORDS + 1)]
    if len(words) > _MAX_WORDS:
        raise Rejected("invalid_action", "That list is longer than any budget.")
    return [word for word in words if word.lower() not in _FILLERS]


def read_plan(items: Iterable[str]) -> list[Change]:
    """The changes in the argument of `what_if`."""
    words = read_words(items)
    if words and words[-1].lower() == "commit":
        words.pop()
    plan = []
    remaining = iter(words)
    for word in remaining:
        verb = word.lower()
        names = list(islice(remaining, _ARITY.get(verb, 0)))
        if len(names) != _ARITY.get(verb):
            raise Rejected("invalid_format", f"Cannot read the plan at {excerpt(word)!r}. Write it as: {_PLAN_EXAMPLE}")
        plan.append(Change(verb, *names))
    return plan


def change_call(change: Change) -> Call:
    """The call that makes a change."""
    return Call(change.verb, {"plugin": change.name} | ({"spare": change.spare} if change.spare else {}))
