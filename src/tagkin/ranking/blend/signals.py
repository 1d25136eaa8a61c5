"""The signals that speak for each word, and how the blend weighs them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tagkin.ranking.blend.library_signals import LibrarySignals
from tagkin.ranking.blend.model import Model
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.ranking.matrices import narrowed
from tagkin.records import Floats, Ints

SAME_FRAME = 0.955  # the plain cosine above which two photos are of one burst
_CLOSE = 80  # neighbours beyond these have no weight under the sharp kernel

# Each signal, and the part of the score that it counts toward.
SIGNALS = {
    "ridge": "neighbours",
    "close ridge": "neighbours",
    "votes": "neighbours",
    "residual": "neighbours",
    "regression": "library",
    "both": "library",
    "prototype": "library",
    "text": "text",
    "whitened text": "text",
}
# What each signal's weight varies with. "strength" bends the signal where it is above zero.
CONDITIONS = ("always", "frequency", "text agreement", "small library", "no text", "strength")
# What is known of a word or a library before looking at the photo, and how near its kin are.
PRIORS = ("frequency squared", "rarity", "tightness", "everyday", "nearness")
COLUMNS = [
    *(f"{signal} x {condition}" for signal in SIGNALS for condition in CONDITIONS),
    *CONDITIONS[:-1],
    *PRIORS,
]


@dataclass(frozen=True)
class Evidence:
    """Rows are signals, conditions or priors, and columns are `words`."""

    words: Ints  # ascending
    counts: Floats  # photos that carry each word, the photo itself aside
    carried: csr_array  # neighbours x words
    cosine: Floats  # of each word's text to the photo; 0 for a word without a vector
    library_signals: LibrarySignals
    signals: Floats
    conditions: Floats
    priors: Floats

    def design(self) -> Floats:
        """Words x `COLUMNS`, for fitting."""
        signals, conditions = self.signals[:, None], self.conditions
        products = np.concatenate([signals * conditions, signals * np.maximum(signals, 0)], axis=1)
        return np.vstack([*products, conditions, self.priors]).T

    def parts(self, weights: Floats) -> dict[str, Floats]:
        """Log-odds by where they come from. Their sum is `design` times `weights`."""
        products = len(SIGNALS) * len(CONDITIONS)
        table, rest = weights[:products].reshape(len(SIGNALS), -1), weights[products:]
        slopes = table[:, :-1] @ self.conditions + table[:, -1:] * np.maximum(self.signals, 0)
        parts = {"usage": rest @ np.vstack([self.conditions, self.priors])}
        for part, values in zip(SIGNALS.values(), slopes * self.signals, strict=True):
            parts[part] = parts.get(part, 0) + values
        return parts


def gather_evidence(
    collection: Collection,
    vector: Floats,
    neighbours: Neighbours,
    exclude: frozenset[int],
    words: Ints | None = None,
) -> Evidence:
    """Weigh up every word, or some ascending ones, as if the photos in `exclude` were not there."""
    model, lexicon, snapshot = Model.of(collection), collection.lexicon, collection.snapshot
    words = model.candidates(neighbours) if words is None else words
    carried = narrowed(neighbours.words, words)
    counts, voters = lexicon.counts[words], snapshot.voters
    if exclude:
        own = lexicon.pool(snapshot.rows(np.array(sorted(exclude))).keywords)
        counts = np.maximum(counts - narrowed(own, words).sum(axis=0), 0)
        voters -= int(np.count_nonzero(np.diff(own.indptr)))
    voters = max(voters, 1)
    share = np.minimum(counts / voters, 1).astype(np.float32)
    spread = np.sqrt(share * (1 - share) + 0.25 / (voters + 1))

    similarity, between = neighbours.similarity, neighbours.between
    broad = _ridge(between, similarity, sharpness=1, noise=0.4)
    close = _ridge(between[:_CLOSE, :_CLOSE], similarity[:_CLOSE], sharpness=4, noise=0.3)
    weights = np.stack([broad, np.pad(close, (0, len(broad) - len(close))), closeness(similarity)])
    ridge, close_ridge, votes = weights @ carried

    library_signals = LibrarySignals(collection, model, exclude, words)
    view = library_signals.on(vector, broad @ neighbours.directions)
    # What the neighbours know that one regression for the whole library does not.
    residual = ridge - broad.sum() * share - view.regression_of_neighbours
    texted = library_signals.text_rows >= 0
    signals = [
        _root(ridge) * 3,
        _root(close_ridge) * 3,
        np.log((votes + 0.002) / (share + 0.002)),
        residual / spread * 3,
        view.regression / spread,
        _root(share + view.regression + residual) * 3,
        view.prototype * 4,
        view.text * 20,
        view.whitened_text / 2,
    ]
    frequency = np.log(share + 0.5 / voters) / 2 + 2
    conditions = [1, frequency, view.agreement / 2, 1 / (1 + voters / 300), ~texted]
    priors = [
        np.square(frequency),
        1 / np.sqrt(counts + 1),
        view.tightness * 3,
        lexicon.commonness[words] / 3,
        np.sum(similarity[:10]) / 3 - 1.5,
    ]
    rows = (_stacked(group, len(words)) for group in (signals, conditions, priors))
    return Evidence(words, counts, carried, view.cosine, library_signals, *rows)


def closeness(similarity: Floats, sharpness: float = 5) -> Floats:
    """A weight for each neighbour. They add up to one."""
    weights = np.exp(sharpness * (similarity - 1))
    shares: Floats = weights / max(weights.sum(), 1e-30)
    return shares


def _ridge(between: Floats, similarity: Floats, sharpness: float, noise: float) -> Floats:
    """Kernel ridge regression as a weight for each neighbour. Near-duplicates share one weight."""
    kernel = np.exp(sharpness * (between - 1))
    kernel[np.diag_indices_from(kernel)] += noise
    weights: Floats = np.linalg.solve(kernel, np.exp(sharpness * (similarity - 1)))
    return weights


def _root(values: Floats) -> Floats:
    roots: Floats = np.sign(values) * np.sqrt(np.abs(values))
    return roots


def _stacked(rows: Sequence[Any], length: int) -> Floats:
    stack = np.empty((len(rows), length), np.float32)
    for place, row in enumerate(rows):
        stack[place] = row
    return stack
