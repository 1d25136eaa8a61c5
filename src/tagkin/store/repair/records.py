"""Rows of the database that SQLite can read, but that tagkin cannot have written."""

import json
from collections.abc import Callable, Iterator
from typing import Any
from zlib import crc32

import numpy as np

from tagkin.records import Flags
from tagkin.store.photos import CHECKED, UNREAD, file_key, file_name, parse_details
from tagkin.store.repair.unused import erase_keywords, is_erased
from tagkin.store.schema import add_functions
from tagkin.store.transaction import Transaction

_NUMBER = ("real", "null")
# For each column of a photo: the types that it may have, and what takes the place of any other.
_COLUMNS = {
    "file": (("blob",), "CAST(file AS BLOB)"),
    "stamp": (("text",), "''"),
    "size": (("integer",), "0"),
    "pixels": (("blob", "null"), "NULL"),
    "votes": (("integer",), "0"),
    "keywords": (("blob",), "x''"),
    "owner": (("text",), "''"),
    "taken": (_NUMBER, "NULL"),
    "latitude": (_NUMBER, "NULL"),
    "longitude": (_NUMBER, "NULL"),
    "borrowed": (("integer",), "0"),
    "details": (("text", "null"), "NULL"),
    "stable_id": (("integer", "null"), "NULL"),
    "fingerprint": (("blob", "null"), "NULL"),
    "rating": (("integer",), "0"),
    "camera": (("text",), "''"),
    "lens": (("text",), "''"),
    "title": (("text", "null"), "NULL"),
}
_FITS = {
    name: f"typeof({name}) IN ({','.join(map(repr, types))})"
    for name, (types, _) in _COLUMNS.items()
}
_TEXTS = ("stamp", "owner", "camera", "lens", "title")
_LISTS = ("people", "listed", "rejected", "guessed", "overruled", "dismissed")
READ_AGAIN = f"stamp = CASE stamp WHEN '' THEN '' ELSE '{UNREAD}' END"  # by the next `add`


def repair_meta(transaction: Transaction) -> list[str]:
    """Delete the facts that cannot be read, and return their names."""
    rows = "SELECT rowid, CAST(name AS BLOB), CAST(value AS BLOB) FROM facts"
    garbled = [row for row in transaction.database.execute(rows) if _parsed(row[2]) is ...]
    transaction.database.executemany("DELETE FROM facts WHERE rowid = ?", [r[:1] for r in garbled])
    return [(name or b"").decode(errors="replace") for _, name, _ in garbled]


def repair_keywords(transaction: Transaction) -> tuple[Flags, Flags, int]:
    """By id, the keywords that are real and those that vote; and how many were garbled."""
    real, voting, erased = np.zeros((3, transaction.keyword_count()), bool)
    texts = ", ".join(f"CAST({name} AS BLOB)" for name in ("keyword", "withheld", "spelling"))
    rows = transaction.database.execute(f"SELECT id, CAST(checksum AS INTEGER), {texts} FROM terms")
    for keyword_id, stated, stored, withheld, spelling in rows:
        sound = stated in (None, crc32(stored or b"")) and _is_text(withheld)
        if sound and _is_text(spelling) and _is_keyword(fields := _parsed(stored)):
            erased[keyword_id] = is_erased(fields[0], keyword_id)
            real[keyword_id], voting[keyword_id] = not erased[keyword_id], not withheld
    if garbled := np.flatnonzero(~real & ~erased).tolist():
        erase_keywords(transaction, garbled)
    return real, voting, len(garbled)


def repair_photos(transaction: Transaction, first: int, last: int) -> Iterator[int]:
    """Yield the garbled photos in this range of ids, and blank the fields that cannot be read."""
    execute = transaction.database.execute
    add_functions(transaction.database)
    fits = " AND ".join([*_FITS.values(), f"ifnull(checksum = row_checksum({CHECKED}), 1)"])
    blobs = ", ".join(f"CAST({name} AS BLOB)" for name in ("file", *_TEXTS, "details"))
    query = f"SELECT id, {fits}, {blobs} FROM photos WHERE id BETWEEN ? AND ?"
    rows = execute(query, (first, last)).fetchall()
    readable = {details: _is_details(details) for details in {row[-1] for row in rows}}
    for photo_id, sound, file, *texts, details in rows:
        name = _name(file)
        if (
            sound
            and name == file
            and readable[details]
            and _is_text(b" ".join(filter(None, texts)))
        ):
            continue
        garbled = {column for column, text in zip(_TEXTS, texts, strict=True) if not _is_text(text)}
        garbled |= set() if readable[details] else {"details"}
        for column, (_, blank) in _COLUMNS.items():
            condition = "1" if column in garbled else f"NOT {_FITS[column]}"
            execute(f"UPDATE photos SET {column} = {blank} WHERE id = {photo_id} AND {condition}")
        execute("UPDATE photos SET file = ? WHERE id = ?", (name, photo_id))
        yield photo_id


def _name(key: bytes) -> bytes:
    try:
        file_name(key)
    except UnicodeDecodeError:
        return file_key(key.decode(errors="backslashreplace"))
    return key


def _parsed(stored: bytes | None, parse: Callable[[str], Any] = json.loads) -> Any:
    """The value, or `...` for what is not JSON."""
    try:
        return parse((stored or b"").decode())
    except (ValueError, RecursionError):
        return ...


def _is_text(stored: bytes | None) -> bool:
    return not stored or stored.isascii() or stored.decode(errors="ignore").encode() == stored


def _are_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) for text in value)


def _is_keyword(fields: object) -> bool:
    match fields:
        case [[_, *_] as path, int(), int(), synonyms]:
            return _are_texts(path) and _are_texts(synonyms)
    return False


def _is_details(stored: bytes | None) -> bool:
    details = {} if stored is None else _parsed(stored, parse_details)
    return isinstance(details, dict) and all(
        _are_texts(value) if name in _LISTS else isinstance(value, str)
        for name, value in details.items()
    )
