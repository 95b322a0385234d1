"""Wrappers for any `TextEnv`. `gym.make` applies `FormatValidation` and `FinishReason`."""

from agent_envs.wrappers.challenge import Challenge
from agent_envs.wrappers.chat_history import ChatHistory
from agent_envs.wrappers.context_limit import ContextLimit, count_paper_tokens, truncate_history
from agent_envs.wrappers.correction import Correction
from agent_envs.wrappers.finish_reason import FinishReason
from agent_envs.wrappers.format_validation import FormatValidation

__all__ = [
    "Challenge",
    "ChatHistory",
    "ContextLimit",
    "Correction",
    "FinishReason",
    "FormatValidation",
    "count_paper_tokens",
    "truncate_history",
]
