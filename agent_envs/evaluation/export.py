"""Stored episodes as records for other tools."""

import json
import os
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from agent_envs.core.chat import Message, call_arguments
from agent_envs.core.errors import InputError
from agent_envs.core.options import one_of
from agent_envs.core.text import well_formed
from agent_envs.evaluation.episode import Episode
from agent_envs.evaluation.store import Store

FORMATS = ("jsonl", "sft", "sft-tools")


def export_records(
    folder: str | os.PathLike[str], format: str = "jsonl", min_score: float | None = None, store: str | None = None
) -> Iterator[dict[str, Any]]:
    """One record for each episode.

    `jsonl` has every stored field. `sft` has `messages`, as TRL's `SFTTrainer` takes them, of the episodes that
    were solved, or that reach `min_score`. `sft-tools` also turns the calls that a policy wrote as JSON text, as
    the oracle does, into native tool calls.
    """
    one_of("format", format, FORMATS)
    with Store(folder, store) as results:
        tools = {env_id: env.settings.get("tools") for env_id, env in results.environments.items()}
        if format == "sft-tools" and not all(tools.values()):
            raise InputError("sft-tools needs a run that was played with --set protocol=tools.")
        for episode in results.episodes():
            if min_score is not None and (episode.score is None or episode.score < min_score):
                continue
            if format == "jsonl":
                yield {field.name: getattr(episode, field.name) for field in fields(Episode)}
            elif (episode.success or min_score is not None) and (messages := _training_messages(episode.messages)):
                if format == "sft-tools":
                    messages = _with_native_calls(messages)
                native = any("tool_calls" in message for message in messages) and tools[episode.env_id]
                yield {"messages": messages} | ({"tools": tools[episode.env_id]} if native else {})


def _training_messages(messages: list[Message]) -> list[Message]:
    """Up to the last reply, because nothing is learnt from the closing observation."""
    end = max((place for place, message in enumerate(messages, 1) if message["role"] == "assistant"), default=0)
    return [_training_message(message) for message in messages[:end]]


def _training_message(message: Message) -> Message:
    result = {"role": message["role"], "content": well_formed(message["content"])}
    if "tool_calls" in message:  # Chat templates take arguments as an object, not as JSON text.
        result["tool_calls"] = [
            {"type": "function", "function": {"name": call["function"]["name"], "arguments": call_arguments(call)}}
            for call in message["tool_calls"]
        ]
    return result


def _with_native_calls(messages: list[Message]) -> list[Message]:
    result: list[Message] = []
    for message in messages:
        if message["role"] == "assistant" and "tool_calls" not in message and (call := _lone_call(message["content"])):
            message = {"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": call}]}
        elif message["role"] == "user" and result and "tool_calls" in result[-1]:
            message = message | {"role": "tool"}
        result.append(message)
    return result


def _lone_call(reply: str) -> dict[str, Any] | None:
    """The call, if the reply is one call and nothing else."""
    try:
        call = json.loads(reply)
    except (ValueError, RecursionError):
        return None
    match call:
        case {"name": str(name), "arguments": dict(arguments)}:
            return {"name": name, "arguments": arguments}
    return None
