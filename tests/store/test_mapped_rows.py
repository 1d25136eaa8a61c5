"""Reading a vector file that is too large to be in memory already."""

import mmap
import sys

import numpy as np
import pytest

from tagkin.store.vectors import gather, map_rows, pack, read_ahead, row_type, unit, write_rows

DIMENSIONS = 768


def test_scattered_rows_of_a_file_of_gigabytes_come_back_as_written(tmp_path):
    ids = np.array([0, 5, 1_234_567, 2_999_999])
    rows = pack(unit(np.random.default_rng(1).normal(size=(4, DIMENSIONS)).astype(np.float32)))
    write_rows(tmp_path / "vectors", ids, rows)  # the gaps take no room on the disk
    mapped = map_rows(tmp_path / "vectors", DIMENSIONS, 3_000_000)
    assert gather(mapped, ids[::-1]).tobytes() == rows[::-1].tobytes()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows takes no such advice")
@pytest.mark.parametrize(("wanted", "whole"), [(200, False), (20_000, True)])
def test_the_whole_file_is_asked_for_only_if_many_rows_are_wanted(wanted, whole):
    asked = []

    class Watched(mmap.mmap):
        def madvise(self, advice, start, length):
            asked.append(min(length, len(self) - start))
            super().madvise(advice, start, length)

    kind = row_type(DIMENSIONS)
    mapped = np.ndarray(100_000, kind, Watched(-1, 100_000 * kind.itemsize))
    read_ahead(mapped, wanted)
    assert sum(asked) == (mapped.nbytes if whole else 0)
