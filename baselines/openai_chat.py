"""Any server that speaks OpenAI's chat completions."""

import json
from typing import Any
from urllib.parse import urlsplit

from agent_envs.baselines.model import Tools, without_none
from agent_envs.baselines.policy import PolicyError
from agent_envs.baselines.remote import RemoteModel
from agent_envs.core.chat import Message, Reply, ToolCall, Usage, call_arguments
from agent_envs.core.text import well_formed

#: Reasoning that some servers need back alongside the tool calls that it led to.
_ECHOED = ("reasoning_content", "reasoning_details")
_SENT = ("role", "content", "tool_call_id", *_ECHOED)
#: With these OpenRouter, vLLM and DeepSeek answer 200, although the text is not all that the model would have said.
_SERVER_FAULTS = ("error", "abort", "insufficient_system_resource")


class OpenAIPolicy(RemoteModel):
    """OpenAI, vLLM, SGLang, llama.cpp, `transformers serve` and the like. See `RemoteModel` for the arguments."""

    provider = "openai"
    path = "/chat/completions"
    client_class = "OpenAI"

    def request_body(self, messages: list[Message], tools: Tools) -> dict[str, Any]:
        # OpenAI's reasoning models refuse `max_tokens`, and many other servers ignore its successor.
        host = urlsplit(self.base_url or "https://api.openai.com").hostname or ""
        limit = "max_completion_tokens" if host.endswith((".openai.com", ".azure.com")) else "max_tokens"
        return without_none(
            model=self.model,
            messages=[_outgoing(message) for message in messages],
            tools=tools,
            temperature=self.temperature,
            reasoning_effort=self.reasoning_effort,
            **{limit: self.max_tokens},
        )

    def read_response(self, response: Any) -> Reply:
        choice = response["choices"][0]
        if (ending := choice.get("finish_reason")) in _SERVER_FAULTS:
            raise PolicyError(f"The server of {self.name} broke off its reply ({ending}).")
        message, usage = choice["message"], response.get("usage") or {}
        content = message.get("content") or message.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        calls = [_tool_call(call, number) for number, call in enumerate(message.get("tool_calls") or ())]
        tokens = (choice.get("logprobs") or {}).get("content")
        return Reply(
            text=well_formed(content),
            tool_calls=calls,
            usage=Usage(usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0),
            stop_reason=ending or "stop",
            reasoning=message.get("reasoning_content") or message.get("reasoning") or "",
            token_ids=choice.get("token_ids"),
            logprobs=[token["logprob"] for token in tokens] if tokens else None,
            provider_fields={name: message[name] for name in _ECHOED if calls and message.get(name)},
        )


def _tool_call(call: dict[str, Any], number: int) -> ToolCall:
    arguments = call["function"].get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(call.get("id") or f"call_{number}", well_formed(call["function"]["name"] or ""), well_formed(text))


def _outgoing(message: Message) -> Message:
    sent = {name: message[name] for name in _SENT if name in message}
    if "tool_calls" in message:
        # Servers parse earlier calls to fill their chat template, and refuse the request if one is broken JSON.
        sent["tool_calls"] = [
            call if call_arguments(call) else call | {"function": call["function"] | {"arguments": "{}"}}
            for call in message["tool_calls"]
        ]
    return sent
