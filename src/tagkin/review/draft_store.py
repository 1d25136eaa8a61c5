"""The drafts of all reviews, in a database of their own in the library's folder."""

from __future__ import annotations

import json
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tagkin.database import BUSY_TIMEOUT, Migration, open_database, transaction
from tagkin.errors import TagkinError
from tagkin.export import StockDetails
from tagkin.fingerprints import find_photos
from tagkin.records import Fingerprint
from tagkin.review.draft import Draft
from tagkin.store.damage import Damaged
from tagkin.store.photos import file_key, file_name
from tagkin.writeback.undo_log import adopt_save

REVIEWS = "review.sqlite"


class DraftRow(NamedTuple):
    """A name can have several, such as those of the photos that a card has had under it."""

    file: str
    fingerprint: Fingerprint
    draft: Draft


class OldDraftRow(NamedTuple):
    """One of format 1, until a review has found its photo."""

    file: str
    pixel_digest: bytes | None  # None if it was edited before it was analysed
    draft: Draft


def _move_saves(database: sqlite3.Connection) -> None:
    """Past saves go to the undo log. If a kill makes this run twice, they still go only once."""
    if not (file := database.execute("PRAGMA database_list").fetchone()[2]):
        return  # a copy in memory of a library that cannot be written to
    looks = database.execute("SELECT file, pixels FROM looks ORDER BY rowid")
    digests = {file_name(key): digest.hex() for key, digest in looks}
    query = "SELECT folder, save FROM saves WHERE json_valid(save) ORDER BY id"
    for folder, text in database.execute(query).fetchall():
        drafts, rejected, mark, *cut_short = json.loads(text)
        pixels = {photo: digests[photo] for photo in drafts if photo in digests}
        payload = {"drafts": drafts, "rejected": rejected, "pixel_digests": pixels}
        adopt_save(Path(file).parent, file_name(folder), payload, mark, any(cut_short))


_MIGRATIONS: tuple[Migration, ...] = (
    [
        "CREATE TABLE IF NOT EXISTS drafts (file BLOB PRIMARY KEY, draft TEXT NOT NULL)",
        "CREATE TABLE IF NOT EXISTS looks (pixels BLOB, file BLOB, PRIMARY KEY (pixels, file))",
        "CREATE TABLE IF NOT EXISTS saves (id INTEGER PRIMARY KEY, folder BLOB, save TEXT)",
    ],
    [
        _move_saves,
        "CREATE INDEX looks_by_file ON looks (file)",
        "CREATE TABLE old_drafts (file BLOB PRIMARY KEY, pixels BLOB, draft TEXT NOT NULL)",
        """INSERT INTO old_drafts SELECT
            file, (SELECT pixels FROM looks WHERE file = drafts.file ORDER BY rowid DESC), draft
        FROM drafts""",
        "CREATE INDEX old_drafts_by_pixels ON old_drafts (pixels)",
        "DROP TABLE saves",
        "DROP TABLE looks",
        "DROP TABLE drafts",
        """CREATE TABLE drafts (
            file BLOB,
            digest BLOB,  -- the start of the fingerprint
            fingerprint BLOB NOT NULL,
            draft TEXT NOT NULL,  -- JSON
            checksum INTEGER NOT NULL,  -- of the draft
            PRIMARY KEY (file, digest)
        )""",
        "CREATE INDEX drafts_by_digest ON drafts (digest)",
    ],
)


