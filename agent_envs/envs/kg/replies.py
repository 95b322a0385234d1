"""Habits of today's models that are particular to this environment's replies."""

import re

from agent_envs.core.errors import Rejected

_ANSWER_AS_ACTION = re.compile(r"Action[*: ]{1,6}final[ _]answer[* ]{0,3}[:(]", re.IGNORECASE)
_MENTION = re.compile(r"#[0-9]++")
_LEADING_MENTION = re.compile(r"\W*?(?:variable )?#[0-9]++(?![^\w#]*+(?:and |or )?(?:variable )?#)", re.IGNORECASE)


def tidied(reply: str) -> str:
    """Undo Markdown's escaped underscores, and an answer written as an action."""
    return _ANSWER_AS_ACTION.sub("Final Answer: ", reply.replace("\\_", "_"))


def answer_variable(text: str) -> str:
    """The variable in an answer that may have words around it: `#3, the intersection of #1 and #2`."""
    mentions = _MENTION.findall(text)
    if len(set(mentions)) > 1 and not _LEADING_MENTION.match(text[:200]):
        raise Rejected("invalid_format", "The final answer names more than one variable. Give exactly one.")
    return mentions[0] if mentions else text
