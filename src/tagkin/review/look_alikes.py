"""Which photos of a review look alike."""

from collections.abc import Sequence

import numpy as np

from tagkin.records import Floats
from tagkin.store.nearest import best

_SAME_SCENE = 0.85  # cosine; photos of different scenes seldom pass 0.8
_RELATED = 0.8  # the least for one photo's ticks to say anything of another
_LOOK_BACK = 300  # photos; a scene that returns later than that starts a group of its own


class LookAlikes:
    """Photos are known by their index in the review."""

    def __init__(self, dimensions: int) -> None:
        self._vectors = np.zeros((0, dimensions), np.float32)
        self._starts_group = np.zeros(0, bool)

    def make_room(self, photos: int) -> None:
        if more := photos - len(self._vectors):
            self._vectors = np.pad(self._vectors, [(0, more), (0, 0)])
            self._starts_group = np.pad(self._starts_group, (0, more))

    def put(self, index: int, vector: Floats) -> None:
        self._vectors[index] = vector

    def join_group(self, index: int) -> int:
        """The first photo of this one's group. Call it for each photo in order.

        Only first photos are compared with, so a slowly changing scene does not grow for ever.
        """
        start = max(index - _LOOK_BACK, 0)
        alike = self._vectors[start:index] @ self._vectors[index] * self._starts_group[start:index]
        if alike.max(initial=0) >= _SAME_SCENE:
            return start + int(alike.argmax())
        self._starts_group[index] = True
        return index

    def nearest(self, index: int, among: Sequence[int], k: int) -> dict[int, float]:
        """Up to `k` of these photos that are related to this one, with how alike, best first."""
        alike = self._vectors[: max(among, default=0) + 1] @ self._vectors[index]
        found = (among[position] for position in best(alike[[*among]], k).tolist())
        return {other: float(alike[other]) for other in found if alike[other] >= _RELATED}
