"""The tables of a library, and the migrations that lead to them."""

import json
import logging
import sqlite3
import struct
from collections.abc import Callable
from typing import Any
from zlib import crc32

from tagkin.database import APPLICATION_ID, Migration, format_of, is_read_only, migrate
from tagkin.records import Origin
from tagkin.store.keywords import ORIGINS
from tagkin.store.photos import CHECKED, checksum, searchable

UNIDENTIFIED = "unidentified"  # in `meta`: some photos came without fingerprints, from format 1

_NEW_IN_2 = {  # columns of `photos`, with their types and defaults
    "stable_id": ("INTEGER", "NULL"),  # NULL while it equals `id`
    "fingerprint": ("BLOB", "NULL"),
    "checksum": ("INTEGER", "NULL"),
    "rating": ("INTEGER NOT NULL", "0"),
    "guesses": ("INTEGER NOT NULL", "0"),  # how many of its keywords are guesses
    "camera": ("TEXT NOT NULL", "''"),
    "lens": ("TEXT NOT NULL", "''"),
    "title": ("TEXT", "NULL"),  # for searching; `details` has it as it is spelt
    "guessed_title": ("INTEGER NOT NULL", "0"),
}
_SEARCHED = {
    "guesses": "guess_count(CAST(keywords AS BLOB))",
    "title": "CASE WHEN instr(details, '\"title\":') THEN title_of(CAST(details AS BLOB)) END",
}
_SLOW_MIGRATION = 200_000  # photos
_IS_GUESS = bytes(low % ORIGINS == Origin.GUESS for low in range(256))  # by a link's first byte


def fill_derived_columns(database: sqlite3.Connection, condition: str = "1") -> None:
    """Work out the checksums and the columns for searching, where `condition` holds."""
    add_functions(database)
    searched = ", ".join(f"{name} = {value}" for name, value in _SEARCHED.items())
    database.execute(
        f"UPDATE photos SET checksum = row_checksum({CHECKED}), {searched} WHERE {condition}"
    )


def add_functions(database: sqlite3.Connection) -> None:
    """Each gives NULL for a garbled value, which is left for `check` to find."""

    def lenient(function: Callable[..., object]) -> Callable[..., Any]:
        def call(*values: object) -> object:
            try:
                return function(*values)
            except (ValueError, TypeError, LookupError, AttributeError, struct.error):
                return None

        return call

    functions: dict[str, Callable[..., object]] = {
        "row_checksum": checksum,
        "crc32": crc32,
        "guess_count": lambda links: links[::4].translate(_IS_GUESS).count(1),
        "title_of": lambda details: searchable(json.loads(details)["title"]),
    }
    for name, function in functions.items():
        database.create_function(name, -1, lenient(function))


def _announce(database: sqlite3.Connection) -> None:
    if database.execute("SELECT 1 FROM photos WHERE id > ?", (_SLOW_MIGRATION,)).fetchone():
        logging.getLogger("tagkin").warning("Upgrading the library's format. This happens once.")


# Entry N takes a library from format N to format N + 1. Released entries never change.
MIGRATIONS: tuple[Migration, ...] = (
    (
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value)",
        """CREATE TABLE photos (
            id INTEGER PRIMARY KEY,  -- its row in the file of vectors
            file BLOB NOT NULL UNIQUE,  -- not text, since file names need not be valid Unicode
            stamp TEXT NOT NULL,
            size INTEGER NOT NULL,
            pixels BLOB,
            votes INTEGER NOT NULL,
            keywords BLOB NOT NULL,  -- little-endian uint32: keyword id * 4 + origin
            owner TEXT NOT NULL,
            taken REAL,
            latitude REAL,
            longitude REAL,
            borrowed INTEGER NOT NULL,
            details TEXT  -- JSON: the fields that ranking never reads
        )""",
        "CREATE INDEX photos_by_pixels ON photos (pixels) WHERE pixels IS NOT NULL",
        """CREATE TABLE terms (
            id INTEGER PRIMARY KEY,
            keyword TEXT NOT NULL UNIQUE,  -- JSON: [path, person, private, synonyms]
            photos INTEGER NOT NULL DEFAULT 0,
            borrowed INTEGER NOT NULL DEFAULT 0,
            withheld TEXT,
            spelling TEXT
        )""",
        "CREATE TABLE keyword_lists (digest BLOB PRIMARY KEY, keywords BLOB NOT NULL)",
        "CREATE TABLE drives (mount BLOB PRIMARY KEY)",
        "CREATE TABLE derived (name TEXT PRIMARY KEY, arrays BLOB NOT NULL)",
    ),
    (
        _announce,
        *(
            f"ALTER TABLE photos ADD COLUMN {name} {kind} DEFAULT {default}"
            for name, (kind, default) in _NEW_IN_2.items()
        ),
        fill_derived_columns,
        "CREATE INDEX photos_by_fingerprint ON photos (substr(fingerprint, 1, 16))"
        " WHERE fingerprint IS NOT NULL",
        f"INSERT INTO facts SELECT '{UNIDENTIFIED}', 'true' FROM photos"
        " WHERE pixels IS NOT NULL LIMIT 1",
        "ALTER TABLE terms ADD COLUMN checksum INTEGER",  # of `keyword`
        "UPDATE terms SET checksum = crc32(CAST(keyword AS BLOB))",
        # The photos that have changed since the index was written. Format 1 made it with the index.
        "CREATE TABLE IF NOT EXISTS edits (id INTEGER PRIMARY KEY, generation INTEGER NOT NULL)",
    ),
)
FORMAT_VERSION = len(MIGRATIONS)


def library_format(database: sqlite3.Connection) -> int:
    """The format of this database: 0 for a blank one. Refuses what this release cannot read."""
    owner, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        raise sqlite3.DatabaseError("the database belongs to another program")
    return format_of(database, FORMAT_VERSION)


def upgrade(database: sqlite3.Connection) -> None:
    """Migrate the library or, where it cannot be written to, present it in the current format."""
    try:
        migrate(database, MIGRATIONS)
    except sqlite3.OperationalError as error:
        if not (is_read_only(error) and library_format(database)):
            raise
        add_functions(database)
        values = {name: default for name, (_, default) in _NEW_IN_2.items()} | _SEARCHED
        new = ", ".join(f"{value} AS {name}" for name, value in values.items())
        database.execute(f"CREATE TEMP VIEW photos AS SELECT *, {new} FROM main.photos")
