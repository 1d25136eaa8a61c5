"""Exact search by vector."""

from functools import cached_property
from typing import Protocol

import numpy as np

from tagkin.records import Floats, Ints
from tagkin.store.vectors import Packed, products, unpack

_BLOCK = 2048  # vectors that are read at once
_MOST_IN_MEMORY = 50_000 * 768  # numbers kept as float32; beyond that, blocks come off the disk


def best(scores: np.ndarray, k: int) -> Ints:
    """Positions of the `k` highest scores, best first. Ties go to the earlier position."""
    if 0 < 2 * k < len(scores):
        (chosen,) = np.nonzero(scores >= np.partition(scores, -k)[-k])
    else:
        chosen = np.arange(len(scores))
    falling = -scores[chosen]
    order = falling.argsort()  # several times as fast as a stable sort, and the same without ties
    ranked = falling[order]
    if not (ranked[:-1] < ranked[1:]).all():
        order = falling.argsort(kind="stable")
    return chosen[order[:k]]


def spread(inward: Floats, centre: Floats) -> Floats:
    """How far unit vectors lie from `centre`, given their dot products with it."""
    squares: Floats = 1 - 2 * inward + centre @ centre
    return np.sqrt(np.maximum(squares, np.float32(1e-6)))


def cosines(packed: Packed, direction: Floats, centre: Floats) -> Floats:
    """Of these vectors with a unit vector, after moving the origin to `centre`."""
    along, inward = products(packed, np.array([direction, centre]))
    similarity: Floats = (along - centre @ direction) / spread(inward, centre)
    return similarity


class Search(Protocol):
    def nearest(self, direction: Floats, k: int) -> tuple[Ints, Floats]:
        """Ids and similarities of the `k` photos closest to an already centred unit vector."""

    def nearest_all(self, directions: Floats, k: int) -> list[tuple[Ints, Floats]]:
        """Like `nearest` for each of these."""
        return [self.nearest(direction, k) for direction in directions]


class ExactSearch(Search):
    """Cosine search among some of a library's photos, after moving the origin to `centre`."""

    def __init__(self, packed: Packed, ids: Ints, centre: Floats) -> None:
        self._packed = packed
        self._ids = ids
        self._centre = centre

    def nearest(self, direction: Floats, k: int) -> tuple[Ints, Floats]:
        return self.nearest_all(direction[None], k)[0]

    def nearest_all(self, directions: Floats, k: int) -> list[tuple[Ints, Floats]]:
        if not len(self._ids):
            return [(self._ids, np.empty(0, np.float32))] * len(directions)
        if len(self._ids) * len(self._centre) > _MOST_IN_MEMORY:
            return [self._best(self._from_disk(direction), k) for direction in directions]
        vectors, spreads = self._in_memory
        similarity = directions @ vectors.T
        similarity -= (directions @ self._centre)[:, None]
        similarity /= spreads
        return [self._best(row, k) for row in similarity]

    def _from_disk(self, direction: Floats) -> Floats:
        blocks = np.array_split(self._ids, len(self._ids) // _BLOCK + 1)
        return np.concatenate(
            [cosines(self._packed[ids], direction, self._centre) for ids in blocks]
        )

    def _best(self, similarity: Floats, k: int) -> tuple[Ints, Floats]:
        chosen = best(similarity, k)
        return self._ids[chosen], similarity[chosen]

    @cached_property
    def _in_memory(self) -> tuple[Floats, Floats]:
        vectors = unpack(self._packed[self._ids])
        return vectors, spread(vectors @ self._centre, self._centre)


class JoinedSearch:
    """Several searches among different photos, as one."""

    def __init__(self, *searches: Search) -> None:
        self._searches = searches

    def nearest(self, direction: Floats, k: int) -> tuple[Ints, Floats]:
        return self.nearest_all(direction[None], k)[0]

    def nearest_all(self, directions: Floats, k: int) -> list[tuple[Ints, Floats]]:
        joined = []
        for found in zip(
            *(part.nearest_all(directions, k) for part in self._searches), strict=True
        ):
            ids, similarity = map(np.concatenate, zip(*found, strict=True))
            chosen = best(similarity, k)
            joined.append((ids[chosen], similarity[chosen]))
        return joined


def commonest(counts: np.ndarray, most: int) -> Ints:
    """Like `best`, but never a position whose count is zero."""
    (some,) = np.nonzero(counts)
    return some[best(counts[some], most)]
