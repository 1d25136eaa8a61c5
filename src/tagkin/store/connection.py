"""Connecting to a library's databases, and waiting while another program has one."""

import logging
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakSet

T = TypeVar("T")

BUSY_TIMEOUT = 120  # seconds to wait for another program's transaction
BUSY_ATTEMPT = 1  # seconds of each attempt; Ctrl-C is heard only between two
_SILENT = 3  # seconds; `add` takes about as long over a commit

_log = logging.getLogger("tagkin")


class _Connection(sqlite3.Connection):
    """A cursor that an error left half read would keep its lock, even after the close."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def execute(self, statement: str, values: Any = (), /) -> sqlite3.Cursor:
        self._cursors.add(cursor := self.cursor())
        return cursor.execute(statement, values)

    def close(self) -> None:
        while self._cursors:
            self._cursors.pop().close()
        super().close()


def connect(file: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(
        file,
        timeout=BUSY_ATTEMPT,
        factory=_Connection,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        retry_while_busy(
            lambda: database.execute("PRAGMA cache_size = -65536")
        )  # it reads the schema
        database.execute("PRAGMA synchronous = EXTRA")  # or a power cut may undo the last commit
        database.execute("PRAGMA fullfsync = ON")  # macOS does not reach the disk otherwise
        database.execute("PRAGMA secure_delete = ON")  # what is removed does not linger in the file
    except BaseException:
        database.close()
        raise
    return database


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
            if waited > _SILENT and not told:
                _log.warning("Waiting for another program to finish with the library.")
                told = True


def is_busy(error: Exception) -> bool:
    timed_out = isinstance(error, TimeoutError) and error.errno is None  # a lock, not a share
    return timed_out or _code(error) == sqlite3.SQLITE_BUSY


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
