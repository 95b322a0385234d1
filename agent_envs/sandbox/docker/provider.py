"""The Docker backend with its options."""

from agent_envs.core.errors import SetupError
from agent_envs.sandbox.docker.backend import DockerSandbox
from agent_envs.sandbox.docker.engine import connect, engine_errors
from agent_envs.sandbox.docker.image import find_image
from agent_envs.sandbox.model import Limits


class DockerProvider:
    name = "docker"

    def __init__(self, image: str | None, runtime: str | None) -> None:
        self._api = connect()
        if runtime:
            with engine_errors("list its runtimes"):
                known = self._api.info()["Runtimes"]
            if runtime not in known:
                raise SetupError(f"Docker has no runtime {runtime!r}. It has: {', '.join(sorted(known))}.")
        self._runtime = runtime
        self._image = find_image(image)

    def open(self, limits: Limits, cwd: str) -> DockerSandbox:
        return DockerSandbox(self._api, self._image, self._runtime, limits, cwd)

    def describe(self) -> dict[str, str]:
        return {"image": self._image, "runtime": self._runtime or "default"}
