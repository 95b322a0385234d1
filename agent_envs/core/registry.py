"""Registration of text environments with Gymnasium, and look-up of their classes."""

from __future__ import annotations

from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from agent_envs.core.errors import InputError
from agent_envs.core.importing import after_import

if TYPE_CHECKING:
    from agent_envs.core.env import TextEnv

_registered: dict[str, None] = {}


def register(env_id: str, entry_point: str | type[TextEnv[Any]]) -> None:
    """Register a `TextEnv` so that `gym.make` adds the default wrappers and the runner can name it."""
    # Gymnasium takes longer to import than `agent-envs --help` may take in all, so this waits until it is needed.
    after_import("gymnasium", partial(_register_with_gymnasium, env_id, entry_point))
    _registered[env_id] = None


def _register_with_gymnasium(env_id: str, entry_point: object, gymnasium: ModuleType) -> None:
    from gymnasium.envs.registration import WrapperSpec

    gymnasium.register(
        env_id,
        entry_point=entry_point,
        # The base class enforces call order, and the contract suite does the checker's job once, not on every step.
        order_enforce=False,
        disable_env_checker=True,
        additional_wrappers=(
            WrapperSpec("FormatValidation", "agent_envs.wrappers:FormatValidation", {}),
            WrapperSpec("FinishReason", "agent_envs.wrappers:FinishReason", {}),
        ),
    )


def register_aec(env_id: str, entry_point: str) -> None:
    """Register a PettingZoo face. PettingZoo is slow to import and sets environment variables, so this waits for it."""
    after_import("pettingzoo", lambda pettingzoo: pettingzoo.register("aec", env_id, entry_point))


def registered_ids() -> list[str]:
    """Every id that went through `register`, ours first."""
    return list(_registered)


def short_name(env_id: str) -> str:
    """`agentbench/OS-v0` is `OS`."""
    return env_id.rpartition("/")[2].rsplit("-v", 1)[0]


def resolve_id(name: str) -> str:
    """The registered id for a full id, a short name in any case, or Gymnasium's `module:id` form."""
    module, _, name = name.rpartition(":")
    if module:
        try:
            __import__(module)
        except ModuleNotFoundError as error:
            raise InputError(f"Cannot import {module!r} to register {name!r}: {error}") from error
    for env_id in _registered:
        if name.lower() in (env_id.lower(), short_name(env_id).lower()):
            return env_id
    raise InputError(f"There is no environment {name!r}. Choose from: {', '.join(_registered)}")


def env_class(env_id: str) -> type[TextEnv[Any]]:
    """The class behind an id."""
    from gymnasium.envs.registration import load_env_creator, spec

    entry_point = spec(env_id).entry_point
    return cast("type[TextEnv[Any]]", load_env_creator(entry_point) if isinstance(entry_point, str) else entry_point)
