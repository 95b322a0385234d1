"""Official data files and the cache of what is built from them."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import platformdirs

from agent_envs.core.errors import SetupError

_AGENTBENCH_COMMITS = {
    "agentbench": "578c5e9f706fc2dd96188ca6c8cf9095ca0c6528",
    "agentbench-v0.2": "41e6807349f741e06428fae3e9e4d334e7002362",
}
_CONNECT_AND_READ_SECONDS = (4, 30)
_REMEMBER_HASHES_ABOVE_BYTES = 64 * 2**20


def data_dir() -> Path:
    """Where official files live. It may be read-only."""
    return Path(os.environ.get("AGENT_ENVS_DATA") or platformdirs.user_data_dir("agent-envs")).expanduser()


def cache_dir() -> Path:
    """Where indexes and images are written."""
    return Path(os.environ.get("AGENT_ENVS_CACHE") or platformdirs.user_cache_dir("agent-envs")).expanduser()


@dataclass(frozen=True)
class DataFile:
    """A file below the data folder. With no `sha256` it is never downloaded: `url` tells users where to get it."""

    path: str
    url: str
    sha256: str = ""
    note: str = ""

    @property
    def location(self) -> Path:
        return data_dir() / self.path

    def fetch(self) -> Path:
        """The file's path. A file that is there is used as it is; a missing one is downloaded and checked."""
        target = self.location
        if target.exists():
            return target
        fix = f"Get it from {self.url} and put it at {target} (AGENT_ENVS_DATA sets the folder). {self.note}".strip()
        if not self.sha256:
            raise SetupError(f"{self.path} is missing. {fix}")
        import pooch

        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_CONNECT_AND_READ_SECONDS)
        try:
            # pooch writes to a temporary name and renames once the checksum holds.
            pooch.retrieve(self.url, f"sha256:{self.sha256}", target.name, target.parent, downloader=downloader)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if "SHA256" in str(error) else type(error).__name__
            raise SetupError(f"{self.path} is missing and the download failed ({cause}). {fix}") from error
        return target


def agentbench_file(path: str, sha256: str, *, paper: bool = False) -> DataFile:
    """A file of THUDM/AgentBench, at the paper's commit or at the 2025 one."""
    folder = "agentbench-v0.2" if paper else "agentbench"
    url = f"https://raw.githubusercontent.com/THUDM/AgentBench/{_AGENTBENCH_COMMITS[folder]}/{path}"
    return DataFile(f"{folder}/{path}", url, sha256)


def build_once(name: str, build: Callable[[Path], object]) -> Path:
    """The cache folder `name`, which `build` fills the first time. It is complete or absent, whoever is killed."""
    target = cache_dir() / name
    if target.exists():
        return target
    from filelock import FileLock

    partial = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(target.with_name(f"{target.name}.lock")).acquire()
    except OSError as error:
        raise SetupError(f"Cannot write to {cache_dir()} ({error}). Set AGENT_ENVS_CACHE to another folder.") from error
    with lock:
        if not target.exists():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                build(partial)
                partial.rename(target)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return target


def fingerprint(paths: Iterable[Path]) -> str:
    """A cheap key that changes when any of the files does, for naming what is built from them."""
    stats = [(str(path.resolve()), (stat := path.stat()).st_size, stat.st_mtime_ns) for path in paths]
    return hashlib.sha256(repr(stats).encode()).hexdigest()[:20]


def file_hash(path: Path) -> str:
    """The SHA-256 of a file, or of a folder's file names and hashes."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = [(file.relative_to(path).as_posix(), file_hash(file)) for file in files]
        return hashlib.sha256(repr(listing).encode()).hexdigest()
    return _content_hash(path, fingerprint([path]))


@lru_cache(maxsize=4096)
def _content_hash(path: Path, version: str) -> str:
    def compute() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    if path.stat().st_size <= _REMEMBER_HASHES_ABOVE_BYTES:
        return compute()
    folder = build_once(f"hashes/{version}", lambda partial: (partial / "sha256").write_text(compute()))
    return (folder / "sha256").read_text()


def data_hashes(files: Iterable[DataFile]) -> dict[str, str]:
    """The hashes of the files as they are on this machine, for `provenance`."""
    return {file.path: file_hash(file.fetch()) for file in files}
