"""A library's folder: opening it, and taking turns at reading and writing."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from tagkin.batches import in_pages
from tagkin.database import closed_on_error, connect, is_busy, is_corrupt, migrate, retry_while_busy
from tagkin.errors import TagkinError
from tagkin.store.damage import RESTORE, Damaged
from tagkin.store.keywords import KeywordCodec
from tagkin.store.photos import StoredPhoto
from tagkin.store.reader import Reader
from tagkin.store.schema import MIGRATIONS, library_format, upgrade
from tagkin.store.transaction import Transaction

T = TypeVar("T")
K = TypeVar("K")

DATABASE, VECTORS = "library.sqlite", "vectors.i8"
# In `meta`: the count of changes at the last refresh, and at the last saving of the lexicons.
REFRESHED, LEXICONS = "settled", "lexicons"
KEYWORD_EDITION = "term_edition"  # in `meta`: rises whenever keywords are erased


class Store:
    """Safe to share between threads and processes. Nothing is created until the first write.

    SQLite keeps its rollback journal: unlike WAL, that works on network shares and on read-only
    media. Its write lock also guards the file of vectors.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = folder / DATABASE
        self._vector_file = folder / VECTORS
        self._reader: Reader | None = None
        self._writer: Reader | None = None
        self._read_lock = threading.RLock()
        self._write_lock = threading.RLock()
        self._read_version = self._keyword_edition = -1
        self._encoder: str | None = None
        if folder.exists() and not folder.is_dir():
            raise TagkinError(f"{folder} is a file, and a library is a folder.")

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """A consistent view. Keep it short: commits wait for it."""
        with self.explained("read"), self._read_lock:
            if self._reader is None and (database := self._open_existing()):
                self._reader, self._read_version = Reader(database, self._vector_file), -1
            reader = self._reader or self._blank()
            database = reader.database
            if database.in_transaction:
                yield reader
                return
            try:
                database.execute("BEGIN")
                # This takes the lock, and tells whether anyone has written since the last time.
                (version,) = retry_while_busy(
                    lambda: database.execute("PRAGMA data_version").fetchone()
                )
                if version != self._read_version:
                    self._require_unchanged(reader)
                    self._read_version = version
                yield reader
                database.commit()
            except BaseException:
                self._reader = None
                raise
            finally:
                if reader is not self._reader:
                    database.close()

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """A change that commits at the end of the block."""
        with self.locked() as writer:
            if (edition := writer.meta(KEYWORD_EDITION, 0)) != self._keyword_edition:
                writer.codec = KeywordCodec(writer.database)
                self._keyword_edition = edition
            transaction = Transaction(writer.database, self._vector_file, writer.codec)
            yield transaction
            transaction.finish()

    @contextmanager
    def locked(self, *, readers_too: bool = False) -> Iterator[Reader]:
        """Keep other writers out. Whatever is written inside commits together, at the end.

        Read through what this gives: after a large change, `reading` would wait for the commit.
        """
        with self.explained("write to"), self._write_lock:
            if self._writer and self._writer.database.in_transaction:
                yield self._writer
                return
            writer = self._writer = self._writer or self._open_to_write()
            database = writer.database
            try:
                begin = "BEGIN EXCLUSIVE" if readers_too else "BEGIN IMMEDIATE"
                retry_while_busy(lambda: database.execute(begin))
                self._require_unchanged(writer)
                yield writer
                retry_while_busy(database.commit)
            except BaseException:
                # Closing rolls back, and forgets keywords that were never committed.
                database.close()
                self._writer = None
                raise

    def pages(
        self, read: Callable[[Reader, K], list[T]], key: Callable[[T], K], after: K
    ) -> Iterator[list[T]]:
        """Like `in_pages`, with a short read for each page, so that writers can go on."""

        def page(after: K) -> list[T]:
            with self.reading() as reader:
                return read(reader, after)

        return in_pages(page, key, after)

    def rows(self, table: str, columns: str) -> Iterator[list[Any]]:
        """The pages of a whole table. Each row starts with its rowid."""
        return self.pages(lambda r, after: r.rows_after(table, columns, after), itemgetter(0), -1)

    def meta(self, name: str, default: Any = None) -> Any:
        with self.reading() as reader:
            return reader.meta(name, default)

    def photos_by_id(self, ids: Sequence[int]) -> dict[int, StoredPhoto]:
        with self.reading() as reader:
            return reader.photos_by_id(ids)

    def exists(self) -> bool:
        """Whether anything has ever been written."""
        with self.reading():
            return self._reader is not None

    def close(self) -> None:
        with self._write_lock, self._read_lock:
            for reader in filter(None, (self._reader, self._writer)):
                reader.database.close()
            self._reader = self._writer = None

    @contextmanager
    def explained(self, action: str) -> Iterator[None]:
        """Turn what the database or the disk refuses into a message."""
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError, UnicodeDecodeError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            if is_corrupt(error):
                raise Damaged(f"{self._file} cannot be read ({cause[:60]})") from error
            if is_busy(error):
                cause = "another program is using it; try again when that has finished"
            raise TagkinError(f"Cannot {action} the library in {self.folder}: {cause}.") from error

    def _open_existing(self) -> sqlite3.Connection | None:
        # In this order, since a new library gets its tables before its first vector.
        has_vectors = self._vector_file.exists()
        if self._file.exists():
            database = connect(self._file)
            with closed_on_error(database):
                if retry_while_busy(lambda: library_format(database)):
                    upgrade(database)
                    return database
            database.close()
        if has_vectors:
            raise Damaged(f"{self._file} is missing or empty", RESTORE)
        return None

    def _open_to_write(self) -> Reader:
        if (database := self._open_existing()) is None:
            self.folder.mkdir(parents=True, exist_ok=True)
            migrate(database := connect(self._file), MIGRATIONS)
        return Reader(database, self._vector_file)

    def _blank(self) -> Reader:
        database = connect(":memory:")
        migrate(database, MIGRATIONS)
        return Reader(database, self._vector_file)

    def _require_unchanged(self, reader: Reader) -> None:
        """Another program may have upgraded or re-encoded the library since it was opened."""
        library_format(reader.database)
        if encoder := reader.encoder():
            self._encoder = self._encoder or encoder.identity
            if self._encoder != encoder.identity:
                raise TagkinError(
                    f"The library has been encoded anew with {encoder.name} since it was opened. "
                    "Open it again."
                )
