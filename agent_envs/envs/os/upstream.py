"""The paper's reply grammar, and its prompts, which are read as data from upstream's file."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_envs.core.actions import Call
from agent_envs.core.chat import Message
from agent_envs.core.data import agentbench_file
from agent_envs.core.errors import Rejected, SetupError
from agent_envs.core.upstream import literal, syntax_tree
from agent_envs.envs.os.shell import ANSWER, BASH, CUT_NOTICE, FINISH, NO_OUTPUT, OUTPUT_HEADING

PROMPT_FILE = agentbench_file(
    "src/server/tasks/os_interaction/task.py",
    "3f00c2819d01e1c292661c5d54ba15bce26864490f98b203711cb3f50d151077",
    paper=True,
)

_ACT = re.compile(r"Act:\s*(.+)")
_OPENING_FENCE, _CLOSING_FENCE = "```bash\n", "\n```"


def read_reply(reply: str) -> Call:
    """The last usable `Act:` line of a reply."""
    for line in reversed(_ACT.findall(reply)):
        keyword = line[:6].lower()
        if keyword.startswith("bash"):
            return Call(BASH, {"script": "\n\n".join(_bash_blocks(reply))})
        if keyword == "finish":
            return Call(FINISH, {})
        if keyword == "answer" and "(" in line and ")" in line:
            return Call(ANSWER, {"answer": line[line.find("(") + 1 : line.rfind(")")]})
    raise Rejected("invalid_action", "The reply has no line that starts with Act: and names an action.")


def _bash_blocks(reply: str) -> Iterator[str]:
    position = 0
    while (opening := reply.find(_OPENING_FENCE, position)) >= 0:
        start = opening + len(_OPENING_FENCE)
        if (end := reply.find(_CLOSING_FENCE, start)) < 0:
            return
        yield reply[start:end]
        position = end + len(_CLOSING_FENCE)


class _Wording(NamedTuple):
    rules: str
    before_example: str
    before_task: str
    output_heading: str
    no_output: str
    cut_notice: str


def _wording() -> _Wording:
    """Upstream writes these strings in place, so each is found by the expression that it stands in."""
    found: dict[str, str] = {}

    def keep_longest(name: str, text: str) -> None:
        found[name] = max(found.get(name, ""), text, key=len)

    for node in ast.walk(syntax_tree(PROMPT_FILE)):
        match node:
            case ast.Call(ast.Attribute(attr="inject"), [ast.Dict(values=[_, ast.Constant(str(text))])]):
                keep_longest("rules", text)
            case ast.BinOp(ast.Constant(str(text)), ast.Add(), ast.Subscript(ast.Subscript(ast.Name("ONE_SHOT")))):
                found["before_example"] = text
            case ast.BinOp(ast.Constant(str(text)), ast.Add(), ast.Attribute(attr="description")):
                keep_longest("before_task", text)
            case ast.IfExp(ast.Name("result"), ast.BinOp(ast.Constant(str(heading))), ast.Constant(str(empty))):
                found.update(output_heading=heading, no_output=empty)
            case ast.BinOp(ast.Subscript(ast.Name("result")), ast.Add(), ast.Constant(str(text))):
                found["cut_notice"] = text
    if len(found) < len(_Wording._fields):
        raise SetupError(f"{PROMPT_FILE.location} is not upstream's file. Delete it so that it is fetched again.")
    return _Wording(**found)


def upstream_messages(description: str, messages: Sequence[Message]) -> list[Message]:
    """The rules, the worked example and the task, then the episode with upstream's words around each output."""
    wording = _wording()
    question, *example = literal(PROMPT_FILE, "ONE_SHOT")
    return [
        {"role": "user", "content": wording.rules + wording.before_example + question["content"]},
        *({"role": "user" if turn["role"] == "user" else "assistant", "content": turn["content"]} for turn in example),
        {"role": "user", "content": wording.before_task + description},
        *(_reworded(message, wording) if message["role"] == "user" else message for message in messages[1:]),
    ]


def _reworded(message: Message, wording: _Wording) -> Message:
    text = message["content"]
    if text.startswith(NO_OUTPUT):
        text = wording.no_output + text.removeprefix(NO_OUTPUT)
    elif text.startswith(OUTPUT_HEADING):
        text = wording.output_heading + text.removeprefix(OUTPUT_HEADING).replace(CUT_NOTICE, wording.cut_notice)
    return message | {"content": text}
