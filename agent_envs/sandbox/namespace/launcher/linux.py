"""The system calls that Python's standard library lacks, at least in portable builds such as conda's."""

import ctypes
import os
import signal

NEW_USER = 0x10000000
NEW_NAMESPACES = NEW_USER | 0x20000 | 0x2000000 | 0x4000000 | 0x8000000 | 0x20000000 | 0x40000000
"""User, mount, cgroup, uts, ipc, pid and net."""

MS_RDONLY, MS_NOSUID, MS_NODEV, MS_NOEXEC = 1, 2, 4, 8
MS_BIND, MS_REC, MS_PRIVATE = 0x1000, 0x4000, 0x40000
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_NAME, PR_SET_SECCOMP, PR_CAPBSET_DROP = 1, 4, 15, 22, 24

ARCHITECTURES = ("x86_64", "aarch64")
ARM = os.uname().machine == "aarch64"
SYS_CLONE = 220 if ARM else 56
_SYS_PIVOT_ROOT = 41 if ARM else 155
_SYS_PIDFD_OPEN, _SYS_CLOSE_RANGE, _SYS_MOUNT_SETATTR = 434, 436, 442
_AT_FDCWD, _AT_RECURSIVE, _MNT_DETACH = -100, 0x8000, 2
_CAPABILITY_VERSION = 0x20080522
# CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID, SETUID and NET_BIND_SERVICE.
_KEPT_CAPABILITIES = (0, 1, 3, 4, 5, 6, 7, 10)

# PyDLL keeps the interpreter's lock during a call, so a clone's child owns it.
_libc = ctypes.PyDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_void_p] * 4]
_libc.mount.argtypes = [*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_char_p]
_MountAttributes = ctypes.c_uint64 * 4
_CapabilityWords = ctypes.c_uint32 * 6


def _checked(result: int, action: str) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{action}: {os.strerror(code)}")
    return result


def _syscall(action: str, *arguments: object) -> int:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    return _checked(_libc.syscall(*words), action)


def clone(namespaces: int) -> int:
    """Fork into new namespaces, in one step where unshare needs two. Only for a process with one thread."""
    return _syscall("creating namespaces", SYS_CLONE, namespaces | signal.SIGCHLD, 0, 0, 0, 0)


def watch_process(pid: int) -> int:
    """A descriptor that is readable once the process has ended."""
    return _syscall("pidfd_open", _SYS_PIDFD_OPEN, pid, 0)


def close_all_but(kept: int) -> None:
    """Close every descriptor except stdio and one, which must be above 3."""
    for first, last in ((3, kept - 1), (kept + 1, 2**31 - 1)):
        _syscall("close_range", _SYS_CLOSE_RANGE, first, last, 0)


def prctl(option: int, first: int | bytes, second: int | bytes = 0) -> None:
    _checked(_libc.prctl(option, first, second, 0, 0), "prctl")


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    result = _libc.mount(os.fsencode(source), os.fsencode(target), kind.encode(), flags, options.encode())
    _checked(result, f"mounting {source} on {target}")


def bind_read_only(source: str, target: str) -> None:
    """Bind a tree, with all the mounts in it."""
    mount(source, target, flags=MS_BIND | MS_REC)
    attributes = _MountAttributes(MS_RDONLY | MS_NOSUID | MS_NODEV)
    path, size = os.fsencode(target), ctypes.sizeof(attributes)
    _syscall(f"protecting {target}", _SYS_MOUNT_SETATTR, _AT_FDCWD, path, _AT_RECURSIVE, attributes, size)


def enter_root(folder: str) -> None:
    """Make the folder the root, and let go of the old one."""
    os.chdir(folder)
    _syscall("pivot_root", _SYS_PIVOT_ROOT, b".", b".")
    _checked(_libc.umount2(b".", _MNT_DETACH), "leaving the host's root")
    os.chdir("/")


def drop_capabilities() -> None:
    """Keep only what ordinary administration needs, for this process and all that it starts."""
    for capability in range(64):
        if capability not in _KEPT_CAPABILITIES and _libc.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) < 0:
            break  # Past the kernel's last one. Without the right to drop any, the mounts would have failed.
    kept = sum(1 << capability for capability in _KEPT_CAPABILITIES)
    _checked(_libc.capset(_CapabilityWords(_CAPABILITY_VERSION), _CapabilityWords(kept, kept)), "capset")
