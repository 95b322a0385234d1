"""Text to search terms, as Lucene 8's English analyser does it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from agent_envs.envs.webshop.porter import stem

STOP_WORDS = frozenset({
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it", "no", "not", "of",
    "on", "or", "such", "that", "the", "their", "then", "there", "these", "they", "this", "to", "was", "will", "with",
})  # fmt: skip

_MAX_TOKEN_LENGTH = 255
_LONGEST_REMEMBERED = 40
_POSSESSIVES = ("'s", "\u2019s", "\uff07s")

# Word breaks (Unicode annex 29) are found in a copy of the text where one letter stands for each character's class.
_LISTED_CLASSES = {
    ":": ":\u00b7\u0387\u05f4\u2027\ufe13\ufe55\uff1a\u02d7",  # joins letters
    ",": ",;\u037e\u0589\u060c\u060d\u066c\u07f8\u2044\ufe10\ufe14\ufe50\ufe54\uff0c\uff1b",  # joins digits
    ".": ".'\u2018\u2019\u2024\ufe52\uff07\uff0e",  # joins either
    "J": "\u200d",  # joins emoji
    "V": "\ufe0f",  # asks for the emoji form
    "T": "\ufe0e",  # asks for the text form
    "C": "\u20e3",  # makes a keycap
    "#": "#*",
    "-": "\u200b",
    "x": "\uff9e\uff9f",
}
_RANGE_CLASSES = {
    "A": "\u24b6-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189",  # enclosed letters
    "F": "\U0001f1e6-\U0001f1ff",  # halves of flags
    "S": "\U0001f3fb-\U0001f3ff",  # skin tones
    "E": "\u00a9\u00ae\u203c\u2049\u2122\u2194-\u2199\u21a9\u21aa\u231a\u231b\u2328\u2388\u23cf\u23e9-\u23f3"
    "\u23f8-\u23fa\u25aa\u25ab\u25b6\u25c0\u25fb-\u25fe\u2600-\u2605\u2607-\u2612\u2614-\u2685\u2690-\u2705"
    "\u2708-\u2712\u2714\u2716\u271d\u2721\u2728\u2733\u2734\u2744\u2747\u274c\u274e\u2753-\u2755\u2757\u2763-\u2767"
    "\u2795-\u2797\u27a1\u27b0\u27bf\u2934\u2935\u2b05-\u2b07\u2b1b\u2b1c\u2b50\u2b55\u3030\u303d\u3297\u3299"
    "\U0001f000-\U0001f0ff\U0001f18e\U0001f191-\U0001f19a\U0001f201-\U0001f20f\U0001f21a\U0001f22f"
    "\U0001f232-\U0001f23a\U0001f249-\U0001f53d\U0001f546-\U0001f64f\U0001f680-\U0001f6ff\U0001f7d5-\U0001f7ff"
    "\U0001f90c-\U0001f93a\U0001f93c-\U0001f945\U0001f947-\U0001faff",  # emoji
    "K": "\u3031-\u3035\u309b\u309c\u30a0-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u32d0-\u32fe\u3300-\u3357\uff66-\uff9d",
    "I": "\u2e80-\u2fd5\u3007\u3021-\u3029\u3041-\u3096\u309d-\u309f\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufad9"
    "\U00020000-\U0002fa1d",  # ideographs and hiragana, a token each
    "U": "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3",  # scripts written without spaces
    "-": "\uff10-\uff19",
}
_RANGES = re.compile("|".join(f"([{ranges}])" for ranges in _RANGE_CLASSES.values()))
_CATEGORY_CLASSES = {"Nl": "A", "Nd": "9", "Pc": "_", "Mn": "x", "Mc": "x", "Me": "x", "Cf": "x"}

_MARKS = "[xJVTC]*+"
_LETTERS = f"(?:A{_MARKS}(?:[:.]{_MARKS}(?=A))?)"
_DIGITS = f"(?:9{_MARKS}(?:[,.]{_MARKS}(?=9))?)"
_RUN = f"(?:(?:{_LETTERS}|{_DIGITS})++|(?:K{_MARKS})++)"
_CONNECTORS = f"(?:_{_MARKS})"
_EMOJI = "[ES][xC]*+S?+V?+"
_TOKEN = re.compile(
    f"{_CONNECTORS}*+{_RUN}(?:{_CONNECTORS}++{_RUN}?)*+|J*+{_EMOJI}(?:J++{_EMOJI})*+J*+|F{_MARKS}F{_MARKS}|#V?C"
    f"|I{_MARKS}|(?:U{_MARKS})++|(?P<skipped>{_CONNECTORS}++|J++)"
)


@lru_cache(maxsize=4096)
def _word_class(character: str) -> str:
    for name, members in _LISTED_CLASSES.items():
        if character in members:
            return name
    if found := _RANGES.match(character):
        return list(_RANGE_CLASSES)[found.groups().index(character)]
    return "A" if character.isalpha() else _CATEGORY_CLASSES.get(unicodedata.category(character), "-")


def _tokens(chunk: str) -> Iterator[str]:
    for found in _TOKEN.finditer("".join(map(_word_class, chunk))):
        if not found["skipped"]:
            token = chunk[found.start() : found.end()]
            yield from (token[start : start + _MAX_TOKEN_LENGTH] for start in range(0, len(token), _MAX_TOKEN_LENGTH))


def _analyse(chunk: str) -> tuple[str, ...]:
    tokens = (chunk,) if chunk.isascii() and chunk.isalnum() and len(chunk) <= _MAX_TOKEN_LENGTH else _tokens(chunk)
    words = (token[:-2] if token.endswith(_POSSESSIVES) else token for token in tokens)
    return tuple(stem(word) for word in words if word not in STOP_WORDS)


_remembered = lru_cache(maxsize=8192)(_analyse)


def chunks(text: str) -> list[str]:
    """Pieces of text that no token spans. They recur, so each is analysed once."""
    return text.lower().split()


def chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms in one of `chunks`."""
    return _remembered(chunk) if len(chunk) <= _LONGEST_REMEMBERED else _analyse(chunk)


def terms(text: str) -> list[str]:
    """The terms of a text, in order and with repeats."""
    return [term for chunk in chunks(text) for term in chunk_terms(chunk)]
