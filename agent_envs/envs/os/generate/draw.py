"""What every family draws with: names, a file tree, wordings, and the two kinds of goal."""

import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from posixpath import dirname
from typing import NamedTuple

from agent_envs.envs.os.generate.graders import Answer, Tree, TreeIs, Wanted
from agent_envs.envs.os.generate.vocabulary import HELD_OUT, TRAINING
from agent_envs.envs.os.task import Grader
from agent_envs.sandbox import Entry

DAY = 86_400
EPOCH = 1_640_995_200  # 2022-01-01 UTC. Fixed dates keep listings the same on any day.

_BASES = ("/srv", "/opt", "/root", "/var/lib", "/home/{person}")
_NUMBER_ONLY = ("Answer with the number alone.", "Give just the number.", "Reply with a plain integer.")
_NOTHING_ELSE = (
    "Leave everything else in {} as it is.",
    "Nothing else in {} may be added, changed or removed.",
    "The rest of {} must stay untouched.",
)


class Goal(NamedTuple):
    """One thing to ask for in a drawn world, and the commands that achieve it."""

    text: str
    grader: Grader
    commands: tuple[str, ...]


class Draw:
    """A world in the making. Families add files to it, and work out their answers in Python from what they added."""

    def __init__(self, rng: random.Random, level: int, held_out: bool) -> None:
        self.rng, self.level, self.held_out = rng, level, held_out
        self.words = HELD_OUT if held_out else TRAINING
        base = rng.choice(_BASES).format(person=rng.choice(self.words.people))
        self.root = f"{base}/{self.noun()}"
        self.tree: Tree = {self.root: Entry(self.root, kind="dir", mode=0o755)}
        self.init: list[str] = []
        self._stems: set[str] = set()

    # Words

    def say(self, *wordings: str) -> str:
        """One of the wordings. The last is kept for the held-out split."""
        return wordings[-1] if self.held_out else self.rng.choice(wordings[:-1])

    def noun(self) -> str:
        return self.rng.choice(self.words.nouns)

    def some(self, choices: Sequence[str], count: int) -> list[str]:
        return self.rng.sample(choices, min(count, len(choices)))

    def stem(self, *, awkward: bool = False) -> str:
        """A name not drawn before. From level 3, an `awkward` one may hold a space."""
        while True:
            noun, number = self.noun(), self.rng.randrange(1, 100)
            if f"{noun}{number}" not in self._stems:
                self._stems.add(f"{noun}{number}")
                return f"{noun}{self.rng.choice('_- ' if awkward and self.level >= 3 else '_-')}{number}"

    def size(self, per_level: int) -> int:
        """How many of something to make: more at higher levels, and never the same."""
        return self.rng.randint(per_level * (self.level + 1), per_level * (self.level + 4))

    def prose(self, lines: int = 0) -> str:
        """Lines of random words; by default a few."""
        count = lines or self.rng.randint(1, 4)
        return as_lines([" ".join(self.rng.choices(self.words.nouns, k=self.rng.randint(2, 7))) for _ in range(count)])

    # Files

    def add(self, path: str, content: str | bytes, mode: int = 0o644, mtime: int | None = None) -> str:
        data = content.encode() if isinstance(content, str) else content
        mtime = EPOCH + self.rng.randrange(700 * DAY) if mtime is None else mtime
        return self.put(Entry(path, data, mode=mode, mtime=mtime))

    def mkdir(self, path: str, mode: int = 0o755) -> str:
        return self.put(Entry(path, kind="dir", mode=mode))

    def symlink(self, path: str, target: str) -> str:
        return self.put(Entry(path, kind="symlink", target=target))

    def put(self, entry: Entry) -> str:
        if dirname(entry.path) not in self.tree:
            self.mkdir(dirname(entry.path))
        self.tree[entry.path] = entry
        return entry.path

    def folders(self) -> list[str]:
        """The root and new folders nested below it."""
        folders = [self.root]
        for name in self.some(self.words.folders, self.rng.randint(2, 3 + self.level)):
            folders.append(self.mkdir(f"{self.rng.choice(folders)}/{name}"))
        return folders

    def new_path(self, folders: Sequence[str], extensions: Sequence[str] = ()) -> str:
        extension = self.rng.choice(extensions or self.words.extensions)
        return f"{self.rng.choice(folders)}/{self.stem(awkward=True)}.{extension}"

    def scatter(self, folders: Sequence[str], extensions: Sequence[str] = (), count: int = 0) -> list[str]:
        """Add small text files, and return their paths."""
        return [self.add(self.new_path(folders, extensions), self.prose()) for _ in range(count or self.size(5))]

    def data(self, path: str) -> bytes:
        return self.tree[path].data or b""

    def mode(self, path: str) -> int:
        return self.tree[path].mode or 0

    # Goals

    def ask(self, question: str, answer: int | str, *commands: str) -> Goal:
        """A question, whose answer the last command prints."""
        if isinstance(answer, int):
            question += " " + self.say(*_NUMBER_ONLY)
        return Goal(question, Answer(answer), commands)

    def change(self, request: str, changes: dict[str, Wanted | None], *commands: str) -> Goal:
        """A request to turn the tree into itself with `changes`, in which None removes a path."""
        merged: dict[str, Wanted | None] = {**self.tree, **changes}
        wanted = {path: entry for path, entry in merged.items() if entry is not None}
        return Goal(f"{request} {self.say(*_NOTHING_ELSE).format(self.root)}", TreeIs(self.root, wanted), commands)


#: Builds a world, then yields goals in it. Each must stay within reach after work on the one before it.
Family = Callable[[Draw], Iterator[Goal]]


def as_lines(lines: Sequence[object]) -> str:
    return "".join(f"{line}\n" for line in lines)


def gzipped(data: bytes) -> bytes:
    """The gzip module writes a header that differs between versions of Python; zlib does not."""
    return zlib.compress(data, 1, wbits=16 + zlib.MAX_WBITS)


def sole_maximum(amounts: dict[str, int]) -> str | None:
    """The key with the largest amount, unless there is a tie."""
    largest = max(amounts.values(), default=0)
    leaders = [key for key, amount in amounts.items() if amount == largest]
    return leaders[0] if len(leaders) == 1 else None
