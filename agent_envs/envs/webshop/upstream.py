"""AgentBench v0.2's reply grammar, and its prompt and worked example, read as data."""

import ast
import re

from agent_envs.core.actions import Call
from agent_envs.core.chat import Message
from agent_envs.core.data import agentbench_file
from agent_envs.core.errors import Rejected, SetupError
from agent_envs.core.upstream import syntax_tree
from agent_envs.envs.webshop.visit import SEARCH_ACTION, click_call, search_call

PROMPT_FILE = agentbench_file(
    "src/server/tasks/webshop/__init__.py",
    "e40db39f90a7916a2c6b4235b22050d6801dae14c80d5cbd46f903b86cd08633",
    paper=True,
)

_ACTION_START = re.compile(r"[Aa]ction: *+\n*+ *+(search|click)\[(?=.)")
_ARGUMENT = re.compile(r".[^\]\n]*+")
_ROLES = {"user": "user", "agent": "assistant"}


def read_reply(reply: str) -> Call:
    """The first action in a reply. Its argument ends at the first `]`, which must be on the same line."""
    unclosed_until = 0
    for start in _ACTION_START.finditer(reply):
        if start.end() < unclosed_until or not (argument := _ARGUMENT.match(reply, start.end())):
            continue
        if not reply.startswith("]", argument.end()):
            unclosed_until = argument.end()
        elif "[" in argument[0][:-1]:
            # WebShop splits at the last bracket, finds no action of that name and does nothing.
            return click_call("")
        else:
            return search_call(argument[0]) if start[1] == "search" else click_call(argument[0])
    raise Rejected("invalid_format", "The reply has no action.")


def write_reply(call: Call) -> str:
    """A reply in that grammar, which knows no quoting."""
    (argument,) = call.arguments.values()
    return f"Action: {'search' if call.name == SEARCH_ACTION else 'click'}[{argument}]"


def opening() -> list[Message]:
    """The messages that upstream sends before the first page: those that its source spells out, in order."""
    nodes = list(ast.walk(syntax_tree(PROMPT_FILE)))
    texts = {
        ast.unparse(node.target): node.value.value
        for node in nodes
        if isinstance(node, ast.AnnAssign) and isinstance(node.value, ast.Constant)
    }

    def value(node: ast.expr | None) -> object:
        return texts.get(node.id) if isinstance(node, ast.Name) else getattr(node, "value", None)

    messages = []
    for node in sorted((node for node in nodes if isinstance(node, ast.Dict)), key=lambda node: node.lineno):
        match dict(zip(map(value, node.keys), map(value, node.values), strict=True)):
            case {"role": "user" | "agent" as role, "content": str(content)}:
                messages.append({"role": _ROLES[role], "content": content})
    if not messages:
        raise SetupError(f"{PROMPT_FILE.location} holds no prompt. Delete it so that it is fetched again.")
    return messages
