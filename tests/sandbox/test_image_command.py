"""`agent-envs image`, for the namespace backend."""

import gzip
import io
import lzma
import os
import tarfile

import pytest
from typer.testing import CliRunner

from agent_envs.cli.image import app
from agent_envs.core.errors import InputError, SetupError
from agent_envs.sandbox import describe, open_sandbox
from sandbox_support import minimal_rootfs


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("AGENT_ENVS_CACHE", str(tmp_path / "cache"))


def image(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--backend", "namespace"], catch_exceptions=False)


def saved(folder, data):
    (folder / "rootfs").write_bytes(data)
    return folder / "rootfs"


@pytest.mark.parametrize(
    "compress", [bytes, lambda data: gzip.compress(data, 1), lambda data: lzma.compress(data, preset=0)]
)
def test_import(tmp_path, compress):
    assert "Imported" in image("import", saved(tmp_path, compress(minimal_rootfs())), "--name", "tiny").output
    for _ in range(2):
        with open_sandbox(image="tiny") as box:
            assert box.run("echo /bin/*; : >/bin/new").output == "/bin/bash /bin/chown\n"


def test_a_failed_import_keeps_the_old_image(tmp_path):
    image("import", saved(tmp_path, minimal_rootfs()))
    before = describe(full=True)
    for data in [b"", b"not a tarball" * 100, bytes(10240), minimal_rootfs()[:100_000]]:
        with pytest.raises(InputError, match="not a usable root file system"):
            image("import", saved(tmp_path, data))
    with pytest.raises(InputError, match="not a file"):
        image("import", tmp_path / "absent")
    assert describe(full=True) == before
    assert len(os.listdir(tmp_path / "cache/images/.default")) == 1


def test_a_tarball_cannot_write_outside_its_folder(tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    outside.chmod(0o777)
    data = io.BytesIO(minimal_rootfs())
    with tarfile.open(fileobj=data, mode="a") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        for member in [tarfile.TarInfo(f"{outside}/a"), link, tarfile.TarInfo("link/b"), tarfile.TarInfo("../c")]:
            archive.addfile(member)
    image("import", saved(tmp_path, data.getvalue()))
    assert os.listdir(outside) == []
    with open_sandbox(full=True) as box:
        assert box.read(f"{outside}/b") == box.read("/c") == b""


def test_build_installs_what_mmdebstrap_writes(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SetupError, match="apt-get install mmdebstrap"):
        image("build")
    stand_in = tmp_path / "mmdebstrap"
    stand_in.write_text(f'#!/bin/sh\necho "$@" >{tmp_path}/arguments; /bin/cat {saved(tmp_path, minimal_rootfs())}')
    stand_in.chmod(0o755)
    image("build", "--suite", "trixie")
    assert {"--mode=unshare", "trixie"} <= set((tmp_path / "arguments").read_text().split())
    assert describe(full=True)["image"].startswith("sha256:")
    stand_in.write_text("#!/bin/sh\nexit 1")
    with pytest.raises(SetupError, match="mmdebstrap failed"):
        image("build")
