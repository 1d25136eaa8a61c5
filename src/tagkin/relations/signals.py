"""Evidence that two words are related, from their use and from their vectors."""

import numpy as np
from scipy.sparse import csr_array

from tagkin.records import Floats, Ints
from tagkin.relations.relatives import Signal, strongest

# Every word counts as having this many more uses, so that one shared photo proves little.
DOUBT = 2


def cooccurrence(together: Signal, counts: Ints) -> Signal:
    """The cosine between two words' sets of photos. `together` counts the photos with both."""
    scale = (1 / np.sqrt(counts + DOUBT)).astype(np.float32)

    def signal(words: Ints) -> csr_array:
        pairs = together(words)
        pairs.data *= np.repeat(scale[words], np.diff(pairs.indptr)) * scale[pairs.indices]
        return pairs

    return signal


def closeness(known: Ints, vectors: Floats, size: int) -> Signal:
    """The dot product of two words' vectors. Only the `known` words, of `size`, have one."""
    row_of = np.full(size, -1)
    row_of[known] = np.arange(len(known))

    def signal(words: Ints) -> csr_array:
        rows = np.flatnonzero(row_of[words] >= 0)
        products = vectors[row_of[words[rows]]] @ vectors.T
        return strongest(products, rows, known, (len(words), size))

    return signal
