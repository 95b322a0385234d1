"""The first message that AgentBench v0.2 sends to a player, built from its own file."""

import ast
from collections.abc import Sequence

from agent_envs.core.chat import Message
from agent_envs.core.data import agentbench_file
from agent_envs.core.errors import SetupError
from agent_envs.core.upstream import syntax_tree
from agent_envs.envs.lateral.wording import Wording

TASK_FILE = agentbench_file(
    "src/server/tasks/ltp/task.py", "d9128ebc077b1c5d742437cebe0067ad3e428c296549f02f38169c2361b92055", paper=True
)


def upstream_chat(story: str, wording: Wording, messages: Sequence[Message]) -> list[Message]:
    """The episode with upstream's opening and notices, which are English for either workbook."""
    notices = {
        wording.keep_asking: _returned_text("solver_hint_invalid", story),
        wording.in_story: _returned_text("solver_hint_appeared_in_story", story),
    }
    later = (
        message | {"content": notices.get(message["content"], message["content"])}
        if message["role"] == "user"
        else message
        for message in messages[1:]
    )
    return [{"role": "user", "content": _returned_text("solver_instruction", story)}, *later]


def _returned_text(method: str, story: str) -> str:
    """The string that a method of the English prompter would return."""
    for node in syntax_tree(TASK_FILE).body:
        if isinstance(node, ast.ClassDef) and node.name == "ENPrompter":
            for member in node.body:
                match member:
                    case ast.FunctionDef(name=name, body=[ast.Return(value=ast.expr() as value)]) if name == method:
                        return _text(value, story)
    raise _not_upstream()


def _text(node: ast.expr, story: str) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(_text(part, story) for part in parts)
        case ast.FormattedValue(value=ast.Name(id="story")):
            return story
        case ast.FormattedValue(value=ast.Call(func=ast.Attribute(attr=method))):
            return _returned_text(method, story)
    raise _not_upstream()


def _not_upstream() -> SetupError:
    return SetupError(f"{TASK_FILE.location} is not upstream's file. Delete it so that it is fetched again.")
