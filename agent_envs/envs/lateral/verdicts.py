"""Reads a model host's replies: its verdict on a question, and the key points that it credits."""

import re
from collections.abc import Sequence

from agent_envs.envs.lateral.puzzle import Verdict

_IRRELEVANT = (
    r"(?:irrelevant|not (?:relevant|important)|unknown|no (?:idea|information|way to))\b|无关|不相关|没有?关系"
)
_OPENING = re.compile(
    r"[\W_]*+(?:(?:final |the )?(?:answer|verdict|host|回答|答案)(?: is)?[\W_]++)?(?:"
    rf"(?P<irrelevant>(?:no\W++(?:(?:that|this|it)(?: is|['’]s) )?)?(?:{_IRRELEVANT}))"
    r"|(?P<yes>(?:yes|correct)\b(?! (?:and|or) no\b)|是(?![否不也])|对的?\b)"
    r"|(?P<no>(?:no|incorrect)\b(?![ -]one\b)|不是|不对|否))",
    re.IGNORECASE,
)
#: A verdict that concludes some prose. "Not irrelevant" and "I cannot say yes" conclude nothing.
_CLOSING = re.compile(
    r"(?:[.!:] |\b(?:so|therefore|I think|I would say|answer is|(?:it|that|this) is),? )[*\"']*+"
    rf"(?:(?P<irrelevant>{_IRRELEVANT})|(?P<yes>yes)|(?P<no>no))[.!*\"']*+$",
    re.IGNORECASE,
)
_NUMBERS = re.compile(r"[\W_]*+(?:(?:key )?points?|关键点)?(?:[^\w\n]*+(?:and |和)?\d{1,3}+)++", re.IGNORECASE)
#: The first four letters of each word, and each pair of Chinese characters.
_TERM = re.compile(r"\b([a-z]{3,4})|(?=([\u4e00-\u9fff]{2}))")
_COMMON_TERMS = frozenset(
    {"the", "was", "were", "are", "did", "does", "has", "had", "have", "been", "and", "but", "not", "for", "with"}
    | {"from", "that", "this", "his", "her", "him", "she", "they", "thei", "them", "ther", "who", "beca", "some"}
)
_MIN_RESEMBLANCE = 0.3


def read_verdict(reply: str) -> Verdict | None:
    """The verdict that opens the reply or its last line, or else concludes it."""
    found = _find_verdict(reply)
    return Verdict(str(found.lastgroup)) if found else None


def read_credit(reply: str, question: str, points: Sequence[str], story: str) -> list[int] | None:
    """The places in `points` that the reply credits; None if it cannot be read."""
    found = _find_verdict(reply)
    if found is None:
        return _numbered(reply, points) if _NUMBERS.fullmatch(reply.rstrip(".]")) else None
    if found.lastgroup != Verdict.YES:
        return []
    if numbers := _NUMBERS.match(found.string, found.end()):
        return _numbered(numbers[0], points)
    # A bare yes does not say which. Picking one regardless would pay any nonsense under a host that always agrees.
    resemblances = [_resemblance(question, point, story) for point in points]
    best = max(resemblances)
    return [resemblances.index(best)] if len(points) == 1 or best >= _MIN_RESEMBLANCE else None


def _find_verdict(reply: str) -> re.Match[str] | None:
    return _OPENING.match(reply) or _OPENING.match(reply.rpartition("\n")[2]) or _CLOSING.search(reply)


def _numbered(text: str, points: Sequence[str]) -> list[int]:
    named = set(re.findall(r"\d+", text))
    return [place for place in range(len(points)) if str(place + 1) in named]


def _resemblance(question: str, point: str, story: str) -> float:
    """The Dice coefficient of their terms. Echoing the story does not raise it, and piling up guesses lowers it."""
    asked, wanted, told = _terms(question), _terms(point), _terms(story)
    if wanted - told:
        asked, wanted = asked - told, wanted - told
    return 2 * len(asked & wanted) / (len(asked) + len(wanted) or 1)


def _terms(text: str) -> set[str]:
    return {word or pair for word, pair in _TERM.findall(text.lower())} - _COMMON_TERMS
