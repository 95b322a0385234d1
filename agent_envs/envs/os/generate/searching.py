"""Families about finding files."""

import time
from collections import Counter
from collections.abc import Iterator
from posixpath import basename, dirname

from agent_envs.envs.os.generate.draw import DAY, EPOCH, Draw, Family, Goal, sole_maximum


def count_by_extension(d: Draw) -> Iterator[Goal]:
    folders, extensions = d.folders(), d.some(d.words.extensions, d.rng.randint(2, 3))
    files = d.scatter(folders, extensions, d.rng.randint(12, 60))
    for extension in extensions:
        d.add(f"{d.new_path(folders, [extension])}.orig", d.prose())
        if d.level > 1:
            d.mkdir(d.new_path(folders, [extension]))
    for extension in extensions:
        question = d.say(
            f"How many regular files in {d.root} and its subdirectories have a name that ends in .{extension}?",
            f"Count the regular files with the extension .{extension} at any depth under {d.root}.",
            f"I am taking stock of {d.root}, nested folders included. How many regular files match *.{extension}?",
        )
        count = sum(path.endswith(f".{extension}") for path in files)
        yield d.ask(question, count, f"find {d.root} -type f -name '*.{extension}' | wc -l")


def locate_by_name(d: Draw) -> Iterator[Goal]:
    folders = d.folders()
    targets = d.some(d.scatter(folders), 2)
    for path in targets:
        d.add(f"{d.rng.choice(folders)}/{basename(path)}~", d.prose())
    for path in targets:
        name = basename(path)
        question = d.say(
            f"Somewhere under {d.root} is a file named exactly {name}. What is its absolute path?",
            f"I mislaid {name} inside {d.root}. Answer with the file's absolute path.",
            f"Track down the file {name} below {d.root} and tell me its full path, starting from /.",
        )
        yield d.ask(question, path, f"find {d.root} -name '{name}'")


def locate_by_content(d: Draw) -> Iterator[Goal]:
    files = d.scatter(d.folders())
    codes = [f"{d.noun().upper()}-{number}" for number in d.rng.sample(range(1000, 10000), len(files))]
    for path, code in zip(files, codes, strict=True):
        d.add(path, f"{d.prose()}ref {code}\n{d.prose()}")
    for path, code in zip(files, codes, strict=True):
        question = d.say(
            f"Which file under {d.root} contains the text {code}? Give its absolute path.",
            f"One file somewhere in {d.root} mentions {code}. Answer with its absolute path.",
            f"The reference {code} is written in a single file below {d.root}. I need that file's full path.",
        )
        yield d.ask(question, path, f"grep -rlF {code} {d.root}")


def largest_file(d: Draw) -> Iterator[Goal]:
    extensions = d.some(d.words.extensions, 3)
    files = d.scatter(d.folders(), extensions)
    for extension in extensions:
        sizes = {path: len(d.data(path)) for path in files if path.endswith(f".{extension}")}
        if len(sizes) > 3 and (path := sole_maximum(sizes)):
            question = d.say(
                f"Which .{extension} file at any depth under {d.root} holds the most bytes? Give its absolute path.",
                f"Find the largest .{extension} file, by length in bytes, under {d.root}. Give its absolute path.",
                f"Of all *.{extension} files below {d.root}, one is the longest in bytes. What is its full path?",
            )
            listing = f"find {d.root} -type f -name '*.{extension}' -printf '%s %p\\n'"
            yield d.ask(question, path, f"{listing} | sort -n | tail -n 1 | cut -d ' ' -f 2-")


def total_bytes(d: Draw) -> Iterator[Goal]:
    folders, extensions = d.folders(), d.some(d.words.extensions, 3)
    files = d.scatter(folders, extensions)
    skipped = d.rng.choice(folders[1:]) if d.level > 2 else ""
    exception = f" Skip everything inside {skipped}." if skipped else ""
    prune = f"-path {skipped} -prune -o " if skipped else ""
    counted = [path for path in files if not (skipped and path.startswith(f"{skipped}/"))]
    for extension in extensions:
        question = d.say(
            f"How many bytes do the .{extension} files at any depth under {d.root} hold in total?",
            f"Add up the lengths in bytes of all .{extension} files in {d.root} and its subdirectories.",
            f"If every *.{extension} file below {d.root} were joined into one, how many bytes long would it be?",
        )
        total = sum(len(d.data(path)) for path in counted if path.endswith(f".{extension}"))
        command = f"find {d.root} {prune}-type f -name '*.{extension}' -exec cat {{}} + | wc -c"
        yield d.ask(question + exception, total, command)


