"""The reply grammar of AgentBench v0.2, read in linear time."""

import re
from collections.abc import Callable

from agent_envs.core.actions import Call
from agent_envs.core.errors import Rejected
from agent_envs.core.text import excerpt
from agent_envs.envs.kg.tools import FINAL_ANSWER, TOOLS

NO_ACTION = "The reply has no line that starts with 'Action:', and no 'Final Answer: #<number>'."
NO_CALL = "The action line holds no call."
UNCLOSED = "needs its arguments between parentheses."
CANNOT_RUN = "cannot be executed."

_ANSWER = re.compile(r"(?:Find|Final) Answer: #(\d+)")
_ACTION_LINE = re.compile(r"^Action[^:\n]*+:.*", re.MULTILINE)
_CALLED = re.compile(r"(?<!\w)(\w++)\(")
_PARAMETERS = {tool.name: [param.name for param in tool.params] for tool in TOOLS}


def visible_part(reply: str) -> str:
    """What upstream keeps of a reply: nothing after an imagined observation, and no Markdown escapes."""
    return reply.partition("Observation:")[0].replace("\\_", "_")


def read_reply(reply: str, check: Callable[[Call], object]) -> Call:
    """A final answer anywhere, or else the first call on the first action line that `check` accepts."""
    reply = visible_part(reply)
    if answer := _ANSWER.search(reply):
        return Call(FINAL_ANSWER, {"variable": f"#{answer[1]}"})
    line = _ACTION_LINE.search(reply)
    if line is None:
        raise Rejected("invalid_format", NO_ACTION)
    names = _CALLED.findall(line[0])
    if not names:
        raise Rejected("invalid_format", NO_CALL)
    for name in dict.fromkeys(name for name in names if name in _PARAMETERS):
        try:
            return _checked_call(name, line[0], check)
        except Rejected:
            continue
    # None can run, and upstream reports the last.
    return _checked_call(names[-1], line[0], check)


def _checked_call(name: str, line: str, check: Callable[[Call], object]) -> Call:
    start = line.index(f"{name}(") + len(name) + 1
    end = line.find(")", start + 1)
    if end < 0:
        raise Rejected("invalid_format", f"{excerpt(name)} {UNCLOSED}")
    arguments = line[start:end].split(",")
    # Only the space beside a comma is dropped.
    arguments[1:] = [argument.lstrip() for argument in arguments[1:]]
    arguments[:-1] = [argument.rstrip() for argument in arguments[:-1]]
    try:
        if name not in _PARAMETERS:
            raise Rejected("invalid_action", "There is no such tool.")
        if len(arguments) != len(_PARAMETERS[name]):
            raise Rejected("invalid_action", f"Its arguments are: {', '.join(_PARAMETERS[name])}.")
        call = Call(name, dict(zip(_PARAMETERS[name], arguments, strict=True)))
        check(call)
    except Rejected as rejection:
        echo = f"{excerpt(name)}({excerpt(', '.join(arguments), 500)})"
        raise Rejected(rejection.kind, f"{echo} {CANNOT_RUN} {rejection.reason}") from None
    return call
