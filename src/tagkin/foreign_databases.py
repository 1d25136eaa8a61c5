"""Reading another program's SQLite database without locking it or creating anything beside it.

Even a read-only connection makes `-shm` and `-wal` files. So a database at rest is opened as
immutable, and one with a journal is copied elsewhere first. Either way, what is needed is taken
out at once and kept only if the files did not change meanwhile.
"""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from tagkin.errors import TagkinError

T = TypeVar("T")
_JOURNALS = ("-wal", "-journal")
_ATTEMPTS = 4


def copy_out(path: str, extract: Callable[[sqlite3.Connection], T]) -> tuple[T, sqlite3.Connection]:
    """Run `extract` on a new private database, to which `path` is attached as `catalogue`.

    Returns its result and that database, detached again, which the caller closes.
    """
    real = os.path.realpath(path)
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt * 0.2)
        before = database_state(real)
        with ExitStack() as on_failure:
            # An empty name makes a private database that spills to a temporary file.
            database = sqlite3.connect("", uri=True, check_same_thread=False)
            on_failure.callback(database.close)
            database.text_factory = _text
            try:
                result = _extract(real, [s for s in _JOURNALS if s in before], database, extract)
            except (sqlite3.Error, OSError) as error:
                if database_state(real) != before:
                    continue
                raise TagkinError(
                    f"{path}: cannot be read as a catalogue ({error}); "
                    "if its program is open, close that and try again"
                ) from error
            if database_state(real) != before:
                continue
            on_failure.pop_all()
            return result, database
    raise TagkinError(f"{path}: it keeps changing; let its program finish, and try again")


def _extract(
    path: str,
    journals: list[str],
    database: sqlite3.Connection,
    extract: Callable[[sqlite3.Connection], T],
) -> T:
    with ExitStack() as stack:
        if journals:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="tagkin-"))
            copy = os.path.join(scratch, "catalogue")
            for suffix in ("", *journals):
                shutil.copyfile(path + suffix, copy + suffix)
            address = _uri(copy)
        else:
            address = _uri(path) + "?mode=ro&immutable=1"
        database.execute("ATTACH ? AS catalogue", (address,))
        stack.callback(database.execute, "DETACH catalogue")
        return extract(database)


def _text(data: bytes) -> str:
    """SQLite stores any bytes as text, and no path may hold a NUL."""
    return data.decode(errors="replace").replace("\0", "\ufffd")


def _uri(path: str) -> str:
    # Not Path.as_uri, which gives a Windows share a host name that SQLite refuses.
    posix = Path(path).as_posix()
    return "file://" + quote(os.fsencode(posix if posix.startswith("/") else f"/{posix}"), "/:")


def database_state(path: str) -> dict[str, tuple[int, int]]:
    """The size and time of the database and of each journal that holds anything."""
    state = {}
    for suffix in ("", *_JOURNALS):
        try:
            status = os.stat(path + suffix)
        except OSError:
            continue
        if status.st_size:
            state[suffix] = (status.st_size, status.st_mtime_ns)
    return state
