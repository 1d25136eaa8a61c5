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
SAMPLES_A_LIST = 32
_SAMPLES_FOR_AXES = 16_384
_SAMPLES_FOR_CODES = 4096
_NOISE = 1e-3  # keeps the codebook from collapsing where photos are identical
_MOST_DRIFT = 1.1
_ROUNDS = 6  # of k-means
_AT_ONCE = 2**23  # numbers; few large steps wait less for the thread that is importing


class Quantiser:
    """The codes of a run of photos that may still be growing. It learns from those so far.

    `advance` is told how many more vectors are coded, and may stop the work by raising.
    """

    def __init__(self, packed: Packed, to_come: int, advance: Callable[[int], None]) -> None:
        import faiss

        self._advance, self._trained_on, self._done = advance, len(packed), 0
        self._parts: list[tuple[Ints, np.ndarray, np.ndarray]] = []  # rows, their lists and codes
        live = _live(packed, 0)
        live = live if len(live) else np.zeros(1, np.int64)
        count = min(2 * isqrt(len(live) + to_come), _MOST_LISTS, len(live))
        sample = unpack(packed.take(_some(live, _SAMPLES_FOR_AXES)))
        self._origin, self._axes, listed = _principal_axes(sample)
        self._along_axes = _Projection(self._origin, self._axes)
        rows = _some(live, count * SAMPLES_A_LIST)
        self._held_out = np.setdiff1d(live, rows, assume_unique=True)
        sample = self._along_axes.of(packed, rows)
        self._lists = lists = faiss.Kmeans(listed, count, niter=1, min_points_per_centroid=1)
        for _ in range(_ROUNDS):
            lists.train(sample[:, :listed], init_centroids=lists.centroids)
            advance(0)
        width = len(self._axes)
        self._pairs = width // 2 if width >= _FEWEST_AXES else width
        self._coder = coder = faiss.ProductQuantizer(width, self._pairs, BITS)
        coder.cp.niter, coder.cp.min_points_per_centroid = _ROUNDS, 1
        spread = np.linspace(0, len(sample) - 1, _SAMPLES_FOR_CODES, dtype=int)
        _, left = self._placed(sample[spread])
        coder.train(
            left + _NOISE * np.random.default_rng(0).standard_normal(left.shape, np.float32)
        )

    def suits(self, packed: Packed) -> bool:
        """Whether the photos that came later are coded about as well as the earlier ones."""
        earlier, later = self._held_out, _live(packed, self._trained_on)
        if len(packed) < self._done or not (len(earlier) and len(later)):
            return False
        return self._error(packed, later) <= _MOST_DRIFT * self._error(packed, earlier)

    def catch_up(self, packed: Packed) -> None:
        for rows in _steps(packed, _live(packed, self._done)):
            assigned, left = self._placed(self._along_axes.of(packed, rows))
            self._parts.append((rows, assigned.astype(np.int16), self._coder.compute_codes(left)))
            self._advance(len(rows))
        self._done = len(packed)

    def arrays(self, first_id: int) -> Arrays:
        import faiss

        coder, means = self._coder, self._lists.centroids
        none = np.empty(0, np.int64), np.empty(0, np.int16), np.empty((0, coder.code_size), "u1")
        rows, assigned, codes = map(np.concatenate, zip(none, *self._parts, strict=True))
        return {
            "origin": self._origin,
            "axes": self._axes,
            "means": means,
            "codebook": faiss.vector_to_array(coder.centroids).reshape(self._pairs, 2**BITS, -1),
            **_in_lists(first_id + rows, assigned, codes, len(means), coder),
        }

    def _placed(self, points: Floats) -> tuple[Ints, Floats]:
        """Each point's list, and what is left of it beside that list's mean."""
        listed = self._lists.d
        assigned = self._lists.assign(points[:, :listed])[1]
        points[:, :listed] -= self._lists.centroids[assigned]
        return assigned, paired(points, self._pairs)

    def _error(self, packed: Packed, rows: Ints) -> float:
        """The mean square of what the axes and the codes lose of these vectors."""
        rows = _some(rows, _SAMPLES_FOR_CODES)
        points = self._along_axes.of(packed, rows)
        beside = np.square(unpack(packed.take(rows)) - self._origin).sum() - np.square(points).sum()
        _, left = self._placed(points)
        rounding = np.square(left - self._coder.decode(self._coder.compute_codes(left))).sum()
        return float(beside + rounding) / len(rows)


def _live(packed: Packed, start: int) -> Ints:
    """An erased row is all zeros."""
    return start + np.flatnonzero(packed["scale"][start:] != 0)


def _steps(packed: Packed, rows: Ints) -> Iterator[Ints]:
    step = _AT_ONCE // packed.itemsize
    return (rows[at : at + step] for at in range(0, len(rows), step))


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

    def __init__(self, origin: Floats, axes: Floats) -> None:
        import faiss

        self._transform = faiss.LinearTransform(len(origin), len(axes), True)
        faiss.copy_array_to_vector(axes.ravel(), self._transform.A)
        faiss.copy_array_to_vector(-axes @ origin, self._transform.b)
        self._transform.is_trained = True

    def of(self, packed: Packed, rows: Ints) -> Floats:
        blocks = (unpack(packed.take(some)) for some in _steps(packed, rows))
        return np.concatenate([*map(self._transform.apply, blocks)])


def _in_lists(ids: Ints, assigned: np.ndarray, codes: np.ndarray, count: int, coder: Any) -> Arrays:
    """FAISS's own lists of blocks cannot be mapped, so the blocks go into its plain lists.

    Those hold as many codes as ids, so each is filled up to whole blocks with the id -1.
    """
    import faiss

    sizes = np.bincount(assigned, minlength=count)
    members = np.split(np.argsort(assigned, kind="stable"), np.cumsum(sizes)[:-1])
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
