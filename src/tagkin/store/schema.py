"""The tables of a library, and the migrations that lead to them."""

import sqlite3

from tagkin.database import APPLICATION_ID, format_of

# Entry N takes a library from format N to format N + 1. Released entries never change.
MIGRATIONS = (
    (
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value)",
        """CREATE TABLE photos (
            id INTEGER PRIMARY KEY,  -- its row in the file of vectors
            file BLOB NOT NULL UNIQUE,  -- not text, since file names need not be valid Unicode
            stamp TEXT NOT NULL,
            size INTEGER NOT NULL,
            pixels BLOB,
            votes INTEGER NOT NULL,
            keywords BLOB NOT NULL,  -- little-endian uint32: term id * 4 + origin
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
