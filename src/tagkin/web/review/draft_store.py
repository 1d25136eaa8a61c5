"""Drafts and past saves, in a database of their own in the library's folder."""

from __future__ import annotations

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from tagkin.database import BUSY_TIMEOUT
from tagkin.errors import TagkinError
from tagkin.store.photos import file_key, file_name
from tagkin.web.review.draft import BLANK, Draft

_SCHEMA = """
PRAGMA journal_mode = PERSIST;  -- works on network shares, and makes no new file for each tick
CREATE TABLE IF NOT EXISTS drafts (file BLOB PRIMARY KEY, draft TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS looks (pixels BLOB, file BLOB, PRIMARY KEY (pixels, file));
CREATE TABLE IF NOT EXISTS saves (id INTEGER PRIMARY KEY, folder BLOB NOT NULL, save TEXT NOT NULL);
"""


@dataclass(frozen=True)
class Save:
    """What it takes to undo one save, beside the library's own journal of files."""

    drafts: Mapping[str, Draft]  # as they were before it
    rejected: Mapping[str, list[str]]  # by the library's photos before it; the others joined then
    mark: tuple[int, int] | None  # its batch in the journal, if it changed any file
    unmarked: bool = False  # its files are being written, and `mark` is still the batch before
    id: int | None = None


class DraftStore:
    """One folder's part of the database, which is made by the first tick.

    Other reviews, of this folder too, may be using it at the same time.
    """

    def __init__(self, library: Path, folder: str) -> None:
        self._file = library / "review.sqlite"
        self._folder = file_key(folder)
        self._database: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def version(self) -> object:
        """Changes when another review has written."""
        return self._read("PRAGMA data_version")

    def drafts(self) -> dict[str, Draft]:
        query = "SELECT file, draft FROM drafts WHERE file >= ? AND file < ?"
        rows = self._read(query, self._folder, self._folder + b"\xff")
        return {file_name(file): Draft(**json.loads(draft)) for file, draft in rows}

    def put_draft(self, file: str, draft: Draft, pixel_digest: bytes | None) -> None:
        """`pixels` is the digest by which the photo is known again after a move."""
        key = file_key(file)
        with self.writing() as database:
            database.execute("REPLACE INTO drafts VALUES (?, ?)", (key, json.dumps(_fields(draft))))
            if pixel_digest:
                database.execute("REPLACE INTO looks VALUES (?, ?)", (pixel_digest, key))

    def stray_draft(self, pixel_digest: bytes) -> Draft | None:
        """The latest draft of a photo with these pixels whose file is no longer there."""
        query = (
            "SELECT file, draft FROM looks JOIN drafts USING (file) WHERE pixels = ?"
            " ORDER BY looks.rowid DESC"
        )
        for file, draft in self._read(query, pixel_digest):
            if not os.path.lexists(file_name(file)):
                return Draft(**json.loads(draft))
        return None

    def has_save(self) -> bool:
        return bool(self._read("SELECT 1 FROM saves WHERE folder = ? LIMIT 1", self._folder))

    def last_save(self) -> Save | None:
        query = "SELECT id, save FROM saves WHERE folder = ? ORDER BY id DESC LIMIT 1"
        for number, text in self._read(query, self._folder):
            drafts, rejected, mark, *unmarked = json.loads(text)
            drafts = {file: Draft(**fields) for file, fields in drafts.items()}
            return Save(drafts, rejected, mark and tuple(mark), any(unmarked), number)
        return None

    def put_save(self, save: Save) -> None:
        """Record a save or, if it has no photos left, forget it."""
        drafts = {file: _fields(draft) for file, draft in save.drafts.items()}
        text = json.dumps([drafts, save.rejected, save.mark, save.unmarked])
        with self.writing() as database:
            database.execute("DELETE FROM saves WHERE id = ?", (save.id,))
            if drafts:
                database.execute(
                    "INSERT INTO saves VALUES (?, ?, ?)", (save.id, self._folder, text)
                )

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

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Saves and undos of one library take turns, whichever review they are from."""
        with self._opened():
            lock = FileLock(self._file.with_suffix(".lock"), timeout=BUSY_TIMEOUT)
        try:
            lock.acquire()
        except OSError as error:
            cause = error.strerror or "another review is still saving"
            raise TagkinError(f"Cannot lock {lock.lock_file}: {cause}.") from error
        try:
            yield
        finally:
            lock.release()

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
                    database = sqlite3.connect(
                        self._file, timeout=BUSY_TIMEOUT, check_same_thread=False
                    )
                    database.executescript(_SCHEMA)
                    self._database = database
                yield self._database
        except (OSError, sqlite3.DatabaseError) as error:
            raise TagkinError(f"Cannot keep your ticks in {self._file}: {error}.") from error


def _fields(draft: Draft) -> dict[str, object]:
    return {name: value for name, value in vars(draft).items() if value != getattr(BLANK, name)}
