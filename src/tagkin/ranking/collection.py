"""A library as the rankers see it: photos with words, rather than rows with terms."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csr_array

from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.wordspace import WordSpace
from tagkin.records import Floats, Ints
from tagkin.store import PhotoRows, Snapshot
from tagkin.store.index.postings import IndexedPostings
from tagkin.store.postings import Postings, rarity

T = TypeVar("T")
EncodeWords = Callable[[Sequence[str]], Floats]

SAME_SHOT = 0.8  # centred cosine above which two files of one name are one exposure


@dataclass(frozen=True)
class Neighbours:
    """Keyworded photos chosen for a query, the best first."""

    photos: PhotoRows
    similarity: Floats  # centred cosine to the query photo
    directions: Floats  # centred unit vectors
    words: csr_array  # neighbours x lexicon, 1 where the neighbour carries the word

    def __len__(self) -> int:
        return len(self.similarity)

    @cached_property
    def between(self) -> Floats:
        """The centred cosines between the neighbours."""
        return self.directions @ self.directions.T

    def take(self, positions: Ints) -> Neighbours:
        return Neighbours(
            self.photos.take(positions),
            self.similarity[positions],
            self.directions[positions],
            self.words[positions],
        )


class Collection:
    def __init__(
        self,
        snapshot: Snapshot,
        lexicon: Lexicon,
        space: Callable[[], WordSpace],
        encode_words: EncodeWords | None,
    ) -> None:
        self.snapshot = snapshot
        self.lexicon = lexicon
        self.encode_words = encode_words  # None where the encoder has no text tower
        self._space = space
        self._kept: dict[Hashable, Any] = {}

    @cached_property
    def space(self) -> WordSpace:
        return self._space()

    @cached_property
    def photo_words(self) -> csr_array:
        """Photo ids x words. This reads the whole library, which `postings` never does if large."""
        return self.lexicon.pool(self.snapshot.photo_keywords)

    @cached_property
    def word_weights(self) -> Floats:
        """What each word weighs in a keyword search."""
        return rarity(self.lexicon.counts, self.snapshot.voters)

    @cached_property
    def postings(self) -> Postings | IndexedPostings:
        snapshot, lexicon = self.snapshot, self.lexicon
        if not snapshot.is_indexed:
            return Postings(self.photo_words, self.word_weights)
        counts = np.minimum(lexicon.counts, snapshot.photos)
        return IndexedPostings(
            snapshot.keyword_parts, lexicon.word_of_term, counts, self.word_weights
        )

    def kept(self, name: Hashable, build: Callable[[], T]) -> T:
        """Work something out once for this state of the library."""
        if name not in self._kept:
            self._kept[name] = build()
        result: T = self._kept[name]
        return result

    def nearest(self, vector: Floats, k: int, exclude: Set[int] = frozenset()) -> Neighbours:
        """The `k` keyworded photos that look most like `vector`."""
        ids, _ = self.snapshot.nearest_voters(vector, k + len(exclude))
        return self.gather(np.array([i for i in ids.tolist() if i not in exclude][:k], int), vector)

    def gather(self, ids: Ints, vector: Floats) -> Neighbours:
        """These photos as neighbours of `vector`, in this order, each exposure once."""
        photos = self.snapshot.rows(ids)
        directions = self.snapshot.centred(self.snapshot.vectors(photos.ids))
        similarity = directions @ self.snapshot.centred(vector)
        found = Neighbours(photos, similarity, directions, self.lexicon.pool(photos.keywords))
        return _merge_copies(found)


def _merge_copies(found: Neighbours) -> Neighbours:
    """Copies of a file, and a RAW with its JPEG, become one neighbour with the words of all."""
    firsts: dict[object, int] = {}
    merged_into = np.arange(len(found))
    for position, (file, pixel_digest) in enumerate(
        zip(found.photos.files, found.photos.pixel_digest, strict=True)
    ):
        first = firsts.setdefault(pixel_digest or position, position)
        if first == position:
            twin = firsts.setdefault(os.path.splitext(file)[0], position)
            if twin != position and found.directions[twin] @ found.directions[position] > SAME_SHOT:
                first = twin
        merged_into[position] = merged_into[first]
    kept, rows = np.unique(merged_into, return_inverse=True)
    if len(kept) == len(found):
        return found
    words = csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows))))) @ found.words
    words.data[:] = 1
    return Neighbours(
        found.photos.take(kept), found.similarity[kept], found.directions[kept], words
    )
