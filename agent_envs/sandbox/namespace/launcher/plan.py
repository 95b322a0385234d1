"""All that the launcher needs to know to build a sandbox."""

from typing import NamedTuple

from .ids import Ranges


class Plan(NamedTuple):
    users: Ranges
    groups: Ranges
    image: str
    """The folder of a root file system, or "" for the host's /usr."""
    hidden: list[str]
    hostname: str
    environment: dict[str, str]
    processes: int
    disk_bytes: int
    memory_bytes: int
    cgroup_parent: str
    """Where a memory cgroup can be made, or "" for the watchdog."""