class DraftStore:
    """The first edit makes the database. Other reviews may be using it at the same time."""

    def __init__(self, library: Path) -> None:
        self._file = library / REVIEWS
        self._database: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    def version(self) -> object:
        """Changes when another review has written."""
        return self._read("PRAGMA data_version")

    def under(self, prefix: str) -> list[DraftRow]:
        return self._rows("file >= ? AND file < ?", *_range(prefix))

    def with_digest(self, digest: bytes) -> list[DraftRow]:
        return self._rows("digest = ? ORDER BY rowid DESC", digest)

    def put(self, row: DraftRow) -> None:
        text = json.dumps(row.draft.as_json())
        values = *_key(row), bytes(row.fingerprint), text, zlib.crc32(text.encode())
        with self.writing() as database:
            database.execute("REPLACE INTO drafts VALUES (?, ?, ?, ?, ?)", values)

    def put_if_new(self, row: DraftRow) -> None:
        if not self._rows("file = ? AND digest = ?", *_key(row)):
            self.put(row)

    def move(self, row: DraftRow, file: str, fingerprint: Fingerprint) -> None:
        """Record the name and the fingerprint that the row's photo has now."""
        update = "UPDATE OR IGNORE drafts SET file = ?, digest = ?, fingerprint = ?"
        values = file_key(file), fingerprint.digest, bytes(fingerprint), *_key(row)
        with self.writing() as database:
            if values[:2] != _key(row):
                blank = "DELETE FROM drafts WHERE file = ? AND digest = ? AND draft = '{}'"
                database.execute(blank, values[:2])
            database.execute(f"{update} WHERE file = ? AND digest = ?", values)

    def old_under(self, prefix: str) -> list[OldDraftRow]:
        return self._old_rows("file >= ? AND file < ?", *_range(prefix))

    def old_with_digest(self, pixel_digest: bytes) -> list[OldDraftRow]:
        return self._old_rows("pixels = ? ORDER BY rowid DESC", pixel_digest)

    def delete_old(self, file: str) -> None:
        with self.writing() as database:
            database.execute("DELETE FROM old_drafts WHERE file = ?", (file_key(file),))

    def relocate(self, moved: Callable[[str], str | None]) -> int:
        """Follow the files that `moved` knows, and return how many drafts did. None is replaced."""
        count = 0
        if not self._file.exists():
            return count
        with self.writing() as database:
            for row in self.under(""):
                if (without := [moved(f) or f for f in row.draft.without]) != [*row.draft.without]:
                    self.put(row._replace(draft=replace(row.draft, without=without)))
            for table in ("drafts", "old_drafts"):
                update = f"UPDATE OR IGNORE {table} SET file = ? WHERE rowid = ?"
                for rowid, key, text in self._read(f"SELECT rowid, file, draft FROM {table}"):
                    if new := moved(file_name(key)):
                        followed = database.execute(update, (file_key(new), rowid)).rowcount
                        count += followed * (text != "{}")
        return count

    def migrate(self) -> None:
        """Bring an older database up to date, if there is one."""
        self.version()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Keep other reviews from writing. One inside another is part of its transaction."""
        with self._opened() as database, transaction(database):
            yield database

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _rows(self, condition: str, *values: bytes) -> list[DraftRow]:
        query = "SELECT file, fingerprint, CAST(draft AS BLOB), checksum FROM drafts WHERE "
        rows = self._read(query + condition, *values)
        if any(zlib.crc32(text) != checksum for *_, text, checksum in rows):
            raise Damaged("an unsaved review cannot be read")
        return [DraftRow(file_name(f), Fingerprint(p), _draft(text)) for f, p, text, _ in rows]

    def _old_rows(self, condition: str, *values: bytes) -> list[OldDraftRow]:
        query = "SELECT file, pixels, draft FROM old_drafts WHERE json_valid(draft) AND "
        rows = self._read(query + condition, *values)
        return [OldDraftRow(file_name(file), pixels, _draft(text)) for file, pixels, text in rows]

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
                    self._database = open_database(self._file, _MIGRATIONS)
                    self._database.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT * 1000}")
                    # A tick waits for its commit, so that makes no new file, and flushes no drive.
                    self._database.execute("PRAGMA journal_mode = PERSIST")
                    self._database.execute("PRAGMA fullfsync = OFF")
                yield self._database
        except (OSError, sqlite3.DatabaseError) as error:
            raise TagkinError(f"Cannot keep your ticks in {self._file}: {error}.") from error


def drop_garbled_drafts(library: Path) -> int:
    """Returns how many there were."""
    with closing(DraftStore(library)) as store, store.writing() as database:
        database.create_function("crc32", 1, zlib.crc32)
        return sum(
            database.execute(f"DELETE FROM {garbled}").rowcount
            for garbled in (
                "drafts WHERE crc32(coalesce(CAST(draft AS BLOB), x'')) IS NOT checksum",
                "old_drafts WHERE NOT json_valid(draft)",
            )
        )


def stock_details(library: Path, files: Sequence[str]) -> dict[str, StockDetails]:
    """What reviews have noted for agencies about the pictures that are now in these files."""
    with closing(DraftStore(library)) as store:
        rows = [row for row in store.under("") if row.draft.details != StockDetails()]
    places = find_photos({n: (row.file, row.fingerprint) for n, row in enumerate(rows)}, files)
    wanted = {*files} if places else ()
    return {file: rows[n].draft.details for n, file in places.items() if file in wanted}


def _key(row: DraftRow) -> tuple[bytes, bytes]:
    return file_key(row.file), row.fingerprint.digest


def _range(prefix: str) -> tuple[bytes, bytes]:
    return file_key(prefix), file_key(prefix) + b"\xff"


def _draft(text: str | bytes) -> Draft:
    return Draft(**json.loads(text))
