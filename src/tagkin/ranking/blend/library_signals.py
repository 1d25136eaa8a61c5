"""The signals that come from the library's profile, for one photo.

A photo of the library is part of the profile, and must not vote for itself there either. Every
sum is therefore corrected, exactly, to what it would be without the excluded photos: the fit
would find and exploit any trace of a photo's own keywords that was left.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagkin.ranking.blend.model import model_of
from tagkin.ranking.blend.profile import folded
from tagkin.ranking.collection import Collection
from tagkin.ranking.matrices import picked, picked_products, products
from tagkin.records import Floats, Ints


class View(NamedTuple):
    regression: Floats  # each word's ridge regression over the whole sample
    regression_of_neighbours: Floats
    prototype: Floats  # the cosine to the mean of the word's carriers
    tightness: Floats  # how alike those are
    cosine: Floats  # of the word's text to the photo; 0 for a word without a vector
    text: Floats  # the same to its direction
    whitened_text: Floats  # in standard deviations
    agreement: Floats  # the mean of that over the word's carriers


class LibrarySignals:
    """Results have a number for each of `words`, and `places` are positions among those."""

    def __init__(self, collection: Collection, exclude: frozenset[int], words: Ints) -> None:
        model = model_of(collection)
        snapshot, profile = collection.snapshot, model.profile
        self._snapshot, self._space, self._profile = snapshot, collection.space, profile
        self._columns, self.text_rows = model.columns[words], model.text_rows[words]
        rows = np.flatnonzero(np.isin(profile.ids, [*exclude])) if exclude else np.empty(0, int)
        self._rows = rows
        self._gone = gone = folded(snapshot.centred(snapshot.vectors(profile.ids[rows])))
        self._gone_on_axes = products(profile.axes, gone)
        self._labels = np.zeros((0, len(words)), np.float32)
        if len(rows):
            self._labels = picked(model.by_photo[rows].toarray(), self._columns)
        self._own = own = np.flatnonzero(self._labels.any(axis=0))  # the excluded photos' words
        self._photos = max(len(profile.ids) - len(rows), 1)
        self._counts = picked(profile.counts, self._columns) - self._labels.sum(axis=0)
        self._share = self._counts / self._photos
        self._total = profile.total - gone.sum(axis=0)
        self._lengths = picked(profile.lengths, self._columns)
        self._lengths[own] = np.linalg.norm(self._sums(own), axis=1)

    def on(self, vector: Floats, of_neighbours: Floats) -> View:
        direction = self._snapshot.centred(vector)
        asked = folded(np.stack([direction, of_neighbours]))
        on_axes = products(self._profile.axes, asked)
        whitened = np.vstack([on_axes[:1], self._gone_on_axes]) * self._profile.whitening
        scaled = np.vstack([self._solve(on_axes), whitened]) @ self._profile.axes
        solved, by_text = scaled[:2], self._by_text(vector, direction, scaled[2:])
        found = self._sums_times(np.vstack([solved, asked[0]]))
        regressions = found[:2] - np.outer(solved @ self._total, self._share)
        prototype, tightness = found[2] / (self._lengths + 0.1), self._lengths / (self._counts + 2)
        return View._make([*regressions, prototype, tightness, *by_text])

    def prototypes(self, places: Ints) -> Floats:
        """The directions of these words' mean carriers; zero for a word outside the profile."""
        known = self._columns[places] >= 0
        directions = np.zeros((len(places), len(self._total)), np.float32)
        directions[known] = self._sums(places[known]) / (self._lengths[places[known], None] + 0.1)
        return directions

    def conditioned(self, places: Ints, surprise: Floats) -> Floats:
        """What these surprises predict of the rest, by the correlations that looks leave over."""
        profiled = self._columns[places] >= 0
        places, surprise = places[profiled], surprise[profiled]
        share, photos = self._share[places], self._photos
        carriers = self._carriers(self._columns[places])
        sums = self._sums(places) - np.outer(share, self._total)
        solved = self._solve(products(self._profile.axes, sums)) @ self._profile.axes
        spread = np.sqrt(self._share * (1 - self._share) + 0.5 / photos)
        among = (carriers @ carriers.T - sums @ solved.T) / photos - np.outer(share, share)
        among /= np.outer(spread[places], spread[places])
        slopes = np.linalg.solve(among + 0.3 * np.eye(len(places)), surprise) / spread[places]
        slopes = slopes.astype(np.float32)
        together = picked(self._profile.labels.T @ (slopes @ carriers), self._columns)
        mixed = slopes @ solved
        explained = self._sums_times(mixed[None])[0] - mixed @ self._total * self._share
        covariance = (together - explained) / photos - self._share * (slopes @ share)
        predicted: Floats = covariance / spread
        return predicted

    def _by_text(self, vector: Floats, direction: Floats, whitened: Floats) -> Sequence[Floats]:
        """`whitened` holds the photo's direction, and then those of the excluded ones."""
        profile, texts, own = self._profile, self._space.vectors, self._own
        if not len(texts):
            return [np.zeros(len(self._columns), np.float32)] * 4
        asked = np.stack([vector, direction, whitened[0]])
        cosine, text, score = picked_products(texts, asked, self.text_rows)
        deviation = picked(profile.deviation, self._columns)
        scale = (deviation > 0) / np.maximum(deviation, 1e-9)
        agreement = picked(profile.agreement, self._columns)
        of_gone = picked_products(texts, whitened[1:], self.text_rows[own])
        agreement[own] -= (self._labels[:, own] * of_gone).sum(axis=0) * scale[own]
        # For a word too new for the profile, the plain score stands in, on the same scale.
        standard = np.where(deviation > 0, score * scale, text * 40)
        return cosine, text, standard, agreement / (self._counts + 3)

    def _carriers(self, columns: Ints) -> Floats:
        """These words x the sample."""
        profile = self._profile
        carriers = np.zeros((len(columns), len(profile.ids)), np.float32)
        for row, column in zip(carriers, columns.tolist(), strict=True):
            row[profile.carriers[profile.starts[column] : profile.starts[column + 1]]] = 1
        carriers[:, self._rows] = 0
        return carriers

    def _solve(self, on_axes: Floats) -> Floats:
        inverse, gone = self._profile.inverse, self._gone_on_axes
        solved = on_axes * inverse
        if len(gone):  # the Woodbury identity takes photos out of an inverse
            leverage = np.eye(len(gone), dtype=np.float32) - gone * inverse @ gone.T
            solved += np.linalg.solve(leverage, gone @ solved.T).T @ gone * inverse
        return solved

    def _sums(self, places: Ints) -> Floats:
        return self._profile.sums[self._columns[places]] - self._labels[:, places].T @ self._gone

    def _sums_times(self, vectors: Floats) -> Floats:
        found = picked_products(self._profile.sums, vectors, self._columns)
        found[:, self._own] -= vectors @ self._gone.T @ self._labels[:, self._own]
        return found
