"""The paper's repair of a command that is not admissible: run the admissible one with the highest BLEU."""

import math
from collections import Counter
from collections.abc import Sequence

_THRESHOLD = 0.01
_ORDERS = (1, 2, 3, 4)
_SMOOTHING_SCALE = 5
#: Past this many words nothing reaches the threshold, so a very long reply need not be scored.
_MAX_WORDS = 10_000

_Grams = list[Counter[tuple[str, ...]]]


def snap(command: str, admissible: Sequence[str]) -> str:
    """The first of the most similar admissible commands, or the command itself if none is similar."""
    if command in admissible:
        return command
    words = command.split()
    if len(words) > _MAX_WORDS:
        return command
    grams = _grams(words)
    scores = [_bleu(grams, len(words), choice.split()) for choice in admissible]
    best = max(scores)
    return admissible[scores.index(best)] if best > _THRESHOLD else command


def _grams(words: Sequence[str]) -> _Grams:
    return [Counter(tuple(words[at : at + order]) for at in range(len(words) - order + 1)) for order in _ORDERS]


def _bleu(grams: _Grams, length: int, reference: Sequence[str]) -> float:
    """Sentence BLEU with Chen and Cherry's fourth smoothing method, rounding as NLTK does so that ties agree."""
    if not any((word,) in grams[0] for word in reference):
        return 0.0
    logs = []
    misses = 0
    for order, ours, theirs in zip(_ORDERS, grams, _grams(reference), strict=True):
        matches: float = (theirs & ours).total()
        if not matches and length > 1:
            misses += 1
            matches = 1 / (2**misses * _SMOOTHING_SCALE / math.log(length))
        if matches:
            logs.append(math.log(matches / max(1, length - order + 1)) / len(_ORDERS))
    brevity = 1.0 if length > len(reference) else math.exp(1 - len(reference) / length)
    return brevity * math.exp(math.fsum(logs))
