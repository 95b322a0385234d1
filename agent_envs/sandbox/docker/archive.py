"""Entries to and from the tar archives through which Docker reads and writes a container's files."""

import io
import posixpath
import tarfile
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

from agent_envs.sandbox.base import SNAPSHOT_BYTES, SNAPSHOT_ENTRIES
from agent_envs.sandbox.model import Entry

_TYPES = {"file": tarfile.REGTYPE, "dir": tarfile.DIRTYPE, "symlink": tarfile.SYMTYPE, "hardlink": tarfile.LNKTYPE}


def pack(entries: Iterable[Entry]) -> bytes:
    """An archive to be unpacked at the root."""
    buffer = io.BytesIO()
    packed: dict[str, Entry] = {}
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for entry in entries:
            if entry.kind == "hardlink":
                # Docker gives the file the link's mode, owner and time.
                entry = packed.get(entry.target, entry)._replace(path=entry.path, kind="hardlink", target=entry.target)
            packed[entry.path] = entry
            member = tarfile.TarInfo(entry.path.lstrip("/") or ".")
            member.type, member.linkname = _TYPES[entry.kind], entry.target
            member.mode, member.mtime, member.uid, member.gid = entry.mode or 0, entry.mtime, entry.uid, entry.gid
            data = (entry.data or b"") if entry.kind == "file" else b""
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def unpack(stream: IO[bytes], top: str, max_streamed: int) -> list[Entry]:
    """The entries in the archive of `top`. It stops early rather than read more than `max_streamed` bytes."""
    entries: dict[str, Entry] = {}
    room = SNAPSHOT_BYTES

    def path_of(name: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(top), name.lstrip("/")))

    # A running job may cut the archive short by changing a file while it is read.
    with suppress(tarfile.ReadError), tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            path = path_of(member.name)
            entry = Entry(path, kind="other", mode=member.mode & 0o7777, mtime=member.mtime, inode=len(entries) + 1)
            entry = entry._replace(uid=member.uid, gid=member.gid)
            if member.islnk():
                entry = entries.get(path_of(member.linkname), entry)._replace(path=path)
            elif member.isdir():
                entry = entry._replace(kind="dir")
            elif member.issym():
                entry = entry._replace(kind="symlink", target=member.linkname)
            elif content := archive.extractfile(member):
                entry = entry._replace(
                    kind="file", size=member.size, data=content.read() if member.size <= room else None
                )
                room -= len(entry.data or b"")
            entries[path] = entry
            if len(entries) >= SNAPSHOT_ENTRIES or archive.offset > max_streamed:
                break
    return list(entries.values())
