"""The values that go into a sandbox and come out of it."""

from dataclasses import dataclass, fields
from math import inf
from typing import Literal, NamedTuple

from agent_envs.core.errors import BackendError, InputError

Kind = Literal["file", "dir", "symlink", "hardlink", "other"]
Stop = Literal["", "time", "output", "processes", "disk", "exit", "refused"]

DEFAULT_MTIME = 1_700_000_000


class WriteError(BackendError):
    """The sandbox works, but its files have no room or no place for what was to be written."""


@dataclass(frozen=True)
class Limits:
    """What one sandbox may use. `seconds` and `output_bytes` apply to each command."""

    seconds: float = 10.0
    output_bytes: int = 2**16
    processes: int = 128
    disk_bytes: int = 256 * 2**20
    memory_bytes: int = 2**30

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            kinds = (int, float) if field.name == "seconds" else (int,)
            if type(value) not in kinds or not 0 < value < inf:
                raise InputError(f"The limit {field.name} must be a positive {kinds[-1].__name__}, not {value!r}.")


class Result(NamedTuple):
    """What a command did. If it did not simply finish, `stopped` says why, and `note` says so in the agent's words."""

    output: str
    exit_code: int | None
    stderr: str = ""
    truncated: bool = False
    stopped: Stop = ""
    note: str = ""


class Entry(NamedTuple):
    """A file, folder or link at an absolute path.

    When writing, `mode=None` means 644 for a file and 755 for a folder. A snapshot shows hard links as files with
    equal `inode`, and gives `data=None` for a file that it did not read.
    """

    path: str
    data: bytes | None = b""
    kind: Kind = "file"
    mode: int | None = None
    target: str = ""
    mtime: float = DEFAULT_MTIME
    uid: int = 0
    gid: int = 0
    size: int = 0
    inode: int = 0


class ProcessInfo(NamedTuple):
    """A live process. `state` is the kernel's letter: R, S, T and so on."""

    pid: int
    parent: int
    state: str
    name: str
    argv: tuple[str, ...]
