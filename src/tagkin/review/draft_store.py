"""The drafts of all reviews, in a database of their own in the library's folder."""

from __future__ import annotations

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tagkin.database import BUSY_TIMEOUT
from tagkin.errors import TagkinError
from tagkin.review.draft import Draft
from tagkin.store.damage import decoding
from tagkin.store.photos import file_key, file_name
from tagkin.writeback.undo_log import adopt_save

REVIEWS = "review.sqlite"
_SCHEMA = """
PRAGMA journal_mode = PERSIST;  -- works on network shares, and makes no new file for each tick
CREATE TABLE IF NOT EXISTS drafts (file BLOB PRIMARY KEY, draft TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS looks (pixels BLOB, file BLOB, PRIMARY KEY (pixels, file));
"""


class DraftStore:
    """The first edit makes the database. Other reviews may be using it at the same time."""

    def __init__(self, library: Path) -> None:
        self._file = library / REVIEWS
        self._database: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def version(self) -> object:
        """Changes when another review has written."""
        return self._read("PRAGMA data_version")

    def drafts(self, folder: str) -> dict[str, Draft]:
        query, start = (
            "SELECT file, draft FROM drafts WHERE file >= ? AND file < ?",
            file_key(folder),
        )
        rows = self._read(query, start, start + b"\xff")
        return {file_name(file): Draft(**json.loads(draft)) for file, draft in rows}

    def put(self, file: str, draft: Draft, pixel_digest: bytes | None) -> None:
        """By `pixel_digest` the photo is known again after a move."""
        key = file_key(file)
        with self.writing() as database:
            database.execute(
                "REPLACE INTO drafts VALUES (?, ?)", (key, json.dumps(draft.as_json()))
            )
            if pixel_digest:
                database.execute("REPLACE INTO looks VALUES (?, ?)", (pixel_digest, key))

    def draft_of_missing(self, pixel_digest: bytes) -> Draft | None:
        """The latest draft of a photo with these pixels whose file is no longer there."""
        query = (
            "SELECT file, draft FROM looks JOIN drafts USING (file) WHERE pixels = ?"
            " ORDER BY looks.rowid DESC"
        )
        for file, draft in self._read(query, pixel_digest):
            if not os.path.lexists(file_name(file)):
                return Draft(**json.loads(draft))
        return None

    def relocate(self, moved: Callable[[str], str | None]) -> int:
        """Follow the files that `moved` knows, and return how many drafts did. None is replaced."""
        if not (rows := self._read("SELECT file, draft FROM drafts")):
            return 0
        count, update = 0, "UPDATE OR IGNORE drafts SET file = ?, draft = ? WHERE file = ?"
        with self.writing() as database:
            for key, text in rows:
                with decoding("an unsaved review"):
                    file, fields = file_name(key), json.loads(text)
                if "without" in fields:
                    fields["without"] = [moved(other) or other for other in fields["without"]]
                if (new := (file_key(moved(file) or file), json.dumps(fields))) != (key, text):
                    count += database.execute(update, (*new, key)).rowcount
        return count

    def migrate(self) -> None:
        """Bring an older database up to date, if there is one."""
        self.version()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Keep other reviews from writing. One inside another is part of its transaction."""
        with self._opened() as database:
            if database.in_transaction:
                yield database
            else:
                with database:
                    database.execute("BEGIN IMMEDIATE")
                    yield database

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _read(self, query: str, *values: bytes) -> list[Any]:
        if not self._file.exists():
            return []
        with self._opened() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                if self._database is None:
                    self._file.parent.mkdir(parents=True, exist_ok=True)
                    database = sqlite3.connect(self._file, BUSY_TIMEOUT, check_same_thread=False)
                    database.executescript(_SCHEMA)
                    _move_saves(database, self._file.parent)
                    self._database = database
                yield self._database
        except (OSError, sqlite3.DatabaseError) as error:
            raise TagkinError(f"Cannot keep your ticks in {self._file}: {error}.") from error


def drop_garbled_drafts(library: Path) -> int:
    """Returns how many there were."""
    with closing(DraftStore(library)) as store, store.writing() as database:
        return database.execute("DELETE FROM drafts WHERE NOT json_valid(draft)").rowcount


def _move_saves(database: sqlite3.Connection, library: Path) -> None:
    """Format 1 kept past saves here, and not in the undo log. Moving one twice does no harm."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'saves'").fetchall():
            query = "SELECT folder, save FROM saves WHERE json_valid(save) ORDER BY id"
            for folder, text in database.execute(query).fetchall():
                drafts, rejected, mark, *cut_short = json.loads(text)
                payload = {"drafts": drafts, "rejected": rejected}
                adopt_save(library, file_name(folder), payload, mark, any(cut_short))
            database.execute("DROP TABLE saves")
