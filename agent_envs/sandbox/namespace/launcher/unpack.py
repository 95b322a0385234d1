"""Unpacking and removing images as the sandbox's root, who alone may own and delete their files."""

import bz2  # noqa: F401
import gzip  # noqa: F401
import lzma
import os
import shutil
import signal
import sys
import tarfile
import zlib
from collections.abc import Iterator

from . import linux
from .ids import IdMap, Ranges, become_root, fork_mapped

_MOUNT_POINTS = ("/dev", "/proc")


def main(folder: str, users: Ranges, groups: Ranges, fill: bool) -> None:
    """Empty the folder and, with `fill`, unpack the tarball on stdin into it."""
    linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.geteuid() == 0:
        os.chown(folder, users[0][1], groups[0][1])
    if pid := fork_mapped(linux.NEW_USER, IdMap(users, groups)):
        sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    # From here no path or link in the tarball leads out. That is why its decompressors are imported above.
    os.chroot(folder)
    os.chdir("/")
    sys.path.clear()
    become_root()
    os.umask(0o022)
    try:
        for name in os.listdir("/"):
            _remove(name)
        if fill:
            _extract(sum(count for _, _, count in users))
    except (OSError, EOFError, KeyError, tarfile.TarError, lzma.LZMAError, zlib.error) as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)


def _extract(id_count: int) -> None:
    def members(archive: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
        for member in archive:
            if not member.isdev():
                member.uid, member.gid = (number if number < id_count else 0 for number in (member.uid, member.gid))
                yield member

    with tarfile.open(fileobj=sys.stdin.buffer) as archive:
        archive.extraction_filter = lambda member, _: member  # Keep owners, modes and absolute links.
        archive.extractall("/", members(archive), numeric_owner=True)
    if not os.path.isfile("/bin/bash"):
        raise OSError("it has no /bin/bash at its top level")
    for path in _MOUNT_POINTS:
        _remove(path)
    for path in (*_MOUNT_POINTS, "/etc", "/root", "/tmp"):
        os.makedirs(path, exist_ok=True)
    os.chmod("/", 0o755)


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)
