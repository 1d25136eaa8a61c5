"""The measures, as means over queries with bootstrap intervals.

Words are given by their keys, and a list holds no key twice.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from math import nan

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

RESAMPLES = 1000
_BLOCK = 100  # resamples held at once

# From rows that say how often each query counts, to one figure a row.
Statistic = Callable[[np.ndarray], np.ndarray]
COREL_WORDS = 5
SURE = 0.8
_BINS = 10


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. All three are NaN where no query defines the figure."""

    value: float
    low: float
    high: float
    each: np.ndarray | None = field(default=None, repr=False, compare=False)  # query by query

    def __sub__(self, other: Estimate) -> Estimate:
        """The difference of two means over the same queries, resampled in pairs."""
        if self.each is None or other.each is None:
            raise TypeError("Only means over queries can be subtracted.")
        return mean(self.each - other.each)


def mean(values: ArrayLike) -> Estimate:
    """The mean of one value a query. A NaN leaves its query out."""
    each = np.asarray(values, np.float64)
    known = each[~np.isnan(each)]
    if not len(known):
        return Estimate(np.nan, np.nan, np.nan, each)
    found = bootstrap(lambda weights: weights @ known / len(known), len(known))
    return Estimate(found.value, found.low, found.high, each)


def bootstrap(statistic: Statistic, queries: int, *, biased: bool = False) -> Estimate:
    """The percentile bootstrap. It is seeded, so the same answers give the same interval.

    Where resampling shifts a share, which is then `biased`, the interval is shifted back.
    """
    random = np.random.default_rng(0)
    figures = []
    for _ in range(RESAMPLES // _BLOCK):
        drawn = random.integers(queries, size=(_BLOCK, queries))
        drawn += np.arange(_BLOCK)[:, None] * queries
        weights = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        figures.append(statistic(weights.astype(np.float64)))
    value = float(statistic(np.ones((1, queries)))[0])
    low, middle, high = np.percentile(np.concatenate(figures), [2.5, 50, 97.5])
    if biased:
        low, high = np.clip([low - middle + value, high - middle + value], 0, 1)
    return Estimate(value, float(low), float(high))


def reciprocal_rank(hits: Sequence[bool]) -> float:
    return 1 / (hits.index(True) + 1) if True in hits else 0.0


def precision_at(hits: Sequence[bool], k: int) -> float:
    """A list shorter than `k` counts as wrong where it is empty."""
    return sum(hits[:k]) / k


def feedback_measures(
    before: Set[str], after: Set[str], accepted: Set[str], right: Set[str], n: int
) -> dict[str, float]:
    """Budikova et al.'s measures of one photo's lists of `n` words, before and after feedback."""
    open_places = n - len(after & accepted)
    return {
        "MP": len(after & right) / n,
        "MP-new": len((after - accepted) & right) / open_places if open_places else nan,
        "RW-lost": len((before - after) & right),
        "RW-gained": len((after - before) & right),
    }


def corel(given: Sequence[Set[str]], right: Sequence[Set[str]]) -> dict[str, Estimate]:
    """Precision and recall word by word, averaged over the words that are right for some photo.

    F1 is the harmonic mean of the two averages, and N+ counts the words with a hit.
    """
    columns = {word: column for column, word in enumerate(sorted(set().union(*right)))}

    def matrix(rows: Sequence[Set[str]]) -> csr_array:
        listed = [[columns[word] for word in row if word in columns] for row in rows]
        words = np.array([word for row in listed for word in row], np.int64)
        starts = np.cumsum([0, *map(len, listed)])
        return csr_array((np.ones(len(words)), words, starts), (len(rows), len(columns)))

    said, true = matrix(given), matrix(right)
    hits = said.multiply(true)

    def figures(weights: np.ndarray) -> dict[str, np.ndarray]:
        found, wanted = weights @ hits, weights @ true
        words = np.maximum((wanted > 0).sum(axis=1), 1)
        precision = (found / np.maximum(weights @ said, 1)).sum(axis=1) / words
        recall = (found / np.maximum(wanted, 1)).sum(axis=1) / words
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
        return {"precision": precision, "recall": recall, "F1": f1, "N+": (found > 0).sum(axis=1)}

    def estimate(name: str) -> Estimate:
        return bootstrap(lambda weights: figures(weights)[name], len(right), biased=True)

    # A resample lacks some rare words. That lifts the averages, and leaves N+ with no interval.
    count = float(figures(np.ones((1, len(right))))["N+"][0])
    averages = {name: estimate(name) for name in ("precision", "recall", "F1")}
    return averages | {"N+": Estimate(count, nan, nan)}


@dataclass(frozen=True)
class Bin:
    words: int
    score: float  # their mean
    right: float  # the share of them


@dataclass(frozen=True)
class Calibration:
    error: float  # expected calibration error over ten bins of equal width
    words: int
    sure: int  # words that score at least SURE
    sure_right: float
    bins: list[Bin]  # those that are not empty


def calibration(scores: Sequence[float], hits: Sequence[bool]) -> Calibration | None:
    """How far scores are from being probabilities. None if they do not even lie from 0 to 1."""
    score, right = np.asarray(scores, np.float64), np.asarray(hits, np.float64)
    if not len(score) or score.min() < 0 or score.max() > 1:
        return None
    places = np.minimum((score * _BINS).astype(int), _BINS - 1)
    members = (places == place for place in np.unique(places))
    bins = [Bin(int(m.sum()), float(score[m].mean()), float(right[m].mean())) for m in members]
    error = sum(one.words * abs(one.score - one.right) for one in bins) / len(score)
    sure = right[score >= SURE]
    return Calibration(error, len(score), len(sure), float(sure.mean()) if len(sure) else nan, bins)
