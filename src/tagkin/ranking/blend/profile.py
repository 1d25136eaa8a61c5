"""What a library as a whole knows of each word, worked out from a sample of its photos.

Neighbours say what photos like this one are called. The profile says what each word looks like,
and which words go together.
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from tagkin.ranking.collection import Collection
from tagkin.ranking.matrices import products
from tagkin.records import Floats, Ints
from tagkin.store import Arrays
from tagkin.store.nearest import commonest

MOST_PHOTOS = 20_000
MOST_WORDS = 10_000
MOST_DIMENSIONS = 1152  # longer vectors are folded: the cost grows with the cube
RIDGE = 1.5
_WHITENING = 3.0  # keeps directions in which photos hardly vary from being blown up
_FEW_PHOTOS = 300  # with this many, the measured spread counts as much as an even one


@dataclass(frozen=True)
class Profile:
    ids: Ints  # the sample
    texts: np.ndarray  # its words
    carriers: Ints  # with `starts`, the sample x words matrix by column
    starts: Ints
    total: Floats  # the sum of the sample's directions
    axes: Floats  # the sample's principal axes, one a row
    energy: Floats  # its sum of squares along each
    sums: Floats  # for each word, the sum of its carriers' directions
    deviation: Floats  # of the word's whitened text score over the sample; 0 if it has no text
    agreement: Floats  # the sum of that score, standardised, over its carriers

    @classmethod
    def of(cls, collection: Collection) -> Profile:
        snapshot, lexicon, space = collection.snapshot, collection.lexicon, collection.space
        ids = snapshot.voter_ids
        if len(ids) > MOST_PHOTOS:
            ids = np.sort(np.random.default_rng(0).choice(ids, MOST_PHOTOS, replace=False))
        photos = snapshot.rows(ids)
        carried = lexicon.pool(photos.keywords)
        counts = np.bincount(carried.indices, minlength=len(lexicon)) * ~lexicon.withheld
        words = np.sort(commonest(counts, MOST_WORDS))
        labels = carried[:, words].tocsc()
        directions = folded(snapshot.centred(snapshot.vectors(photos.ids)))
        sums = labels.T @ directions
        energy, axes = np.linalg.eigh(directions.T @ directions)
        energy = np.maximum(energy, 0)

        deviation, agreement = np.zeros((2, len(words)), np.float32)
        rows = space.rows(words)
        if (texted := rows >= 0).any():
            variance = _variance(energy, len(directions))
            whitened = folded(space.vectors[rows[texted]]) @ axes * _whitening(variance)
            deviation[texted] = np.sqrt(np.square(whitened) @ variance)
            agreement[texted] = (sums[texted] @ axes * whitened).sum(axis=1) / deviation[texted]
        texts = np.array([lexicon.texts[word] for word in words.tolist()], str)
        return cls(
            photos.ids, texts, labels.indices, labels.indptr, directions.sum(axis=0),
            np.ascontiguousarray(axes.T), energy, sums, deviation, agreement,
        )  # fmt: skip

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Profile | None:
        """None for what a release with other fields has saved."""
        if arrays.keys() != {field.name for field in fields(cls)}:
            return None
        stored = cls(**arrays)
        return replace(stored, sums=stored.sums.astype(np.float32))

    def as_arrays(self) -> Arrays:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        return arrays | {"sums": self.sums.astype(np.float16)}

    @cached_property
    def labels(self) -> csc_array:
        ones = np.ones(len(self.carriers), np.float32)
        return csc_array((ones, self.carriers, self.starts), (len(self.ids), len(self.texts)))

    @cached_property
    def counts(self) -> Floats:
        return np.diff(self.starts).astype(np.float32)

    @cached_property
    def lengths(self) -> Floats:
        squares: Floats = np.einsum("wd,wd->w", self.sums, self.sums)
        return np.sqrt(squares)

    @cached_property
    def inverse(self) -> Floats:
        """Scaled so along the axes, a direction's products with `sums` are ridge regressions."""
        return 1 / (self.energy + RIDGE)

    @cached_property
    def whitening(self) -> Floats:
        """Scaled so, what the photos vary most in is played down, and small subjects show."""
        return _whitening(_variance(self.energy, len(self.ids)))

    def whiten(self, directions: Floats) -> Floats:
        return products(self.axes, directions) * self.whitening @ self.axes


def folded(vectors: Floats) -> Floats:
    """Shorten over-long vectors by adding up their parts under random signs, which keeps angles."""
    length = vectors.shape[-1]
    if length <= MOST_DIMENSIONS:
        return vectors
    signed = vectors * np.random.default_rng(0).choice(np.array([-1, 1], np.float32), length)
    starts = np.linspace(0, length, MOST_DIMENSIONS, endpoint=False).astype(np.int64)
    return np.add.reduceat(signed, starts, axis=-1)


def _variance(energy: Floats, photos: int) -> Floats:
    return (energy + _FEW_PHOTOS / len(energy)) / (photos + _FEW_PHOTOS)


def _whitening(variance: Floats) -> Floats:
    return 1 / (variance + _WHITENING / len(variance))
