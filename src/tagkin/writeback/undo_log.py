"""The record of past writes, from which `undo` works.

An entry is on disk before its files are touched, and is pending until they are all in place. So
after a crash the log knows of every change that was made, and of every copy left behind.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tagkin.database import BUSY_ATTEMPT, is_corrupt, open_database, retry_while_busy, transaction
from tagkin.errors import PhotoError, TagkinError
from tagkin.metadata.changes import is_as_before
from tagkin.metadata.replace import remove_copies
from tagkin.store.damage import Damaged
from tagkin.writeback.undo_entry import UndoEntry, pack, pack_entry, unpack, unpack_entry
from tagkin.writeback.undo_schema import MIGRATIONS

UNDO_LOG = "undo.sqlite"


@dataclass(frozen=True)
class TaggedBatch:
    """A batch that was written with a tag, and what its caller stored with it."""

    id: int
    payload: Any
    files: tuple[str, ...]  # the photos that still have something to undo, missing ones aside
    superseded: bool  # a later batch has something to undo


class UndoLog:
    """The log while its lock is held. Get one from `open_undo_log`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.token = os.urandom(4).hex()  # goes into the names of this run's temporary files
        self._database = database
        self._recover()

    def new_batch(self, tag: str | None = None, payload: Any = None) -> int:
        """Start a batch and return its id."""
        with transaction(self._database):
            self._database.execute("UPDATE counter SET last = last + 1")
            batch: int = self._column("SELECT last FROM counter")[0]
            if tag is not None:
                self.tag(batch, tag, payload)
        return batch

    def tag(self, batch: int, tag: str, payload: Any) -> None:
        row = batch, os.fsencode(tag), pack(payload)
        self._change("REPLACE INTO tags (batch, tag, payload) VALUES (?, ?, ?)", [row])

    def add_pending(self, batch: int, entries: Sequence[UndoEntry]) -> list[int]:
        """Record changes that are about to be made, and return their numbers."""
        insert = "INSERT INTO entries (batch, pending, entry) VALUES (?, ?, ?)"
        rows = [(batch, self.token, pack_entry(entry)) for entry in entries]
        with transaction(self._database):
            return [self._database.execute(insert, row).lastrowid or 0 for row in rows]

    def mark_pending(self, numbers: Iterable[int]) -> None:
        """Record that these entries are about to be undone."""
        rows = [(self.token, number) for number in numbers]
        self._change("UPDATE entries SET pending = ?, missing = 0 WHERE id = ?", rows)

    def finish(
        self, drop: Iterable[int], missing: Iterable[int] = (), inodes: Mapping[int, str] = {}
    ) -> None:
        """End what is pending, and forget the entries that leave nothing to undo."""
        with transaction(self._database):
            self._change("DELETE FROM entries WHERE id = ?", zip(drop))
            self._change("UPDATE entries SET missing = 1 WHERE id = ?", zip(missing))
            self._change("UPDATE entries SET inode = ?2 WHERE id = ?1", inodes.items())
            self._database.execute("UPDATE entries SET pending = NULL WHERE pending IS NOT NULL")

    def latest(self, is_back: Callable[[UndoEntry], bool]) -> int | None:
        """The latest batch that has something to undo. A missing photo counts once it `is_back`."""
        query = "SELECT id, batch, missing FROM entries ORDER BY batch DESC"
        with closing(self._database.execute(query)) as rows:
            due = (batch for n, batch, missing in rows if not missing or is_back(self.entry(n)))
            return next(due, None)

    def entry_numbers(self, batch: int | None) -> list[int]:
        """The numbers of a batch's entries, last first."""
        return self._column("SELECT id FROM entries WHERE batch = ? ORDER BY id DESC", batch)

    def entry(self, number: int) -> UndoEntry:
        return unpack_entry(*self._column("SELECT entry FROM entries WHERE id = ?", number))

    def inode(self, number: int) -> str:
        return self._column("SELECT inode FROM entries WHERE id = ?", number)[0] or ""

    def follow(self, moved: Callable[[int, UndoEntry], str | None]) -> int:
        """Give entries the name that `moved` has for their batch and photo. Returns how many."""
        count = 0
        with transaction(self._database):
            for number, batch in self._database.execute("SELECT id, batch FROM entries").fetchall():
                if photo := moved(batch, entry := self.entry(number)):
                    row = pack_entry(entry.moved_to(photo)), number
                    self._change("UPDATE entries SET entry = ?, missing = 0 WHERE id = ?", [row])
                    count += 1
        return count

    def relocate(self, moved: Callable[[str], str | None]) -> int:
        """Rename files in entries, tags and payloads as `moved` says. Returns how many changed."""
        with transaction(self._database):
            count = self.follow(lambda _, entry: moved(str(entry.photo)))
            for number, tag, packed in self._database.execute("SELECT id, tag, payload FROM tags"):
                old = [os.fsdecode(tag), unpack(packed)]
                if (new := _renamed(old, moved)) != old:
                    row = os.fsencode(new[0]), pack(new[1]), number
                    self._change("UPDATE tags SET tag = ?, payload = ? WHERE id = ?", [row])
                    count += 1
        return count

    def _recover(self) -> None:
        query = "SELECT id, pending FROM entries WHERE pending IS NOT NULL"
        if pending := dict(self._database.execute(query).fetchall()):
            entries = {number: self.entry(number) for number in pending}
            for token in set(pending.values()):
                remove_copies((path for entry in entries.values() for path in entry.paths), token)
            self.finish(number for number, entry in entries.items() if _changed_nothing(entry))

    def _column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self._database.execute(query, values)]

    def _change(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with transaction(self._database):
            self._database.executemany(statement, rows)


def _renamed(value: Any, moved: Callable[[str], str | None]) -> Any:
    """A JSON value with every moved file's new name in place of its old one."""
    if isinstance(value, dict):
        return dict(_renamed([*map(list, value.items())], moved))
    if isinstance(value, list):
        return [_renamed(item, moved) for item in value]
    return moved(value) or value if isinstance(value, str) else value


def _changed_nothing(entry: UndoEntry) -> bool:
    with suppress(PhotoError):
        # On an unplugged drive a new sidecar would seem never to have been made.
        is_there = os.path.exists(entry.photo)
        return is_there and not any(entry.overruled) and all(map(is_as_before, entry.files))
    return False


@contextmanager
def open_undo_log(folder: Path) -> Iterator[UndoLog]:
    """Wait for any other write or undo of this library, and clear up after one that crashed."""
    with _database(folder) as database:
        yield UndoLog(database)


def last_batch(folder: Path, tag: str) -> TaggedBatch | None:
    """The latest batch with this tag. This does not wait for a write that is under way."""
    query = """
        SELECT batch, payload,
            EXISTS (SELECT 1 FROM entries WHERE batch > tags.batch AND NOT missing)
        FROM tags WHERE tag = ? ORDER BY id DESC LIMIT 1"""
    for batch, payload, later in _read(folder, query, os.fsencode(tag)):
        rows = _read(folder, "SELECT entry FROM entries WHERE batch = ? AND NOT missing", batch)
        files = tuple(unpack(entry)["photo"] for (entry,) in rows)
        return TaggedBatch(batch, unpack(payload), files, bool(later))
    return None


def has_batch(folder: Path, tag: str) -> bool:
    """Like `last_batch`, without reading the batch."""
    return bool(_read(folder, "SELECT 1 FROM tags WHERE tag = ? LIMIT 1", os.fsencode(tag)))


def set_payload(folder: Path, batch: int | None, payload: Any) -> None:
    """Replace a tagged batch's payload or, given None, forget its tag."""
    with _database(folder) as database, transaction(database):
        if payload is None:
            database.execute("DELETE FROM tags WHERE batch = ?", (batch,))
        else:
            database.execute("UPDATE tags SET payload = ? WHERE batch = ?", (pack(payload), batch))


def adopt_save(
    folder: Path, tag: str, payload: Any, mark: Sequence[int] | None, cut_short: bool
) -> None:
    """Tag the batch of a save that a format 1 review kept, or a new one if that is gone.

    Such a review knew its batch by a `mark`: the number and the checksum of its last entry. A
    save that was `cut_short` still had the mark of the batch before its own.
    """
    with _database(folder) as database:
        log, (number, checksum) = UndoLog(database), mark or (0, None)
        query = "SELECT 1 FROM tags WHERE tag = ? AND payload = ?"
        if database.execute(query, (os.fsencode(tag), pack(payload))).fetchall():
            return
        if cut_short:
            query = "SELECT batch, entry FROM entries WHERE id > ? ORDER BY id LIMIT 1"
            rows = database.execute(query, (number,))
            found = [batch for batch, entry in rows if unpack(entry)["photo"] in payload["drafts"]]
        else:
            query = "SELECT batch FROM format_1_marks WHERE entry = ? AND checksum = ?"
            found = [batch for (batch,) in database.execute(query, (number, checksum))]
        log.tag(found[0] if found else log.new_batch(), tag, payload)


def drop_garbled_entries(folder: Path) -> int:
    """Delete the entries and payloads that cannot be read, and return how many there were."""
    count = 0
    with _database(folder) as database, transaction(database):
        for table, column in ("entries", "entry"), ("tags", "payload"):
            query = f"SELECT id, CAST({column} AS BLOB) FROM {table}"
            for number, packed in database.execute(query):
                try:
                    unpack(packed)
                except Damaged:
                    database.execute(f"DELETE FROM {table} WHERE id = ?", (number,))
                    count += 1
    return count


def _read(folder: Path, query: str, *values: object) -> list[Any]:
    if not (folder / UNDO_LOG).exists():
        return []
    with _database(folder, lock=False) as database:
        return retry_while_busy(lambda: database.execute(query, values).fetchall())


@contextmanager
def _database(folder: Path, *, lock: bool = True) -> Iterator[sqlite3.Connection]:
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        acquire = FileLock(folder / "undo.lock", timeout=BUSY_ATTEMPT).acquire
        with (
            retry_while_busy(acquire) if lock else nullcontext(),
            closing(open_database(folder / UNDO_LOG, MIGRATIONS)) as database,
        ):
            yield database
    except Timeout:
        raise TagkinError("Another write or undo is under way; try again when it ends.") from None
    except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if is_corrupt(error):
            raise Damaged(f"{folder / UNDO_LOG} cannot be read") from error
        cause = getattr(error, "strerror", None) or error
        raise TagkinError(f"Cannot keep the undo log in {folder}: {cause}.") from error
