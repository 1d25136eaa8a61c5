"""The record of past writes, from which `undo` works.

An entry is on disk before its files are touched, and is pending until they are all in place. So
after a crash the log knows of every change that was made, and of every copy left behind.
"""

import json
import os
import sqlite3
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from tagkin.database import BUSY_ATTEMPT, is_corrupt, retry_while_busy
from tagkin.errors import PhotoError, TagkinError
from tagkin.metadata.changes import Reversal, is_as_before
from tagkin.metadata.content import Splice
from tagkin.metadata.replace import remove_copies
from tagkin.records import Keyword, Metadata, Origin
from tagkin.store.damage import Damaged, decoding

UNDO_LOG = "undo.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    pending TEXT,  -- while its files are being replaced: the token in their copies' names
    entry BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS entries_by_batch ON entries (batch);
CREATE INDEX IF NOT EXISTS pending_entries ON entries (pending) WHERE pending IS NOT NULL;
CREATE TABLE IF NOT EXISTS counter AS SELECT coalesce(max(batch), 0) AS last FROM entries;
CREATE TABLE IF NOT EXISTS tags (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL UNIQUE,
    tag BLOB NOT NULL,
    payload BLOB NOT NULL
);
"""


@dataclass(frozen=True)
class UndoEntry:
    """One photo's part in a batch."""

    photo: Path
    before: Metadata
    after: Metadata
    files: tuple[Reversal, ...]
    keep_mtime: bool

    @property
    def paths(self) -> list[Path]:
        return [self.photo, *(file.path for file in self.files)]


@dataclass(frozen=True)
class TaggedBatch:
    """A batch that was written with a tag, and what its caller stored with it."""

    id: int
    payload: Any
    files: tuple[str, ...]  # the photos that still have something to undo
    superseded: bool  # a later batch has changed files too


class UndoLog:
    """The log while its lock is held. Get one from `open_undo_log`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.token = os.urandom(4).hex()  # goes into the names of this run's temporary files
        self._database = database
        self._recover()

    def new_batch(self, tag: str | None = None, payload: Any = None) -> int:
        """Start a batch and return its id. Without a tag it is committed with its first entries."""
        self._database.execute("UPDATE counter SET last = last + 1")
        batch: int = self._database.execute("SELECT last FROM counter").fetchone()[0]
        if tag is not None:
            self.tag(batch, tag, payload)
        return batch

    def tag(self, batch: int, tag: str, payload: Any) -> None:
        with self._database:
            row = batch, os.fsencode(tag), _packed(payload)
            self._database.execute("REPLACE INTO tags (batch, tag, payload) VALUES (?, ?, ?)", row)

    def add_pending(self, batch: int, entries: Sequence[UndoEntry]) -> list[int]:
        """Record changes that are about to be made, and return their numbers."""
        insert = "INSERT INTO entries (batch, pending, entry) VALUES (?, ?, ?)"
        rows = [(batch, self.token, _pack(entry)) for entry in entries]
        with self._database:
            return [self._database.execute(insert, row).lastrowid or 0 for row in rows]

    def mark_pending(self, numbers: Iterable[int]) -> None:
        """Record that these entries are about to be undone."""
        with self._database:
            rows = [(self.token, number) for number in numbers]
            self._database.executemany("UPDATE entries SET pending = ? WHERE id = ?", rows)

    def finish(self, drop: Iterable[int]) -> None:
        """End what is pending, and forget the entries that leave nothing to undo."""
        with self._database:
            self._database.executemany("DELETE FROM entries WHERE id = ?", [(n,) for n in drop])
            self._database.execute("UPDATE entries SET pending = NULL WHERE pending IS NOT NULL")

    def latest(self) -> int | None:
        """The id of the latest batch that has something to undo."""
        return _latest(self._database)

    def entry_numbers(self, batch: int | None) -> list[int]:
        """The numbers of a batch's entries, last first."""
        query = "SELECT id FROM entries WHERE batch = ? ORDER BY id DESC"
        return [number for (number,) in self._database.execute(query, (batch,))]

    def entry(self, number: int) -> UndoEntry:
        query = "SELECT entry FROM entries WHERE id = ?"
        return _unpack(self._database.execute(query, (number,)).fetchone()[0])

    def relocate(self, moved: Callable[[str], str | None]) -> int:
        """Follow the photos to which `moved` gives a new name, and return how many entries did."""
        count = 0
        with self._database:
            for number, packed in self._database.execute("SELECT id, entry FROM entries"):
                fields = _fields(packed)
                if photo := moved(fields["photo"]):
                    for file in fields["files"]:
                        file[0] = _beside(photo, fields["photo"], file[0])
                    row = _packed(fields | {"photo": photo}), number
                    self._database.execute("UPDATE entries SET entry = ? WHERE id = ?", row)
                    count += 1
            for number, tag, packed in self._database.execute("SELECT id, tag, payload FROM tags"):
                old = [os.fsdecode(tag), _fields(packed)]
                if (new := _followed(old, moved)) != old:
                    values = os.fsencode(new[0]), _packed(new[1]), number
                    self._database.execute("UPDATE tags SET tag=?, payload=? WHERE id=?", values)
                    count += 1
        return count

    def _recover(self) -> None:
        query = "SELECT id, pending FROM entries WHERE pending IS NOT NULL"
        pending = dict(self._database.execute(query).fetchall())
        entries = {number: self.entry(number) for number in pending}
        for token in set(pending.values()):
            remove_copies((path for entry in entries.values() for path in entry.paths), token)
        self.finish(number for number, entry in entries.items() if _changed_nothing(entry))


