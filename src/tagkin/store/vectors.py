"""The file of photo vectors: fixed-size rows of int8 with a scale.

Two of the default model's dimensions are four times as large as any other, and would leave the rest
a quarter of a byte's range. So where one of them is a vector's largest, both are stored at a
quarter of their size, and the scale is negative to say so. That gains as much as rotating the
vectors would, takes no time, and leaves the rows of format 1 valid.
"""

import mmap
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagkin.records import Flags, Floats, Ints, Regions
from tagkin.store.damage import Damaged

Packed = NDArray[Any]

_LARGE_AXES, _SHRINK = {768: [215, 242]}, 4  # by the number of dimensions; part of the format
LARGEST_NUMBER = 127 * _SHRINK  # that `whole_numbers` gives for a sound row
_BLOCK = 128  # vectors that stay in the processor's cache through several passes
_READ_WHOLE = 2**26  # bytes up to which reading ahead of a row is worth it
_EXACT_SUMS = 2**24  # up to here, float32 adds whole numbers without rounding
_CACHED_WHOLE = 2**31  # bytes up to which the rows are likely to be in memory
_ONE_SEEK = 2**15  # bytes that a disk reads in order in the time of one scattered row, or more
_ONE_REQUEST = 2**17  # bytes; Linux cuts a longer request to read ahead short


def row_type(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("scale", "<f4"), ("codes", "i1", (dimensions,))])


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length one. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def pack(vectors: Floats) -> Packed:
    """Quantise directions. Packing what `unpack` gave changes nothing."""
    given = np.asarray(vectors, np.float32).reshape(-1, vectors.shape[-1])
    axes = _LARGE_AXES.get(given.shape[1], [])
    codes, large = np.abs(given), given[:, axes]
    codes[:, axes] = 0
    others, on_axes = codes.max(axis=1, initial=1e-30), np.abs(large).max(axis=1, initial=0)
    plain = given[:, :32] / np.maximum(others, on_axes)[:, None] * 127
    is_rounded = np.abs(plain - np.rint(plain)).max(axis=1) < 1e-3
    factors = np.where((on_axes > others) & ~is_rounded, _SHRINK, 1).astype(np.float32)[:, None]
    np.divide(given, np.maximum(others[:, None], on_axes[:, None] / factors), out=codes)
    codes *= 127
    codes[:, axes] /= factors
    np.rint(codes, out=codes)
    packed = np.empty(len(codes), row_type(codes.shape[1]))
    packed["codes"] = codes
    codes[:, axes] *= factors
    lengths = np.sqrt(np.einsum("ij,ij->i", codes, codes))
    packed["scale"] = np.where(factors[:, 0] > 1, -1, 1) / np.maximum(lengths, 1)
    return packed.reshape(vectors.shape[:-1])


def pack_all(vectors: Sequence[Floats]) -> Packed:
    blocks = (np.array(vectors[at : at + _BLOCK]) for at in range(0, len(vectors), _BLOCK))
    return np.concatenate([*map(pack, blocks)])


def whole_numbers(packed: Packed, kind: type[np.number[Any]] = np.float32) -> NDArray[Any]:
    """The stored directions, exactly."""
    numbers = packed["codes"].astype(kind)
    if axes := _LARGE_AXES.get(numbers.shape[-1]):
        factors = np.where(packed["scale"] < 0, kind(_SHRINK), kind(1))
        for axis in axes:
            numbers[..., axis] *= factors
    return numbers


def unpack(packed: Packed) -> Floats:
    vectors = whole_numbers(packed)
    vectors *= np.abs(packed["scale"])[..., None]
    return vectors


def products(packed: Packed, vectors: Floats) -> Floats:
    """`vectors @ unpack(packed).T`, without unpacking more than the processor's cache holds."""
    codes, scales, vectors = packed["codes"], packed["scale"].copy(), np.array(vectors, np.float32)
    shrunk = np.count_nonzero(scales < 0)
    axes = _LARGE_AXES.get(codes.shape[-1], []) if shrunk else []
    for axis in axes:
        vectors[:, axis] *= _SHRINK
    found = np.empty((len(vectors), len(packed)), np.float32)
    pairs = [*zip(vectors, found, strict=True)]
    for at in range(0, len(packed), _BLOCK):
        block = codes[at : at + _BLOCK].astype(np.float32)
        for vector, own in pairs:
            block.dot(vector, own[at : at + _BLOCK])
    if 0 < shrunk < len(packed):  # the other rows have been given too much
        found -= vectors[:, axes] * (1 - 1 / _SHRINK) @ codes[:, axes].T * (scales >= 0)
    found *= np.abs(scales)
    return found


