"""Fitting the blend's weights: each photo is keyworded as if it were new, and then checked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tagkin.ranking.blend.model import model_of
from tagkin.ranking.blend.signals import NEIGHBOURS, Evidence, closeness
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.ranking.context import QueryPhoto
from tagkin.ranking.matrices import logistic, narrowed
from tagkin.records import Flags, Floats, Ints
from tagkin.store.nearest import commonest

_SAME_SHOOT = 6 * 3600  # seconds
_FEWEST_NEIGHBOURS = 10
_LEADERS, _OTHERS = 80, 80  # words a photo: the likeliest, and a sample of the rest
_BLOCK = 1024  # examples that stay in the processor's cache


@dataclass(frozen=True)
class HeldOutPhoto:
    """A library photo seen as a new one."""

    id: int
    photo: QueryPhoto  # it excludes itself and the rest of its shoot
    neighbours: Neighbours
    own: Ints  # the words that it carries
    weight: float  # a burst counts as one photo


@dataclass(frozen=True)
class Examples:
    design: Floats
    right: Flags
    weight: Floats  # how many words each row stands for

    @classmethod
    def joined(cls, some: list[Examples]) -> Examples:
        columns = zip(*(vars(examples).values() for examples in some), strict=True)
        return cls(*map(np.concatenate, columns))


def leave_one_out(collection: Collection, ids: Ints) -> Iterator[HeldOutPhoto]:
    """A new photo arrives without the rest of its shoot, so those are hidden along with it."""
    snapshot = collection.snapshot
    photos = snapshot.rows(ids)
    if not (listed := photos.ids.tolist()):
        return
    carried, vectors = collection.lexicon.pool(photos.keywords), snapshot.vectors(photos.ids)
    owns = np.split(carried.indices, carried.indptr[1:-1])
    nearest = collection.nearest_ids(vectors, NEIGHBOURS + 20, [{own} for own in listed])
    for photo_id, vector, taken, own, found in zip(
        listed, vectors, photos.taken, owns, collection.gather_all(nearest, vectors), strict=True
    ):
        others, times = found.among.ids[found.rows], found.among.taken[found.rows]
        burst = snapshot.cosines(others, vector) > collection.calibration.same_burst
        mates = burst | (np.abs(times - taken) < _SAME_SHOOT)
        if np.count_nonzero(~mates) >= _FEWEST_NEIGHBOURS:
            neighbours = found.take(np.flatnonzero(~mates)[:NEIGHBOURS])
            hidden = frozenset({photo_id, *others[mates].tolist()})
            photo = QueryPhoto(vector, exclude=hidden)
            yield HeldOutPhoto(photo_id, photo, neighbours, own, 1 / (1 + int(burst.sum())))


def sampled(promise: Floats, eligible: Flags, right: Flags) -> tuple[Ints, Floats]:
    """The words to learn from, ascending, and how many each stands for.

    No right one is passed over.
    """
    weight = (eligible & right).astype(np.float32)
    weight[commonest(promise * eligible, _LEADERS)] = 1
    (rest,) = np.nonzero(eligible & (weight == 0))
    random = np.random.default_rng(np.append(len(rest), np.flatnonzero(right)).astype(np.uint32))
    others = random.choice(rest, min(_OTHERS, len(rest)), replace=False)
    weight[others] = len(rest) / max(len(others), 1)
    return np.flatnonzero(weight), weight[weight > 0]


def examples_of(collection: Collection, held_out: HeldOutPhoto) -> Examples:
    """The words are chosen by plain votes, so that only a few need weighing up."""
    lexicon, neighbours = collection.lexicon, held_out.neighbours
    words = model_of(collection).candidates(neighbours)
    votes = closeness(neighbours.similarity) @ narrowed(neighbours.words, words)
    right = np.isin(words, held_out.own)
    chosen, weight = sampled(votes, (lexicon.counts[words] > 0) & ~lexicon.withheld[words], right)
    evidence = Evidence(collection, held_out.photo, neighbours, words[chosen])
    used = evidence.counts > 0
    return Examples(evidence.design()[used], right[chosen][used], weight[used] * held_out.weight)


def fit(
    examples: Examples, start: Floats, regularisation: float, offset: Floats | float = 0
) -> Floats:
    """Logistic regression that leaves `start` only as far as the examples outweigh the penalty."""
    design, weight = examples.design, examples.weight
    pull = regularisation * (
        _products(design, np.ones(len(design), np.float32)).diagonal() / max(len(design), 1) + 0.05
    )

    def loss(weights: Floats) -> float:
        log_odds = design @ weights + offset
        misfit = np.logaddexp(0, log_odds) - log_odds * examples.right
        return float(weight @ misfit + pull @ np.square(weights - start) / 2)

    weights, lowest = start, loss(start)
    for _ in range(30):
        chance = logistic(design @ weights + offset)
        slope = design.T @ (weight * (chance - examples.right)) + pull * (weights - start)
        curvature = _products(design, weight * chance * (1 - chance)) + np.diag(pull)
        step = np.linalg.solve(curvature, slope).astype(np.float32)
        while (reached := loss(weights - step)) > lowest and np.abs(step).max() > 1e-6:
            step /= 2
        weights, gain, lowest = weights - step, lowest - reached, reached
        if gain < 0.01:
            break
    return weights


def _products(design: Floats, weight: Floats) -> np.ndarray:
    """`design.T * weight @ design`, without a copy of it all."""
    total = np.zeros((design.shape[1],) * 2)
    for at in range(0, len(design), _BLOCK):
        scaled = design[at : at + _BLOCK] * np.sqrt(weight[at : at + _BLOCK, None])
        total += scaled.T @ scaled
    return total
