"""Policies by name, as the command line and trial files write them."""

import pkgutil
import re
from typing import Any

from agent_envs.baselines.anthropic_chat import AnthropicPolicy
from agent_envs.baselines.local_model import TransformersPolicy
from agent_envs.baselines.openai_chat import OpenAIPolicy
from agent_envs.baselines.policy import Policy
from agent_envs.baselines.scripted import OraclePolicy, RandomPolicy
from agent_envs.core.chat import ChatFunction
from agent_envs.core.errors import InputError
from agent_envs.core.secrets import redact

_SCRIPTED: dict[str, type[Policy]] = {"oracle": OraclePolicy, "random": RandomPolicy}
_REMOTE = {"openai": OpenAIPolicy, "anthropic": AnthropicPolicy}
_MODEL_AT_URL = re.compile(r"(.*?)@((?:https?://|[\w.-]+:[0-9]+(?=/|$)).*)")
_FORMS = "oracle, random, openai:MODEL[@URL], anthropic:MODEL[@URL], transformers:MODEL or package.module:name"


def make_policy(spec: str, base_url: str | None = None, **sampling: Any) -> Policy | ChatFunction:
    """The policy that `spec` names. `base_url` and `sampling` (see `ModelPolicy`) apply to models only."""
    if spec in _SCRIPTED:
        return _SCRIPTED[spec]()
    kind, colon, name = spec.partition(":")
    if not colon:
        raise InputError(f"There is no policy {spec!r}. Write {_FORMS}.")
    if kind in _REMOTE:
        located = _MODEL_AT_URL.fullmatch(name)
        model, url = located.groups() if located else (name, base_url)
        return _REMOTE[kind](model, url, **sampling)
    if kind == "transformers":
        return TransformersPolicy(name, **sampling)
    try:
        found = pkgutil.resolve_name(spec)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(redact(f"Cannot load the policy {spec!r}: {error}. Write {_FORMS}.")) from error
    policy = found() if isinstance(found, type) else found
    if not (isinstance(policy, Policy) or callable(policy)):
        raise InputError(f"{spec} is a {type(policy).__name__}; a policy is a callable or a Policy.")
    return policy  # type: ignore[no-any-return]
