"""Related words from search snippets, as in section 2.1 of Hsieh and Hsu."""

import hashlib
import json
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from tagkin.database import open_database
from tagkin.errors import TagkinError
from tagkin.records import Ints
from tagkin.relations.relatives import Similarity, strongest

SNIPPETS_A_WORD = 50
_LONGEST_QUERY = 200  # characters; Wikipedia takes 300
_FUNCTION_WORDS = """
    a about above after again against all also although am among an and another any are around as
    at be because been before being below between both but by can could did do does doing down
    during each either else ever every few for from further had has have having he her here hers
    him his how however i if in into is it its itself just many may me might more most much must my
    neither no nor not now of off often on once only onto or other our ours out over own per s same
    shall she should since so some such t than that the their theirs them then there these they
    this those though through thus to too under until up upon us very via was we were what when
    where whether which while who whom whose why will with within without would yet you your yours
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
# Stemming is slow, so each word's vector is stored beside its snippets. A hash names each stem.
_ANCHOR = np.dtype([("stem", "<u8"), ("share", "<f4")])
_SCHEMA = """CREATE TABLE IF NOT EXISTS snippets (
    query TEXT PRIMARY KEY, source TEXT NOT NULL, anchors BLOB NOT NULL, snippets TEXT NOT NULL
)"""
_MIGRATIONS = ([_SCHEMA],)  # the first release made the same table, and gave it no version


class Unanswered(TagkinError):
    """This word got no trustworthy answer, though the next one may."""


class SnippetSource(Protocol):
    name: str  # tells its snippets from another source's

    def search(self, word: str) -> list[str]:
        """The best `SNIPPETS_A_WORD` snippets, as plain text."""


def plain_words(text: str) -> list[str]:
    """In lower case and without any sign that a search engine could take for an operator."""
    composed = unicodedata.normalize("NFC", text.lower())
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in composed)
    return "".join(kept).split()


def plain_query(word: str) -> str:
    return " ".join(plain_words(word))[:_LONGEST_QUERY]


def anchor_terms(snippets: Iterable[str]) -> dict[str, float]:
    """Each stem's share of a snippet, averaged over the snippets."""
    counted = [
        Counter(_stem(word) for word in plain_words(snippet) if word not in STOP_WORDS)
        for snippet in snippets
    ]
    counted = [counts for counts in counted if counts]
    vector: dict[str, float] = defaultdict(float)
    for counts in counted:
        total = counts.total()
        for stem, count in counts.items():
            vector[stem] += count / total / len(counted)
    return dict(vector)


@lru_cache(200_000)
def _stem(word: str) -> str:
    import snowballstemmer

    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


class SnippetCache:
    """A word has the snippets of the source that was last asked about it."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "snippets.sqlite"

    def missing(self, words: Iterable[str], source: SnippetSource) -> list[str]:
        """The queries for these words that `source` has not answered yet."""
        done = {""}
        if self._file.exists():
            with self._opened() as database:
                rows = database.execute(
                    "SELECT query FROM snippets WHERE source = ?", [source.name]
                )
                done.update(query for (query,) in rows)
        return [query for query in dict.fromkeys(map(plain_query, words)) if query not in done]

    def fetch(self, query: str, source: SnippetSource) -> int:
        """Search for one query and store the answer, even an empty one. Gives its length."""
        snippets = source.search(query)
        terms = anchor_terms(snippets)
        anchors = np.array([(_hash(stem), share) for stem, share in terms.items()], _ANCHOR)
        row = query, source.name, anchors.tobytes(), json.dumps(snippets)
        with self._opened() as database:
            database.execute("REPLACE INTO snippets VALUES (?, ?, ?, ?)", row)
        return len(snippets)

    def state(self) -> tuple[int, int]:
        """Changes with the file, which has to exist."""
        if not self._file.exists():
            raise TagkinError("This library has no snippets yet: see `tagkin snippets --help`.")
        stat = self._file.stat()
        return stat.st_mtime_ns, stat.st_size

    def measure(self, texts: Sequence[str]) -> Similarity:
        """The cosine between two words' vectors of anchor terms."""
        self.state()
        with self._opened() as database:
            stored = dict(database.execute("SELECT query, anchors FROM snippets"))
        blobs = [stored.get(plain_query(text), b"") for text in texts]
        anchors = np.frombuffer(b"".join(blobs), _ANCHOR)
        rows = np.repeat(np.arange(len(texts)), [len(blob) // _ANCHOR.itemsize for blob in blobs])
        stems, columns = np.unique(anchors["stem"], return_inverse=True)
        lengths = np.sqrt(np.bincount(rows, np.square(anchors["share"])))
        shape = len(texts), len(stems)
        vectors = csr_array((anchors["share"] / lengths[rows], (rows, columns)), shape, np.float32)
        known = np.unique(rows)
        by_stem = vectors[known].T.tocsr()

        def cosines(words: Ints) -> csr_array:
            products = (vectors[words] @ by_stem).toarray()
            return strongest(products, np.arange(len(words)), known, (len(words), len(texts)))

        return cosines

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(open_database(self._file, _MIGRATIONS)) as database:
                database.execute("PRAGMA busy_timeout = 60000")
                yield database
        except sqlite3.DatabaseError as error:
            raise TagkinError(f"Cannot use the snippets in {self._file}: {error}.") from error


def _hash(stem: str) -> int:
    return int.from_bytes(hashlib.blake2b(stem.encode(), digest_size=8).digest())
