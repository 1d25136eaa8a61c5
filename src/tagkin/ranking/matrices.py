"""Quick products and look-ups in the large per-word matrices: most of a suggestion's work."""

import numpy as np
from scipy.sparse import csr_array

from tagkin.records import Floats, Ints

_FEW_VECTORS = 6
_BLOCK = 64  # rows that stay in the processor's cache from one vector to the next


def products(matrix: Floats, vectors: Floats) -> Floats:
    """`vectors @ matrix.T`. For a few vectors, BLAS spends longer rearranging than multiplying."""
    if len(vectors) > _FEW_VECTORS:
        return vectors @ matrix.T
    whole = len(matrix) - len(matrix) % _BLOCK
    blocks = matrix[:whole].reshape(-1, 1, _BLOCK, matrix.shape[1]) @ vectors[:, :, None]
    return np.hstack(
        [blocks.swapaxes(0, 1).reshape(len(vectors), whole), vectors @ matrix[whole:].T]
    )


def picked(values: Floats, places: Ints) -> Floats:
    """`values` at these places along the last axis, and 0 where the place is -1."""
    padding = np.zeros((*values.shape[:-1], 1), values.dtype)
    return np.concatenate([values, padding], axis=-1).take(places, axis=-1)


def picked_products(matrix: Floats, vectors: Floats, rows: Ints) -> Floats:
    """`products` with these rows alone, and 0 where the row is -1."""
    if 4 * len(rows) < len(matrix):
        return products(matrix[rows], vectors) * (rows >= 0)
    return picked(products(matrix, vectors), rows)


def ascending(numbers: Ints) -> Ints:
    """`np.unique`, whose hash table is several times as slow as sorting."""
    numbers = np.sort(numbers)
    return np.append(numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]])


def narrowed(carried: csr_array, words: Ints) -> csr_array:
    """`carried[:, words]` for ascending words. SciPy is slow at it with a large vocabulary."""
    places = np.full(carried.shape[1], -1, np.int32)
    places[words] = np.arange(len(words))
    columns = places.take(carried.indices)
    (kept,) = np.nonzero(columns >= 0)
    parts = carried.data[kept], columns[kept], np.searchsorted(kept, carried.indptr)
    return csr_array(parts, (carried.shape[0], len(words)))


def logistic(log_odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -60, 60)))
    return chance


def log_odds_of(chance: Floats) -> Floats:
    chance = np.clip(chance, 1e-12, 1 - 1e-6)
    return np.log(chance) - np.log1p(-chance)
