"""The signals that speak for each word, and how the blend weighs them.

To add a signal, write a function of `Evidence` and put `@signal` above it. Its weights start at
zero, and each library fits them. scripts/fit_blend.py fits the ones that ship.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagkin.ranking.blend.library_signals import LibrarySignals
from tagkin.ranking.blend.model import model_of
from tagkin.ranking.collection import MOST_COMPARED, Collection, Neighbours
from tagkin.ranking.context import QueryPhoto
from tagkin.ranking.matrices import narrowed
from tagkin.records import Floats, Ints

NEIGHBOURS = 200
_CLOSE = 80  # neighbours beyond these have no weight under the sharp kernel


class Evidence:
    """What is known of each of `words` for one photo, as if its excluded photos were not there.

    `words` must ascend. By default they are all that the blend has a view on.
    """

    def __init__(
        self,
        collection: Collection,
        photo: QueryPhoto,
        neighbours: Neighbours,
        words: Ints | None = None,
    ) -> None:
        lexicon, snapshot = collection.lexicon, collection.snapshot
        self.collection, self.photo, self.neighbours = collection, photo, neighbours
        self.words = words = model_of(collection).candidates(neighbours) if words is None else words
        self.carried = narrowed(neighbours.words, words)  # neighbours x words

        self.counts: Floats = lexicon.counts[words]  # photos that carry each word
        voters = snapshot.voters
        if photo.exclude:
            own = lexicon.pool(snapshot.rows(np.array(sorted(photo.exclude))).keywords)
            self.counts = np.maximum(self.counts - narrowed(own, words).sum(axis=0), 0)
            voters -= int(np.count_nonzero(np.diff(own.indptr)))
        self.voters = voters = max(voters, 1)
        self.share = share = np.minimum(self.counts / voters, 1).astype(np.float32)
        self.spread: Floats = np.sqrt(share * (1 - share) + 0.25 / (voters + 1))
        self.frequency = np.log(share + 0.5 / voters) / 2 + 2

        similarity, between = neighbours.similarity, neighbours.between
        broad = _ridge(between, similarity, MOST_COMPARED, sharpness=1, noise=0.4)
        close = _ridge(between, similarity, _CLOSE, sharpness=4, noise=0.3)
        weights = np.stack([broad, close, closeness(similarity)])
        self.ridge, self.close_ridge, self.votes = weights @ self.carried

        self.library = LibrarySignals(collection, photo.exclude, words)
        self.view = self.library.on(photo.vector, broad @ neighbours.directions)
        # What the neighbours know that one regression for the whole library does not.
        self.residual = self.ridge - broad.sum() * share - self.view.regression_of_neighbours

    def design(self) -> Floats:
        """Words x `columns()`, for fitting."""
        signals, conditions, priors = self._rows
        signals = signals[:, None]
        products = np.concatenate([signals * conditions, signals * np.maximum(signals, 0)], axis=1)
        return np.vstack([*products, conditions, priors]).T

    def parts(self, weights: Floats) -> dict[str, Floats]:
        """Log-odds by where they come from. Their sum is `design` times `weights`."""
        signals, conditions, priors = self._rows
        products = len(signals) * (len(conditions) + 1)
        table, rest = weights[:products].reshape(len(signals), -1), weights[products:]
        slopes = table[:, :-1] @ conditions + table[:, -1:] * np.maximum(signals, 0)
        parts = {"usage": rest @ np.vstack([conditions, priors])}
        for (part, _), values in zip(SIGNALS.values(), slopes * signals, strict=True):
            parts[part] = parts.get(part, 0) + values
        return parts

    @cached_property
    def _rows(self) -> list[Floats]:
        signals = [compute for _, compute in SIGNALS.values()]
        return [*map(self._computed, (signals, [*CONDITIONS.values()], [*PRIORS.values()]))]

    def _computed(self, features: Sequence[Feature]) -> Floats:
        rows = np.empty((len(features), len(self.words)), np.float32)
        for row, compute in zip(rows, features, strict=True):
            row[:] = compute(self)
        return rows


Feature = Callable[[Evidence], "np.ndarray | float"]  # a number for each word, or one for all


class Signal(NamedTuple):
    part: str  # of the score, as `--explain` shows it
    compute: Feature


SIGNALS: dict[str, Signal] = {}


def signal(name: str, part: str) -> Callable[[Feature], Feature]:
    """Register a signal. Weights are found by its name: rename it when its meaning changes."""
    return lambda compute: SIGNALS.setdefault(name, Signal(part, compute)).compute


@signal("ridge", part="neighbours")
def _broad_ridge(evidence: Evidence) -> Floats:
    return _root(evidence.ridge) * 3


@signal("close ridge", part="neighbours")
def _close_ridge(evidence: Evidence) -> Floats:
    return _root(evidence.close_ridge) * 3


@signal("votes", part="neighbours")
def _votes_over_share(evidence: Evidence) -> Floats:
    lift: Floats = np.log((evidence.votes + 0.002) / (evidence.share + 0.002))
    return lift


@signal("residual", part="neighbours")
def _residual(evidence: Evidence) -> Floats:
    scaled: Floats = evidence.residual / evidence.spread * 3
    return scaled


@signal("regression", part="library")
def _regression(evidence: Evidence) -> Floats:
    return np.divide(evidence.view.regression, evidence.spread)


@signal("both", part="library")
def _regression_and_residual(evidence: Evidence) -> Floats:
    return _root(evidence.share + evidence.view.regression + evidence.residual) * 3


@signal("prototype", part="library")
def _prototype(evidence: Evidence) -> Floats:
    return evidence.view.prototype * 4


@signal("text", part="text")
def _text(evidence: Evidence) -> Floats:
    return evidence.view.text * 20


@signal("whitened text", part="text")
def _whitened_text(evidence: Evidence) -> Floats:
    return evidence.view.whitened_text * 0.5


# A signal's weight varies with each of these, and with its own strength where it is above zero.
CONDITIONS: dict[str, Feature] = {
    "always": lambda evidence: 1,
    "frequency": lambda evidence: evidence.frequency,
    "text agreement": lambda evidence: evidence.view.agreement / 2,
    "small library": lambda evidence: 1 / (1 + evidence.voters / 300),
    "no text": lambda evidence: evidence.library.text_rows < 0,
}
# What counts by itself: facts about a word, and how near the photo's neighbours are.
PRIORS: dict[str, Feature] = {
    "frequency squared": lambda evidence: np.square(evidence.frequency),
    "rarity": lambda evidence: 1 / np.sqrt(evidence.counts + 1),
    "tightness": lambda evidence: evidence.view.tightness * 3,
    "everyday": lambda evidence: evidence.collection.lexicon.commonness[evidence.words] / 3,
    "nearness": lambda evidence: float(np.sum(evidence.neighbours.similarity[:10]) / 3 - 1.5),
}


def columns() -> tuple[str, ...]:
    """The names of the weights, in the order of `Evidence.design`."""
    products = (f"{name} x {by}" for name in SIGNALS for by in (*CONDITIONS, "strength"))
    return (*products, *CONDITIONS, *PRIORS)


def closeness(similarity: Floats, sharpness: float = 5) -> Floats:
    """A weight for each neighbour. They add up to one."""
    weights = np.exp(sharpness * (similarity - 1))
    shares: Floats = weights / max(weights.sum(), 1e-30)
    return shares


def _ridge(between: Floats, similarity: Floats, k: int, sharpness: float, noise: float) -> Floats:
    """Kernel ridge regression as weights for the nearest `k`. Near-duplicates share one."""
    kernel, weights = np.exp(sharpness * (between[:k, :k] - 1)), np.zeros_like(similarity)
    kernel.flat[:: len(kernel) + 1] += noise
    weights[:k] = np.linalg.solve(kernel, np.exp(sharpness * (similarity[:k] - 1)))
    return weights


def _root(values: Floats) -> Floats:
    roots: Floats = np.sign(values) * np.sqrt(np.abs(values))
    return roots
