"""Root file systems for the namespace backend, kept unpacked in the cache.

An image's name is a link to a folder that is complete before the link appears.
"""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO, NamedTuple

from agent_envs.core.errors import InputError, SetupError
from agent_envs.sandbox.images import DEFAULT_IMAGE, PACKAGES, checked_name, image_folder
from agent_envs.sandbox.namespace import host
from agent_envs.sandbox.namespace.client import launcher_command
from agent_envs.sandbox.namespace.launcher.ids import IdMap

DEFAULT_SUITE = "bookworm"


class Image(NamedTuple):
    root: Path
    sha256: str


def find_image(name: str) -> Image:
    folder = image_folder(name).resolve()
    option = "" if name == DEFAULT_IMAGE else f" --name {name}"
    fix = f"Run `agent-envs image build{option}`, or `agent-envs image import ROOTFS.tar{option}`."
    try:
        record = json.loads((folder / "image.json").read_text())
    except FileNotFoundError:
        raise SetupError(f"The OS image {name!r} is not in {folder.parent}. {fix}") from None
    except (OSError, ValueError) as error:
        raise SetupError(f"The OS image {name!r} cannot be read ({error}). Each user needs their own. {fix}") from error
    if record["ids"] != repr(host.id_map(many=True)):
        raise SetupError(f"The OS image {name!r} was made for another user or another range of ids. {fix}")
    return Image(folder / "root", record["sha256"])


def build_image(name: str, suite: str, mirror: str | None) -> Path:
    """Build a Debian root file system, and install it as the image `name`."""
    checked_name(name)  # A bad name should fail before the long part.
    with tempfile.TemporaryFile() as tarball:
        write_debian(tarball, suite, mirror)
        tarball.seek(0)
        return install_image(tarball, name)


def write_debian(tarball: IO[bytes], suite: str = DEFAULT_SUITE, mirror: str | None = None) -> None:
    """Write the tarball of a Debian system with the tasks' packages, using mmdebstrap."""
    if not shutil.which("mmdebstrap"):
        raise SetupError(
            "Building an image needs mmdebstrap: sudo apt-get install mmdebstrap uidmap debian-archive-keyring. "
            "Elsewhere, use `agent-envs image import` on a root file system tarball."
        )
    if os.geteuid() != 0 and not host.has_users(host.id_map(many=True)):
        raise SetupError(f"Building an image needs subordinate ids. {host.SUBORDINATE_FIX}")
    command = ["mmdebstrap", "--mode=unshare", "--variant=minbase", "--format=tar", f"--include={','.join(PACKAGES)}"]
    command += ['--customize-hook=: > "$1/etc/resolv.conf"', "--", suite, "-", *([mirror] if mirror else [])]
    # It works under other ids, which may not enter a private TMPDIR or working folder.
    environment = {key: value for key, value in os.environ.items() if key != "TMPDIR"}
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=tarball, cwd="/", env=environment).returncode:
        raise SetupError("mmdebstrap failed; its messages are above. Outside Debian it needs debian-archive-keyring.")


def install_image(tarball: IO[bytes], name: str) -> Path:
    """Unpack an open tarball as the image `name`. An earlier image of that name stays until this has succeeded."""
    from filelock import FileLock

    link = image_folder(name)
    versions = link.with_name(f".{name}")
    ids = host.id_map(many=True)
    # Private, since an image holds programs that are setuid to this user.
    versions.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(link.with_name(f".{name}.lock")):
        folder = Path(tempfile.mkdtemp(dir=versions))
        try:
            digest = hashlib.file_digest(tarball, "sha256").hexdigest()  # type: ignore[call-overload]
            os.lseek(tarball.fileno(), 0, os.SEEK_SET)
            if failure := _unpack(folder / "root", ids, tarball):
                raise InputError(f"This is not a usable root file system tarball (plain, gzip, bzip2 or xz): {failure}")
            (folder / "image.json").write_text(json.dumps({"sha256": digest, "ids": repr(ids)}))
            (folder / "link").symlink_to(folder.relative_to(link.parent))
            (folder / "link").replace(link)
        finally:
            for version in versions.iterdir():
                if version.resolve() != link.resolve():
                    _remove(version, ids)
    return link


def _unpack(root: Path, ids: IdMap, tarball: IO[bytes] | None) -> str:
    """Empty `root` and fill it from the tarball, if any. Returns what went wrong."""
    root.mkdir(exist_ok=True)
    command = launcher_command("unpack", str(root), ids.users, ids.groups, tarball is not None)
    done = subprocess.run(
        command, stdin=tarball or subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    return (done.stderr.strip() or f"exit status {done.returncode}") if done.returncode else ""


def _remove(version: Path, ids: IdMap) -> None:
    _unpack(version / "root", ids, None)
    shutil.rmtree(version, ignore_errors=True)
