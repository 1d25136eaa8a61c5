"""The file of photo vectors: fixed-size rows of int8 with a scale, only ever appended to."""

import mmap
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagkin.records import Floats, Ints
from tagkin.store.damage import Damaged

Packed = NDArray[Any]

_BLOCK = 128  # vectors that stay in the processor's cache through several passes
_READ_WHOLE = 2**26  # bytes up to which reading ahead of a row is worth it
_CACHED_WHOLE = 2**31  # bytes up to which the rows are likely to be in memory


def row_type(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("scale", "<f4"), ("codes", "i1", (dimensions,))])


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length one. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def pack(vectors: Floats) -> Packed:
    """Quantise directions. Packing what `unpack` gave changes nothing."""
    codes = vectors / np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-30)
    codes *= 127
    np.rint(codes, out=codes)
    packed = np.empty(vectors.shape[:-1], row_type(vectors.shape[-1]))
    packed["codes"] = codes
    packed["scale"] = 1 / np.maximum(np.linalg.norm(codes, axis=-1), 1)
    return packed


def pack_all(vectors: Sequence[Floats]) -> Packed:
    blocks = (np.array(vectors[at : at + _BLOCK]) for at in range(0, len(vectors), _BLOCK))
    return np.concatenate([*map(pack, blocks)])


def unpack(packed: Packed) -> Floats:
    vectors = packed["codes"].astype(np.float32)
    vectors *= packed["scale"][..., None]
    return vectors


def weighted_sum(packed: Packed, ids: Ints, weights: Floats) -> np.ndarray:
    total = np.zeros(packed.dtype["codes"].shape)
    for at in range(0, len(ids), _BLOCK):
        total += weights[at : at + _BLOCK] @ unpack(packed.take(ids[at : at + _BLOCK]))
    return total


def as_stored(vectors: Floats) -> Floats:
    """Round as storing would, so that an answer is the same before and after a photo is added."""
    return unpack(pack(vectors))


def map_rows(path: Path, dimensions: int, rows: int, *, in_order: bool = False) -> Packed:
    """The first `rows` rows, read from disk only when touched."""
    kind = row_type(dimensions)
    if not rows:
        return np.empty(0, kind)
    _require_rows(path, kind, rows)
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), rows * kind.itemsize, access=mmap.ACCESS_READ)
    if sys.platform != "win32" and not in_order and len(mapped) > _READ_WHOLE:
        mapped.madvise(mmap.MADV_RANDOM)
    return np.ndarray(rows, kind, mapped)


def gather(packed: Packed, ids: Ints) -> Packed:
    """Scattered rows of what `map_rows` gave. The disk is asked for all of them at once."""
    mapped = packed.base
    if sys.platform != "win32" and isinstance(mapped, mmap.mmap) and len(mapped) > _CACHED_WHOLE:
        for start in (ids * packed.itemsize).tolist():
            into_page = start % mmap.PAGESIZE
            mapped.madvise(mmap.MADV_WILLNEED, start - into_page, into_page + packed.itemsize)
    return packed.take(ids)


def append_rows(path: Path, first_row: int, packed: Packed) -> None:
    """Write and sync. Rows from `first_row` on are leftovers of a write that never committed."""
    if first_row:
        _require_rows(path, packed.dtype, first_row)
    else:
        path.touch()
    with path.open("r+b") as file:
        file.seek(first_row * packed.itemsize)
        file.write(packed.view(np.uint8).data)
        file.flush()
        os.fsync(file.fileno())


def _require_rows(path: Path, kind: np.dtype[Any], rows: int) -> None:
    if not path.exists() or path.stat().st_size < rows * kind.itemsize:
        raise Damaged(f"{path.name} is missing or cut short")
