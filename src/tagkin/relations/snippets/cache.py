"""The snippets that have been fetched for a library's words, in a file in its folder."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from tagkin.errors import TagkinError
from tagkin.records import Ints
from tagkin.relations.relatives import Signal, strongest
from tagkin.relations.snippets.anchors import anchor_terms
from tagkin.relations.snippets.source import SnippetSource, plain_query

# Stemming is slow, so each word's vector is stored beside its snippets. A hash names each stem.
_ANCHOR = np.dtype([("stem", "<u8"), ("share", "<f4")])
_SCHEMA = """CREATE TABLE IF NOT EXISTS snippets (
    query TEXT PRIMARY KEY, source TEXT NOT NULL, anchors BLOB NOT NULL, snippets TEXT NOT NULL
)"""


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
        with self._opened() as database, database:
            database.execute("REPLACE INTO snippets VALUES (?, ?, ?, ?)", row)
        return len(snippets)

    def state(self) -> tuple[int, int]:
        """Changes with the file, which has to exist."""
        if not self._file.exists():
            raise TagkinError("This library has no snippets yet: see `tagkin snippets --help`.")
        stat = self._file.stat()
        return stat.st_mtime_ns, stat.st_size

    def signal(self, texts: Sequence[str]) -> Signal:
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
            with closing(sqlite3.connect(self._file, timeout=60)) as database:
                database.execute(_SCHEMA)
                yield database
        except sqlite3.DatabaseError as error:
            raise TagkinError(f"Cannot use the snippets in {self._file}: {error}.") from error


def _hash(stem: str) -> int:
    return int.from_bytes(hashlib.blake2b(stem.encode(), digest_size=8).digest())
