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
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

from tagkin.errors import TagkinError
from tagkin.records import Keyword

MAX_DEPTH = 100  # levels of keywords
Paths = dict[int, tuple[str, ...]]
_JOURNALS = ("-wal", "-journal")
_ATTEMPTS = 4


class Program(Protocol):
    mark: str  # a table that only this program has

    def extract(self, database: sqlite3.Connection) -> None:
        """Copy what is needed out of the schema `catalogue`, into tables of the main one.

        `photos` has a row for each file: root (an id), path (from the root), tags (ids joined by
        commas), title, description, owner, credit, taken, latitude and longitude. `tags` has
        id, parent and name.
        """

    def keywords(self, database: sqlite3.Connection, paths: Paths) -> dict[int, Keyword]:
        """The keyword for each tag that has a path, without the program's housekeeping."""

    def roots(self, database: sqlite3.Connection, folder: str) -> dict[int, list[str]]:
        """Each root's path as the catalogue in `folder` has it, then other places it may be."""


def tag_paths(tags: Iterable[tuple[int, int, object]]) -> tuple[Paths, set[int]]:
    """Each named tag's path from the top, given rows of id, parent and name.

    Also gives the tags without one: those in or under a loop, and those that lie too deep.
    """
    tree = {tag: (parent, str(name).strip()) for tag, parent, name in tags if name is not None}
    tree = {tag: entry for tag, entry in tree.items() if entry[1]}
    children = defaultdict(list)
    for tag, (parent, _) in tree.items():
        children[parent].append(tag)
    paths: Paths = {}
    level = [tag for tag, (parent, _) in tree.items() if parent not in tree]
    for _ in range(MAX_DEPTH):
        for tag in level:
            parent, name = tree[tag]
            paths[tag] = (*paths.get(parent, ()), name)
        level = [child for tag in level for child in children[tag]]
    return paths, tree.keys() - paths.keys()


def take_snapshot(
    path: str, programs: Sequence[Program]
) -> tuple[Program, sqlite3.Connection] | None:
    """The program that a database belongs to, and its extract; None if it belongs to none."""
    real = os.path.realpath(path)
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt * 0.2)
        before = _state(real)
        with ExitStack() as on_failure:
            # An empty name makes a private database that spills to a temporary file.
            database = sqlite3.connect("", uri=True, check_same_thread=False)
            on_failure.callback(database.close)
            database.text_factory = _text
            try:
                program = _extract(real, [s for s in _JOURNALS if s in before], database, programs)
            except (sqlite3.Error, OSError) as error:
                if _state(real) != before:
                    continue
                raise TagkinError(
                    f"{path}: cannot be read as a catalogue ({error}); "
                    "if its program is open, close that and try again"
                ) from error
            if _state(real) != before:
                continue
            if program is None:
                return None
            on_failure.pop_all()
            return program, database
    raise TagkinError(f"{path}: it keeps changing; let its program finish, and try again")


def _extract(
    path: str, journals: list[str], database: sqlite3.Connection, programs: Sequence[Program]
) -> Program | None:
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
        listing = "SELECT name FROM catalogue.sqlite_master WHERE type = 'table'"
        tables = {name for (name,) in database.execute(listing)}
        program = next((program for program in programs if program.mark in tables), None)
        if program:
            program.extract(database)
        return program


def _text(data: bytes) -> str:
    """SQLite stores any bytes as text, and no path may hold a NUL."""
    return data.decode(errors="replace").replace("\0", "\ufffd")


def _uri(path: str) -> str:
    # Not Path.as_uri, which gives a Windows share a host name that SQLite refuses.
    posix = Path(path).as_posix()
    return "file://" + quote(os.fsencode(posix if posix.startswith("/") else f"/{posix}"), "/:")


def _state(path: str) -> dict[str, tuple[int, int]]:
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
