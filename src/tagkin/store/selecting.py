"""Selecting the rows that have any of many values."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

_MOST_PARAMETERS = 900  # older SQLite builds take 999 in one statement


def among(
    database: sqlite3.Connection, query: str, key: str, values: Sequence[object]
) -> Iterator[Any]:
    """The rows of `query` whose `key` is one of `values`, in no particular order."""
    for start in range(0, len(values), _MOST_PARAMETERS):
        some = values[start : start + _MOST_PARAMETERS]
        yield from database.execute(f"{query} WHERE {key} IN ({','.join('?' * len(some))})", some)
