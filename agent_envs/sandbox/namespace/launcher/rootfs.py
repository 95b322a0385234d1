"""The sandbox's file system: an overlay on an image, or the host's /usr with a synthetic remainder."""

import os

from . import linux
from .ids import write_text
from .plan import Plan

_STAGE = "/tmp"  # Any folder would do: the mount on it is private to the sandbox.
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/lib", "/lib32", "/lib64")
_HOST_LINKS = {path: os.readlink(path) for path in _SYSTEM_FOLDERS if os.path.islink(path)}
_HOST_BINDS = [
    path for path in ("/usr", "/etc/alternatives", *_SYSTEM_FOLDERS) if path not in _HOST_LINKS and os.path.isdir(path)
]
_FOLDERS = ("etc", "home", "mnt", "opt", "root", "run", "srv", "var", "var/log")
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
_DEVICE_LINKS = {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}
_SETTINGS = {
    "passwd": "root:x:0:0:root:/root:/bin/bash\nnobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n",
    "group": "root:x:0:\nnogroup:x:65534:\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}
_BYTES_PER_INODE = 4096
_DEEPEST_CHANGE = 12
_INERT = linux.MS_NOSUID | linux.MS_NODEV | linux.MS_NOEXEC


class Root:
    """Builds and enters the root. With an image, the working folder must be the image's."""

    def __init__(self, plan: Plan) -> None:
        os.umask(0)
        linux.mount("none", "/", flags=linux.MS_REC | linux.MS_PRIVATE)
        size = f"size={plan.disk_bytes},nr_inodes={plan.disk_bytes // _BYTES_PER_INODE + 1024},mode=755"
        linux.mount("tmpfs", _STAGE, "tmpfs", linux.MS_NODEV, size)
        self._layers: tuple[int, int] | None = None
        root = self._mount_image() if plan.image else _mount_host_tools(plan.hidden)
        _add_devices(root)
        _mount_proc(root)
        linux.enter_root(root)
        hosts = f"127.0.0.1 localhost {plan.hostname}\n"
        for path, text in (("/etc/hostname", f"{plan.hostname}\n"), ("/etc/hosts", hosts)):
            if os.path.lexists(path):
                os.unlink(path)
            write_text(path, text)
        os.umask(0o022)

    def changes(self) -> dict[str, bool]:
        """The files and links of the system's folders that differ from the start, and whether each is new."""
        if self._layers is None:
            moved = [path for path, to in _HOST_LINKS.items() if not os.path.islink(path) or os.readlink(path) != to]
            added = [f"/etc/{name}" for name in os.listdir("/etc")] if os.path.isdir("/etc") else []
            return dict.fromkeys(moved, False) | dict.fromkeys(added, True)
        return {path: not self.in_image(path) for path, (_, covers) in self._upper_layer().items() if covers}

    def change_times(self) -> dict[str, int]:
        """The ctime of each changed file and folder. No program can set it back."""
        return {path: changed for path, (changed, _) in self._upper_layer().items()}

    def _upper_layer(self) -> dict[str, tuple[int, bool]]:
        """What was written: each path's ctime, and whether it stands in place of what the image has there."""
        if self._layers is None:
            return {}
        found: dict[str, tuple[int, bool]] = {}
        pending = [""]
        while pending:
            folder = pending.pop()
            try:
                descriptor = os.open(f".{folder}", os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=self._layers[1])
            except OSError:  # A running job has just replaced it.
                found[folder] = 0, True
                continue
            try:
                replaced = "user.overlay.opaque" in os.listxattr(descriptor) and self.in_image(folder)
                found[folder] = os.fstat(descriptor).st_ctime_ns, replaced
                for child in os.scandir(descriptor):
                    path = f"{folder}/{child.name}"
                    if not child.is_dir(follow_symlinks=False):
                        found[path] = _change_time(child), True
                    elif path.startswith(("/usr", "/etc", *_SYSTEM_FOLDERS)) and path.count("/") < _DEEPEST_CHANGE:
                        pending.append(path)
            finally:
                os.close(descriptor)
        return found

    def in_image(self, path: str) -> bool:
        if self._layers is None:
            return os.path.lexists(path)
        return os.access(f".{path}", os.F_OK, dir_fd=self._layers[0], follow_symlinks=False)

    def _mount_image(self) -> str:
        for name in ("upper", "work", "root"):
            os.mkdir(f"{_STAGE}/{name}", 0o755)
        layers = f"lowerdir=.,upperdir={_STAGE}/upper,workdir={_STAGE}/work,userxattr"
        linux.mount("overlay", f"{_STAGE}/root", "overlay", linux.MS_NODEV, layers)
        self._layers = os.open(".", os.O_PATH), os.open(f"{_STAGE}/upper", os.O_PATH)
        return f"{_STAGE}/root"


def _change_time(entry: "os.DirEntry[str]") -> int:
    try:
        return entry.stat(follow_symlinks=False).st_ctime_ns
    except OSError:  # A running job has just removed it.
        return 0


def _mount_host_tools(hidden: list[str]) -> str:
    for name in _FOLDERS:
        os.mkdir(f"{_STAGE}/{name}", 0o700 if name == "root" else 0o755)
    for name in ("tmp", "var/tmp"):
        os.mkdir(f"{_STAGE}/{name}", 0o1777)
    for name, text in _SETTINGS.items():
        write_text(f"{_STAGE}/etc/{name}", text)
    for path, target in _HOST_LINKS.items():
        os.symlink(target, _STAGE + path)
    for path in _HOST_BINDS:
        os.mkdir(_STAGE + path, 0o755)
        linux.bind_read_only(path, _STAGE + path)
    for path in hidden:
        if os.path.isdir(_STAGE + path):
            _mask(_STAGE + path)
    for name in ("dev", "proc"):
        os.mkdir(f"{_STAGE}/{name}", 0o755)
    return _STAGE


def _mask(folder: str) -> None:
    linux.mount("tmpfs", folder, "tmpfs", linux.MS_RDONLY | _INERT, "mode=755")


def _add_devices(root: str) -> None:
    for name in _DEVICES:
        os.mknod(f"{root}/dev/{name}")
        linux.mount(f"/dev/{name}", f"{root}/dev/{name}", flags=linux.MS_BIND)
    for name, suffix in _DEVICE_LINKS.items():
        os.symlink(f"/proc/self/fd{suffix}", f"{root}/dev/{name}")
    os.mkdir(f"{root}/dev/shm", 0o1777)


def _mount_proc(root: str) -> None:
    proc = f"{root}/proc"
    linux.mount("proc", proc, "proc", _INERT)
    linux.bind_read_only(f"{proc}/sys", f"{proc}/sys")
    # The first process is ours, and an unreadable folder would make `find /` fail.
    for name in ("1", "tty/driver"):
        if os.path.isdir(f"{proc}/{name}"):
            _mask(f"{proc}/{name}")
    if os.path.exists(f"{proc}/keys"):
        linux.mount("/dev/null", f"{proc}/keys", flags=linux.MS_BIND)
