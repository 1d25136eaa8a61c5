"""A quick model of which words each library photo should carry, in linear time.

Three signals speak for a word: its photos' looks, its text, and the photo's other keywords. Each
comes from a sample without the photo, so that none vouches for its own keywords. A logistic
regression for each word then joins them.

Looks are judged by a ridge regression, which is better at telling the likeliest words, or by the
votes of look-alikes, which are better at telling the least likely.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagkin.ranking.blend.fit import Examples, fit
from tagkin.ranking.blend.model import model_of
from tagkin.ranking.blend.profile import RIDGE, folded
from tagkin.ranking.collection import Collection
from tagkin.ranking.matrices import log_odds_of, narrowed
from tagkin.records import Floats, Ints
from tagkin.store.nearest import commonest

MOST_WORDS = 2000  # the commonest: those that are audited, and those that speak for others
_SAMPLE, _FITTED = 20_000, 4000  # photos for the signals, and of those for votes and weights
_FOLDS = 8
_CLOSENESS, _LEAST_LIFT = 10, 0.03  # of the votes
_PRIOR_PHOTOS = 4  # a keyword on fewer says little of which others go with it
_SHARPNESS = 3  # the photo's most telling keyword counts more than their mean
_USUAL_WEIGHTS = np.array([-0.8, 0.9, 0.35, 0.35], np.float32)  # a constant, and the signals
_REGULARISATION = 10.0


class Screened(NamedTuple):
    """Some photos. The matrices are photos x words."""

    ids: Ints
    carried: Floats  # 1 where the photo has the word
    log_odds: Floats  # that it would be given the word
    company: Floats  # the log of how much likelier its other keywords make the word


class _Photos(NamedTuple):
    ids: Ints
    directions: Floats
    labels: csr_array  # of the audited words
    others: csr_array  # of the words that speak for them


class Screening:
    """For these ascending `words` of a library with keyworded photos."""

    def __init__(self, collection: Collection, words: Ints, *, by_votes: bool) -> None:
        self._collection, self.words, self._by_votes = collection, words, by_votes
        lexicon, space, snapshot = collection.lexicon, collection.space, collection.snapshot
        self._others = np.sort(commonest(lexicon.counts * ~lexicon.withheld, MOST_WORDS))
        ids = np.random.default_rng(0).permutation(snapshot.voter_ids)[:_SAMPLE]
        sample = self._read(ids)
        self.share: Floats = (lexicon.counts[words] / (snapshot.voters + 1)).clip(1e-9, 0.99)
        self._mean = sample.directions.mean(axis=0)
        self._folds = self._learn(sample)

        self._texts = np.zeros((len(self._mean), len(words)), np.float32)
        if (texted := (rows := space.rows(words)) >= 0).any():
            whiten = model_of(collection).profile.whiten
            self._texts[:, texted] = whiten(folded(space.vectors[rows[texted]])).T
        self._voters = self._read(ids[:_FITTED])
        self._weights = self._join(self._voters)

    def of(self, ids: Ints) -> Screened:
        photos = self._read(ids)
        carried = photos.labels.toarray()
        signals = self._signals(photos, carried)
        log_odds = self._weights[0] + np.einsum("spw,sw->pw", signals, self._weights[1:])
        return Screened(photos.ids, carried, log_odds, signals[-1])

    def _read(self, ids: Ints) -> _Photos:
        snapshot = self._collection.snapshot
        rows = snapshot.rows(ids)
        carried = self._collection.lexicon.pool(rows.keywords).astype(np.float32)
        directions = folded(snapshot.centred(snapshot.vectors(rows.ids)))
        labels, others = (narrowed(carried, words) for words in (self.words, self._others))
        return _Photos(rows.ids, directions, labels, others)

    def _learn(self, sample: _Photos) -> list[tuple[Floats, Floats]]:
        """For each fold, from the rest: the regressions, and other words x words as lifts."""
        directions, share = sample.directions - self._mean, self.share

        def sums(rows: Ints) -> tuple[Floats, ...]:
            some, labels, others = directions[rows], sample.labels[rows], sample.others[rows]
            by_word = (labels.T @ some).T - np.outer(some.sum(axis=0), share)
            return some.T @ some, by_word, (others.T @ labels).toarray(), others.sum(axis=0)

        folds: list[tuple[Floats, Floats]] = []
        total = sums(np.arange(len(directions)))
        for fold in range(_FOLDS):
            own = sums(np.flatnonzero(sample.ids % _FOLDS == fold))
            gram, by_word, together, counts = map(np.subtract, total, own)
            gram[np.diag_indices_from(gram)] += RIDGE
            lifts = (together / share + _PRIOR_PHOTOS) / (counts[:, None] + _PRIOR_PHOTOS)
            lifts[self._others[:, None] == self.words] = 0
            ridge, lifts = np.linalg.solve(gram, by_word), lifts**_SHARPNESS
            folds.append((ridge.astype(np.float32), lifts.astype(np.float32)))
        return folds

    def _signals(self, photos: _Photos, carried: Floats) -> Floats:
        """Signals x photos x words."""
        directions = photos.directions - self._mean
        looks, text, company = signals = np.empty((3, *carried.shape), np.float32)
        share, others = self.share.astype(np.float32), photos.others.sum(axis=1)[:, None]
        for fold, (ridge, lifts) in enumerate(self._folds):  # each stays in the processor's cache
            (rows,) = np.nonzero(photos.ids % _FOLDS == fold)
            if not self._by_votes:
                chance = directions[rows] @ ridge + share
                looks[rows] = np.copysign(np.sqrt(abs(chance)), chance)
            voices = np.maximum(others[rows] - carried[rows], 0)
            company[rows] = np.log((photos.others[rows] @ lifts + 1) / (voices + 1)) / _SHARPNESS
        if self._by_votes:
            looks[:] = self._votes(photos)
        np.matmul(directions, self._texts, out=text)
        return signals

    def _votes(self, photos: _Photos) -> Floats:
        """The log of each word's share among a photo's look-alikes, over its share among all."""
        voters = self._voters
        weights = np.exp(_CLOSENESS * (voters.directions @ photos.directions.T))
        weights[voters.ids[:, None] == photos.ids] = 0
        votes = (voters.labels.T @ weights / weights.sum(axis=0)).T
        lift: Floats = np.log(votes / self.share + _LEAST_LIFT)
        return lift

    def _join(self, photos: _Photos) -> Floats:
        """A constant and a weight for each signal x words."""
        carried = photos.labels.toarray()
        signals, weight = self._signals(photos, carried), np.ones(len(carried), np.float32)
        weights = np.empty((len(signals) + 1, len(self.words)), np.float32)
        for at, prior in enumerate(log_odds_of(self.share).tolist()):
            own = signals[:, :, at].copy()
            mean, deviation = own.mean(axis=1), own.std(axis=1) + 1e-6
            design = np.column_stack([weight, (own.T - mean) / deviation])
            examples = Examples(design, carried[:, at] > 0, weight)
            fitted = fit(examples, _USUAL_WEIGHTS, _REGULARISATION, prior)
            slopes = fitted[1:] / deviation
            weights[:, at] = prior + fitted[0] - slopes @ mean, *slopes
        return weights
