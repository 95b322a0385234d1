"""What this machine offers to namespace sandboxes: ids, a cgroup, and the reason when they cannot work."""

import os
import pwd
import re
import shutil
import site
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from agent_envs.core.data import cache_dir, data_dir
from agent_envs.core.errors import SetupError
from agent_envs.sandbox.namespace.launcher.ids import IdMap, Ranges
from agent_envs.sandbox.namespace.launcher.linux import ARCHITECTURES
from agent_envs.sandbox.namespace.launcher.memory import CGROUP_PREFIX

ID_COUNT = 65536
SUBORDINATE_FIX = (
    "Install newuidmap (the uidmap package) and give your user a free range of 65,536 ids, for example: "
    "sudo usermod --add-subuids 100000-165535 --add-subgids 100000-165535 $USER"
)
# Above the ranges that useradd and systemd hand out.
_FIRST_ID_FOR_ROOT = 0x70000000
_NOBODY = 65534
_OLDEST_KERNEL = (5, 14)  # From here on, the limit on processes counts each user namespace apart.
_BLOCKING_SETTINGS = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
)


def require_kernel() -> None:
    system = os.uname()
    version = tuple(int(part) for part in re.findall(r"\d+", system.release)[:2])
    if version < _OLDEST_KERNEL or system.machine not in ARCHITECTURES:
        raise SetupError(
            "Namespace sandboxes need Linux 5.14 or later on x86_64 or aarch64, "
            f"not {system.release} on {system.machine}."
        )


def explain(failure: str, settings: Path = Path("/proc/sys")) -> str:
    """Why a sandbox could not be built, and the fix."""
    for name, blocking, allowing in _BLOCKING_SETTINGS:
        with suppress(OSError):
            if (settings / name.replace(".", "/")).read_text().strip() == blocking:
                return (
                    f"This system restricts user namespaces ({name} is {blocking}; {failure}). "
                    f"Allow them with: sudo sysctl -w {name}={allowing}"
                )
    return (
        f"A namespace sandbox could not be built ({failure}). Inside a container, start the container with: "
        "--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined"
    )


@cache
def id_map(*, many: bool) -> IdMap:
    """The host's ids behind the sandbox's: one, or with `many` a full range if one can be had."""
    if os.geteuid() == 0:
        return IdMap(_range_for_root("uid", many), _range_for_root("gid", many))
    own = IdMap([(0, os.geteuid(), 1)], [(0, os.getegid(), 1)])
    if many and (users := _subordinate("uid")) and (groups := _subordinate("gid")):
        return IdMap(own.users + users, own.groups + groups)
    return own


def has_users(ids: IdMap) -> bool:
    return sum(count for _, _, count in ids.users) >= ID_COUNT


def _range_for_root(kind: str, many: bool) -> Ranges:
    """Ids that own nothing on the host. A container's root may have only a few to give."""
    for line in Path(f"/proc/self/{kind}_map").read_text().splitlines():
        first, _, count = map(int, line.split())
        if first <= _FIRST_ID_FOR_ROOT <= first + count - ID_COUNT:
            return [(0, _FIRST_ID_FOR_ROOT, ID_COUNT if many else 1)]
    return [(0, _NOBODY, 1)]


def _subordinate(kind: str) -> Ranges:
    owners = {str(os.geteuid())}
    with suppress(KeyError):
        owners.add(pwd.getpwuid(os.geteuid()).pw_name)
    with suppress(OSError):
        for owner, first, count in re.findall(r"(?m)^(.+):(\d+):(\d+)\s*$", Path(f"/etc/sub{kind}").read_text()):
            if owner in owners and int(count) >= ID_COUNT - 1 and shutil.which(f"new{kind}map", path=os.defpath):
                return [(1, int(first), ID_COUNT - 1)]
    return []


def hidden_folders() -> list[str]:
    """What the host's /usr may hold besides the system's tools."""
    return _folders_in_usr(data_dir(), cache_dir())


@cache
def _folders_in_usr(*folders: Path) -> list[str]:
    python = [sys.prefix, sys.base_prefix, *site.getsitepackages(), str(Path(__file__).parents[2])]
    candidates = ["/usr/local", "/usr/src", os.path.expanduser("~"), *python, *map(str, folders)]
    resolved = sorted({os.path.realpath(path) for path in candidates})
    return [path for path in resolved if path.startswith("/usr/") and path not in ("/usr/bin", "/usr/sbin", "/usr/lib")]


def cgroup_parent() -> str:
    """The cgroup below which sandboxes get theirs, or "" if there is none."""
    return _usable_cgroup(os.environ.get("AGENT_ENVS_CGROUP"))


def remove_abandoned_cgroups() -> None:
    """Remove the empty cgroups of launchers that were killed before they could clean up."""
    if parent := cgroup_parent():
        for folder in Path(parent).glob(f"{CGROUP_PREFIX}[0-9]*-*"):
            launcher = folder.name.split("-")[-2]
            if not Path("/proc", launcher).exists():
                with suppress(OSError):
                    folder.rmdir()


@cache
def _usable_cgroup(chosen: str | None) -> str:
    if chosen == "":
        return ""
    if chosen:
        if not _delegates_memory(Path(chosen)):
            raise SetupError(
                f"AGENT_ENVS_CGROUP={chosen} is not a writable cgroup with memory control for its children."
            )
        return chosen
    # Only our own cgroup will do: anywhere else, sandboxes would escape the limits set on this job.
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            folder = Path("/sys/fs/cgroup", controllers, path.lstrip("/"))
            if controllers in ("memory", "") and _delegates_memory(folder):
                return str(folder)
    return ""


def _delegates_memory(folder: Path) -> bool:
    probe = folder / f"{CGROUP_PREFIX}probe-{os.urandom(6).hex()}"
    try:
        probe.mkdir()
    except OSError:
        return False
    usable = (probe / "memory.max").exists() or (probe / "memory.limit_in_bytes").exists()
    probe.rmdir()
    return usable
