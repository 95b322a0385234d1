"""Exact BM25 top-50 search over postings that may be mapped from disk."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent_envs.envs.webshop.analysis import terms
from agent_envs.envs.webshop.indexing import Documents, Weights

MAX_RESULTS = 50

#: A term in more documents than this is common: its postings are worth skipping.
_COMMON_ABOVE = 40_000
#: Finding one document in a list of postings costs about as much as adding this many.
_LOOKUP_COST = 16
_ROUNDING_MARGIN = 1e-3
_LEAST_SCORE = 1e-30


class _Term(NamedTuple):
    documents: Documents
    weights: Weights
    repeats: int

    def contributions(self) -> Weights:
        return self.weights if self.repeats == 1 else self.weights * np.float32(self.repeats)


@dataclass(frozen=True)
class Index:
    """`span` says where a term's postings lie. Ties go to the document that is smaller in `tie_breakers`."""

    span: Callable[[str], tuple[int, int] | None]
    documents: Documents
    weights: Weights
    tie_breakers: NDArray[np.int32]

    def search(self, query: str) -> list[int]:
        """The numbers of the best documents, best first."""
        rare: list[_Term] = []
        common: list[_Term] = []
        for text, repeats in Counter(terms(query)).items():
            if span := self.span(text):
                start, end = span
                term = _Term(self.documents[start:end], self.weights[start:end], repeats)
                (common if end - start > _COMMON_ABOVE else rare).append(term)
        scores = np.zeros(len(self.tie_breakers), np.float32)
        if rare:
            documents = np.concatenate([term.documents for term in rare])
            np.add.at(scores, documents, np.concatenate([term.contributions() for term in rare]))
        contenders = self._add_common(scores, common)
        contenders = contenders[scores[contenders] >= _cut_off(scores[contenders])]
        order = np.lexsort((self.tie_breakers[contenders], -scores[contenders]))
        best: list[int] = contenders[order[:MAX_RESULTS]].tolist()
        return best

    def _add_common(self, scores: Weights, common: list[_Term]) -> NDArray[np.intp]:
        """Finish the scores of the documents that can still reach the top, and return those documents.

        This is MaxScore: once the terms that remain are worth less than the 50th score so far, only documents close
        to that score matter.
        """
        common = sorted(common, key=self._ceiling, reverse=True)
        floor = _LEAST_SCORE
        while common:
            floor = _cut_off(scores[scores >= floor])
            close = scores >= floor - sum(map(self._ceiling, common))
            if np.count_nonzero(close) * _LOOKUP_COST < len(common[0].documents):
                return self._look_up(scores, np.flatnonzero(close), common)
            term = common.pop(0)
            np.add.at(scores, term.documents, term.contributions())
        return np.flatnonzero(scores >= floor)

    def _look_up(self, scores: Weights, contenders: NDArray[np.intp], common: list[_Term]) -> NDArray[np.intp]:
        for done, term in enumerate(common, 1):
            places = np.searchsorted(term.documents[:-1], contenders.astype(np.int32))
            present = term.documents[places] == contenders
            scores[contenders[present]] += term.weights[places[present]] * np.float32(term.repeats)
            so_far = scores[contenders]
            contenders = contenders[so_far >= _cut_off(so_far) - sum(map(self._ceiling, common[done:]))]
        return contenders

    def _ceiling(self, term: _Term) -> float:
        """More than any document gets from the term."""
        return term.repeats * math.log((len(self.tie_breakers) + 1) / (len(term.documents) + 0.5)) + _ROUNDING_MARGIN


def _cut_off(scores: Weights) -> float:
    """The least score that is among the results."""
    return float(np.partition(scores, -MAX_RESULTS)[-MAX_RESULTS]) if len(scores) >= MAX_RESULTS else _LEAST_SCORE


def tie_breakers(asins: list[str]) -> NDArray[np.int32]:
    """Each ASIN's place in alphabetical order."""
    return np.argsort(np.argsort(asins)).astype(np.int32)
