"""Vectors of photos that were opened for review. They stay out of the library until a save."""

import hashlib
import sqlite3
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from tagkin.encoders import Encoder
from tagkin.folders import cache_folder
from tagkin.library import Photo
from tagkin.records import Floats, Record
from tagkin.store.vectors import pack, row_type, unpack

_KEPT_SECONDS = 180 * 86400
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS photos (key BLOB PRIMARY KEY, vector BLOB, pixels BLOB, made INTEGER);
CREATE INDEX IF NOT EXISTS photos_by_age ON photos (made);
"""


class VectorCache:
    """A cache that cannot be used costs time and nothing else."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._lock = threading.Lock()
        try:
            cache_folder().mkdir(parents=True, exist_ok=True)
            self._database = _opened(str(cache_folder() / "reviewed.sqlite"))
        except (OSError, sqlite3.Error):
            self._database = _opened(":memory:")

    def get(self, record: Record) -> tuple[Floats, bytes | None] | None:
        """The photo's vector and the digest of its pixels, unless the file has changed since."""
        query = "SELECT vector, pixels FROM photos WHERE key = ?"
        with self._lock, suppress(sqlite3.Error):
            for vector, pixel_digest in self._database.execute(
                query, (self._key(record),)
            ).fetchall():
                return unpack(np.frombuffer(vector, row_type(self._encoder.dimensions)))[
                    0
                ], pixel_digest
        return None

    def put(self, photos: Iterable[tuple[Record, Photo]]) -> None:
        rows = [
            (self._key(record), pack(photo.vector).tobytes(), photo.pixel_digest, int(time.time()))
            for record, photo in photos
        ]
        with self._lock, suppress(sqlite3.Error), self._database:
            self._database.executemany("REPLACE INTO photos VALUES (?, ?, ?, ?)", rows)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _key(self, record: Record) -> bytes:
        own_stamp = record.stamp.partition(" ")[0]  # the rest is the sidecars'
        text = f"{self._encoder.identity}\n{record.file!a}\n{own_stamp}"
        return hashlib.sha256(text.encode()).digest()[:16]


def _opened(file: str) -> sqlite3.Connection:
    database = sqlite3.connect(file, check_same_thread=False)
    database.executescript(_SCHEMA)
    with database:
        database.execute("DELETE FROM photos WHERE made < ?", (time.time() - _KEPT_SECONDS,))
    return database
