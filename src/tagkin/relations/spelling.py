"""Words that are spelt alike: typing mistakes, and words run together."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import OSA
from scipy.sparse import csr_array

from tagkin.records import Ints
from tagkin.vocabulary.keys import list_key

_LETTERS_A_TYPO = 6  # in shorter words, one letter makes another word: horse and house
_SHORTEST_PART = 5  # shorter words turn up inside others by chance: rain in train
_SHORTLIST = 40
_LONGEST = 60  # letters compared
_COMMON_TRIGRAM = 20_000  # words; a trigram that more of them share is not worth following


def likeness(one: str, other: str) -> float:
    """From 0 to 1, for two keys. Words that only happen to look alike get 0."""
    short, long = sorted((one, other), key=len)
    allowed = (len(short) >= _LETTERS_A_TYPO - 1) * (len(long) + 2) // (_LETTERS_A_TYPO + 2)
    typos = OSA.distance(short, long, score_cutoff=allowed)
    if typos == 0:
        return 1.0
    if typos <= allowed and short.isalpha() and short[0] == long[0]:
        return 1 - typos / len(long)
    if len(short) >= _SHORTEST_PART and short in long:
        return float((len(short) / len(long)) ** 0.5 * 0.8)
    return 0.0


class SpellingIndex:
    """Finds a text's look-alikes among `words` through the letter triples that they share."""

    def __init__(self, texts: Sequence[str], words: Ints) -> None:
        self._texts = texts
        self._words = words
        self._keys = [_key(texts[word]) for word in words.tolist()]
        self._trigrams, vectors = _by_trigram(self._keys)
        self._index = vectors.T.tocsr()
        sharing = np.diff(self._index.indptr)
        self._index.data[np.repeat(sharing > _COMMON_TRIGRAM, sharing)] = 0
        self._index.eliminate_zeros()

    def __call__(self, words: Ints) -> csr_array:
        return self.like([self._texts[word] for word in words.tolist()])

    def like(self, texts: Sequence[str]) -> csr_array:
        """These texts x all words, with their `likeness`."""
        keys = [*map(_key, texts)]
        trigrams, vectors = _by_trigram(keys)
        _, asked, known = np.intersect1d(trigrams, self._trigrams, True, return_indices=True)
        shared = vectors[:, asked] @ self._index[known]
        rows, columns, values = [], [], []
        for row, key in enumerate(keys):
            span = slice(shared.indptr[row], shared.indptr[row + 1])
            others, overlap = shared.indices[span], shared.data[span]
            others, overlap = others[overlap > 0.25], overlap[overlap > 0.25]
            for other in others[np.lexsort((others, -overlap))[:_SHORTLIST]].tolist():
                if value := likeness(key, self._keys[other]):
                    rows.append(row)
                    columns.append(self._words[other])
                    values.append(value)
        return csr_array((values, (rows, columns)), (len(keys), len(self._texts)), np.float32)


def _key(text: str) -> str:
    return list_key(text).strip()[:_LONGEST]


def _by_trigram(keys: Sequence[str]) -> tuple[Ints, csr_array]:
    """The keys' letter triples as ascending numbers, and keys x triples with rows of length one."""
    padded = "".join(f" {key} " for key in keys).encode("utf-32-le", "surrogatepass")
    letters = np.frombuffer(padded, "<u4").astype(np.int64)
    triples = letters[:-2] << 42 | letters[1:-1] << 21 | letters[2:]
    rows = np.repeat(np.arange(len(keys)), np.fromiter(map(len, keys), np.int64))
    trigrams, columns = np.unique(triples[np.arange(len(rows)) + 2 * rows], return_inverse=True)
    vectors = csr_array(
        (np.ones(len(rows), np.float32), (rows, columns)), (len(keys), len(trigrams))
    )
    sizes = np.diff(vectors.indptr)
    vectors.data[:] = np.repeat(sizes, sizes) ** -0.5
    return trigrams, vectors
