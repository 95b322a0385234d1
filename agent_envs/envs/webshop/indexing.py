"""Builds BM25 postings with Lucene's weights, in a few bytes of memory for each."""

from array import array
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent_envs.envs.webshop.analysis import chunk_terms, chunks

K1 = 0.9
B = 0.4

Documents = NDArray[np.int32]
Weights = NDArray[np.float32]

_EXACT_LENGTHS = 24
_BATCH_DOCUMENTS = 2**14
_SLAB_POSTINGS = 2**24
_REMEMBERED_CHUNKS = 2**20
_ID_BYTES = 4


class _Batch(NamedTuple):
    """The postings of consecutive documents. Those of `terms[i]` lie from `starts[i]` to `starts[i + 1]`."""

    first_document: int
    terms: NDArray[np.int32]
    starts: NDArray[np.int32]
    documents: NDArray[np.uint16]
    frequencies: NDArray[np.uint16]


class _Vocabulary(dict[str, bytes]):
    """Maps a chunk of text to the packed ids of its terms, numbering new terms as they come."""

    def __init__(self) -> None:
        self.term_ids: dict[str, int] = {}

    def __missing__(self, chunk: str) -> bytes:
        if len(self) >= _REMEMBERED_CHUNKS:
            self.clear()
        ids = self.term_ids
        packed = self[chunk] = array("i", [ids.setdefault(term, len(ids)) for term in chunk_terms(chunk)]).tobytes()
        return packed


class IndexBuilder:
    """Call `add` for each document, then `finish`, then read `slabs`."""

    def __init__(self) -> None:
        self._vocabulary = _Vocabulary()
        self._lengths: list[int] = []
        self._pending: list[bytes] = []
        self._batches: list[_Batch] = []

    def add(self, text: str) -> None:
        packed = b"".join(map(self._vocabulary.__getitem__, chunks(text)))
        self._pending.append(packed)
        self._lengths.append(len(packed) // _ID_BYTES)
        if len(self._pending) == _BATCH_DOCUMENTS:
            self._invert_pending()

    def finish(self) -> Iterator[tuple[str, tuple[int, int]]]:
        """Each term, with where its postings start and end in the joined slabs."""
        self._invert_pending()
        self._vocabulary.clear()
        counts = np.zeros(len(self._vocabulary.term_ids), np.int64)
        for batch in self._batches:
            counts[batch.terms] += np.diff(batch.starts)
        self._starts = np.concatenate(([0], np.cumsum(counts)))
        return zip(self._vocabulary.term_ids, pairwise(self._starts.tolist()), strict=True)

    def slabs(self) -> Iterator[tuple[Documents, Weights]]:
        """Documents and what they score, by term and then by document, a bounded number at a time."""
        lengths = np.array(self._lengths)
        # Lucene leaves documents without terms out of its statistics.
        total = np.count_nonzero(lengths)
        counts = np.diff(self._starts)
        rarity = np.log(1 + (total - counts + 0.5) / (counts + 0.5))
        damping = K1 * (1 - B + B * _stored_lengths(lengths) * total / max(lengths.sum(), 1))
        cuts = np.searchsorted(self._starts, np.arange(_SLAB_POSTINGS, self._starts[-1], _SLAB_POSTINGS))
        for first, last in pairwise([0, *cuts.tolist(), len(counts)]):
            documents, frequencies = self._merge(first, last)
            weights = np.repeat(rarity[first:last], counts[first:last]) * frequencies
            weights /= damping[documents] + frequencies
            yield documents, weights.astype(np.float32)

    def _invert_pending(self) -> None:
        count = len(self._pending)
        first = len(self._lengths) - count
        keys = np.frombuffer(b"".join(self._pending), np.int32).astype(np.int64) * _BATCH_DOCUMENTS
        keys += np.repeat(np.arange(count), self._lengths[first:])
        keys, counts = np.unique(keys, return_counts=True)
        terms, documents = np.divmod(keys, _BATCH_DOCUMENTS)
        starts = np.flatnonzero(np.diff(terms, prepend=-1, append=-1)).astype(np.int32)
        frequencies = np.minimum(counts, np.iinfo(np.uint16).max).astype(np.uint16)
        terms = terms[starts[:-1]].astype(np.int32)
        self._batches.append(_Batch(first, terms, starts, documents.astype(np.uint16), frequencies))
        self._pending.clear()

    def _merge(self, first: int, last: int) -> tuple[Documents, NDArray[np.uint16]]:
        """All batches' postings of the terms from `first` up to `last`."""
        free = self._starts[first : last + 1] - self._starts[first]
        documents, frequencies = np.empty(free[-1], np.int32), np.empty(free[-1], np.uint16)
        for batch in self._batches:
            low, high = np.searchsorted(batch.terms, (first, last))
            if low == high:
                continue
            terms, starts = batch.terms[low:high] - first, batch.starts[low : high + 1]
            counts = np.diff(starts)
            places = np.repeat(free[terms] - starts[:-1], counts) + np.arange(starts[0], starts[-1])
            documents[places] = batch.documents[starts[0] : starts[-1]].astype(np.int32) + batch.first_document
            frequencies[places] = batch.frequencies[starts[0] : starts[-1]]
            free[terms] += counts
        return documents, frequencies


def _stored_lengths(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Lucene keeps a length in one byte: what exceeds 24 is cut to its top four bits."""
    excess = np.maximum(lengths - _EXACT_LENGTHS, 0)
    dropped_bits = np.maximum(np.frexp(excess)[1] - 4, 0)
    stored: NDArray[np.int64] = lengths - excess + (excess >> dropped_bits << dropped_bits)
    return stored
