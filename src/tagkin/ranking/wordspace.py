"""Words as vectors in the photos' space."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagkin.ranking.matrices import products
from tagkin.records import Floats, Ints
from tagkin.store.vectors import unit


@dataclass(frozen=True)
class WordSpace:
    """The vectors of those words of a lexicon that have one. Rare words have none."""

    words: Ints  # ascending
    vectors: Floats
    builtin: Ints  # the words that every library has

    def rows(self, words: Ints) -> Ints:
        """Where each word's vector is, or -1."""
        if not len(self.words):
            return np.full(len(words), -1)
        rows = np.minimum(np.searchsorted(self.words, words), len(self.words) - 1)
        return np.where(self.words[rows] == words, rows, -1)

    @cached_property
    def centre(self) -> Floats:
        """What the text tower gives any word: as with photos, only the rest tells words apart."""
        centre: Floats = self.vectors[self.rows(self.builtin)].mean(axis=0)
        return centre

    def meanings(self, vectors: Floats) -> Floats:
        return unit(vectors - self.centre)

    def likeness(self, vectors: Floats) -> Floats:
        """Vectors x words: the cosines between their meanings."""
        meanings = self.meanings(vectors)
        cosines = products(self.vectors, meanings)
        cosines -= (meanings @ self.centre)[:, None]
        cosines /= self._lengths
        return cosines

    @cached_property
    def _lengths(self) -> Floats:
        squares = 1 - 2 * (self.vectors @ self.centre) + self.centre @ self.centre
        lengths: Floats = np.sqrt(np.maximum(squares, 1e-6))
        return lengths
