"""Families about file modes. The owner can always read and write, so they work with a single user id."""

from collections.abc import Iterator

from agent_envs.envs.os.generate.draw import Draw, Family, Goal, as_lines
from agent_envs.envs.os.generate.graders import Wanted

_BITS = {
    "writable by others": 0o002,
    "readable by others": 0o004,
    "executable by others": 0o001,
    "writable by their group": 0o020,
    "readable by their group": 0o040,
    "executable by their owner": 0o100,
}


def _any_mode(d: Draw) -> int:
    return 0o600 | d.rng.randrange(0o200)


def _files_with_modes(d: Draw, folders: list[str], count: int, extensions: tuple[str, ...] = ()) -> list[str]:
    return [d.add(d.new_path(folders, extensions), d.prose(1), _any_mode(d)) for _ in range(count)]


def _with_modes(d: Draw, modes: dict[str, int]) -> dict[str, Wanted | None]:
    return {path: d.tree[path]._replace(mode=mode) for path, mode in modes.items()}


def read_mode(d: Draw) -> Iterator[Goal]:
    for path in _files_with_modes(d, d.folders(), 8):
        question = d.say(
            f"What are the permissions of {path}, as three octal digits?",
            f"Tell me the mode of {path} in octal, the way chmod takes it.",
            f"Which three-digit octal number describes the access rights on {path}?",
        )
        yield d.ask(question, int(f"{d.mode(path):o}"), f"stat -c %a {path}")


def count_by_permission(d: Draw) -> Iterator[Goal]:
    files = _files_with_modes(d, d.folders(), d.rng.randint(20, 80))
    for _ in range(3):
        has, lacks = d.some(list(_BITS), 2)
        condition, forbidden = (f"{has} but not {lacks}", _BITS[lacks]) if d.level > 2 else (has, 0)
        question = d.say(
            f"How many regular files at any depth under {d.root} are {condition}, going by their mode bits?",
            f"By their permission bits, count the regular files anywhere in {d.root} that are {condition}.",
            f"For an audit I need the number of regular files below {d.root} whose mode makes them {condition}.",
        )
        count = sum(d.mode(path) & (_BITS[has] | forbidden) == _BITS[has] for path in files)
        tests = f"-perm -{_BITS[has]:03o}" + (f" ! -perm -{forbidden:03o}" if forbidden else "")
        yield d.ask(question, count, f"find {d.root} -type f {tests} | wc -l")


def _spelled(bits: int) -> str:
    return "+".join(name for bit, name in ((4, "read"), (2, "write"), (1, "execute")) if bits & bit) or "no access"


def set_mode(d: Draw) -> Iterator[Goal]:
    path = d.rng.choice(_files_with_modes(d, d.folders(), 8))
    for mode in (_any_mode(d) for _ in range(3)):
        owner, group, others = (_spelled(mode >> shift) for shift in (6, 3, 0))
        request = d.say(
            f"Set the permissions of {path} to exactly this: owner {owner}, group {group}, others {others}.",
            f"Change the mode of {path} so that its owner has {owner}, its group {group} and everyone else {others}.",
            f"The rights on {path} ought to be {owner} for the user, {group} for the group and {others} for the world.",
        )
        if mode != d.mode(path):
            yield d.change(request, _with_modes(d, {path: mode}), f"chmod {mode:o} {path}")


def normalise_modes(d: Draw) -> Iterator[Goal]:
    folders = d.folders()
    special = d.rng.choice(d.words.extensions)
    files = _files_with_modes(d, folders, d.size(3), (special, *d.some(d.words.extensions, 2)))
    for folder_mode, file_mode in d.rng.sample([(0o750, 0o640), (0o700, 0o600), (0o775, 0o664), (0o770, 0o660)], 2):
        request = d.say(
            f"Give {d.root} and every directory in it mode {folder_mode:o}, and every regular file {file_mode:o}.",
            f"Throughout {d.root}, itself included, set directories to {folder_mode:o} and files to {file_mode:o}.",
            f"{d.root} needs uniform modes, top included: {file_mode:o} on files, {folder_mode:o} on folders.",
        )
        modes = dict.fromkeys(folders, folder_mode) | dict.fromkeys(files, file_mode)
        command = f"chmod -R {folder_mode:o} {d.root}\nfind {d.root} -type f -exec chmod {file_mode:o} {{}} +"
        if d.level > 2:
            request += f" As an exception, .{special} files get {folder_mode:o}."
            modes |= {path: folder_mode for path in files if path.endswith(f".{special}")}
            command = command.replace("-type f", f"-type f ! -name '*.{special}'")
        yield d.change(request, _with_modes(d, modes), command)


def revoke_permission(d: Draw) -> Iterator[Goal]:
    extensions = d.some(d.words.extensions, 3)
    files = _files_with_modes(d, d.folders(), d.size(5), tuple(extensions))
    right, bit, symbol = d.rng.choice(
        [("write for others", 0o002, "o-w"), ("write for the group", 0o020, "g-w"), ("read for others", 0o004, "o-r")]
    )
    for count in (1, 2):
        suffixes = tuple(f".{extension}" for extension in extensions[:count])
        kinds = " and ".join(suffixes)
        request = d.say(
            f"Take the permission '{right}' away from all {kinds} files under {d.root}. Keep their other mode bits.",
            f"On every one of the {kinds} files at any depth in {d.root}, clear one permission only: {right}.",
            f"No file of the {kinds} kind below {d.root} may keep '{right}', while its remaining rights must survive.",
        )
        modes = {path: d.mode(path) & ~bit for path in files if path.endswith(suffixes) and d.mode(path) & bit}
        command = "\n".join(f"find {d.root} -name '*{suffix}' -exec chmod {symbol} {{}} +" for suffix in suffixes)
        if modes:
            yield d.change(request, _with_modes(d, modes), command)


def restore_modes(d: Draw) -> Iterator[Goal]:
    files = _files_with_modes(d, d.folders(), d.size(3))
    listed = d.some(files, len(files) - 3)
    manifests = {}
    for _ in range(2):
        modes = {path: _any_mode(d) for path in listed}
        lines = [f"{path.removeprefix(f'{d.root}/')}:{mode:o}" for path, mode in modes.items()]
        lines += [f"{d.stem()}.gone:{_any_mode(d):o}", f"#{files[0].removeprefix(f'{d.root}/')}:777"]
        manifests[d.add(f"{d.root}/{d.stem()}.modes", as_lines(d.some(lines, len(lines))))] = modes
    for manifest, modes in manifests.items():
        request = d.say(
            f"{manifest} lists paths relative to {d.root} with the modes that they should have. Apply them. Skip "
            "lines that start with # and files that no longer exist.",
            f"Restore the permissions recorded in {manifest} (paths are relative to {d.root}). Commented lines and "
            "missing files are to be ignored.",
            f"A copy scrambled the modes below {d.root}. Put back those saved in {manifest}, apart from entries that "
            "are commented out or whose file has vanished.",
        )
        command = (
            f"cd {d.root}\ngrep -v '^#' {manifest} | while IFS=: read -r path mode; do\n"
            '    if [ -e "$path" ]; then chmod "$mode" "$path"; fi\ndone'
        )
        yield d.change(request, _with_modes(d, modes), f"head -n 5 {manifest}", command)


FAMILIES: dict[Family, tuple[int, ...]] = {
    read_mode: (1,),
    set_mode: (1,),
    count_by_permission: (2, 3),
    normalise_modes: (2, 3),
    revoke_permission: (3, 4),
    restore_modes: (4, 5),
}
