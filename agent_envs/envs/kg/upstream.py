"""AgentBench v0.2's own prompt, worked example and error messages, read from its source as data."""

import ast
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from agent_envs.core.chat import Message
from agent_envs.core.data import agentbench_file
from agent_envs.core.errors import SetupError
from agent_envs.core.upstream import literal, syntax_tree
from agent_envs.envs.kg import paper

PROMPT_FILE = agentbench_file(
    "src/server/tasks/knowledgegraph/task.py",
    "07a933e79425681a8cedeb7b2577b34fc5db91c652ad394f2addcc96dcb7655c",
    paper=True,
)


class _Wording(NamedTuple):
    """The literal pieces of each message, in the order of upstream's source."""

    acknowledgement: list[str]
    question: list[str]
    unknown_variable: list[str]
    no_call: list[str]
    cannot_run: list[str]
    cannot_intersect: list[str]
    unclosed: list[str]
    no_action: list[str]


def upstream_messages(task_text: str, messages: Sequence[Message]) -> list[Message]:
    """The chat as upstream would hold it. The first message is replaced by its opening."""
    wording = _wording(syntax_tree(PROMPT_FILE))
    texts = [literal(PROMPT_FILE, "INSTRUCTIONS"), wording.acknowledgement[0], *literal(PROMPT_FILE, "ONE_SHOT")]
    texts.append(wording.question[0] + task_text.removeprefix("Question: "))
    chat = [{"role": ("user", "assistant")[index % 2], "content": text} for index, text in enumerate(texts)]
    for message in messages[1:]:
        text = message["content"] or ""
        text = paper.visible_part(text) if message["role"] == "assistant" else _observation(text, wording)
        chat.append(message | {"content": text})
    return chat


def _observation(text: str, wording: _Wording) -> str:
    if not text.startswith("Rejected: "):
        return text
    reason = text.removeprefix("Rejected: ").partition("\n")[0]
    echo, cannot_run, _ = reason.partition(f") {paper.CANNOT_RUN}")
    if cannot_run:
        return echo + (wording.cannot_intersect if echo.startswith("intersection(") else wording.cannot_run)[-1]
    if reason.endswith(paper.UNCLOSED):
        return reason.partition(" ")[0].join(wording.unclosed)
    if reason.startswith("'#"):
        return wording.unknown_variable[0]
    return {paper.NO_ACTION: wording.no_action[0], paper.NO_CALL: wording.no_call[0]}.get(reason, text)


@lru_cache(maxsize=1)
def _wording(tree: ast.Module) -> _Wording:
    values: list[ast.expr] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Dict):
            entries = zip(node.keys, node.values, strict=True)
            values += [value for key, value in entries if isinstance(key, ast.Constant) and key.value == "content"]
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "execution_message":
            values.append(node.value)
    found = [pieces for value in sorted(values, key=lambda value: value.lineno) if (pieces := _pieces(value))]
    if len(found) != len(_Wording._fields):
        raise SetupError(f"{PROMPT_FILE.location} is not upstream's file. Delete it so that it is fetched again.")
    return _Wording(*found)


def _pieces(node: ast.expr) -> list[str]:
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.BinOp(left, _, right):
            return _pieces(left) + _pieces(right)
        case ast.JoinedStr(parts):
            return [text for part in parts for text in _pieces(part)]
    return []
