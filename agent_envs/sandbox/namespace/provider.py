"""The namespace backend with its options."""

from agent_envs.sandbox.model import Limits
from agent_envs.sandbox.namespace import host
from agent_envs.sandbox.namespace.backend import NamespaceSandbox
from agent_envs.sandbox.namespace.image import find_image


class NamespaceProvider:
    name = "namespace"

    def __init__(self, image: str | None) -> None:
        self._image = find_image(image) if image else None

    def open(self, limits: Limits, cwd: str) -> NamespaceSandbox:
        return NamespaceSandbox(limits, cwd, self._image.root if self._image else None)

    def describe(self) -> dict[str, str]:
        return {
            "image": f"sha256:{self._image.sha256}" if self._image else "the host's /usr",
            "memory_limit": "cgroup" if host.cgroup_parent() else "watchdog",
        }
