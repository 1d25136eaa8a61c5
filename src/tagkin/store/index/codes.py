"""A segment's vectors as short codes, in lists that FAISS scans 32 at a time.

Scanning mapped lists takes FAISS's C++ bindings, which may change in any release. So the package
pins its version, and a test holds a scan against the products that it stands for.
"""

from __future__ import annotations

from functools import cache, cached_property
from typing import Any

import numpy as np

from tagkin.records import Flags, Floats, Ints
from tagkin.store.reader import Arrays

BITS = 4
BLOCK = 32  # codes that lie interleaved
_NUDGE = 1e-7  # FAISS finds nothing if all codes score alike
_IN_ORDER_WITH_RESERVOIR = 11  # of FAISS's scans: the best lists then set the bar for the rest


def paired(points: Floats, pairs: int) -> Floats:
    """The first axis beside the last, and so on inward, so that every pair varies about as much."""
    if points.shape[-1] == pairs:
        return points
    result = np.empty_like(points)
    result[..., 0::2], result[..., 1::2] = points[..., :pairs], points[..., : pairs - 1 : -1]
    return result


class Filter:
    """The photos that a scan may find."""

    def __init__(self, wanted: Flags) -> None:
        import faiss

        selector = faiss.IDSelectorBitmap(np.packbits(wanted, bitorder="little"))
        self.for_probes = cache(lambda count: faiss.SearchParametersIVF(nprobe=count, sel=selector))


class Codes:
    """FAISS scans the mapped file where it lies, so only the lists that are probed get read."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._origin, self._axes, self._means = arrays["origin"], arrays["axes"], arrays["means"]

    def __len__(self) -> int:
        """How many lists there are."""
        return len(self._means)

    def project(self, vector: Floats) -> Floats:
        """All that the codes need of a vector: its products with the axes, then with the origin."""
        return np.concatenate([self._axes @ vector, self._origin[None] @ vector])

    def with_means(self, projected: Floats) -> Floats:
        """A vector's product with the mean of each list."""
        products: Floats = self._means @ projected[: self._means.shape[1]] + projected[-1]
        return products

    def distances(self, point: Floats) -> Floats:
        """From a point to the mean of each list."""
        away = point - self._origin
        across = self._means @ (self._axes[: self._means.shape[1]] @ away)
        squares: Floats = np.einsum("ij,ij->i", self._means, self._means) - 2 * across + away @ away
        return np.sqrt(np.maximum(squares, np.float32(1e-6)))

    def scan(
        self, projected: Floats, lists: Ints, with_means: Floats, wanted: Filter, k: int
    ) -> tuple[Ints, Floats]:
        """The `k` ids in these lists whose products with a vector seem highest, and those."""
        from faiss import swig_ptr as pointer

        point = paired(projected[:-1] + _NUDGE, len(self._arrays["codebook"]))
        ids, products = np.empty(k, np.int64), np.empty(k, np.float32)
        given = pointer(point), k, pointer(lists), pointer(with_means)
        # Of the two wrappers, only this one passes a selector on.
        self._index.search_preassigned_c(
            1, *given, pointer(products), pointer(ids), False, wanted.for_probes(len(lists))
        )
        found = ids >= 0
        return ids[found], products[found]

    @cached_property
    def _index(self) -> Any:
        import faiss

        codebook, (lead,) = self._arrays["codebook"], self._arrays["lead"]
        stored, axes = self._arrays["lists"][lead:], len(self._axes)
        shape = axes, len(self), len(codebook), BITS
        unused = faiss.IndexFlatIP(axes)  # would choose the lists
        index = faiss.IndexIVFPQFastScan(unused, *shape, faiss.METRIC_INNER_PRODUCT, BLOCK)
        faiss.copy_array_to_vector(codebook.ravel(), index.pq.centroids)
        index.by_residual, index.is_trained, index.implem = True, True, _IN_ORDER_WITH_RESERVOIR
        source = faiss.ZeroCopyIOReader(faiss.swig_ptr(stored), stored.size)
        lists = faiss.read_InvertedLists(source)
        index.replace_invlists(lists, False)
        index.referenced_objects.append(lists)
        return index
