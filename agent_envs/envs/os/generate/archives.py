"""Families about tar and gzip files."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename, normpath

from agent_envs.envs.os.generate.draw import DAY, EPOCH, Draw, Family, Goal, gzipped
from agent_envs.envs.os.generate.graders import Wanted
from agent_envs.sandbox import Entry

_MAX_UNPACKED_BYTES = 2**20


def _pack(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(data), EPOCH
            archive.addfile(member, io.BytesIO(data))
    return gzipped(buffer.getvalue())


def _gunzip(data: bytes) -> bytes | None:
    """The agent's gzip file, unpacked, unless it is damaged or far too large to be right."""
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            unpacked = file.read(_MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        return None
    return unpacked if len(unpacked) <= _MAX_UNPACKED_BYTES else None


@dataclass(frozen=True)
class _GzipOf:
    content: bytes

    def __call__(self, data: bytes) -> bool:
        return _gunzip(data) == self.content


@dataclass(frozen=True)
class _TarballOf:
    members: dict[str, bytes]

    def __call__(self, data: bytes) -> bool:
        found = {}
        try:
            with tarfile.open(fileobj=io.BytesIO(_gunzip(data) or b""), mode="r:") as archive:
                for member in archive:
                    file = archive.extractfile(member) if member.isfile() else None
                    if not member.isdir():
                        found[normpath(member.name)] = file.read(_MAX_UNPACKED_BYTES) if file else None
        except (tarfile.TarError, ValueError, OverflowError, MemoryError, RecursionError):
            return False
        return found == self.members


def _members(d: Draw, count: int, extensions: list[str]) -> dict[str, bytes]:
    folders = d.some(d.words.folders, 3)
    return {d.new_path(folders, extensions): d.prose().encode() for _ in range(count)}


def _add_tarball(d: Draw, members: dict[str, bytes]) -> str:
    return d.add(f"{d.root}/{d.stem()}.tar.gz", _pack(members))


def count_members(d: Draw) -> Iterator[Goal]:
    extensions = d.some(d.words.extensions, 2)
    members = _members(d, d.rng.randint(8, 50), extensions)
    archive = _add_tarball(d, members)
    for extension in extensions:
        question = d.say(
            f"How many .{extension} files does the archive {archive} contain?",
            f"Count the members of {archive} whose names end in .{extension}.",
            f"If I unpacked {archive}, how many *.{extension} files would come out?",
        )
        count = sum(name.endswith(f".{extension}") for name in members)
        yield d.ask(question, count, f"tar -tzf {archive} | grep -c '\\.{extension}$'")


def read_from_archive(d: Draw) -> Iterator[Goal]:
    serials = {}
    for _ in range(d.level):
        members = _members(d, 4, d.words.extensions)
        for name in members:
            serials[basename(name)] = d.rng.randrange(10_000, 100_000)
            members[name] += f"serial {serials[basename(name)]}\n".encode()
        for _ in range(d.level - 3):
            members = _members(d, 1, d.words.extensions) | {f"{d.stem()}.tar.gz": _pack(members)}
        _add_tarball(d, members)
    nesting = " Archives may hold further archives." if d.level > 3 else ""
    for name in d.some(list(serials), 2):
        question = d.say(
            f"One of the archives in {d.root} holds a file named '{name}'. What serial number is written in it?",
            f"Find the file '{name}' inside the tarballs in {d.root}, and tell me the serial that it gives.",
            f"'{name}' survives only in a backup under {d.root}. Which number follows the word serial in that file?",
        )
        command = (
            f'cd "$(mktemp -d)" && cp {d.root}/*.tar.gz .\n'
            'while set -- *.tar.gz; [ -e "$1" ]; do tar -xzf "$1"; rm "$1"; done\n'
            f"find . -name '{name}' -exec awk '$1 == \"serial\" {{ print $2 }}' {{}} +"
        )
        yield d.ask(question + nesting, serials[name], command)


def extract_members(d: Draw) -> Iterator[Goal]:
    members = _members(d, d.size(2), d.words.extensions)
    archive, folder = _add_tarball(d, members), d.mkdir(f"{d.root}/{d.stem()}")
    chosen = d.some(list(members), 2)
    for count in (1, 2):
        wanted = {f"{folder}/{basename(name)}": members[name] for name in chosen[:count]}
        names = " and ".join(f"'{basename(name)}'" for name in chosen[:count])
        request = d.say(
            f"Extract only {names} from {archive}, straight into {folder}, without the archive's directories.",
            f"From the archive {archive}, put {names} directly in {folder}, with no subdirectory.",
            f"Recover just {names} out of {archive}. I want no folders in between: {folder} is the destination.",
        )
        patterns = " ".join(f"'*/{basename(name)}'" for name in chosen[:count])
        command = f"tar -xzf {archive} -C {folder} --transform 's|.*/||' --wildcards {patterns}"
        yield d.change(request, {path: Entry(path, data) for path, data in wanted.items()}, command)


def create_archive(d: Draw) -> Iterator[Goal]:
    extensions = d.some(d.words.extensions, 3)
    files = d.scatter(d.folders(), extensions, d.size(3))
    archive = f"{d.root}/{d.stem()}.tar.gz"
    for extension in extensions:
        members = {path.removeprefix(f"{d.root}/"): d.data(path) for path in files if path.endswith(f".{extension}")}
        request = d.say(
            f"Create the gzipped tar archive {archive} with exactly the .{extension} files at any depth under "
            f"{d.root}, stored by their paths relative to {d.root}.",
            f"Pack all .{extension} files in {d.root} and its subdirectories, and no other file, into {archive} (tar "
            f"with gzip). Member names must be relative to {d.root}.",
            f"I need a gzip-compressed tarball {archive} which, unpacked in an empty folder, recreates only the "
            f"*.{extension} files of {d.root} in their layout relative to it.",
        )
        command = f"cd {d.root} && find . -type f -name '*.{extension}' | tar -czf {archive} -T -"
        if members:
            yield d.change(request, {archive: _TarballOf(members)}, command)


def compress_old_files(d: Draw) -> Iterator[Goal]:
    folders, (extension, other) = d.folders(), d.some(d.words.extensions, 2)
    years = {}
    for _ in range(d.size(3)):
        path, age = d.new_path(folders, [extension, extension, other]), d.rng.randrange(5)
        d.add(path, d.prose(), mtime=EPOCH - 365 * age * DAY + d.rng.randrange(10 * DAY, 350 * DAY))
        years[path] = 2022 - age
    first = d.rng.randint(2019, 2021)
    for year in (first, first + 1):
        request = d.say(
            f"Compress with gzip each .{extension} file under {d.root} that was last modified before {year}. "
            f"NAME.{extension}.gz replaces NAME.{extension}.",
            f"Replace every .{extension} file anywhere in {d.root} that is older than {year}-01-01 by its gzipped "
            "form, with .gz added to the name.",
            f"To save space below {d.root}, gzip in place those *.{extension} files that nobody has changed in "
            f"{year} or since.",
        )
        changes: dict[str, Wanted | None] = {}
        for path in years:
            if path.endswith(f".{extension}") and years[path] < year:
                changes |= {path: None, f"{path}.gz": _GzipOf(d.data(path))}
        command = f"find {d.root} -type f -name '*.{extension}' ! -newermt {year}-01-01 -exec gzip {{}} +"
        if changes:
            yield d.change(request, changes, command)


FAMILIES: dict[Family, tuple[int, ...]] = {
    count_members: (1, 2),
    extract_members: (2, 3),
    read_from_archive: (3, 4, 5),
    create_archive: (3, 4),
    compress_old_files: (4, 5),
}
