"""Choosing a backend, and saying what this machine can run."""

import sys
from functools import cache
from typing import Protocol

from agent_envs.core.env import Check
from agent_envs.core.errors import BackendError, InputError, SetupError
from agent_envs.sandbox.base import Sandbox
from agent_envs.sandbox.images import DEFAULT_IMAGE, image_folder, is_image_name
from agent_envs.sandbox.model import Limits

BACKENDS = ("auto", "namespace", "docker")
DEFAULT_LIMITS = Limits()


class Provider(Protocol):
    """A backend with its options."""

    name: str

    def open(self, limits: Limits, cwd: str) -> Sandbox: ...

    def describe(self) -> dict[str, str]: ...


def open_sandbox(
    backend: str = "auto",
    *,
    full: bool = False,
    image: str | None = None,
    runtime: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    cwd: str = "/root",
) -> Sandbox:
    """A new sandbox. It is never a plain process: with no backend to be had, this raises SetupError.

    Args:
        backend: "namespace", "docker", or "auto" for the first of them that works.
        full: whether it needs the full image, with a writable /usr, sudo and users.
        image: the name of an image to use instead of the default one.
        runtime: a Docker runtime, such as "runsc".
        limits: what it may use.
        cwd: where the shell starts.
    """
    return _provider(backend, full, image, runtime).open(limits, cwd)


def describe(
    backend: str = "auto", *, full: bool = False, image: str | None = None, runtime: str | None = None
) -> dict[str, str]:
    """The backend and the image that these options give, to be stored with results."""
    provider = _provider(backend, full, image, runtime)
    return {"sandbox": provider.name, **provider.describe()}


def diagnose(
    backend: str = "auto", *, full: bool = False, image: str | None = None, runtime: str | None = None
) -> list[Check]:
    """Start a sandbox with these options, and report for `agent-envs doctor`."""
    name = "sandbox with the full image" if full or image else "sandbox"
    try:
        provider = _provider(backend, full, image, runtime)
        with provider.open(DEFAULT_LIMITS, "/") as sandbox:
            result = sandbox.run("echo ready")
            details = ", ".join([provider.name, *(f"{key}: {value}" for key, value in provider.describe().items())])
    except BackendError as error:
        return [Check(name, False, str(error))]
    if result.output != "ready\n":
        return [Check(name, False, f"bash does not run in it: {result.output} {result.note}")]
    checks = [Check(name, True, details)]
    if full and provider.name == "namespace":
        from agent_envs.sandbox.namespace.host import SUBORDINATE_FIX

        missing = f"Tasks that add users cannot run. {SUBORDINATE_FIX}. Then build or import the image again."
        checks.append(Check("subordinate ids", sandbox.has_users, "available" if sandbox.has_users else missing))
    return checks


def resolve_backend(backend: str) -> str:
    """The backend that a name stands for on this machine. Raises SetupError, with the fix, if it cannot work."""
    if backend not in BACKENDS:
        raise InputError(f"The sandbox backend must be one of {', '.join(BACKENDS)}, not {backend!r}.")
    if backend == "docker":
        return backend
    try:
        _probe_namespaces()
    except SetupError as cause:
        if backend == "namespace":
            raise
        from agent_envs.sandbox.docker.engine import connect

        try:
            connect()
        except SetupError as error:
            raise SetupError(f"No sandbox is available. Fix either of these.\n- {cause}\n- {error}") from error
        return "docker"
    return "namespace"


@cache
def _probe_namespaces() -> None:
    if sys.platform != "linux":
        raise SetupError("Namespace sandboxes need Linux.")
    from agent_envs.sandbox.namespace.backend import NamespaceSandbox

    with NamespaceSandbox(DEFAULT_LIMITS, "/") as sandbox:
        if (result := sandbox.execute(["/bin/bash", "-c", ":"])).exit_code != 0:
            raise SetupError(f"Namespace sandboxes need bash and its libraries in /usr ({result.stderr.strip()}).")


def _provider(backend: str, full: bool, image: str | None, runtime: str | None) -> Provider:
    if runtime and backend == "namespace":
        raise InputError("`runtime` is an option of the docker backend.")
    if backend == "auto" and (runtime or (image and not _is_local_image(image))):
        backend = "docker"
    if resolve_backend(backend) == "docker":
        from agent_envs.sandbox.docker.provider import DockerProvider

        return DockerProvider(image, runtime)
    from agent_envs.sandbox.namespace.provider import NamespaceProvider

    return NamespaceProvider(image or (DEFAULT_IMAGE if full else None))


def _is_local_image(name: str) -> bool:
    return is_image_name(name) and image_folder(name).exists()
