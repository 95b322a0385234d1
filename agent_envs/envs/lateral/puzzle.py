"""A puzzle, and what a host can say about a question."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from agent_envs.envs.lateral.mysteries.mystery import Mystery


class Verdict(StrEnum):
    """A host's answer."""

    YES = "yes"
    NO = "no"
    IRRELEVANT = "irrelevant"


@dataclass(frozen=True)
class Puzzle:
    """A story, the truth behind it, and the key points of that truth which the player must find."""

    story: str
    truth: str
    key_points: tuple[str, ...]
    story_facts: tuple[str, ...] = ()
    #: Blank lines between the key points, which the paper's rules count as points.
    blank_lines: int = 0
    #: The hidden facts of a generated puzzle.
    mystery: Mystery | None = None


class Ruling(NamedTuple):
    """A host's response to one question. Without a `verdict` it counts towards no metric."""

    text: str
    verdict: Verdict | None = None
    #: Indexes of the key points that the question established.
    credited: tuple[int, ...] = ()
    understood: bool = True
