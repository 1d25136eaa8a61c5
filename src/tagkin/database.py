"""Opening a library's SQLite files: their versions, and waiting while another program has one."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from weakref import ref

from tagkin.batches import in_batches
from tagkin.errors import TagkinError

T = TypeVar("T")
Migration = Sequence[str | Callable[[sqlite3.Connection], object]]  # SQL statements or functions

APPLICATION_ID = int.from_bytes(b"tagk")
BUSY_TIMEOUT = 120  # seconds to wait for another program's transaction
BUSY_ATTEMPT = 1  # seconds of each attempt; Ctrl-C is heard only between two
SILENT_WAIT = 3  # seconds; `add` takes about as long over a commit

_log = logging.getLogger("tagkin")


class _Connection(sqlite3.Connection):
    """A cursor that an error left half read would keep its lock, even after the close."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: set[ref[sqlite3.Cursor]] = set()

    def execute(self, statement: str, values: Any = (), /) -> sqlite3.Cursor:
        # A WeakSet's callback is Python, which would swallow a Ctrl-C that came during the query.
        self._cursors.add(ref(cursor := self.cursor(), self._cursors.discard))
        return cursor.execute(statement, values)

    def close(self) -> None:
        while self._cursors:
            if cursor := self._cursors.pop()():
                cursor.close()
        super().close()


def open_database(file: Path, migrations: Sequence[Migration]) -> sqlite3.Connection:
    """Connect to `file`, which is made if need be, and bring it to its latest format.

    Entry N of `migrations` leads from format N to N + 1, and never changes once released. All that
    are due run in one transaction. A newer format is refused untouched. An older file that cannot
    be written to is migrated in a read-only copy.
    """
    database = connect(file)
    with closed_on_error(database):
        try:
            migrate(database, migrations)
        except sqlite3.OperationalError as error:
            if not is_read_only(error):
                raise
            database.backup(copy := connect(":memory:"))
            database.close()
            migrate(copy, migrations)
            copy.execute("PRAGMA query_only = ON")
            return copy
    return database


def connect(file: Path | str) -> sqlite3.Connection:
    """A durable connection that any thread may use. It starts no transaction by itself."""
    database = sqlite3.connect(
        file,
        timeout=BUSY_ATTEMPT,
        factory=_Connection,
        isolation_level=None,
        check_same_thread=False,
    )
    with closed_on_error(database):
        # The first statement reads the schema, and so may have to wait.
        retry_while_busy(lambda: database.execute("PRAGMA cache_size = -65536"))
        database.execute("PRAGMA synchronous = EXTRA")  # or a power cut may undo the last commit
        database.execute("PRAGMA fullfsync = ON")  # macOS does not reach the disk otherwise
        database.execute("PRAGMA secure_delete = ON")  # what is removed does not linger in the file
    return database


@contextmanager
def transaction(database: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    """Commit the block's changes together. Inside another transaction, it is part of that one."""
    if database.in_transaction:
        yield
        return
    retry_while_busy(lambda: database.execute(f"BEGIN {kind}"))
    try:
        yield
        retry_while_busy(database.commit)
    finally:
        database.rollback()


@contextmanager
def closed_on_error(database: sqlite3.Connection) -> Iterator[None]:
    try:
        yield
    except BaseException:
        database.close()
        raise


def format_of(database: sqlite3.Connection, newest: int) -> int:
    """The database's format: 0 if it has none yet. Refuses one that is later than `newest`."""
    (version,) = retry_while_busy(lambda: database.execute("PRAGMA user_version").fetchone())
    if version > newest:
        raise TagkinError(
            f"This library has format {version}, and this release of tagkin reads up to "
            f"{newest}. Upgrade tagkin to open it; nothing has been changed."
        )
    return int(version)


def migrate(database: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    """Run the migrations that are due, in one transaction."""
    newest = len(migrations)
    if format_of(database, newest) == newest:
        return
    with transaction(database, "EXCLUSIVE"):
        for migration in migrations[format_of(database, newest) :]:  # another may have been first
            for step in migration:
                database.execute(step) if isinstance(step, str) else step(database)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {newest}")


def among(database: sqlite3.Connection, query: str, values: Iterable[object]) -> list[Any]:
    """The rows of a query that ends in `WHERE column IN`, for any number of values."""
    rows: list[Any] = []
    for some in in_batches(values, 1000):
        rows += database.execute(f"{query} ({','.join('?' * len(some))})", some)
    return rows


def retry_while_busy(attempt: Callable[[], T]) -> T:
    """Try again for as long as another program holds the library, and say so."""
    started, told = time.monotonic(), False
    while True:
        try:
            return attempt()
        except (sqlite3.OperationalError, TimeoutError) as error:
            waited = time.monotonic() - started
            if not is_busy(error) or waited > BUSY_TIMEOUT:
                raise
            if waited > SILENT_WAIT and not told:
                _log.warning("Waiting for another program to finish with the library.")
                told = True


def is_busy(error: Exception) -> bool:
    timed_out = isinstance(error, TimeoutError) and error.errno is None  # a lock, not a share
    return timed_out or _code(error) == sqlite3.SQLITE_BUSY


def is_read_only(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


def is_corrupt(error: Exception) -> bool:
    """Whether SQLite found something other than what it wrote."""
    if isinstance(error, UnicodeDecodeError):  # its message quotes a garbled schema
        return True
    code = _code(error)
    if isinstance(error, sqlite3.OperationalError):  # without a code, text that is not UTF-8
        return code is None or str(error).startswith(("no such", "unsupported file format"))
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _code(error: Exception) -> int | None:
    extended: int | None = getattr(error, "sqlite_errorcode", None)
    return extended and extended & 0xFF
