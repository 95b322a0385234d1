"""The system call filter: it closes the parts of the kernel that need no capability and that no task needs."""

import ctypes
import errno
import socket
import struct

from . import linux

# Numbers on x86_64 and on aarch64.
_FORBIDDEN = {
    "unshare": (272, 97),
    "setns": (308, 268),
    "mount": (165, 40),
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "syslog": (103, 116),
    "open_by_handle_at": (304, 265),
}
# Callers fall back from these. clone3 hides its flags from the filter; the rest hold memory that no process shows.
_ABSENT = {
    "clone3": (435, 435),
    "io_uring_setup": (425, 425),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
}
_SOCKET, _PRLIMIT = (41, 198), (302, 261)
_AUDIT_ARCHITECTURE = (0xC000003E, 0xC00000B7)
_X32_CALLS = 0x40000000
# Others, such as vsock, are not confined by a network namespace.
_SOCKET_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_MODE_FILTER = 2

Code = list[tuple[int, int, int, int]]
_ALLOW: Code = [(_RETURN, 0, 0, 0x7FFF0000)]


def _load(offset: int) -> Code:
    return [(_LOAD, 0, 0, offset)]


def _fail(code: int) -> Code:
    return [(_RETURN, 0, 0, 0x50000 | code)]


def _when(value: int, body: Code, test: int = _IF_EQUAL) -> Code:
    return [(test, 0, len(body), value), *body]


def _program() -> Code:
    native = _load(_NUMBER) + _when(_X32_CALLS, _fail(errno.ENOSYS), _IF_AT_LEAST)
    for calls, code in ((_FORBIDDEN, errno.EPERM), (_ABSENT, errno.ENOSYS)):
        for numbers in calls.values():
            native += _when(numbers[linux.ARM], _fail(code))
    argument = _load(_FIRST_ARGUMENT)
    native += _when(linux.SYS_CLONE, argument + _when(linux.NEW_NAMESPACES, _fail(errno.EPERM), _IF_ANY_BIT) + _ALLOW)
    # The first process shares the agent's user id, so its limits could otherwise be lowered.
    native += _when(_PRLIMIT[linux.ARM], argument + _when(1, _fail(errno.EPERM)) + _ALLOW)
    families = [step for family in _SOCKET_FAMILIES for step in _when(family, _ALLOW)]
    native += _when(_SOCKET[linux.ARM], argument + families + _fail(errno.EAFNOSUPPORT))
    return _load(_ARCHITECTURE) + _when(_AUDIT_ARCHITECTURE[linux.ARM], native + _ALLOW) + _fail(errno.ENOSYS)


_STEPS = _program()
_BYTECODE = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in _STEPS))
_FILTER = struct.pack("HP", len(_STEPS), ctypes.addressof(_BYTECODE))


def install() -> None:
    """Call it while holding CAP_SYS_ADMIN: the alternative, no_new_privs, would break sudo."""
    linux.prctl(linux.PR_SET_SECCOMP, _MODE_FILTER, _FILTER)
