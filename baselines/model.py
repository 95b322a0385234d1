"""What all language model policies share: sampling settings and tools."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

from agent_envs.baselines.policy import Policy
from agent_envs.core.chat import ChatFunction, Message, Reply
from agent_envs.core.env import TextEnv
from agent_envs.core.errors import InputError
from agent_envs.core.options import positive

#: OpenAI-style tool schemas, or None in the text protocol.
Tools = list[dict[str, Any]] | None


class ModelPolicy(Policy):
    """A language model. A setting left as None is not sent, so the model's own default applies.

    Args:
        model: The model's name.
        temperature: The sampling temperature.
        max_tokens: The longest reply, reasoning included.
        reasoning_effort: For reasoning models, such as `"low"`.
        extra_body: More fields for each request.
    """

    provider: ClassVar[str]

    def __init__(
        self,
        model: str,
        *,
        temperature: float | None = None,
        max_tokens: int | None = None,
        reasoning_effort: str | None = None,
        extra_body: Mapping[str, Any] | None = None,
    ) -> None:
        if not model:
            raise InputError(f"Name a model: {self.provider}:MODEL.")
        if temperature is not None and not (isinstance(temperature, int | float) and temperature >= 0):
            raise InputError(f"temperature must be a number of at least 0, not {temperature!r}.")
        if not isinstance(extra_body, Mapping | None):
            raise InputError(f"extra_body must be a JSON object, not {extra_body!r}.")
        self.model = model
        self.name = f"{self.provider}:{model}"
        self.temperature = temperature
        self.max_tokens = positive("max_tokens", max_tokens)
        self.reasoning_effort = reasoning_effort
        self.extra_body = dict(extra_body or {})

    @property
    def settings(self) -> dict[str, Any]:
        return without_none(
            temperature=self.temperature,
            max_tokens=self.max_tokens,
            reasoning_effort=self.reasoning_effort,
            extra_body=self.extra_body or None,
        )

    def bind(self, env: TextEnv[Any]) -> ChatFunction:
        return partial(self, tools=env.tools) if env.protocol == "tools" else self

    def __call__(self, messages: list[Message], tools: Tools = None) -> Reply:
        raise NotImplementedError


def without_none(**fields: Any) -> dict[str, Any]:
    """The fields that have a value."""
    return {name: value for name, value in fields.items() if value is not None}
