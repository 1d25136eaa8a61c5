"""Embeddings in the user's cache folder, so that they are computed once."""

import hashlib
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from tagkin.encoders import Encoder
from tagkin.folders import cache_folder

_KEPT_SECONDS = 180 * 86400
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS cache (key BLOB PRIMARY KEY, value BLOB NOT NULL, made INTEGER);
CREATE INDEX IF NOT EXISTS cache_by_age ON cache (made);
"""


class DiskCache:
    """One encoder's results by name. A cache that cannot be used costs time and nothing else.

    Beyond `most` results in the file, the oldest make way.
    """

    def __init__(
        self, encoder: Encoder, file: str = "embeddings.sqlite", most: int = 2**62
    ) -> None:
        self._encoder, self._file, self._most = encoder, file, most

    def get(self, names: Iterable[str]) -> dict[str, bytes]:
        """The values of those names that are cached."""
        found, query = {}, "SELECT value FROM cache WHERE key = ?"
        with suppress(OSError, sqlite3.Error), _transaction(self._file) as database:
            for name in names:
                for (value,) in database.execute(query, (self._key(name),)):
                    found[name] = value
        return found

    def put(self, values: Mapping[str, bytes]) -> None:
        now = int(time.time())
        if rows := [(self._key(name), value, now) for name, value in values.items()]:
            with suppress(OSError, sqlite3.Error), _transaction(self._file) as database:
                database.execute("DELETE FROM cache WHERE made < ?", (now - _KEPT_SECONDS,))
                database.executemany("REPLACE INTO cache VALUES (?, ?, ?)", rows)
                newest = "SELECT max(rowid) FROM cache"
                database.execute(f"DELETE FROM cache WHERE rowid <= ({newest}) - ?", (self._most,))

    def _key(self, name: str) -> bytes:
        """A digest, so that the cache lists nobody's keywords or files."""
        return hashlib.sha256(f"{self._encoder.identity}\n{name!a}".encode()).digest()[:16]


@contextmanager
def _transaction(file: str) -> Iterator[sqlite3.Connection]:
    cache_folder().mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache_folder() / file)) as database, database:
        database.executescript(_SCHEMA)
        yield database
