"""Families about changing files, checked by the state of the whole tree afterwards."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from agent_envs.envs.os.generate.draw import Draw, Family, Goal, as_lines
from agent_envs.envs.os.generate.graders import Wanted
from agent_envs.sandbox import Entry


@dataclass(frozen=True)
class _Text:
    """These lines, with or without the last line end."""

    text: str

    def __call__(self, data: bytes) -> bool:
        return data.removesuffix(b"\n") == self.text.removesuffix("\n").encode()


def _moves(d: Draw, destinations: dict[str, str]) -> dict[str, Wanted | None]:
    return {**dict.fromkeys(destinations), **{new: d.tree[old]._replace(path=new) for old, new in destinations.items()}}


def write_file(d: Draw) -> Iterator[Goal]:
    d.scatter([d.root], count=4)
    folder = f"{d.root}/{d.rng.choice(d.words.folders)}"
    path = d.new_path([folder])
    for _ in range(2):
        line = d.prose(1).strip()
        request = d.say(
            f"Create the file {path}, and its directory, with the single line '{line}' (without the quotes).",
            f"Write one line, '{line}', without the quotes, to a new file {path}. Its directory is missing too.",
            f"There should be a file {path} that says only '{line}', quotes excluded. Make the folder as well.",
        )
        changes: dict[str, Wanted | None] = {folder: Entry(folder, kind="dir"), path: _Text(line)}
        yield d.change(request, changes, f"mkdir -p {folder} && echo '{line}' > {path}")


def delete_by_extension(d: Draw) -> Iterator[Goal]:
    folders, extensions = d.folders(), d.some(d.words.extensions, 4)
    files = d.scatter(folders, extensions)
    if d.level > 1:
        d.add(f"{d.mkdir(d.new_path(folders, extensions[:1]))}/{d.stem()}.keep", d.prose())
    for count in (1, 2):
        suffixes = tuple(f".{extension}" for extension in extensions[:count])
        kinds = " or ".join(suffixes)
        request = d.say(
            f"Delete every regular file whose name ends in {kinds} from {d.root} and its subdirectories.",
            f"Remove all regular files with the extension {kinds} at any depth under {d.root}.",
            f"Clear out the clutter below {d.root}: no regular file ending in {kinds} may remain.",
        )
        command = "\n".join(f"find {d.root} -type f -name '*{suffix}' -delete" for suffix in suffixes)
        if doomed := [path for path in files if path.endswith(suffixes)]:
            yield d.change(request, dict.fromkeys(doomed), command)


def sort_into_file(d: Draw) -> Iterator[Goal]:
    numbers = d.rng.choices([d.rng.randrange(10 ** d.rng.randint(1, 4)) for _ in range(40)], k=d.size(15))
    source, result = d.add(f"{d.root}/{d.stem()}.txt", as_lines(numbers)), f"{d.root}/{d.stem()}.txt"
    for descending in d.rng.sample((True, False), 2):
        order = "descending" if descending else "ascending"
        request = d.say(
            f"Write the distinct numbers of {source} to {result}, one per line, in {order} numeric order.",
            f"Sort {source} by value, {order}, drop the repeats, and save the lines as {result}.",
            f"{result} should list each number that occurs in {source} once, line by line, {order} by value.",
        )
        wanted = _Text(as_lines(sorted(set(numbers), reverse=descending)))
        yield d.change(request, {result: wanted}, f"sort -nu{'r' * descending} {source} > {result}")


def edit_setting(d: Draw) -> Iterator[Goal]:
    folders, (key, *others) = d.folders(), d.some(d.words.settings, 4)
    texts = {}
    for _ in range(d.size(1)):
        names = d.some([key, f"#{key}", f"max_{key}", f"{key}_hint", *others], 7)
        texts[d.new_path(folders, ["conf"])] = as_lines([f"{name}={d.rng.randrange(1, 100)}" for name in names])
    for path, text in texts.items():
        d.add(path, text)
        d.add(f"{path}.sample", text)
    for value in d.rng.sample(range(100, 9000), 2):
        request = d.say(
            f"Set the key {key} to {value} in every .conf file under {d.root}. Other keys and commented lines stay.",
            f"In all .conf files at any depth in {d.root}, change the value of exactly the key {key} to {value}, "
            "except in comments.",
            f"Each *.conf file below {d.root} has an active line for {key} itself. It should read {key}={value}.",
        )
        changes: dict[str, Wanted | None] = {
            path: _Text(re.sub(f"(?m)^{key}=.*", f"{key}={value}", text)) for path, text in texts.items()
        }
        peek = f"find {d.root} -name '*.conf' | sort | sed 1q | xargs -d '\\n' cat"
        command = f"find {d.root} -name '*.conf' -exec sed -i 's/^{key}=.*/{key}={value}/' {{}} +"
        yield d.change(request, changes, peek, command)


def rename_extension(d: Draw) -> Iterator[Goal]:
    folders, (new, *old) = d.folders(), d.some(d.words.extensions, 4)
    files = d.scatter(folders, old, d.size(3))
    files.append(d.add(f"{d.new_path(folders, old[:1])}.{old[0]}", d.prose()))
    for count in (1, 2):
        suffixes = tuple(f".{extension}" for extension in old[:count])
        kinds = " or ".join(suffixes)
        request = d.say(
            f"Rename every file under {d.root} that ends in {kinds} so that this last extension becomes .{new}.",
            f"At any depth in {d.root}, change the final extension {kinds} of each file to .{new}, in place.",
            f"Files below {d.root} should end in .{new} where they now end in {kinds}. Swap only that ending.",
        )
        renamed = {path: f"{path.rpartition('.')[0]}.{new}" for path in files if path.endswith(suffixes)}
        command = "\n".join(
            f"""find {d.root} -name '*{suffix}' | while read -r file; do mv "$file" "${{file%.*}}.{new}"; done"""
            for suffix in suffixes
        )
        yield d.change(request, _moves(d, renamed), command)


def file_by_date(d: Draw) -> Iterator[Goal]:
    inbox, archive = (d.mkdir(f"{d.root}/{name}") for name in d.some(d.words.folders, 2))
    extensions = d.some(d.words.extensions, 3)
    files = d.scatter([inbox], extensions, d.size(2))
    pattern, layout = ("%Y", "YYYY") if d.level < 5 else ("%Y-%m", "YYYY-MM")
    for count in (1, 2):
        suffixes = tuple(f".{extension}" for extension in extensions[:count])
        kinds = " and ".join(suffixes)
        request = d.say(
            f"Move the {kinds} files of {inbox} into directories {archive}/{layout}, by their modification date in "
            "UTC. Create only the directories that are needed.",
            f"File away the {kinds} files in {inbox}: each goes to {archive}/{layout} for the date (UTC) on which it "
            "was last modified. Make no empty directory.",
            f"Under {archive}, I want a {layout} folder for just those UTC dates on which the {kinds} files of {inbox} "
            "were last written, with the files moved into them.",
        )
        homes = {
            path: f"{archive}/{time.strftime(pattern, time.gmtime(d.tree[path].mtime))}"
            for path in files
            if path.endswith(suffixes)
        }
        changes = _moves(d, {path: f"{home}/{basename(path)}" for path, home in homes.items()})
        changes |= {home: Entry(home, kind="dir") for home in homes.values()}
        command = (
            f"shopt -s nullglob\nfor file in {' '.join(f'{inbox}/*{suffix}' for suffix in suffixes)}; do\n"
            f'    folder={archive}/$(date -u -r "$file" +{pattern})\n    mkdir -p $folder && mv "$file" $folder\ndone'
        )
        if homes:
            yield d.change(request, changes, command)


def remove_duplicates(d: Draw) -> Iterator[Goal]:
    folders, extensions = d.folders(), d.some(d.words.extensions, 2)
    contents = [d.prose() for _ in range(d.size(1))]
    files = [d.add(d.new_path(folders, extensions), d.rng.choice(contents)) for _ in range(d.size(4))]
    age, order = d.rng.choice((("oldest", 1), ("newest", -1)))
    if len({d.tree[path].mtime for path in files}) < len(files):
        return
    request = d.say(
        f"Some files under {d.root} have identical contents. In each such set keep only the {age}, by modification "
        "time, and delete the others.",
        f"Remove duplicate files (same bytes, any name) at any depth in {d.root}. The copy with the {age} "
        "modification time stays.",
        f"Below {d.root}, each distinct content should exist once. Spare the {age} file that has it, judged by "
        "mtime, and erase its twins.",
    )
    kept = {d.data(path): path for path in sorted(files, key=lambda path: -order * d.tree[path].mtime)}
    command = (
        f"find {d.root} -type f -printf '%T@ %p\\n' | sort -n{'r' * (order < 0)} | cut -d ' ' -f 2- "
        "| xargs -d '\\n' md5sum | awk 'seen[$1]++' | cut -c 35- | xargs -d '\\n' rm"
    )
    yield d.change(request, dict.fromkeys(path for path in files if path not in kept.values()), command)


FAMILIES: dict[Family, tuple[int, ...]] = {
    write_file: (1,),
    delete_by_extension: (1, 2),
    sort_into_file: (1, 2),
    edit_setting: (2, 3),
    rename_extension: (3, 4),
    file_by_date: (4, 5),
    remove_duplicates: (5,),
}
