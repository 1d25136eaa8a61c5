"""Look-ups in a library's database, for readers and for the writer alike."""

import io
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from tagkin.batches import in_pages
from tagkin.database import among
from tagkin.records import Fingerprint, Floats, Ints
from tagkin.store.damage import Damaged, decoding
from tagkin.store.keywords import KeywordCodec, StoredKeyword, integers, read_keywords
from tagkin.store.photos import (
    SELECT,
    Fields,
    StoredPhoto,
    fields_of,
    file_key,
    file_name,
    from_row,
)
from tagkin.store.vectors import Packed, map_rows, unpack

Arrays = dict[str, np.ndarray]
NEW_VECTORS = "new_vectors"  # in `meta`: a file of vectors that has yet to get the usual name


@dataclass(frozen=True)
class EncoderRecord:
    """The encoder that made every vector in a library."""

    name: str
    identity: str
    dimensions: int


class Reader:
    """Get one from `Store.reading`. A value that cannot be decoded raises `Damaged`."""

    def __init__(self, database: sqlite3.Connection, vector_file: Path) -> None:
        self.database = database
        self._vector_file = vector_file
        self.codec = KeywordCodec(database)

    @property
    def vector_file(self) -> Path:
        name = self.meta(NEW_VECTORS)
        new = self._vector_file.with_name(name) if name else None
        return new if new and new.exists() else self._vector_file

    def meta(self, name: str, default: Any = None) -> Any:
        """One of the library's settings or counts."""
        found = self.database.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        with decoding(f"its record of {name}"):
            return default if found is None else json.loads(found[0])

    def encoder(self) -> EncoderRecord | None:
        fields = self.meta("encoder")
        with decoding("its record of the encoder"):
            return EncoderRecord(**fields) if fields else None

    def stamps(self, files: Sequence[str]) -> dict[str, tuple[str, bool]]:
        """For each of these files that is stored: its stamp, and whether it has a fingerprint."""
        query = "SELECT file, stamp, fingerprint IS NOT NULL FROM photos WHERE file IN"
        rows = among(self.database, query, map(file_key, files))
        return {file_name(key): (stamp, known) for key, stamp, known in rows}

    def photos(self, files: Sequence[str]) -> dict[str, StoredPhoto]:
        rows = among(self.database, f"{SELECT} WHERE file IN", map(file_key, files))
        return {photo.file: photo for photo in self._photos(rows)}

    def photo(self, file: str) -> StoredPhoto | None:
        return self.photos([file]).get(file)

    def photos_by_id(self, ids: Sequence[int]) -> dict[int, StoredPhoto]:
        rows = among(self.database, f"{SELECT} WHERE id IN", ids)
        return {photo.id: photo for photo in self._photos(rows)}

    def photos_by_stable_id(self, ids: Sequence[int]) -> dict[int, StoredPhoto]:
        """Only a photo that has been retouched or encoded again needs the table to be scanned."""
        found = {n: photo for n, photo in self.photos_by_id(ids).items() if photo.stable_id == n}
        rows = among(self.database, f"{SELECT} WHERE stable_id IN", {*ids} - {*found})
        return found | {photo.stable_id: photo for photo in self._photos(rows)}

    def photos_with_digest(self, digest: bytes) -> list[StoredPhoto]:
        return self._photos_where("pixels = ? LIMIT 100", digest)

    def vectors_with_digests(self, digests: Sequence[bytes]) -> dict[bytes, Floats]:
        """A vector for each of these pixel digests that some photo has."""
        one = "SELECT id FROM photos WHERE pixels = column1 LIMIT 1"  # there may be many copies
        query = f"SELECT column1, ({one}) FROM (VALUES {','.join(['(?)'] * len(digests))})"
        rows = self.database.execute(query, digests).fetchall() if digests else []
        return {digest: self.vector(found) for digest, found in rows if found is not None}

    def photos_with_fingerprint(self, fingerprint: Fingerprint) -> list[StoredPhoto]:
        same = "fingerprint IS NOT NULL AND substr(fingerprint, 1, 16) = ?"
        return self._photos_where(f"{same} LIMIT 100", fingerprint.digest)

    def photos_from(self, prefix: str, after: str = "", limit: int = 2000) -> list[StoredPhoto]:
        """One page of the photos whose names start with `prefix`, in the order of their names."""
        start = max(file_key(prefix), file_key(after) + b"\0" * bool(after))
        end = file_key(prefix) + b"\xff"
        return self._photos_where("file >= ? AND file < ? ORDER BY file LIMIT ?", start, end, limit)

    def photos_with_stem(self, file: str) -> list[StoredPhoto]:
        """Those whose names differ from this one in the suffix at most, such as a JPEG's RAW."""
        stem = os.path.splitext(file)[0]
        found = self.photos_from(f"{stem}.", limit=20)
        return [photo for photo in found if os.path.splitext(photo.file)[0] == stem]

    def ids_from(self, prefix: str) -> Ints:
        """Of all the photos whose names start with `prefix`."""
        query = "SELECT group_concat(id) FROM photos WHERE file >= ?1 AND file < ?2"
        bounds = file_key(prefix), file_key(prefix) + b"\xff"
        return integers(self.database.execute(query, bounds).fetchone()[0])

    def photos_after(self, photo_id: int, limit: int = 2000) -> list[StoredPhoto]:
        """One page of all the photos, in the order of their ids."""
        return self._photos_where("id > ? ORDER BY id LIMIT ?", photo_id, limit)

    def fields_after(self, photo_id: int) -> list[tuple[int, Fields]]:
        """Like `photos_after` and several times as quick: each photo's id and fields."""
        query = f"{SELECT} WHERE id > ? ORDER BY id LIMIT 500"
        rows = self.database.execute(query, (photo_id,)).fetchall()
        with decoding("a photo's record"):
            return [(row[0], fields_of(row)) for row in rows]

    def overruled_claims(self, start: str) -> list[tuple[int, str]]:
        """Each entry of a photo's `overruled` that starts so, with the photo's id."""
        query = (
            "SELECT photos.id, value FROM photos, json_each(details, '$.overruled')"
            " WHERE instr(details, '\"overruled\":') AND instr(value, ?) = 1"
        )
        return self.database.execute(query, (start,)).fetchall()

    def rows_after(self, table: str, columns: str, rowid: int) -> list[Any]:
        """One page of a table, in order. Each row starts with its rowid."""
        key = "id" if table == "photos" else "rowid"  # which a view of the photos lacks
        query = f"SELECT {key}, {columns} FROM {table} WHERE {key} > ? ORDER BY {key} LIMIT 4096"
        return self.database.execute(query, (rowid,)).fetchall()

    def pages(self, table: str, columns: str) -> Iterator[list[Any]]:
        return in_pages(lambda after: self.rows_after(table, columns, after), itemgetter(0), -1)

    def lists_after(self, digest: bytes) -> list[tuple[bytes, bytes]]:
        """One page of the keyword lists that came without photos: digests, in order, and links."""
        query = "SELECT * FROM keyword_lists WHERE digest > ? ORDER BY digest LIMIT 2000"
        return self.database.execute(query, (digest,)).fetchall()

    def packed_vectors(self, *, in_order: bool = False) -> Packed:
        """`in_order` if the rows will be read one after another."""
        encoder = self.encoder()
        dimensions = encoder.dimensions if encoder else 1
        return map_rows(self.vector_file, dimensions, self.meta("rows", 0), in_order=in_order)

    def vectors(self, ids: Sequence[int]) -> Floats:
        with decoding("a photo's vector"):
            return unpack(self.packed_vectors()[np.asarray(ids, dtype=np.int64)])

    def vector(self, photo_id: int) -> Floats:
        vector: Floats = self.vectors([photo_id])[0]
        return vector

    def keyword_count(self) -> int:
        (count,) = self.database.execute("SELECT coalesce(max(id) + 1, 0) FROM terms").fetchone()
        return int(count)

    def keyword_counts(self) -> Ints:
        """How many photos carry each keyword."""
        query = "SELECT group_concat(photos) FROM terms NOT INDEXED"
        return integers(self.database.execute(query).fetchone()[0])

    def keywords(self, start: int = 0, end: int | None = None) -> list[StoredKeyword]:
        """Keywords are never deleted, so a keyword's id is its position among all."""
        bounds = start, self.keyword_count() if end is None else end
        with decoding("a keyword"):
            keywords = read_keywords(self.database, "id >= ? AND id < ?", bounds)
        if keywords and keywords[-1].id != start + len(keywords) - 1:
            raise Damaged("a keyword is missing")
        return keywords

    def keyword_fields(self, start: int, end: int) -> list[Any]:
        """Each keyword's path, two flags and synonyms, by id. Far quicker than `keywords`."""
        query = "SELECT group_concat(keyword) FROM terms WHERE id >= ? AND id < ?"
        (joined,) = self.database.execute(query, (start, end)).fetchone()
        with decoding("a keyword"):
            fields: list[Any] = json.loads(f"[{joined or ''}]")
        if len(fields) != end - start:
            raise Damaged("a keyword is missing")
        return fields

    def keywords_withheld_as(self, reasons: Iterable[str]) -> Ints:
        query = (
            "SELECT group_concat(id) FROM terms WHERE withheld IN (SELECT value FROM json_each(?))"
        )
        return integers(self.database.execute(query, [json.dumps([*reasons])]).fetchone()[0])

    def keywords_by_id(self, ids: Ints) -> list[StoredKeyword]:
        with decoding("a keyword"):
            return read_keywords(
                self.database, "id IN (SELECT value FROM json_each(?))", [json.dumps(ids.tolist())]
            )

    def drives(self) -> list[str]:
        return [file_name(key) for (key,) in self.database.execute("SELECT mount FROM drives")]

    def derived(self, name: str) -> Arrays | None:
        """Arrays that were worked out from the photos, and can be again."""
        query = "SELECT arrays FROM derived WHERE name = ?"
        found = self.database.execute(query, (name,)).fetchone()
        with decoding(f"its {name}"):
            return dict(np.load(io.BytesIO(found[0]))) if found else None

    def _photos_where(self, condition: str, *values: object) -> list[StoredPhoto]:
        query = f"{SELECT} WHERE {condition}"
        return self._photos(self.database.execute(query, values).fetchall())

    def _photos(self, rows: list[Any]) -> list[StoredPhoto]:
        with decoding("a photo's record"):
            return [from_row(row, self.codec) for row in rows]
