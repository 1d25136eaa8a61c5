"""Keyword lists that came without photos."""

import hashlib

from tagkin.records import Keyword
from tagkin.store.damage import decoding
from tagkin.store.photos import file_key
from tagkin.store.reader import Reader

Keywords = tuple[Keyword, ...]


def list_digest(source: str, number: int) -> bytes:
    """What a list is stored under. The lists of one source are numbered from 0, without gaps."""
    return hashlib.blake2b(file_key(f"{source}:{number}"), digest_size=16).digest()


def lists_after(reader: Reader, digest: bytes, limit: int = 2000) -> list[tuple[bytes, Keywords]]:
    """One page of all the lists, in the order of their digests."""
    query = "SELECT digest, keywords FROM keyword_lists WHERE digest > ? ORDER BY digest LIMIT ?"
    rows = reader.database.execute(query, (digest, limit)).fetchall()
    with decoding("a keyword list"):
        return [(key, reader.codec.keywords(links)) for key, links in rows]


def put_list(writer: Reader, digest: bytes, keywords: Keywords) -> bool:
    """False if the library has a list under that digest already."""
    links = writer.codec.links(keywords).tobytes()
    insert = "INSERT OR IGNORE INTO keyword_lists VALUES (?, ?)"
    return bool(writer.database.execute(insert, (digest, links)).rowcount)


def delete_lists(writer: Reader, source: str | None) -> int:
    """Those of one source, or all. Returns how many."""
    execute = writer.database.execute
    if source is None:
        return execute("DELETE FROM keyword_lists").rowcount
    delete, number = "DELETE FROM keyword_lists WHERE digest = ?", 0
    while execute(delete, (list_digest(source, number),)).rowcount:
        number += 1
    return number
