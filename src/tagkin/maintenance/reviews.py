"""The review page's unsaved ticks and past saves, as far as the library looks after them."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from tagkin.database import BUSY_TIMEOUT
from tagkin.store.damage import decoding
from tagkin.store.photos import file_key, file_name

REVIEWS = "review.sqlite"
_TABLES = {"drafts": ("file", "draft"), "saves": ("folder", "save")}  # a path, and some JSON


def relocate_reviews(folder: Path, moved: Callable[[str], str | None]) -> int:
    """Follow the paths that `moved` knows, and return how many rows did. None is written over."""

    def followed(value: Any) -> Any:
        if isinstance(value, dict):
            return {followed(key): followed(part) for key, part in value.items()}
        if isinstance(value, list):
            return [*map(followed, value)]
        return (isinstance(value, str) and value and moved(value)) or value

    if not (folder / REVIEWS).exists():
        return 0
    count = 0
    with closing(sqlite3.connect(folder / REVIEWS, timeout=BUSY_TIMEOUT)) as database, database:
        database.execute("BEGIN IMMEDIATE")
        for table, (path, text) in _present(database):
            update = f"UPDATE OR IGNORE {table} SET {path} = ?, {text} = ? WHERE rowid = ?"
            for rowid, key, stored in database.execute(
                f"SELECT rowid, {path}, {text} FROM {table}"
            ).fetchall():
                with decoding("an unsaved review"):
                    old = [file_name(key), json.loads(stored)]
                if (new := followed(old)) != old:
                    row = file_key(new[0]), json.dumps(new[1]), rowid
                    count += database.execute(update, row).rowcount
    return count


def drop_garbled_reviews(folder: Path) -> int:
    with closing(sqlite3.connect(folder / REVIEWS, timeout=BUSY_TIMEOUT)) as database, database:
        return sum(
            database.execute(f"DELETE FROM {table} WHERE NOT json_valid({text})").rowcount
            for table, (_, text) in _present(database)
        )


def _present(database: sqlite3.Connection) -> list[tuple[str, tuple[str, str]]]:
    """A review that was killed at its first tick may have made only some of its tables."""
    names = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    return [table for table in _TABLES.items() if table[0] in names]
