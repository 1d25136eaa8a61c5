"""Judging rows of vectors, and writing over them."""

import os
from pathlib import Path

import numpy as np

from tagkin.records import Flags, Ints
from tagkin.store.vectors import Packed

_EXACT_SUMS = 2**24  # up to here, float32 adds whole numbers without rounding


def are_sound(packed: Packed) -> Flags:
    """A row's scale is one over the length of its codes, so it shows nearly any change to them."""
    codes = packed["codes"].astype(np.int32)
    squares = np.einsum("ij,ij->i", codes, codes)
    with np.errstate(all="ignore"):
        error = np.abs(packed["scale"].astype(np.float64) * np.sqrt(squares) - 1)
    tolerance = np.where(squares <= _EXACT_SUMS, 1.5e-7, 1e-5)
    sound: Flags = (error < tolerance) & (np.abs(codes).max(axis=1) == 127)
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
            file.write(run.tobytes())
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
