"""Checking everything in a library against its photos' rows, and repairing what disagrees."""

from array import array
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from tagkin.records import Ints
from tagkin.store.damage import Damaged
from tagkin.store.keywords import LINK, ORIGINS, blob_matrix
from tagkin.store.photos import UNREAD
from tagkin.store.repair.records import READ_AGAIN, repair_keywords, repair_meta, repair_photos
from tagkin.store.schema import fill_derived_columns
from tagkin.store.transaction import Transaction
from tagkin.store.vectors import are_sound, blank_rows, lengthen, read_rows, row_type, weighted_sum

_END_OF_PAGE = "SELECT max(id) FROM (SELECT id FROM photos WHERE id > ? ORDER BY id LIMIT 1000)"
_HAD_VECTOR = f"pixels IS NOT NULL OR stamp NOT IN ('', '{UNREAD}')"


class ConsistencyCheck:
    """It writes nothing to a sound library. `run` tells `advance` how many photos are done."""

    def __init__(self, transaction: Transaction, dimensions: int) -> None:
        self.found: Counter[str] = Counter()  # kinds of damage, and how many of each
        self.lost_meta: list[str] = []
        self.harmed = array("q")  # the photos that have lost a keyword or a field
        self.without_vector = array("q")
        self.photos = 0
        self._transaction = transaction
        self._execute = transaction.database.execute
        self._kind = row_type(dimensions)
        self._voters, self._voter_sum = 0, np.zeros(dimensions)

    def run(self, advance: Callable[[int], None]) -> None:
        self.lost_meta = repair_meta(self._transaction)
        self._real, voting, garbled = repair_keywords(self._transaction)
        self._voting = voting.astype(np.float32)
        self._carriers = np.zeros((2, len(self._real)), np.int64)  # all, and the borrowed
        self._note("unreadable records of settings or counts", len(self.lost_meta))
        self._note("unreadable keywords", garbled)
        self._vector_file()
        last = -1
        while (end := self._execute(_END_OF_PAGE, (last,)).fetchone()[0]) is not None:
            first, last = last + 1, end
            harmed = {*repair_photos(self._transaction, first, last)}
            self._note("garbled photo records", len(harmed))
            query = "SELECT id, keywords, votes, borrowed FROM photos WHERE id BETWEEN ? AND ?"
            self._page(self._execute(query, (first, last)).fetchall(), harmed)
            advance(self.photos)
        for rows in self._transaction.pages("keyword_lists", "CAST(keywords AS BLOB)"):
            self._linked("keyword_lists", rows)
        self._counts()
        self._derived()

    def _note(self, kind: str, number: int) -> None:
        if number:
            self.found[kind] += number

    def _vector_file(self) -> None:
        file, size = self._transaction.vector_file, self._kind.itemsize
        (fewest,) = self._execute("SELECT coalesce(max(id) + 1, 0) FROM photos").fetchone()
        most = max(fewest, file.stat().st_size // size if file.exists() else 0)
        stated = self._transaction.meta("rows", 0)
        rows = min(max(stated, fewest), most) if isinstance(stated, int) else most
        self._correct("rows", rows)
        self._note("files of vectors that are missing or cut short", lengthen(file, rows * size))

    def _page(self, rows: list[Any], harmed: set[int]) -> None:
        blobs = self._linked("photos", rows)
        harmed.update(row[0] for row, blob in zip(rows, blobs, strict=True) if blob != row[1])
        self.harmed.extend(sorted(harmed))
        self._update(f"{READ_AGAIN}, checksum = NULL", np.array([*harmed], np.int64))
        unchecked = f"id BETWEEN {rows[0][0]} AND {rows[-1][0]} AND checksum IS NULL"
        fill_derived_columns(self._transaction.database, unchecked)

        ids, stated, borrowed = np.array([(row[0], *row[2:]) for row in rows], np.int64).T
        carried = blob_matrix(blobs, len(self._real))
        for counts, some in zip(self._carriers, (carried, carried[borrowed != 0]), strict=True):
            np.add.at(counts, some.indices, 1)
        votes = carried @ self._voting > 0
        self._note("wrong counts and sums", int(np.count_nonzero(votes != stated)))
        for value in (0, 1):
            self._update(f"votes = {value}", ids[(votes != stated) & (votes == value)])

        file = self._transaction.vector_file
        packed = read_rows(file, self._kind, ids)
        sound = are_sound(packed)
        # A lost vector is all zeros, and has no digest under which `add` could take it for a copy.
        garbled = blank_rows(file, self._kind, ids[~sound][~_are_blank(packed[~sound])])
        zeroed = self._update(f"pixels = NULL, {READ_AGAIN}", ids[~sound], _HAD_VECTOR)
        self._note("damaged vectors", max(garbled, zeroed))
        self.without_vector.extend(ids[~sound].tolist())
        voters = np.flatnonzero(sound & votes)
        self._voter_sum += weighted_sum(packed, voters, np.ones(len(voters), np.float32))
        self._voters += int(votes.sum())
        self.photos += len(rows)

    def _linked(self, table: str, rows: list[Any]) -> list[bytes]:
        """Each row's links, less any that lead to no keyword."""
        blobs = [row[1] for row in rows]
        if not any(len(blob) % LINK.itemsize for blob in blobs):
            joined = b"".join(blobs)
            if self._real_links(joined) == joined:
                return blobs
        repaired = [*map(self._real_links, blobs)]
        changed = [(new, row[0]) for row, new in zip(rows, repaired, strict=True) if new != row[1]]
        update = f"UPDATE {table} SET keywords = ? WHERE rowid = ?"
        self._transaction.database.executemany(update, changed)
        self._note("photos or lists with a link to no keyword", len(changed))
        return repaired

    def _real_links(self, blob: bytes) -> bytes:
        links = np.frombuffer(blob, LINK, len(blob) // LINK.itemsize)
        links = links[links // ORIGINS < len(self._real)]
        return links[self._real[links // ORIGINS]].tobytes()

    def _update(self, change: str, ids: Ints, condition: str = "1") -> int:
        update = f"UPDATE photos SET {change} WHERE id = ? AND ({condition})"
        rows = [(photo_id,) for photo_id in ids.tolist()]
        return self._transaction.database.executemany(update, rows).rowcount if rows else 0

    def _counts(self) -> None:
        photos, borrowed = self._carriers.tolist()
        wrong = [
            (photos[entry], borrowed[entry], entry)
            for rows in self._transaction.pages("terms", "quote(photos) || ' ' || quote(borrowed)")
            for entry, stated in rows
            if stated != f"{photos[entry]} {borrowed[entry]}"
        ]
        update = "UPDATE terms SET photos = ?, borrowed = ? WHERE id = ?"
        self._transaction.database.executemany(update, wrong)
        self._note("wrong counts and sums", len(wrong))
        self._correct("photos", self.photos)
        self._correct("voters", self._voters)
        for name in ("changes", "generation"):
            stated = self._transaction.meta(name, 0)
            self._correct(name, stated if isinstance(stated, int) else self.photos)
        # The stored sum gathers rounding errors, change by change.
        tolerance = 1e-3 + 1e-5 * abs(self._transaction.meta("changes", 0)) ** 0.5
        try:
            off = np.abs(self._voter_sum - self._transaction.meta("voter_sum", 0.0)).max()
        except (ValueError, TypeError):
            off = np.inf
        if not off < tolerance:
            self._correct("voter_sum", self._voter_sum.tolist())

    def _correct(self, name: str, value: object) -> None:
        if self._transaction.meta(name, 0) != value:
            self._transaction.put_meta(name, value)
            self._note("wrong counts and sums", 1)

    def _derived(self) -> None:
        for (name,) in self._execute("SELECT CAST(name AS BLOB) FROM derived").fetchall():
            try:
                readable = self._transaction.derived(name.decode(errors="replace")) is not None
            except Damaged:
                readable = False
            self._note("unreadable derived arrays", not readable)


def _are_blank(packed: np.ndarray) -> np.ndarray:
    blank: np.ndarray = ~packed["codes"].any(axis=1) & np.isin(packed["scale"], (0, 1))
    return blank
