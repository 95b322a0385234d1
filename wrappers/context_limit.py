"""A token budget for the conversation, and the paper's way of truncating it."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import gymnasium as gym

from agent_envs.core.chat import Message, Reply
from agent_envs.core.env import Info, Step
from agent_envs.core.options import positive
from agent_envs.wrappers.base import TextWrapper, find_wrapper
from agent_envs.wrappers.chat_history import ChatHistory

PAPER_TOKEN_LIMIT = 3500
CONTEXT_LIMIT_EXCEEDED = "context_limit_exceeded"


def count_paper_tokens(text: str) -> int:
    """AgentBench's estimate: a token for each 7 letters of a word, and one for any other non-space character."""
    tokens = 0
    for is_word, characters in groupby(text, str.isalpha):
        run = "".join(characters)
        tokens += -(-len(run) // 7) if is_word else len(run) - run.count(" ") - run.count("\n")
    return tokens


def _message_tokens(message: Message, count_tokens: Callable[[str], int]) -> int:
    calls = (call["function"] for call in message.get("tool_calls", ()))
    return count_tokens(message["content"]) + sum(count_tokens(f"{c['name']} {c['arguments']}") for c in calls)


def truncate_history(
    messages: Sequence[Message],
    max_tokens: int = PAPER_TOKEN_LIMIT,
    count_tokens: Callable[[str], int] = count_paper_tokens,
) -> list[Message]:
    """AgentBench's truncation: the first user message, a notice, and the newest whole exchanges that fit."""
    kept_head = 2 if messages[0]["role"] == "system" else 1
    total = sum(_message_tokens(message, count_tokens) for message in messages[:kept_head])
    start = len(messages)
    while start > kept_head:
        total += _message_tokens(messages[start - 1], count_tokens)
        if total >= max_tokens:
            break
        start -= 1
    while start < len(messages) and messages[start]["role"] in ("user", "tool"):
        start += 1
    head = list(messages[:kept_head])
    if omitted := start - kept_head:
        head[-1] = head[-1] | {"content": f"{head[-1]['content']}\n\n[NOTICE] {omitted} messages are omitted."}
    return [*head, *messages[start:]]


class ContextLimit(TextWrapper):
    """Ends the episode as `context_limit_exceeded` once the conversation outgrows a budget.

    `messages` is what the model should be sent. A `ChatHistory` is added if the environment has none.

    Args:
        env: The environment to wrap.
        max_tokens: The budget.
        count_tokens: Counts one text; by default the paper's estimate, which needs no tokenizer.
        truncate: Drop old exchanges as the paper does and play on; `info["omitted_messages"]` counts them.
    """

    def __init__(
        self,
        env: gym.Env[str, str],
        max_tokens: int = PAPER_TOKEN_LIMIT,
        count_tokens: Callable[[str], int] = count_paper_tokens,
        truncate: bool = False,
    ) -> None:
        history = find_wrapper(env, ChatHistory)
        if history is None:
            env = history = ChatHistory(env)
        super().__init__(env, max_tokens=max_tokens, count_tokens=count_tokens, truncate=truncate)
        self.history = history
        self.max_tokens = positive("max_tokens", max_tokens)
        self.count_tokens = count_tokens
        self.truncate = truncate
        self.messages: list[Message] = []
        self._tokens = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self.messages, self._tokens = [], 0
        self._take_new_messages(info)
        return observation, info

    def step(self, action: str | Reply) -> Step:
        if self._tokens > self.max_tokens:  # The first observation alone was over budget: no model could answer it.
            return self._overflow("", 0.0, {})
        observation, reward, terminated, truncated, info = self.env.step(action)  # type: ignore[arg-type]
        self._take_new_messages(info)
        if self._tokens > self.max_tokens and not (terminated or truncated):
            return self._overflow(observation, float(reward), info)
        return observation, float(reward), terminated, truncated, info

    def _take_new_messages(self, info: Info) -> None:
        whole = self.history.messages
        if self.truncate:
            self.messages = truncate_history(whole, self.max_tokens, self.count_tokens)
            info["omitted_messages"] = len(whole) - len(self.messages)
        else:
            self._tokens += sum(_message_tokens(message, self.count_tokens) for message in whole[len(self.messages) :])
            self.messages = list(whole)

    def _overflow(self, observation: str, reward: float, info: Info) -> Step:
        last_reward, last_info = self.core.stop()
        info |= last_info | {"finish_reason": CONTEXT_LIMIT_EXCEEDED}
        return observation, reward + last_reward, True, False, info
