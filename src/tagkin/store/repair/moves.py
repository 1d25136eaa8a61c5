"""New names for many photos, kept on disk until they can all be given at once."""

import sqlite3
from collections.abc import Iterator

from tagkin.store.photos import file_key, file_name


class Moves:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # a temporary file
        self._database.execute("CREATE TABLE moves (old BLOB, new BLOB)")

    def add(self, old: str, new: str) -> None:
        self._database.execute("INSERT INTO moves VALUES (?, ?)", (file_key(old), file_key(new)))

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Where one folder is inside the other, a name is given up before it is wanted."""
        order = "CASE WHEN length(new) > length(old) THEN -1 ELSE 1 END * length(old), rowid"
        for old, new in self._database.execute(f"SELECT old, new FROM moves ORDER BY {order}"):
            yield file_name(old), file_name(new)

    def close(self) -> None:
        self._database.close()