def _followed(value: Any, moved: Callable[[str], str | None]) -> Any:
    """A JSON value with every moved file's new name in place of its old one."""
    if isinstance(value, dict):
        return dict(_followed([*map(list, value.items())], moved))
    if isinstance(value, list):
        return [_followed(item, moved) for item in value]
    return moved(value) or value if isinstance(value, str) else value


def _beside(new_photo: str, old_photo: str, file: str) -> str:
    """The photo itself or a sidecar, in the photo's new place. Old names may be of any system."""
    old, name = PureWindowsPath(old_photo), PureWindowsPath(file).name
    new = Path(new_photo)
    if name.startswith(old.name):
        return str(new.with_name(new.name + name.removeprefix(old.name)))
    return str(new.with_name(new.stem + name.removeprefix(old.stem)))


def _changed_nothing(entry: UndoEntry) -> bool:
    with suppress(PhotoError):
        # On an unplugged drive a new sidecar would seem never to have been made.
        return os.path.exists(entry.photo) and all(map(is_as_before, entry.files))
    return False


@contextmanager
def open_undo_log(folder: Path) -> Iterator[UndoLog]:
    """Wait for any other write or undo of this library, and clear up after one that crashed."""
    with _database(folder) as database:
        yield UndoLog(database)


def last_batch(folder: Path, tag: str) -> TaggedBatch | None:
    """The latest batch with this tag. This does not wait for a write that is under way."""
    if not (folder / UNDO_LOG).exists():
        return None
    with _database(folder, lock=False) as database:
        query = "SELECT batch, payload FROM tags WHERE tag = ? ORDER BY id DESC LIMIT 1"
        for batch, payload in database.execute(query, (os.fsencode(tag),)):
            rows = database.execute("SELECT entry FROM entries WHERE batch = ?", (batch,))
            files = tuple(_fields(entry)["photo"] for (entry,) in rows)
            return TaggedBatch(batch, _fields(payload), files, (_latest(database) or 0) > batch)
    return None


def has_batch(folder: Path, tag: str) -> bool:
    """Like `last_batch`, without reading the batch."""
    if not (folder / UNDO_LOG).exists():
        return False
    with _database(folder, lock=False) as database:
        query = "SELECT 1 FROM tags WHERE tag = ? LIMIT 1"
        return bool(database.execute(query, (os.fsencode(tag),)).fetchall())


def set_payload(folder: Path, batch: int | None, payload: Any) -> None:
    """Replace a tagged batch's payload or, given None, forget its tag."""
    with _database(folder) as database, database:
        if payload is None:
            database.execute("DELETE FROM tags WHERE batch = ?", (batch,))
        else:
            row = _packed(payload), batch
            database.execute("UPDATE tags SET payload = ? WHERE batch = ?", row)


