"""Chat messages, model replies, and calling any policy from synchronous code."""

import inspect
import json
import os
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from agent_envs.core.errors import BackendError, PolicySetupError

T = TypeVar("T")
_one_loop = threading.Lock()

#: An OpenAI-style chat message: `role`, `content`, and for tools `tool_calls` or `tool_call_id`.
Message = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A native tool call. `arguments` is the JSON text as the model wrote it, valid or not."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens that one reply used. Output tokens include reasoning."""

    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Reply:
    """A policy's full answer. `stop_reason` is `"length"` when the token limit cut it."""

    text: str = ""
    tool_calls: Sequence[ToolCall] = ()
    usage: Usage = Usage()
    stop_reason: str = "stop"
    reasoning: str = ""
    token_ids: Sequence[int] | None = None
    logprobs: Sequence[float] | None = None
    #: Fields that the provider needs back in later turns, such as signed thinking blocks.
    provider_fields: dict[str, Any] = field(default_factory=dict)

    @property
    def action(self) -> str:
        """The text to pass to `step`."""
        if not self.tool_calls:
            return self.text
        return json.dumps([{"name": call.name, "arguments": call.arguments} for call in self.tool_calls])

    @property
    def message(self) -> Message:
        """The reply as an assistant message."""
        message: Message = {"role": "assistant", "content": self.text, **self.provider_fields}
        if self.reasoning:
            message["reasoning"] = self.reasoning
        if self.tool_calls:
            message["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in self.tool_calls
            ]
        return message


#: Any callable, sync or async, from chat messages to a reply.
ChatFunction = Callable[[list[Message]], str | Reply | Awaitable[str | Reply]]


def as_reply(answer: object) -> Reply:
    """What a policy returned, as a `Reply`."""
    if isinstance(answer, str):
        return Reply(answer)
    if isinstance(answer, Reply):
        return answer
    raise TypeError(f"A policy must return a str or a Reply, not {type(answer).__name__}.")


def call_arguments(call: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of an item of a message's `tool_calls`; empty if the model did not write a JSON object."""
    try:
        arguments = json.loads(call["function"]["arguments"])
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def policy_name(policy: object) -> str:
    """How results name a policy."""
    name = getattr(policy, "name", None)
    if isinstance(name, str):
        return name
    named: Any = policy if hasattr(policy, "__qualname__") else type(policy)
    return f"{named.__module__}:{named.__qualname__}"


@cache
def _background_loop(pid: int) -> Any:
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="agent-envs-policies", daemon=True).start()
    return loop


def wait_for(awaitable: Awaitable[T]) -> T:
    """Await from synchronous code, also when the calling thread already runs an event loop."""
    import asyncio

    async def result() -> T:
        return await awaitable

    with _one_loop:  # Objects such as semaphores and clients stay tied to the loop that first used them.
        loop = _background_loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(result(), loop).result()


def call_policy(policy: ChatFunction, messages: list[Message]) -> Reply:
    """Call a sync or async policy, and wait for its reply."""
    answer = policy(messages)
    return as_reply(wait_for(answer) if inspect.isawaitable(answer) else answer)


def ask(policy: ChatFunction, messages: list[Message], seat: str) -> Reply:
    """Call the policy that fills another seat, such as a host. Its failure is never the agent's."""
    try:
        return call_policy(policy, messages)
    except Exception as error:
        kind = PolicySetupError if isinstance(error, PolicySetupError) else BackendError
        raise kind(f"The {seat} ({policy_name(policy)}) failed: {error}") from error
