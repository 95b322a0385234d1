"""Images for the Docker backend."""

import io
import json
import sys
from pathlib import Path
from typing import IO

from agent_envs.core.data import cache_dir
from agent_envs.core.errors import BackendError, InputError, SetupError, require
from agent_envs.sandbox.docker.container import Container
from agent_envs.sandbox.docker.engine import connect, engine_errors
from agent_envs.sandbox.images import DEFAULT_IMAGE, PACKAGES, checked_name, is_image_name
from agent_envs.sandbox.model import Limits

REPOSITORY = "agent-envs-os"


def find_image(name: str | None) -> str:
    """The id of one of our images, or of any other on the engine. The default one is built when first needed."""
    name = name or DEFAULT_IMAGE
    if found := (is_image_name(name) and _image_id(f"{REPOSITORY}:{name}")) or _image_id(name):
        return found
    if name != DEFAULT_IMAGE:
        raise SetupError(
            f"Docker has no image {name!r}. Get it with `docker pull`, or make it with `agent-envs image build --name`."
        )
    from filelock import FileLock

    cache_dir().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_dir() / "docker-image.lock"):
        return _image_id(f"{REPOSITORY}:{name}") or _image_id(build_image(name, None))


def build_image(name: str, base: str | None) -> str:
    """Build our Dockerfile, with its progress on stderr, and return the tag."""
    tag = f"{REPOSITORY}:{checked_name(name)}"
    dockerfile = io.BytesIO(Path(__file__).with_name("Dockerfile").read_bytes())
    arguments = {"PACKAGES": " ".join(PACKAGES)} | ({"BASE": base} if base else {})
    print(f"Building the Docker image {tag}. This takes a few minutes, once.", file=sys.stderr)
    with engine_errors("build the image"):
        for event in connect().build(
            fileobj=dockerfile, tag=tag, buildargs=arguments, forcerm=True, rm=True, decode=True
        ):
            if "error" in event:
                raise SetupError(
                    f"Docker could not build {tag}: {event['error']}. "
                    "With no network, use `agent-envs image import --backend docker ROOTFS.tar`."
                )
            print(event.get("stream", ""), end="", file=sys.stderr)
    return tag


def install_image(tarball: IO[bytes], name: str) -> str:
    """Import an open tarball and return its tag. An earlier image keeps the tag unless bash runs in this one."""
    api, tag = connect(), f"{REPOSITORY}:{checked_name(name)}"
    with engine_errors("import the tarball"):
        try:
            outcome = json.loads(api.import_image_from_data(tarball).splitlines()[-1])
        except require("docker").errors.APIError as error:
            outcome = {"error": error.explanation}
        if "error" in outcome:
            raise InputError(f"This is not a usable root file system tarball: {outcome['error']}")
        image = outcome["status"]
        try:
            Container(api, image, None, Limits()).remove()
        except BackendError as error:
            api.remove_image(image, force=True)
            raise InputError(
                f"This is not a usable root file system tarball: /bin/bash does not run. {error}"
            ) from error
        api.tag(image, REPOSITORY, name, force=True)
    return tag


def _image_id(reference: str) -> str:
    with engine_errors(f"look up the image {reference!r}"):
        try:
            return str(connect().inspect_image(reference)["Id"])
        except require("docker").errors.NotFound:
            return ""
