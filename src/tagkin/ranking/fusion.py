"""Hsieh and Hsu's visual search: a KD-tree for each modality, and the average of their scores."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from tagkin.ranking.collection import Collection
from tagkin.records import Floats, Ints
from tagkin.store.nearest import best

DEPTH = 1000  # results that each modality brings to the fusion
MOST_PHOTOS = 50_000  # the trees take 30 kB a photo


class FusedCollection(Collection):
    """A library whose vectors `split` into modalities that are searched one by one.

    The fusion chooses and orders the neighbours. Their `similarity` stays the centred cosine of
    whole vectors, which is what the rankers expect. A library too large for the trees is
    searched by that cosine.
    """

    def __init__(self, split: Callable[[Floats], list[Floats]], *parts: Any) -> None:
        super().__init__(*parts)
        self._split = split

    def nearest_ids(self, vectors: Floats, k: int, excluded: Sequence[Set[int]]) -> list[Ints]:
        if not 0 < self.snapshot.voters <= MOST_PHOTOS:
            return super().nearest_ids(vectors, k, excluded)
        return [*map(self._fused, vectors, repeat(k), excluded)]

    def _fused(self, vector: Floats, k: int, exclude: Set[int]) -> Ints:
        voters, depth = self.snapshot.voter_ids, max(k, DEPTH)
        wanted = min(depth + len(exclude), len(voters))
        results = []
        for tree, part in zip(self._trees, self._split(vector), strict=True):
            distances, rows = map(np.atleast_1d, tree.query(part, wanted))
            # Before normalising: the photo itself, at distance 0, would flatten all the others.
            kept = ~np.isin(voters[rows], [*exclude])
            results.append((voters[rows][kept][:depth], distances[kept][:depth]))
        ids, scores = fuse(results)
        return ids[best(scores, k)]

    @cached_property
    def _trees(self) -> list[KDTree]:
        parts = self._split(self.snapshot.vectors(self.snapshot.voter_ids))
        # Nothing is pruned in so many dimensions, so large leaves only save building time.
        return [KDTree(part, leafsize=max(16, part.shape[1] // 4)) for part in parts]


def fuse(results: Sequence[tuple[Ints, Floats]]) -> tuple[Ints, Floats]:
    """Average lists of ids and distances. Each runs from 1 to 0, and a photo not on it scores 0."""
    ids, positions = np.unique(np.concatenate([ids for ids, _ in results]), return_inverse=True)
    if not len(ids):
        return ids, np.empty(0, np.float32)
    scores = [(far.max() - far) / max(np.ptp(far), 1e-12) for _, far in results]
    return ids, (np.bincount(positions, np.concatenate(scores)) / len(results)).astype(np.float32)
