"""Approximate search by vector: probe the likeliest lists, then rank a shortlist exactly."""

from collections.abc import Sequence

import numpy as np

from tagkin.records import Flags, Floats, Ints
from tagkin.store.damage import decoding
from tagkin.store.index.codes import Codes, Filter
from tagkin.store.nearest import Search, best, cosines, spread
from tagkin.store.vectors import Packed, gather

# Of N photos, a search looks at the codes of about _EFFORT * N ** _GROWTH.
_EFFORT, _GROWTH = 0.65, 0.75
_SPARE_LISTS = 16
_FAR = 0.2  # cosine to the best list under which a query is no photo but, say, a text
_FAR_EFFORT = 32


class ProbingSearch(Search):
    """Cosine search among the `wanted` photos of some segments, with the origin at `centre`."""

    def __init__(self, packed: Packed, codes: Sequence[Codes], wanted: Flags, centre: Floats):
        self._packed, self._codes, self._centre = packed, codes, centre
        self._wanted = Filter(wanted)
        self._count = int(np.count_nonzero(wanted))
        self._firsts = np.cumsum([0, *(len(part) for part in codes)]).tolist()
        with decoding("its index"):
            self._centres, self._inward = self._project(centre)
            self._distances = np.concatenate([part.distances(centre) for part in codes])

    def nearest(self, direction: Floats, k: int) -> tuple[Ints, Floats]:
        """Ids and exact similarities of about the `k` closest photos to a centred unit vector."""
        k = min(k, self._count)
        if not k:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        with decoding("its index"):
            ids = self._shortlist(direction, k)
        similarity = cosines(gather(self._packed, ids), direction, self._centre)
        chosen = best(similarity, k)
        return ids[chosen], similarity[chosen]

    def _shortlist(self, direction: Floats, k: int) -> Ints:
        """The codes are of plain unit vectors x, so that they outlast any centre c.

        Around the photos whose centred cosine with q is t, that cosine rises as the product of x
        with q + t c / |x - c| does. The best list stands for those photos.
        """
        projected, along = self._project(direction)
        ahead = along - self._centre @ direction
        closeness = ahead / self._distances
        top = closeness.argmax()
        apart = float(spread(self._inward[top], self._centre))
        cosine, effort = float(ahead[top]) / apart, 1
        if cosine < _FAR:
            closeness, effort = ahead, _FAR_EFFORT
        lean = min(max(cosine, 0), 1) / apart
        points = [own + lean * centre for own, centre in zip(projected, self._centres, strict=True)]
        along += lean * self._inward
        # The codes may misplace the last of the k, but hardly ever the best.
        size = int(effort**0.5 * max(1.1 * k, k + 16, k / 5 + 7 * self._count**0.3))
        share = (effort * _EFFORT * self._count**_GROWTH + 2 * size) / self._count
        probes = int(share * len(closeness)) + _SPARE_LISTS
        while True:
            ids = self._scan(points, best(closeness, probes), along, size)
            if len(ids) >= min(size, self._count) or probes >= len(closeness):
                return ids
            probes *= 4  # the wanted photos lie elsewhere

    def _scan(self, points: list[Floats], lists: Ints, with_means: Floats, k: int) -> Ints:
        found = [
            part.scan(point, own - first, with_means[own], self._wanted, k)
            for part, point, first, end in zip(
                self._codes, points, self._firsts, self._firsts[1:], strict=False
            )
            if len(own := lists[(first <= lists) & (lists < end)])
        ]
        if len(found) == 1:
            return np.sort(found[0][0])
        ids, products = map(np.concatenate, zip(*found, strict=True))
        return np.sort(ids[best(products, k)])

    def _project(self, vector: Floats) -> tuple[list[Floats], Floats]:
        """A vector as each segment's codes need it, and its product with every list's mean."""
        projected = [part.project(vector) for part in self._codes]
        return projected, np.concatenate([*map(Codes.with_means, self._codes, projected)])
