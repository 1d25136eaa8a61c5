"""Any number of made-up records, shaped on real photos' vectors. The same on every run.

A vector is a random mixture of a real photo and three of its neighbours, plus the differences
between two other pairs of neighbours. Words follow a Zipf-like law. Each real photo has a topic
drawn from that law, and most of a record's words come from the topics of its mixture.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from tagkin import Library
from tagkin.records import Keyword, Metadata, Origin, Record
from tagkin.store.vectors import unit
from tagkin.vocabulary import builtin_words

BLOCK = 5_000
KEYWORDS = 20
MOST_WORDS = 500_000
TOWNS = {
    "Kathmandu": (27.71, 85.32),
    "Paris": (48.86, 2.35),
    "Madrid": (40.42, -3.70),
    "Berlin": (52.52, 13.40),
    "Nairobi": (-1.29, 36.82),
    "Denver": (39.74, -104.99),
    "Kyoto": (35.01, 135.77),
}

_MIXED = 4
_NEIGHBOURS = 50
_STRAY = 0.3  # the weight of each difference
_TOPICAL = 12  # of a record's keywords
_TOPIC = 200  # words
_FLAT_HEAD = 10  # the commonest word is then on about a sixth of the records
_SYLLABLES = [consonant + vowel for consonant in "bcdfghjklmnpqrstvwxz" for vowel in "aeiou"]


def real_vectors(folders):
    vectors = []
    for folder in folders:
        with Library(folder) as library:
            snapshot = library.workspace.collection().snapshot
            vectors.append(snapshot.vectors(snapshot.voter_ids))
    return np.concatenate(vectors)


class Synthetic:
    """A source for `Library.add`. Record number n becomes the photo with id n."""

    def __init__(self, real, size):
        self.size = size
        self._mean = real.mean(axis=0)
        self._real = real - self._mean
        directions = unit(self._real)
        self._neighbours = np.concatenate(
            [
                np.argsort(-(some @ directions.T))[:, 1 : _NEIGHBOURS + 1].copy()
                for some in np.array_split(directions, len(real) // 1000 + 1)
            ]
        )
        self.words = _words(min(MOST_WORDS, size // 2))
        self._topics = self._zipf(np.random.default_rng(0), (len(real), _TOPIC))

    def count(self):
        return self.size

    def records(self):
        keywords = np.array([Keyword((word,), Origin.LISTING) for word in self.words])
        for start, vectors, words in self.blocks():
            listed = map(tuple, keywords[words].tolist())
            for number, (vector, own) in enumerate(zip(vectors, listed, strict=True), start):
                file = file_of(number)
                yield Record(file, file, "", Metadata(own, owner=owner_of(number)), vector)

    def blocks(self):
        """The first number, the vectors and the words of each block. A thread works one ahead."""
        with ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(self.block, 0)
            for start in range(0, self.size, BLOCK):
                ready, coming = coming.result(), ahead.submit(self.block, start + BLOCK)
                yield start, *ready

    def block(self, start):
        random = np.random.default_rng((1, start))
        vectors, mixed = self._vectors(random, BLOCK)
        wanted = slice(max(self.size - start, 0))
        return vectors[wanted], self._keywords(random, mixed)[wanted]

    def queries(self, count):
        """Further records that the library does not have: their vectors and their words."""
        random = np.random.default_rng(2)
        vectors, mixed = self._vectors(random, count)
        return vectors, [[self.words[w] for w in own] for own in self._keywords(random, mixed)]

    def _vectors(self, random, count):
        def neighbours_of(photos, each):
            return self._neighbours[photos, random.integers(_NEIGHBOURS, size=(count, each))]

        anchors, strays = np.split(random.integers(len(self._real), size=(count, 3)), [1], axis=1)
        mixed = np.hstack([anchors, neighbours_of(anchors, _MIXED - 1)])
        photos = np.hstack([mixed, strays, neighbours_of(strays, 2)])
        shares = random.dirichlet(np.ones(_MIXED), count)
        steps = _STRAY * random.standard_normal((count, 2)).clip(-2, 2)
        weights = np.hstack([shares, steps, -steps]).astype(np.float32)
        starts = np.arange(0, photos.size + 1, photos.shape[1])
        shape = count, len(self._real)
        centred = csr_array((weights.ravel(), photos.ravel(), starts), shape) @ self._real
        # As far from the mean as makes a unit vector, which is where real photos lie.
        along, squares = centred @ self._mean, np.einsum("ij,ij->i", centred, centred)
        room = np.sqrt(along**2 + squares * (1 - self._mean @ self._mean))
        centred *= ((room - along) / squares)[:, None]
        centred += self._mean
        return centred, mixed

    def _keywords(self, random, mixed):
        count = len(mixed)
        places = (_TOPIC ** random.random((count, _TOPICAL))).astype(int) - 1
        topical = self._topics[np.tile(mixed, _TOPICAL // _MIXED), places]
        words = np.sort(np.hstack([topical, self._zipf(random, (count, KEYWORDS - _TOPICAL))]))
        twice = np.diff(words, prepend=-1) == 0
        words[twice] = random.integers(len(self.words), size=twice.sum())
        return words

    def _zipf(self, random, shape):
        """Ranks whose chances fall as 1 / (rank + _FLAT_HEAD)."""
        growth = len(self.words) / _FLAT_HEAD + 1
        return (_FLAT_HEAD * (growth ** random.random(shape) - 1)).astype(int)


class SyntheticArchive(Synthetic):
    """The same records with all that a search can ask for.

    They span twenty years, in trips of 500 photos. Half have a title of five words, half a
    position and a third a rating. A twentieth have only guesses, and as many no keywords. The
    thousand commonest words are filed in twenty branches.
    """

    def records(self):
        filed = {word: (f"Branch {n % 20}", word) for n, word in enumerate(self.words[:1000])}
        keywords = {w: Keyword(filed.get(w, (w,)), Origin.LISTING) for w in self.words}
        random = np.random.default_rng(3)
        for number, record in enumerate(super().records()):
            words = [keyword.text for keyword in record.listed.keywords]
            titled, placed, rated, kind, north, east = random.random(6).tolist()
            own = tuple(map(keywords.get, words))
            if kind < 0.1:
                own = tuple(replace(k, origin=Origin.GUESS) for k in own[: 5 * (kind < 0.05)])
            latitude, longitude = TOWNS[[*TOWNS][number // 500 % len(TOWNS)]]
            facts = Metadata(
                own,
                title="{} and {} with {}".format(*words[:3]).capitalize() * (titled < 0.5),
                owner=record.listed.owner,
                taken=(35 + 20 * number / self.size) * 365.25 * 86400,
                place=(latitude + north - 0.5, longitude + east - 0.5) if placed < 0.5 else None,
                rating=max(int(rated * 15) - 9, 0),
                camera=f"Camera {number // 50_000}",
            )
            yield replace(record, listed=facts)


def file_of(number):
    return f"/synthetic/{number // 1000:05}/{number:08}.jpg"


def owner_of(number):
    return f"owner {number // 1000}"


def write_parquet(source, path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    def table(start, vectors, words):
        numbers = range(start, start + len(vectors))
        columns = {
            "file": [*map(file_of, numbers)],
            "owner": [*map(owner_of, numbers)],
            "keywords": pa.FixedSizeListArray.from_arrays(texts.take(words.ravel()), KEYWORDS),
            "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]),
        }
        return pa.table(columns)

    texts = pa.array(source.words)
    schema = table(0, *source.block(0)).schema
    with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False) as writer:
        for block in source.blocks():
            writer.write_table(table(*block))


def _words(count):
    """The built-in words are the commonest, and the rest are four syllables that mean nothing."""
    real = [word.text for word in sorted(builtin_words(), key=lambda word: -word.commonness)]
    numbers = np.random.default_rng(0).choice(100**4, count, replace=False)
    digits = (numbers[:, None] // 100 ** np.arange(4) % 100).tolist()
    return [*real, *("".join(map(_SYLLABLES.__getitem__, own)) for own in digits)][:count]
