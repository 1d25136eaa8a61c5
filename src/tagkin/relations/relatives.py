"""Each word's closest relatives, from any mix of evidence: shared photos, vectors, spelling."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add

import numpy as np
from scipy.sparse import csr_array

from tagkin.records import Flags, Floats, Ints

# Gives some words x all words, with a similarity from 0 to 1 for the pairs that it knows of.
Similarity = Callable[[Ints], csr_array]
WeightedSimilarities = Sequence[tuple[Similarity, float]]  # each with its weight

_BLOCK = 256
FEW_WORDS = 6000  # up to here, one pass over all words is quick and spares every later query
# Every word counts as having this many more uses, so that one shared photo proves little.
SMOOTHING = 2


def relatedness(measures: WeightedSimilarities, words: Ints) -> csr_array:
    """These words x all words.

    Each measure, times its weight, is read as an independent chance that two words are related,
    so one strong measure is enough and several weak ones add up.
    """
    log_misses = [measure(words) for measure, _ in measures]
    for pairs, (_, weight) in zip(log_misses, measures, strict=True):
        pairs.data = np.log1p(-np.clip(weight * pairs.data, 0, 1 - 1e-6))
    chances = reduce(add, sorted(log_misses, key=lambda pairs: pairs.nnz))
    itself = chances.indices == np.repeat(words, np.diff(chances.indptr))
    chances.data = -np.expm1(chances.data) * ~itself
    return chances


def leading(
    words: Ints, similarity: Floats, admits: Callable[[int], bool], most: int
) -> dict[int, float]:
    """The most similar words, best first. `admits` is asked about no more of them than need be."""
    found: dict[int, float] = {}
    for place in np.lexsort((words, -similarity)).tolist():
        if len(found) == most or similarity[place] <= 0:
            break
        if admits(word := int(words[place])):
            found.setdefault(word, float(similarity[place]))
    return found


class Relations:
    """Computes a word's `depth` closest `eligible` relatives when first asked, and keeps those."""

    def __init__(self, measures: WeightedSimilarities, eligible: Flags, depth: int) -> None:
        self._signals = measures
        self._eligible = eligible
        self._known = np.zeros(len(eligible), bool)
        self._relatives = np.zeros((len(eligible), depth), np.int32)
        self._similarity = np.zeros((len(eligible), depth), np.float32)
        self.are_few = np.count_nonzero(eligible) <= FEW_WORDS

    def closest(self, words: Ints, count: int) -> tuple[Ints, Floats]:
        """Words x `count` relatives, best first, and their similarity: 0 where there is none."""
        new = np.unique(words[~self._known[words]]) if count else words[:0]
        for at in range(0, len(new), _BLOCK):
            self._compute(new[at : at + _BLOCK])
        return self._relatives[words, :count].astype(np.int64), self._similarity[words, :count]

    def prepare(self) -> None:
        """Get ready for many queries."""
        if self.are_few:
            self.closest(np.flatnonzero(self._eligible), 1)

    def _compute(self, words: Ints) -> None:
        pairs, depth = relatedness(self._signals, words), self._relatives.shape[1]
        chances = pairs.data * self._eligible[pairs.indices]
        for word, start, end in zip(words, pairs.indptr, pairs.indptr[1:], strict=False):
            others, similarity = pairs.indices[start:end], chances[start:end]
            if len(others) > depth:
                close = similarity >= np.sort(similarity)[-depth]
                others, similarity = others[close], similarity[close]
            order = np.lexsort((others, -similarity))[:depth]
            self._relatives[word, : len(order)] = others[order]
            self._similarity[word, : len(order)] = similarity[order]
        self._known[words] = True


def strongest(similarity: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """A measure's answer from a dense block, keeping only the best of each row."""
    keep = min(128, len(columns))
    if not keep or not len(rows):
        return csr_array(shape, dtype=np.float32)
    chosen = np.argpartition(similarity, -keep, axis=1)[:, -keep:]
    values = np.take_along_axis(similarity, chosen, axis=1).ravel()
    return csr_array((values, (np.repeat(rows, keep), columns[chosen].ravel())), shape)


def cooccurrence(together: Similarity, counts: Ints) -> Similarity:
    """The cosine between two words' sets of photos. `together` counts the photos with both."""
    scale = (1 / np.sqrt(counts + SMOOTHING)).astype(np.float32)

    def measure(words: Ints) -> csr_array:
        pairs = together(words)
        pairs.data *= np.repeat(scale[words], np.diff(pairs.indptr)) * scale[pairs.indices]
        return pairs

    return measure


def closeness(known: Ints, vectors: Floats, size: int) -> Similarity:
    """The dot product of two words' vectors. Only the `known` words, of `size`, have one."""
    row_of = np.full(size, -1)
    row_of[known] = np.arange(len(known))

    def measure(words: Ints) -> csr_array:
        rows = np.flatnonzero(row_of[words] >= 0)
        products = vectors[row_of[words[rows]]] @ vectors.T
        return strongest(products, rows, known, (len(words), size))

    return measure
