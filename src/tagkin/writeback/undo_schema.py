"""The undo log's tables, format by format."""

import sqlite3
import zlib
from contextlib import suppress

from tagkin.database import Migration
from tagkin.records import Origin
from tagkin.store.damage import Damaged
from tagkin.writeback.undo_entry import unpack


def _keep_marks(database: sqlite3.Connection) -> None:
    """A format 1 review knew its batch by the number and a checksum of the batch's last entry."""
    last = "SELECT max(id), batch, entry FROM entries GROUP BY batch"
    for number, batch, packed in database.execute(last).fetchall():
        with suppress(Damaged):
            fields = unpack(packed)
            keywords, title, description = fields["states"][1]
            spelt = [
                f"Keyword(path={tuple(path)!a}, origin={Origin(origin)!a}, person=False,"
                " private=False, synonyms=())"
                for path, origin in keywords
            ]
            listed = ", ".join(spelt) + "," * (len(spelt) == 1)
            text = (  # as Python printed the photo's name and its new state
                f"({fields['photo']!a}, Metadata(keywords=({listed}),"
                f" title={title!a}, description={description!a}, owner='', taken=None, place=None,"
                " people=(), credit='', licence='', borrowed=False))"
            )
            row = number, fields.get("mark", zlib.crc32(text.encode())), batch
            database.execute("INSERT INTO format_1_marks VALUES (?, ?, ?)", row)


MIGRATIONS: tuple[Migration, ...] = (
    [
        # Format 1 did not record its number, so its files come through here too.
        """CREATE TABLE IF NOT EXISTS entries (
            id INTEGER PRIMARY KEY,
            batch INTEGER NOT NULL,
            pending TEXT,  -- while its files are being replaced: the token in their copies' names
            entry BLOB NOT NULL
        )""",
        "CREATE INDEX IF NOT EXISTS entries_by_batch ON entries (batch)",
        "CREATE INDEX IF NOT EXISTS pending_entries ON entries (pending) WHERE pending IS NOT NULL",
    ],
    [
        # The photo's file number after the write, which a move keeps and a copy does not.
        "ALTER TABLE entries ADD COLUMN inode TEXT",
        # Undo has not found the photo. The entry waits for it, but holds up no earlier batch.
        "ALTER TABLE entries ADD COLUMN missing INTEGER NOT NULL DEFAULT 0",
        "CREATE TABLE IF NOT EXISTS counter AS SELECT coalesce(max(batch), 0) AS last FROM entries",
        """CREATE TABLE IF NOT EXISTS tags (
            id INTEGER PRIMARY KEY,
            batch INTEGER NOT NULL UNIQUE,
            tag BLOB NOT NULL,
            payload BLOB NOT NULL
        )""",
        "CREATE TABLE format_1_marks (entry INTEGER PRIMARY KEY, checksum INTEGER, batch INTEGER)",
        _keep_marks,
    ],
)
