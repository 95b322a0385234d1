"""Forking into a user namespace whose ids are mapped."""

import os
import signal
import socket
from contextlib import suppress
from typing import NamedTuple

from . import linux

Ranges = list[tuple[int, int, int]]
"""The first id inside, the first id outside, and how many."""


class IdMap(NamedTuple):
    users: Ranges
    groups: Ranges


def fork_mapped(namespaces: int, ids: IdMap) -> int:
    """Like fork. The child goes on once its ids are mapped, still with the caller's own until `become_root`."""
    parent_end, child_end = socket.socketpair()
    with parent_end, child_end:
        pid = linux.clone(namespaces)
        if pid == 0:
            parent_end.close()
            if not child_end.recv(1):
                os._exit(1)
        else:
            _write_maps(pid, ids)
            parent_end.send(b"1")
    return pid


def become_root() -> None:
    """Take the namespace's id 0, which is never the host's."""
    with suppress(PermissionError):  # With one mapped id, the kernel makes an ordinary user keep their groups.
        os.setgroups([])
    os.setresgid(0, 0, 0)
    os.setresuid(0, 0, 0)
    # Set after the change of ids, which clears it.
    linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)


def write_text(path: str, text: str) -> None:
    """Write a setting of the kernel, or a small new file."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o644)
    try:
        os.write(descriptor, text.encode())
    finally:
        os.close(descriptor)


def _write_maps(pid: int, ids: IdMap) -> None:
    for kind, ranges in (("uid", ids.users), ("gid", ids.groups)):
        if os.geteuid() != 0 and len(ranges) > 1:
            argv = [f"new{kind}map", str(pid), *(str(number) for extent in ranges for number in extent)]
            if os.waitpid(os.posix_spawnp(argv[0], argv, {}), 0)[1]:
                raise OSError(f"{argv[0]} refused the range in /etc/sub{kind}")
            continue
        if os.geteuid() != 0 and kind == "gid":
            write_text(f"/proc/{pid}/setgroups", "deny")
        write_text(f"/proc/{pid}/{kind}_map", "".join("{} {} {}\n".format(*extent) for extent in ranges))
