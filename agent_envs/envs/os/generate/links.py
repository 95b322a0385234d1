"""Families about symbolic and hard links."""

from collections.abc import Iterator
from itertools import pairwise
from posixpath import dirname, relpath

from agent_envs.envs.os.generate.draw import Draw, Family, Goal
from agent_envs.envs.os.generate.graders import Wanted
from agent_envs.sandbox import Entry


def _link(d: Draw, path: str, target: str) -> str:
    return d.symlink(path, d.rng.choice((target, relpath(target, dirname(path)))))


def resolve_chain(d: Draw) -> Iterator[Goal]:
    folders = d.folders()
    ends = {}
    for path in d.some(d.scatter(folders, count=8), 3):
        chain = [*(d.new_path(folders) for _ in range(d.level + d.rng.randint(0, 2))), path]
        for link, target in pairwise(chain):
            _link(d, link, target)
        ends[chain[0]] = path
    for link, path in ends.items():
        question = d.say(
            f"{link} is a symbolic link. Which regular file does it lead to in the end? Give its absolute path.",
            f"Follow the link {link} all the way, and answer with the canonical absolute path of the real file.",
            f"Once every symlink is resolved, what is the true full path behind {link}?",
        )
        yield d.ask(question, path, f"readlink -f {link}")


def count_broken_links(d: Draw) -> Iterator[Goal]:
    folders, extensions = d.folders(), d.some(d.words.extensions, 2)
    works = dict.fromkeys(d.scatter(folders, count=6), True) | {d.new_path(folders): False for _ in range(6)}
    links = []
    for _ in range(d.rng.randint(20, 80)):
        target = d.rng.choice(list(works))
        links.append(_link(d, d.new_path(folders, extensions), target))
        works[links[-1]] = works[target]
    for extension in extensions:
        question = d.say(
            f"How many symbolic links named *.{extension} under {d.root} are broken: lead to no file in the end?",
            f"Count the dangling symlinks with the extension .{extension} anywhere in {d.root}. A link to a dangling "
            "link dangles too.",
            f"Below {d.root}, how many of the symlinks ending in .{extension} cannot be resolved to an existing file?",
        )
        count = sum(link.endswith(f".{extension}") and not works[link] for link in links)
        yield d.ask(question, count, f"find {d.root} -xtype l -name '*.{extension}' | wc -l")


def size_without_hard_links(d: Draw) -> Iterator[Goal]:
    folders, extensions = d.folders(), d.some(d.words.extensions, 2)
    sizes = dict.fromkeys(extensions, 0)
    for extension in extensions:
        for path in d.scatter(folders, [extension], d.size(2)):
            sizes[extension] += len(d.data(path))
            for _ in range(d.rng.randrange(3)):
                d.put(Entry(d.new_path(folders, [extension]), kind="hardlink", target=path))
            if d.rng.random() < 0.3:
                d.add(d.new_path(folders, [extension]), d.data(path))
                sizes[extension] += len(d.data(path))
    for extension in extensions:
        question = d.say(
            f"How many bytes do the .{extension} files under {d.root} hold, if hard links to one file count once?",
            f"Add up the lengths in bytes of the .{extension} files anywhere in {d.root}, counting each inode once.",
            f"Some *.{extension} names below {d.root} share an inode. Without counting any inode twice, what is their "
            "total length in bytes?",
        )
        inodes = f"find {d.root} -type f -name '*.{extension}' -printf '%i %s\\n' | sort -u"
        yield d.ask(question, sizes[extension], f"{inodes} | awk '{{ sum += $2 }} END {{ print sum }}'")


def repoint_link(d: Draw) -> Iterator[Goal]:
    old, *releases = (d.mkdir(f"{d.root}/releases/{d.stem()}") for _ in range(4))
    d.scatter([old, *releases], count=6)
    link = f"{d.root}/{d.noun()}"
    if d.level > 1:
        d.symlink(link, old)
    for release in releases:
        target = release if d.level == 1 else relpath(release, d.root)
        request = d.say(
            f"Make {link} a symbolic link whose target is exactly {target}.",
            f"I want {link} to be a symlink that points to {target}, written just like that.",
            f"Arrange for readlink {link} to print {target}.",
        )
        yield d.change(request, {link: Entry(link, kind="symlink", target=target)}, f"ln -sfn {target} {link}")


def retarget_links(d: Draw) -> Iterator[Goal]:
    folders = d.folders()
    old = f"/mnt/{d.noun()}"
    moved = {}
    for _ in range(d.size(2)):
        prefix, name = d.rng.choice((old, old, f"{old}-archive", f"/media{old}")), d.new_path([""])
        link = d.symlink(d.new_path(folders), prefix + name)
        if prefix == old:
            moved[link] = name
    d.scatter(folders, count=5)
    new = f"/data/{d.noun()}"
    request = d.say(
        f"The directory {old} is moving to {new}. Update each symbolic link under {d.root} that points into {old}/ "
        f"so that it points to the same name in {new}/.",
        f"In every symlink at any depth in {d.root} whose target starts with {old}/, replace that start with {new}/.",
        f"Symlinks below {d.root} still refer to files inside {old}/. Rewrite those targets to lie inside {new}/, "
        "whether or not they exist yet.",
    )
    changes: dict[str, Wanted | None] = {link: d.tree[link]._replace(target=new + name) for link, name in moved.items()}
    command = (
        f"find {d.root} -lname '{old}/*' | while read -r link; do\n"
        f'    target=$(readlink "$link")\n    ln -sfn "{new}${{target#{old}}}" "$link"\ndone'
    )
    if moved:
        yield d.change(request, changes, command)


FAMILIES: dict[Family, tuple[int, ...]] = {
    resolve_chain: (1, 2),
    repoint_link: (1, 2),
    count_broken_links: (3,),
    size_without_hard_links: (4, 5),
    retarget_links: (4, 5),
}