def modified_between(d: Draw) -> Iterator[Goal]:
    folders = d.folders()
    start = d.rng.randrange(500)
    days = [start + d.rng.randrange(60) for _ in range(d.size(8))]
    for day in days:
        d.add(d.new_path(folders), d.prose(1), mtime=EPOCH + day * DAY + d.rng.randrange(60, DAY - 60))
    for _ in range(3):
        low, high = sorted(d.rng.sample(days, 2))
        first, last = (time.strftime("%Y-%m-%d", time.gmtime(EPOCH + day * DAY)) for day in (low, high))
        question = d.say(
            f"How many regular files under {d.root} were last modified from {first} to {last} (UTC), both included?",
            f"Count the regular files anywhere in {d.root} whose modification date (UTC) is on or after {first} "
            f"and on or before {last}.",
            f"Between the start of {first} and the end of {last}, UTC, some regular files below {d.root} were "
            "written for the last time. How many?",
        )
        command = f"find {d.root} -type f -newermt {first} ! -newermt '{last} 23:59:59' | wc -l"
        yield d.ask(question, sum(low <= day <= high for day in days), command)


def fullest_folder(d: Draw) -> Iterator[Goal]:
    extensions = d.some(d.words.extensions, 2)
    files = d.scatter(d.folders()[1:], extensions, d.size(8))
    for extension in extensions:
        if folder := sole_maximum(Counter(dirname(path) for path in files if path.endswith(f".{extension}"))):
            question = d.say(
                f"Which directory under {d.root} directly holds the most .{extension} files? Give its absolute path.",
                f"Find the directory in {d.root} with the most .{extension} files, not counting those in its "
                "subdirectories. Answer with its absolute path.",
                f"Below {d.root}, one folder is the immediate parent of more *.{extension} files than any other. "
                "What is its full path?",
            )
            parents = f"find {d.root} -type f -name '*.{extension}' -printf '%h\\n'"
            yield d.ask(question, folder, f"{parents} | sort | uniq -c | sort -n | awk 'END {{ print $2 }}'")


def wasted_by_copies(d: Draw) -> Iterator[Goal]:
    folders, extensions = d.folders(), d.some(d.words.extensions, 2)
    contents = [d.prose() for _ in range(d.size(2))]
    contents += [content[::-1] for content in contents[:4]]  # Equal sizes do not make equal files.
    files = [d.add(d.new_path(folders, extensions), d.rng.choice(contents)) for _ in range(d.size(6))]
    for extension in extensions:
        data = [d.data(path) for path in files if path.endswith(f".{extension}")]
        question = d.say(
            f"Some .{extension} files under {d.root} have identical contents. If only one of each such set were "
            "kept, how many bytes would be freed? Ignore files with other extensions.",
            f"Among the .{extension} files at any depth in {d.root}, how many bytes are taken by redundant copies, "
            "that is, by all but one file of each set with the same contents?",
            f"Take every *.{extension} file below {d.root}. By how many bytes does their total length exceed the "
            "total length of their distinct contents?",
        )
        command = (
            f"find {d.root} -type f -name '*.{extension}' -exec md5sum {{}} + | awk 'seen[$1]++' | cut -c 35- "
            "| xargs -d '\\n' cat | wc -c"
        )
        yield d.ask(question, sum(map(len, data)) - sum(map(len, set(data))), command)


def follow_the_trail(d: Draw) -> Iterator[Goal]:
    folders = d.folders()
    trails = []
    for _ in range(3):
        paths = [d.new_path(folders) for _ in range(d.rng.randint(9, 14))]
        amounts = [d.rng.randrange(1, 500) for _ in paths]
        for path, amount, following in zip(paths, amounts, [*map(basename, paths[1:]), "END"], strict=True):
            d.add(path, f"amount: {amount}\nnext: {following}\n")
        trails.append((basename(paths[0]), sum(amounts)))
    for first, total in trails:
        question = d.say(
            f"Each file under {d.root} gives an amount and the name of the next file, which may be in any "
            f"subdirectory. Start at '{first}' and follow the names until END. What do the amounts add up to?",
            f"The files in {d.root} and its subdirectories form chains: each names its successor, or END. Add up the "
            f"amounts of all files in the chain that begins with '{first}'.",
            f"A trail starts at the file '{first}' and hops from file to file below {d.root} until one says END. "
            "Total the amounts of every file visited, the first and last included.",
        )
        walk = (
            f"name='{first}' sum=0\n"
            'while [ "$name" != END ]; do\n'
            f'    {{ read -r _ amount; read -r _ name; }} < "$(find {d.root} -name "$name")"\n'
            "    sum=$((sum + amount))\n"
            "done\necho $sum"
        )
        yield d.ask(question, total, f"find {d.root} -name '{first}' -exec cat {{}} +", walk)


FAMILIES: dict[Family, tuple[int, ...]] = {
    count_by_extension: (1, 2),
    locate_by_name: (1,),
    locate_by_content: (1, 2),
    largest_file: (2, 3),
    total_bytes: (2, 3),
    modified_between: (3, 4),
    fullest_folder: (3, 4),
    wasted_by_copies: (4, 5),
    follow_the_trail: (5,),
}
