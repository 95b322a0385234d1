"""Writing and reading the sandbox's files from its first process. Rows have the fields of `Entry`."""

import os
import stat
from contextlib import suppress

Row = tuple[str, bytes | None, str, int, str, float, int, int, int, int]


def write(rows: list[Row]) -> None:
    folders = {"/"}
    for path, data, kind, mode, target, _, uid, gid, _, _ in rows:
        folder = path if kind == "dir" else os.path.dirname(path)
        if folder not in folders:
            os.makedirs(folder, exist_ok=True)
            folders.add(folder)
        if kind != "dir":
            with suppress(FileNotFoundError):
                os.unlink(path)
        if kind == "hardlink":
            os.link(target, path)
            continue
        if kind == "symlink":
            os.symlink(target, path)
        elif kind == "file":
            _create(path, data or b"")
        if uid or gid:
            os.lchown(path, uid, gid)
        if kind != "symlink":
            os.chmod(path, mode)
    # Last, since filling a folder changes its time.
    for path, _, kind, _, _, mtime, *_ in rows:
        if kind != "hardlink":
            os.utime(path, (mtime, mtime), follow_symlinks=False)


def snapshot(top: str, max_bytes: int, max_entries: int) -> list[Row]:
    rows: list[Row] = []
    pending = [top]
    while pending and len(rows) < max_entries:
        path = pending.pop()
        with suppress(OSError):  # It is absent, or a running job has just removed it.
            status = os.lstat(path)
            data: bytes | None = b""
            kind, target, size = "other", "", 0
            if stat.S_ISDIR(status.st_mode):
                kind = "dir"
                pending += [os.path.join(path, name) for name in sorted(os.listdir(path), reverse=True)]
            elif stat.S_ISLNK(status.st_mode):
                kind, target = "symlink", os.readlink(path)
            elif stat.S_ISREG(status.st_mode):
                kind, size = "file", status.st_size
                data = read(path, size) if size <= max_bytes else None
                max_bytes -= len(data or b"")
            mode, owner = stat.S_IMODE(status.st_mode), (status.st_uid, status.st_gid)
            rows.append((path, data, kind, mode, target, status.st_mtime, *owner, size, status.st_ino))
    return rows


def read(path: str, size: int) -> bytes:
    """At most `size` bytes. It never blocks, even if the file has just been swapped for a pipe."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        return os.read(descriptor, size)
    finally:
        os.close(descriptor)


def _create(path: str, data: bytes) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    finally:
        os.close(descriptor)
