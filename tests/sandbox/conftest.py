import pytest

import sandbox_support
from agent_envs.sandbox import Limits, open_sandbox


@pytest.fixture(scope="module")
def docker_api():
    """An engine whose default image is the full one."""
    from agent_envs.sandbox.docker.image import install_image

    with sandbox_support.rootfs().open("rb") as tarball, sandbox_support.docker_engine() as api:
        install_image(tarball, "default")
        yield api


@pytest.fixture
def options(request, monkeypatch):
    """The arguments of `open_sandbox` for the kind of sandbox that the test names."""
    kind = request.param
    if kind == "docker":
        request.getfixturevalue("docker_api")
        return {"backend": "docker"}
    if kind == "image":
        monkeypatch.setenv("AGENT_ENVS_CACHE", str(sandbox_support.full_image_cache()))
    if kind == "watchdog":
        monkeypatch.setenv("AGENT_ENVS_CGROUP", "")
    return {"backend": "namespace", "full": kind == "image"}


@pytest.fixture
def make(options):
    """Opens sandboxes with the given limits, and closes them afterwards."""
    opened = []

    def make(**limits):
        opened.append(open_sandbox(**options, limits=Limits(**{"seconds": 60, **limits})))
        return opened[-1]

    yield make
    for sandbox in opened:
        sandbox.close()


@pytest.fixture
def box(make):
    return make()
