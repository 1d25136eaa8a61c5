"""Making a segment's codes: principal axes, k-means lists, and four bits for each pair of axes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import isqrt
from typing import Any

import numpy as np

from tagkin.records import Floats, Ints
from tagkin.store.index.codes import BITS, BLOCK, paired
from tagkin.store.reader import Arrays
from tagkin.store.vectors import Packed, unpack

# Shares of the variance that lie along the axes which the codes keep, and those of the lists.
_CODED, _LISTED = 0.96, 0.75
_AXES_AT_ONCE = 16
_FEWEST_AXES = 256  # with fewer to keep, a pair's four bits say too little, so each gets its own
_MOST_LISTS = 2048
_SAMPLES_A_LIST = 32
_SAMPLES_FOR_AXES = 16_384
_SAMPLES_FOR_CODES = 4096
_BLUR = 1e-3  # keeps the codebook from collapsing where photos are identical
_ROUNDS = 6  # of k-means
_AT_ONCE = 2**23  # numbers; few large steps wait less for the thread that is importing


def encode(packed: Packed, first_id: int, advance: Callable[[int], None]) -> Arrays:
    """`advance` hears of each further so many vectors, and may stop the work by raising."""
    import faiss

    live = np.flatnonzero(packed["scale"] > 0)  # an erased row is all zeros
    taught = live if len(live) else np.zeros(1, np.int64)
    count = min(2 * isqrt(len(taught)), _MOST_LISTS, len(taught))
    origin, axes, listed = _principal_axes(unpack(packed.take(_some(taught, _SAMPLES_FOR_AXES))))
    along_axes = _Projection(packed, origin, axes)
    sample = np.concatenate([*along_axes.in_steps(_some(taught, count * _SAMPLES_A_LIST))])
    lists = faiss.Kmeans(listed, count, niter=1, min_points_per_centroid=1)
    for _ in range(_ROUNDS):
        lists.train(sample[:, :listed], init_centroids=lists.centroids)
        advance(0)
    pairs = len(axes) // 2 if len(axes) >= _FEWEST_AXES else len(axes)

    def placed(points: Floats) -> tuple[Ints, Floats]:
        """Each point's list, and what is left of it beside that list's mean."""
        homes = lists.assign(points[:, :listed])[1]
        points[:, :listed] -= lists.centroids[homes]
        return homes, paired(points, pairs)

    coder = faiss.ProductQuantizer(len(axes), pairs, BITS)
    coder.cp.niter, coder.cp.min_points_per_centroid = _ROUNDS, 1
    _, left = placed(sample[np.linspace(0, len(sample) - 1, _SAMPLES_FOR_CODES, dtype=int)])
    coder.train(left + _BLUR * np.random.default_rng(0).standard_normal(left.shape, np.float32))
    homes, codes = np.empty(len(live), np.int16), np.empty((len(live), coder.code_size), np.uint8)
    done = 0
    for points in along_axes.in_steps(live):
        step = slice(done, done := done + len(points))
        homes[step], left = placed(points)
        codes[step] = coder.compute_codes(left)
        advance(len(points))
    return {
        "origin": origin,
        "axes": axes,
        "means": lists.centroids,
        "codebook": faiss.vector_to_array(coder.centroids).reshape(pairs, 2**BITS, -1),
        **_in_lists(first_id + live, homes, codes, count, coder),
    }


def _some(rows: Ints, most: int) -> Ints:
    return np.sort(np.random.default_rng(0).choice(rows, min(len(rows), most), replace=False))


def _principal_axes(sample: Floats) -> tuple[Floats, Floats, int]:
    """The mean, the axes worth keeping, and how many of those suffice to choose a list."""
    origin = sample.mean(axis=0)
    sample -= origin
    variances, axes = np.linalg.eigh(sample.T @ sample)
    within = np.cumsum(variances[::-1].clip(0))
    coded, listed = (
        (int(np.searchsorted(within, share * within[-1])) // _AXES_AT_ONCE + 1) * _AXES_AT_ONCE
        for share in (_CODED, _LISTED)
    )
    kept = axes.T[::-1][:coded]
    return origin, np.pad(kept, ((0, coded - len(kept)), (0, 0))), listed


class _Projection:
    """By FAISS, whose threads would otherwise fight with NumPy's for the cores."""

    def __init__(self, packed: Packed, origin: Floats, axes: Floats) -> None:
        import faiss

        self._packed = packed
        self._transform = faiss.LinearTransform(len(origin), len(axes), True)
        faiss.copy_array_to_vector(axes.ravel(), self._transform.A)
        faiss.copy_array_to_vector(-axes @ origin, self._transform.b)
        self._transform.is_trained = True

    def in_steps(self, rows: Ints) -> Iterator[Floats]:
        step = _AT_ONCE // self._packed.itemsize
        for at in range(0, len(rows), step):
            yield self._transform.apply(unpack(self._packed.take(rows[at : at + step])))


def _in_lists(ids: Ints, homes: np.ndarray, codes: np.ndarray, count: int, coder: Any) -> Arrays:
    """FAISS's own lists of blocks cannot be mapped, so the blocks go into its plain lists.

    Those hold as many codes as ids, so each is filled up to whole blocks with the id -1.
    """
    import faiss

    sizes = np.bincount(homes, minlength=count)
    members = np.split(np.argsort(homes, kind="stable"), np.cumsum(sizes)[:-1])
    lists = faiss.ArrayInvertedLists(count, coder.code_size)
    for number in np.flatnonzero(sizes).tolist():
        own = members[number]
        flat = faiss.IndexPQ(coder.d, coder.M, BITS)
        flat.add_sa_codes(codes[own])
        interleaved = faiss.IndexPQFastScan(flat, BLOCK)
        filled = np.append(ids[own], np.full(-len(own) % BLOCK, -1))
        lists.add_entries(number, len(filled), faiss.swig_ptr(filled), interleaved.codes.data())
    writer = faiss.VectorIOWriter()
    faiss.write_InvertedLists(lists, writer)
    written = faiss.rev_swig_ptr(writer.data.data(), writer.data.size())
    # The kernels need aligned blocks. All that follows the header is a multiple of BLOCK long.
    lead = -len(written) % BLOCK
    return {"lead": np.array([lead]), "lists": np.pad(written, (lead, 0))}
