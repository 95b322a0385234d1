"""Policies and model clients. Any callable from chat messages to a string is a policy too."""

from agent_envs.baselines.anthropic_chat import AnthropicPolicy
from agent_envs.baselines.local_model import TransformersPolicy
from agent_envs.baselines.model import ModelPolicy
from agent_envs.baselines.openai_chat import OpenAIPolicy
from agent_envs.baselines.policy import ContextOverflow, Policy, PolicyError, bind, policy_settings
from agent_envs.baselines.prompting import ActOnly, FewShot, Prompting, ReAct
from agent_envs.baselines.scripted import OraclePolicy, RandomPolicy
from agent_envs.baselines.specs import make_policy
from agent_envs.core.chat import Message, Reply, ToolCall, Usage

__all__ = [
    "ActOnly",
    "AnthropicPolicy",
    "ContextOverflow",
    "FewShot",
    "Message",
    "ModelPolicy",
    "OpenAIPolicy",
    "OraclePolicy",
    "Policy",
    "PolicyError",
    "Prompting",
    "RandomPolicy",
    "ReAct",
    "Reply",
    "ToolCall",
    "TransformersPolicy",
    "Usage",
    "bind",
    "make_policy",
    "policy_settings",
]
