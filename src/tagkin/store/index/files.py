"""Files of arrays that are written once, and then mapped rather than read.

NumPy maps single arrays but not its own archives, so a file is a run of .npy files.
"""

import math
import mmap
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from tagkin.atomic_write import atomic_write
from tagkin.store.damage import Damaged, decoding
from tagkin.store.reader import Arrays

_CHECKSUM = "crc32"


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Whole or not at all: the names, then each array, all aligned."""
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    arrays[_CHECKSUM] = np.array([_checksum(arrays)])
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        for array in (np.array([*arrays]), *arrays.values()):
            file.write(bytes(-file.tell() % npy.ARRAY_ALIGN))
            npy.write_array(file, array, (1, 0), allow_pickle=False)


def is_intact(path: Path) -> bool:
    """Whether the file matches its checksum, which takes reading all of it."""
    arrays = map_arrays(path)
    return arrays is not None and arrays.pop(_CHECKSUM).tolist() == [_checksum(arrays)]


def _checksum(arrays: Mapping[str, np.ndarray]) -> int:
    total = 0
    for name, array in arrays.items():
        total = zlib.crc32(ascii((name, array.dtype.str, array.shape)).encode(), total)
        total = zlib.crc32(array.data, total)
    return total


def map_arrays(path: Path) -> Arrays | None:
    """None for a file that is missing, cut short or not ours."""
    try:
        with decoding(path.name), path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

            def following() -> np.ndarray:
                file.seek(-file.tell() % npy.ARRAY_ALIGN, os.SEEK_CUR)
                npy.read_magic(file)
                shape, _, kind = npy.read_array_header_1_0(file)
                array = np.frombuffer(mapped, kind, math.prod(shape), file.tell())
                file.seek(array.nbytes, os.SEEK_CUR)
                return array.reshape(shape)

            arrays = {name: following() for name in following().tolist()}
            return arrays if _CHECKSUM in arrays else None
    except (OSError, Damaged, SyntaxError, TokenError):  # NumPy reads its headers as Python
        return None
