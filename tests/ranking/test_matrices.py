import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.sparse import csr_array

from tagkin.ranking.matrices import ascending, narrowed, picked_products


@given(st.integers(1, 200), st.integers(0, 9), st.integers(0, 120))
def test_picked_products_are_the_plain_ones(size, asked, wanted):
    chance = np.random.default_rng(size)
    matrix, vectors = (chance.random((rows, 5), np.float32) for rows in (size, asked))
    rows = chance.integers(-1, size, wanted)
    plain = np.where(rows >= 0, vectors @ matrix[rows].T, 0)
    assert picked_products(matrix, vectors, rows) == approx(plain, abs=1e-5)


@given(st.sets(st.integers(0, 11)))
def test_narrowing_keeps_just_those_columns(columns):
    matrix = np.random.default_rng(len(columns)).integers(0, 3, (6, 12))
    words = np.array(sorted(columns), np.int64)
    assert np.array_equal(narrowed(csr_array(matrix), words).toarray(), matrix[:, words])


@given(st.lists(st.integers(-1, 9)))
def test_ascending_keeps_each_number_once(numbers):
    assert ascending(np.array(numbers, np.int64)).tolist() == sorted({*numbers})
