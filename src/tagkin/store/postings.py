"""The photos that carry each word: ranked keyword search, and statistics word by word."""

from collections.abc import Set
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from tagkin.records import Floats, Ints
from tagkin.store.nearest import best

_ENOUGH_CARRIERS = 2000  # to estimate what a word occurs with


def rarity(counts: Floats, photos: int) -> Floats:
    """Inverse document frequency, smoothed so that a word on every photo still counts."""
    return np.log1p(photos / np.maximum(counts, 1)).astype(np.float32)


def lengths(photo_words: csr_array, weights: Floats) -> Floats:
    """The length of each photo's vector of weighted words, never zero."""
    squares: Floats = photo_words @ np.square(weights)
    return np.maximum(np.sqrt(squares), np.float32(1e-12))


def compacted(matrix: csr_array) -> tuple[Ints, csr_array]:
    """The columns that are in use, and the matrix with those alone."""
    used, columns = np.unique(matrix.indices, return_inverse=True)
    shape = matrix.shape[0], len(used)
    return used.astype(np.int64), csr_array((matrix.data, columns, matrix.indptr), shape)


class Postings:
    """Built from photos x words, with 1 where the photo carries the word."""

    def __init__(self, photo_words: csr_array, weights: Floats) -> None:
        self._photo_words = photo_words
        self._weights = weights
        by_word = photo_words.tocsc()
        self._starts, self._photos = by_word.indptr, by_word.indices
        self.counts: Ints = np.diff(self._starts)

    def words_of(self, photos: Ints) -> csr_array:
        return self._photo_words[photos]

    def search(self, query: Floats, k: int, exclude: Set[int] = frozenset()) -> Ints:
        """The `k` photos whose weighted words have the highest cosine with `query`, best first.

        `query` has a number for every word. A photo needs one of the words that are above zero,
        and those below zero count against it.
        """
        score = np.zeros(self._photo_words.shape[0], np.float32)
        matches = np.zeros(len(score), bool)
        for word in np.flatnonzero(query).tolist():
            carriers = self._carriers(word)
            score[carriers] += query[word] * self._weights[word]
            if query[word] > 0:
                matches[carriers] = True
        matches[[photo for photo in exclude if photo < len(matches)]] = False
        found = np.flatnonzero(matches)
        return found[best(score[found] / self._lengths[found], k)]

    def sample(self, words: Ints, most: int) -> csr_array:
        """Words x photos: up to `most` evenly spread carriers, whose shares add up to one."""
        counts = self.counts[words].astype(np.int64)
        taken = np.minimum(counts, most)
        starts = np.concatenate([[0], np.cumsum(taken)])
        rows = np.repeat(np.arange(len(words)), taken)
        steps = (np.arange(starts[-1]) - starts[rows]) * counts[rows] // taken[rows]
        photos = self._photos[self._starts[words][rows] + steps]
        shares = (1 / taken[rows]).astype(np.float32)
        return csr_array((shares, photos, starts), (len(words), self._photo_words.shape[0]))

    def together(self, words: Ints) -> csr_array:
        """These words x all words: how many photos carry both. Estimated for common words."""
        sample = self.sample(words, _ENOUGH_CARRIERS)
        sample.data *= np.repeat(self.counts[words], np.diff(sample.indptr))
        return sample @ self._photo_words

    def _carriers(self, word: int) -> Ints:
        carriers: Ints = self._photos[self._starts[word] : self._starts[word + 1]]
        return carriers

    @cached_property
    def _lengths(self) -> Floats:
        return lengths(self._photo_words, self._weights)
