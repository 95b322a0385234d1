"""Reading a folder of the host, to copy it into a sandbox."""

import stat
from pathlib import Path

from agent_envs.core.errors import InputError
from agent_envs.sandbox.model import Entry

BLOCK_BYTES = 4096


def read_folder(folder: Path, destination: str, max_bytes: int) -> list[Entry]:
    """The folder's files, folders and links as entries below `destination`. Devices, pipes and sockets are left out."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    entries = []
    pending = [(folder.resolve(), destination)]
    try:
        while pending:
            source, path = pending.pop()
            status = source.lstat()
            max_bytes -= (status.st_size // BLOCK_BYTES + 1) * BLOCK_BYTES
            if max_bytes < 0:
                raise InputError(f"{folder} is larger than the sandbox's disk. Copy a smaller folder.")
            entry = Entry(path, mode=stat.S_IMODE(status.st_mode), mtime=status.st_mtime)
            if stat.S_ISDIR(status.st_mode):
                entries.append(entry._replace(kind="dir"))
                pending += [(child, f"{path}/{child.name}") for child in sorted(source.iterdir())]
            elif stat.S_ISLNK(status.st_mode):
                entries.append(entry._replace(kind="symlink", target=str(source.readlink())))
            elif stat.S_ISREG(status.st_mode):
                entries.append(entry._replace(data=source.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return entries
