"""The full image, an ordinary user and a Docker engine, for tests."""

import io
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

from filelock import FileLock

from agent_envs.core.data import fingerprint
from agent_envs.core.errors import SetupError
from support import unavailable

ROOTFS = Path("/var/tmp/agent-envs-tests/rootfs.tar")


def rootfs():
    """The tarball of the full image."""
    if not ROOTFS.exists() or os.geteuid() != 0:
        unavailable("needs root, and the root file system that .ci/setup/sandbox.sh builds")
    return ROOTFS


def full_image_cache():
    """A value for AGENT_ENVS_CACHE that holds the full image. It is unpacked once and kept between runs."""
    from agent_envs.sandbox.namespace.image import install_image

    folder = ROOTFS.with_name(f"cache-{fingerprint([rootfs()])}")
    with FileLock(f"{folder}.lock"), mock.patch.dict(os.environ, AGENT_ENVS_CACHE=str(folder)):
        if not (folder / "images/default").exists():
            with ROOTFS.open("rb") as tarball:
                install_image(tarball, "default")
    return folder


@cache
def minimal_rootfs():
    """The bytes of a tarball with only this machine's bash and chown."""
    programs = ["/bin/bash", "/bin/chown"]
    libraries = re.findall(r"(/\S+) \(", subprocess.check_output(["ldd", *programs], text=True))
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", dereference=True) as archive:
        for path in sorted({*programs, *libraries}):
            archive.add(path)
    return data.getvalue()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


@contextmanager
def docker_engine():
    """Start an engine with its own socket and folders, in namespaces of its own, and point DOCKER_HOST at it."""
    from agent_envs.sandbox.docker.engine import connect

    if os.geteuid() != 0 or not shutil.which("dockerd"):
        unavailable("needs root and dockerd (Debian's docker.io)")

    def answers():
        assert engine.poll() is None, (folder / "log").read_text()
        try:
            return connect()
        except SetupError:
            return None

    folder = Path(tempfile.mkdtemp(prefix="dockerd-"))
    host = f"unix://{folder}/socket"
    (folder / "daemon.json").write_text("{}")
    # A private /run keeps it from finding, or disturbing, the machine's own containerd, and holds its data.
    command = ["unshare", "--net", "--mount", "sh", "-c", 'mount -t tmpfs tmpfs /run && exec "$@"', "sh"]
    command += ["dockerd", "--host", host, "--bridge=none", "--iptables=false", "--ip6tables=false"]
    command += ["--data-root=/run/data", f"--config-file={folder}/daemon.json"]
    with (folder / "log").open("w") as log, mock.patch.dict(os.environ, DOCKER_HOST=host):
        engine = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            yield wait_until(answers)
        finally:
            engine.terminate()
            engine.wait()
            shutil.rmtree(folder, ignore_errors=True)
