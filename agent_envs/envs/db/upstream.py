"""The paper's reply grammar and prompt."""

import re
from collections.abc import Sequence
from typing import Any

from agent_envs.core import upstream
from agent_envs.core.chat import Message
from agent_envs.core.data import agentbench_file
from agent_envs.core.errors import Rejected
from agent_envs.envs.db.grading import literal

PROMPT_FILE = agentbench_file(
    "src/server/tasks/dbbench/__init__.py",
    "8b7b78cc7e5ae04897110083da3be1e17e5cb4b61b9caf14200fad27936df4e8",
    paper=True,
)
_ANSWER = re.compile(r"\nFinal Answer:(.*)")


def statement(reply: str) -> str | None:
    """The statement of a reply that asks for an operation."""
    if not reply.partition("Action: ")[2].startswith("Operation\n"):
        return None
    sql, closed, _ = reply.partition("```sql\n")[2].partition("\n```")
    if not closed:
        raise Rejected("invalid_format", "An operation needs a ```sql block, with each fence on a line of its own.")
    return sql.strip().replace("\n", " ")


def answers(reply: str) -> list[Any] | None:
    """The final answers, read as a literal where upstream evaluates them."""
    if not (found := _ANSWER.search(reply)):
        return None
    try:
        return list(literal(found[1]))
    except (ValueError, TypeError):
        return [found[1]]


def messages(task_text: str, chat: Sequence[Message]) -> list[Message]:
    return [
        {"role": "user", "content": upstream.literal(PROMPT_FILE, "big_prompt")},
        {"role": "assistant", "content": "Ok."},
        {"role": "user", "content": task_text},
        *chat[1:],
    ]