def pack_regions(regions: Regions) -> bytes:
    """A quarter of the size, which is still some 50 kB."""
    return pack(regions.vectors).tobytes() + regions.areas.astype("<f4").tobytes()


def unpack_regions(packed: bytes, dimensions: int) -> Regions:
    row = row_type(dimensions)
    count = len(packed) // (row.itemsize + 4)
    areas = np.frombuffer(packed, "<f4", offset=count * row.itemsize)
    return Regions(unpack(np.frombuffer(packed, row, count)), areas)


def weighted_sum(packed: Packed, ids: Ints, weights: Floats) -> np.ndarray:
    total = np.zeros(packed.dtype["codes"].shape)
    for at in range(0, len(ids), _BLOCK):
        rows = packed.take(ids[at : at + _BLOCK])
        total += weights[at : at + _BLOCK] * np.abs(rows["scale"]) @ whole_numbers(rows)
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


def read_ahead(packed: Packed, rows: int) -> None:
    """Ask the disk for all that `map_rows` gave, if that is quicker than so many scattered rows."""
    mapped = packed.base
    if sys.platform != "win32" and isinstance(mapped, mmap.mmap):
        worth = _READ_WHOLE < len(mapped) <= min(rows * _ONE_SEEK, _CACHED_WHOLE)
        for start in range(0, len(mapped), _ONE_REQUEST) if worth else ():
            mapped.madvise(mmap.MADV_WILLNEED, start, _ONE_REQUEST)


def append_rows(path: Path, first_row: int, packed: Packed) -> None:
    """Write and sync. Rows from `first_row` on are leftovers of a write that never committed."""
    if first_row:
        _require_rows(path, packed.dtype, first_row)
    write_rows(path, first_row + np.arange(len(packed)), packed)


def are_sound(packed: Packed) -> Flags:
    """A row's scale is one over the length of its codes, so it shows nearly any change to them."""
    codes = whole_numbers(packed, np.int32)
    squares = np.einsum("ij,ij->i", codes, codes)
    with np.errstate(all="ignore"):
        error = np.abs(np.abs(packed["scale"], dtype=np.float64) * np.sqrt(squares) - 1)
    tolerance = np.where(squares <= _EXACT_SUMS, 1.5e-7, 1e-5)
    full = np.abs(packed["codes"], dtype=np.int16).max(axis=1) == 127
    sound: Flags = (
        (error < tolerance) & full & ((packed["scale"] > 0) | (codes.shape[1] in _LARGE_AXES))
    )
    return sound


def read_rows(path: Path, kind: np.dtype[np.void], ids: Ints) -> Packed:
    """The rows of these ascending ids, with zeros for those that the file lacks."""
    rows = np.zeros(len(ids), kind)
    stored = path.stat().st_size // kind.itemsize if path.exists() else 0
    if held := int(np.searchsorted(ids, stored)):
        rows[:held] = np.memmap(path, kind, "r", shape=stored)[ids[:held]]
    return rows


def write_rows(path: Path, ids: Ints, rows: Packed) -> None:
    """Put rows in the places of these ascending ids, and sync."""
    if not len(ids):
        return
    path.touch()
    (breaks,) = np.nonzero(np.diff(ids, prepend=-2) != 1)
    with path.open("r+b") as file:
        for first, run in zip(ids[breaks].tolist(), np.split(rows, breaks[1:]), strict=True):
            file.seek(first * rows.itemsize)
            file.write(run.view(np.uint8).data)
        file.flush()
        os.fsync(file.fileno())


def blank_rows(path: Path, kind: np.dtype[np.void], ids: Ints) -> int:
    """Fill these rows with zeros, and return how many held anything else."""
    ids = ids[read_rows(path, kind, ids).view(np.uint8).reshape(-1, kind.itemsize).any(axis=1)]
    write_rows(path, ids, np.zeros(len(ids), kind))
    return len(ids)


def lengthen(path: Path, size: int) -> bool:
    """Add zeros to a file that is missing or shorter. Returns whether it was."""
    if size <= (path.stat().st_size if path.exists() else 0):
        return False
    with path.open("ab") as file:
        file.truncate(size)
        os.fsync(file.fileno())
    return True


def _require_rows(path: Path, kind: np.dtype[Any], rows: int) -> None:
    if not path.exists() or path.stat().st_size < rows * kind.itemsize:
        raise Damaged(f"{path.name} is missing or cut short")
