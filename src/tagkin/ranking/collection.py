"""One state of a library as the methods see it: photos, their words, and the words' vectors."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tagkin.calibration import Calibration
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.matrices import ascending, products
from tagkin.ranking.senses import Senses
from tagkin.records import Flags, Floats, Ints
from tagkin.store import PhotoRows, Snapshot
from tagkin.store.index.postings import IndexedPostings
from tagkin.store.nearest import spread
from tagkin.store.postings import Postings, rarity
from tagkin.store.vectors import Packed, unit, unpack

EncodeWords = Callable[[Sequence[str]], Floats]

SAME_SHOT = 0.8  # centred cosine above which two files of one name are one exposure
MOST_COMPARED = 400  # all pairs of thousands of neighbours would be slow, and add next to nothing


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Keyworded photos chosen for a query, the best first."""

    among: PhotoRows  # these photos, and perhaps the neighbours of others
    rows: Ints  # where each is among those
    similarity: Floats  # centred cosine to the query photo
    directions: Floats  # centred unit vectors
    words: csr_array  # neighbours x lexicon, 1 where the neighbour carries the word

    def __len__(self) -> int:
        return len(self.similarity)

    def __eq__(self, other: object) -> bool:
        """Within one photo's rounds, the same photos are the same neighbours."""
        return isinstance(other, Neighbours) and np.array_equal(self.photos.ids, other.photos.ids)

    def __hash__(self) -> int:
        return hash(self.photos.ids.tobytes())

    @cached_property
    def photos(self) -> PhotoRows:
        return self.among.take(self.rows)

    def carried(self) -> Ints:
        """The words that any of them carries, ascending."""
        return ascending(self.words.indices).astype(np.int64)

    @cached_property
    def between(self) -> Floats:
        """The centred cosines of all the neighbours to the nearest `MOST_COMPARED`."""
        return self.directions @ self.directions[:MOST_COMPARED].T

    def take(self, positions: Ints) -> Neighbours:
        return Neighbours(
            self.among,
            self.rows[positions],
            self.similarity[positions],
            self.directions[positions],
            self.words[positions],
        )


@dataclass(frozen=True)
class WordSpace:
    """The vectors of those words of a lexicon that have one. Rare words have none."""

    words: Ints  # ascending
    packed: Packed
    builtin: Ints  # the words that every library has

    @cached_property
    def vectors(self) -> Floats:
        return unpack(self.packed)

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
        return spread(self.vectors @ self.centre, self.centre)


@dataclass(eq=False)
class Collection:
    snapshot: Snapshot
    lexicon: Lexicon
    make_space: Callable[[], WordSpace]
    encode_words: EncodeWords | None  # None where the encoder has no text tower
    calibration: Calibration
    usual_centre: Floats  # the mean vector of photos at large; zero where it is unknown
    builtin_senses: Callable[[], Senses]
    listed: Ints  # the words of the keyword list that suggestions are limited to, if any
    cache: dict[Hashable, Any] = field(default_factory=dict)  # only for `cached`

    @cached_property
    def space(self) -> WordSpace:
        return self.make_space()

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
            snapshot.keyword_parts, lexicon.word_of_keyword, counts, self.word_weights
        )

    def nearest(self, vector: Floats, k: int, exclude: Set[int] = frozenset()) -> Neighbours:
        """The `k` keyworded photos that look most like `vector`."""
        (ids,) = self.nearest_ids(vector[None], k, [exclude])
        return self.gather(ids, vector)

    def nearest_ids(self, vectors: Floats, k: int, excluded: Sequence[Set[int]]) -> list[Ints]:
        """The ids of the `nearest` photos of each vector, each with its own excluded ones."""
        found = self.snapshot.nearest_voters_of_all(vectors, k + max(map(len, excluded)))
        return [
            np.array([i for i in ids.tolist() if i not in exclude][:k], int)
            for ids, exclude in zip(found, excluded, strict=True)
        ]

    def gather(self, ids: Ints, vector: Floats) -> Neighbours:
        """These photos as neighbours of `vector`, in this order, each exposure once."""
        return next(self.gather_all([ids], vector[None]))

    def gather_all(self, ids: Sequence[Ints], vectors: Floats) -> Iterator[Neighbours]:
        """Like `gather` for each vector, with one read of the library for them all."""
        photos = self.snapshot.rows(ascending(np.concatenate(ids)))
        words, copies = self.lexicon.pool(photos.keywords), _may_be_copies(photos)
        known = np.append(photos.ids, -1)
        for own, direction in zip(ids, self.snapshot.centred(vectors), strict=True):
            rows = photos.ids.searchsorted(own)
            rows = rows[known[rows] == own]  # less any that have been removed since
            directions = self.snapshot.centred(self.snapshot.vectors(photos.ids[rows]))
            found = Neighbours(photos, rows, directions @ direction, directions, words[rows])
            yield _merge_copies(found, np.flatnonzero(copies[rows]))


def _may_be_copies(photos: PhotoRows) -> Flags:
    """Those that share their pixels, or their name but for the suffix, with another."""
    flags = np.zeros(len(photos.ids), bool)
    for values in [file.rpartition(".")[0] or file for file in photos.files], photos.pixel_digest:
        if repeated := {value for value, n in Counter(values).items() if n > 1 and value}:
            flags |= [value in repeated for value in values]
    return flags


def _merge_copies(found: Neighbours, positions: Ints) -> Neighbours:
    """Copies of a file, and a RAW with its JPEG, become one neighbour with the words of all.

    Only those at these positions are compared.
    """
    firsts: dict[object, int] = {}
    merged_into = np.arange(len(found))
    for position, row in zip(positions.tolist(), found.rows[positions].tolist(), strict=True):
        first = firsts.setdefault(found.among.pixel_digest[row] or position, position)
        if first == position:
            twin = firsts.setdefault(os.path.splitext(found.among.files[row])[0], position)
            if twin != position and found.directions[twin] @ found.directions[position] > SAME_SHOT:
                first = twin
        merged_into[position] = merged_into[first]
    (kept,) = np.nonzero(merged_into == np.arange(len(found)))
    if len(kept) == len(found):
        return found
    rows = kept.searchsorted(merged_into)
    words = csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows))))) @ found.words
    words.data[:] = 1
    return replace(found.take(kept), words=words)
