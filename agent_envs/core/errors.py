"""The exceptions that users catch, and the one that rejects a reply."""

import importlib
from types import ModuleType
from typing import Literal

RejectionKind = Literal["invalid_format", "invalid_action"]


class AgentEnvsError(Exception):
    """Base of every error whose message is written for the user."""


class InputError(AgentEnvsError, ValueError):
    """An option or a file that the user gave is wrong."""


class BackendError(AgentEnvsError, RuntimeError):
    """A fault of the library or of a backend. The episode has no score, and `reset` works afterwards."""


class SetupError(BackendError):
    """This machine lacks something (data, a package, a program), so trying again cannot help."""


class PolicySetupError(SetupError):
    """A model's key, name or address is wrong, so every episode would fail."""


class UnplayableTask(AgentEnvsError):
    """An official task cannot be set up at all."""


class NoReference(AgentEnvsError):
    """The task has no reference solution."""


class Rejected(Exception):
    """Raised by a parser or by `act` to refuse a reply. The agent reads `reason`; `fatal` also ends the episode."""

    def __init__(self, kind: RejectionKind, reason: str, *, fatal: bool = False) -> None:
        super().__init__(reason)
        self.kind = kind
        self.reason = reason
        self.fatal = fatal


def require(module: str, extra: str | None = None) -> ModuleType:
    """Import an optional dependency, or raise with the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        extra = extra or module.partition(".")[0]
        raise SetupError(
            f"The package {module} cannot be imported ({error}). Install it with: pip install 'agent-envs[{extra}]'"
        ) from error
