"""Anthropic's Messages API."""

import json
from typing import Any

from agent_envs.baselines.model import Tools, without_none
from agent_envs.baselines.policy import ContextOverflow
from agent_envs.baselines.remote import RemoteModel
from agent_envs.core.chat import Message, Reply, ToolCall, Usage, call_arguments
from agent_envs.core.text import well_formed

_DEFAULT_MAX_TOKENS = 8192  # The API has no default of its own.
_STOP_REASONS = {"end_turn": "stop", "stop_sequence": "stop", "max_tokens": "length", "tool_use": "tool_calls"}
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class AnthropicPolicy(RemoteModel):
    """Claude. `reasoning_effort` turns adaptive thinking on. See `RemoteModel` for the arguments."""

    provider = "anthropic"
    client_class = "Anthropic"

    @property
    def path(self) -> str:
        """The SDK expects an address without /v1, but servers that speak both APIs publish theirs with it."""
        return "/messages" if (self.base_url or "").rstrip("/").endswith("/v1") else "/v1/messages"

    def request_body(self, messages: list[Message], tools: Tools) -> dict[str, Any]:
        turns: list[dict[str, Any]] = []
        for message in messages:
            if message["role"] != "system":
                role = "assistant" if message["role"] == "assistant" else "user"
                if not turns or turns[-1]["role"] != role:
                    turns.append({"role": role, "content": []})
                turns[-1]["content"] += _blocks(message)
        body = without_none(
            model=self.model,
            max_tokens=self.max_tokens or _DEFAULT_MAX_TOKENS,
            system="\n\n".join(message["content"] for message in messages if message["role"] == "system") or None,
            messages=turns,
            tools=tools and [_tool(tool["function"]) for tool in tools],
            temperature=self.temperature,
        )
        if self.reasoning_effort:
            body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": self.reasoning_effort}}
        return body

    def read_response(self, response: Any) -> Reply:
        blocks, usage, stop = response["content"], response.get("usage") or {}, response.get("stop_reason")
        if stop == "model_context_window_exceeded":
            raise ContextOverflow(f"{self.name} filled its context window while replying.")
        thinking = [block for block in blocks if block["type"] in ("thinking", "redacted_thinking")]
        calls = [
            ToolCall(block["id"], block["name"], json.dumps(block["input"]))
            for block in blocks
            if block["type"] == "tool_use"
        ]
        return Reply(
            text=well_formed("".join(block["text"] for block in blocks if block["type"] == "text")),
            tool_calls=calls,
            usage=Usage(sum(usage.get(name) or 0 for name in _INPUT_COUNTS), usage.get("output_tokens") or 0),
            stop_reason=_STOP_REASONS.get(stop, stop or "stop"),
            reasoning="\n".join(block.get("thinking", "") for block in thinking),
            provider_fields={"thinking_blocks": thinking} if thinking and calls else {},
        )


def _tool(function: dict[str, Any]) -> dict[str, Any]:
    return {"name": function["name"], "description": function["description"], "input_schema": function["parameters"]}


def _blocks(message: Message) -> list[dict[str, Any]]:
    text = message["content"]
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": text}]
    calls = [
        {"type": "tool_use", "id": call["id"], "name": call["function"]["name"], "input": call_arguments(call)}
        for call in message.get("tool_calls", ())
    ]
    if not text.strip():  # The API refuses blank text, and a message with no block.
        text = "" if calls else "(empty)"
    return [*message.get("thinking_blocks", ()), *([{"type": "text", "text": text}] if text else []), *calls]