def adopt_save(
    folder: Path, tag: str, payload: Any, mark: Sequence[int] | None, cut_short: bool
) -> None:
    """Tag the batch of a save that a format 1 review kept, or a new one if that is gone.

    Such a review knew its batch by a `mark`: the number and the checksum of its last entry. A
    save that was `cut_short` still had the mark of the batch before its own.
    """
    with _database(folder) as database:
        query = "SELECT 1 FROM tags WHERE tag = ? AND payload = ?"
        if database.execute(query, (os.fsencode(tag), _packed(payload))).fetchall():
            return
        number, checksum = mark or (0, None)
        query = f"SELECT batch, entry FROM entries WHERE id {'>' if cut_short else '='} ? LIMIT 1"
        found = [
            batch
            for batch, entry in database.execute(query, (number,))
            if (
                _fields(entry)["photo"] in payload["drafts"]
                if cut_short
                else _checksum(entry) == checksum
            )
        ]
        log = UndoLog(database)
        log.tag(found[0] if found else log.new_batch(), tag, payload)


def _checksum(packed: bytes) -> object:
    """As format 1 worked it out. It was stored once a photo had been relocated."""
    fields, after = _fields(packed), _unpack(packed).after
    text = ascii((fields["photo"], after)).rpartition(", rating=")[0] + "))"
    return fields.get("mark", zlib.crc32(text.encode()))


def _latest(database: sqlite3.Connection) -> int | None:
    batch: int | None = database.execute("SELECT max(batch) FROM entries").fetchone()[0]
    return batch


@contextmanager
def _database(folder: Path, *, lock: bool = True) -> Iterator[sqlite3.Connection]:
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        acquire = FileLock(folder / "undo.lock", timeout=BUSY_ATTEMPT).acquire
        with (
            retry_while_busy(acquire) if lock else nullcontext(),
            closing(sqlite3.connect(folder / UNDO_LOG)) as database,
        ):
            database.executescript(f"PRAGMA fullfsync = ON; BEGIN; {_SCHEMA} COMMIT;")
            yield database
    except Timeout:
        raise TagkinError("Another write or undo is under way; try again when it ends.") from None
    except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if is_corrupt(error):
            raise Damaged(f"{folder / UNDO_LOG} cannot be read") from error
        cause = getattr(error, "strerror", None) or error
        raise TagkinError(f"Cannot keep the undo journal in {folder}: {cause}.") from error


def drop_garbled_entries(folder: Path) -> int:
    """Returns how many there were."""
    garbled = []
    with _database(folder) as database, database:
        for number, packed in database.execute("SELECT id, CAST(entry AS BLOB) FROM entries"):
            try:
                _fields(packed)
            except Damaged:
                garbled.append((number,))
        database.executemany("DELETE FROM entries WHERE id = ?", garbled)
    return len(garbled)


def _pack(entry: UndoEntry) -> bytes:
    states = [
        [
            [[keyword.path, keyword.origin] for keyword in state.keywords],
            state.title,
            state.description,
        ]
        for state in (entry.before, entry.after)
    ]
    files = [
        [
            str(file.path),
            [[a, b, b64encode(data).decode()] for a, b, data in file.splices],
            file.before,
            file.after,
        ]
        for file in entry.files
    ]
    fields = {
        "photo": str(entry.photo),
        "states": states,
        "files": files,
        "keep_mtime": entry.keep_mtime,
    }
    return _packed(fields)


def _packed(fields: Any) -> bytes:
    return zlib.compress(json.dumps(fields).encode())


def _fields(packed: bytes) -> Any:
    with decoding("an entry of its undo journal"):
        return json.loads(zlib.decompress(packed))


def _unpack(packed: bytes) -> UndoEntry:
    fields = _fields(packed)
    before, after = (
        Metadata(tuple(Keyword(tuple(path), Origin(origin)) for path, origin in keywords), *texts)
        for keywords, *texts in fields["states"]
    )
    files = tuple(
        Reversal(
            Path(path), tuple(Splice(a, b, b64decode(data)) for a, b, data in splices), *prints
        )
        for path, splices, *prints in fields["files"]
    )
    return UndoEntry(Path(fields["photo"]), before, after, files, fields["keep_mtime"])
