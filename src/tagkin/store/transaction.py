"""Changes to a library. They reach the disk together or not at all."""

from __future__ import annotations

import hashlib
import io
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from zlib import crc32

import numpy as np

from tagkin.records import Floats, Ints, Keyword, Origin
from tagkin.store.keywords import ORIGINS, KeywordCodec, blob_matrix
from tagkin.store.photos import INSERT, StoredPhoto, file_key, to_row
from tagkin.store.reader import Arrays, Reader
from tagkin.store.vectors import append_rows, as_stored, pack_all, weighted_sum

_TOGETHER = 128  # photos whose keywords are still in the processor's cache when they are inserted


class Transaction(Reader):
    """Keeps the counts in step with the photos. Get one from `Store.writing`."""

    def __init__(
        self, database: sqlite3.Connection, vector_file: Path, codec: KeywordCodec
    ) -> None:
        self._waiting: list[tuple[int, StoredPhoto]] = []
        super().__init__(database, vector_file)
        self.codec = codec
        self._first_row: int = self.meta("rows", 0)
        self._new_vectors: list[Floats] = []
        # The links of the photos that came (+1) and went (-1), by that sign and being borrowed.
        self._links: defaultdict[tuple[int, bool], list[bytes]] = defaultdict(list)
        self._voters: defaultdict[int, int] = defaultdict(int)  # +1 starts voting, -1 stops
        self._edited: set[int] = set()
        self._renamed: set[str] = set()  # the old names and the new

    @property
    def database(self) -> sqlite3.Connection:
        """Photos are inserted in bulk, but always before anything can look."""
        if self._waiting:
            self._insert_waiting()
        return self._database

    @database.setter
    def database(self, database: sqlite3.Connection) -> None:
        self._database = database

    def vector(self, photo_id: int) -> Floats:
        if photo_id >= self._first_row:
            return as_stored(self._new_vectors[photo_id - self._first_row])
        return super().vector(photo_id)

    def put(self, photo: StoredPhoto, vector: Floats | None = None) -> int:
        """Store a photo in place of the one with its id, if any. A new vector gives a new id."""
        photo_id = photo.id
        if photo_id >= 0:
            self.delete(photo_id)
        if vector is not None:
            photo_id = self._first_row + len(self._new_vectors)
            self._new_vectors.append(vector)
        else:
            self._edited.add(photo_id)
        self._waiting.append((photo_id, photo))
        if len(self._waiting) == _TOGETHER:
            self._insert_waiting()
        return photo_id

    def previous(self, files: Sequence[str]) -> Iterator[StoredPhoto | None]:
        """The record of each file in turn. It includes what was put or renamed meanwhile."""
        stored, met = self.photos(files), set()
        for file in files:
            yield self.photo(file) if file in met or file in self._renamed else stored.get(file)
            met.add(file)

    def delete(self, photo_id: int) -> None:
        found = self.database.execute(
            "SELECT keywords, votes, borrowed FROM photos WHERE id = ?", (photo_id,)
        ).fetchone()
        if found is None:
            return
        links, votes, borrowed = found
        self.database.execute("DELETE FROM photos WHERE id = ?", (photo_id,))
        self._links[-1, bool(borrowed)].append(links)
        self._voters[photo_id] -= votes
        self._edited.add(photo_id)

    def put_keyword_list(self, source: str, number: int, words: Iterable[str]) -> bool:
        """Keep keywords that came without a photo, for word statistics. False if already kept."""
        keywords = [Keyword((word,), Origin.LISTING) for word in words]
        return self.put_list(_list_digest(source, number), keywords, replace=True)

    def put_list(self, digest: bytes, keywords: Sequence[Keyword], *, replace: bool) -> bool:
        """Whether anything changed. Unless `replace`, a list with this digest stays as it is."""
        upsert = (
            "INSERT INTO keyword_lists VALUES (?, ?) ON CONFLICT (digest)"
            " DO UPDATE SET keywords = excluded.keywords WHERE ? AND keywords != excluded.keywords"
        )
        links = self.codec.links(keywords).tobytes()
        return bool(self.database.execute(upsert, (digest, links, replace)).rowcount)

    def delete_lists(self, source: str | None) -> int:
        """Those of one source, or all. Returns how many."""
        if source is None:
            return self.database.execute("DELETE FROM keyword_lists").rowcount
        delete, number = "DELETE FROM keyword_lists WHERE digest = ?", 0
        while self.database.execute(delete, (_list_digest(source, number),)).rowcount:
            number += 1
        return number

    def rename(self, old: str, new: str) -> bool:
        """False if the new name is taken. Counts and the index know photos by id, and stay true."""
        update = "UPDATE OR IGNORE photos SET file = ?, checksum = checksum + ? WHERE file = ?"
        was, now = file_key(old), file_key(new)
        self._renamed.update((old, new))
        return bool(self.database.execute(update, (now, crc32(now) - crc32(was), was)).rowcount)

    def put_drives(self, mounts: Iterable[str]) -> None:
        keys = [(file_key(mount),) for mount in mounts]
        self.database.executemany("INSERT OR IGNORE INTO drives VALUES (?)", keys)

    def put_spellings(self, spellings: Mapping[int, str]) -> None:
        """SQLite refuses a spelling that is not valid Unicode, so the keyword keeps its own."""
        rows = [
            (text if text.encode(errors="ignore").decode() == text else None, keyword_id)
            for keyword_id, text in spellings.items()
        ]
        self.database.executemany("UPDATE terms SET spelling = ? WHERE id = ?", rows)

    def put_derived(self, name: str, arrays: Arrays) -> None:
        saved = io.BytesIO()
        np.savez(saved, allow_pickle=False, **arrays)
        self.database.execute("REPLACE INTO derived VALUES (?, ?)", (name, saved.getvalue()))

    def put_meta(self, name: str, value: object) -> None:
        self.database.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def increase(self, name: str, amount: int) -> None:
        self.put_meta(name, self.meta(name, 0) + amount)

    def delete_meta(self, *names: str) -> None:
        self.database.executemany("DELETE FROM facts WHERE name = ?", zip(names))

    def finish(self) -> None:
        """Sync the vectors and update the counts, ahead of the commit."""
        self._insert_waiting()
        if self._new_vectors:
            with ThreadPoolExecutor(1) as thread:  # NumPy, the disk and SQLite release the GIL
                appended = thread.submit(self._append_vectors, self.vector_file)
                self._count_keywords()
            appended.result()
            self.increase("rows", len(self._new_vectors))
        else:
            self._count_keywords()
        if moved := {photo_id: sign for photo_id, sign in self._voters.items() if sign}:
            ids, signs = np.array([*moved]), np.array([*moved.values()], np.float32)
            change = weighted_sum(self.packed_vectors(), ids, signs)
            self.put_meta("voter_sum", (self.meta("voter_sum", 0.0) + change).tolist())
            self.increase("voters", sum(moved.values()))
        self.increase("photos", sum(sign * len(some) for (sign, _), some in self._links.items()))
        self.increase("changes", sum(map(len, self._links.values())))
        self.increase("generation", 1)
        if self.meta("segments") is not None:  # the library has an index, or is getting one
            generation = self.meta("generation")
            edits = [(photo_id, generation) for photo_id in sorted(self._edited)]
            self.database.executemany("REPLACE INTO edits VALUES (?, ?)", edits)

    def _append_vectors(self, file: Path) -> None:
        append_rows(file, self._first_row, pack_all(self._new_vectors))

    def _insert_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        # A name from a face region must be known as one wherever it turns up.
        names = (name for _, photo in waiting for name in photo.metadata.people)
        self.codec.links([Keyword((name,), person=True) for name in names])
        links = self.codec.links([*chain.from_iterable(p.metadata.keywords for _, p in waiting)])
        view, rows, end = links.data, [], 0
        guessed = links % ORIGINS == Origin.GUESS.value
        any_guessed = guessed.any()
        for photo_id, photo in waiting:
            own = view[end : (end := end + len(photo.metadata.keywords))]
            votes, blob = self.codec.votes(own), own.tobytes()
            guesses = int(guessed[end - len(own) : end].sum()) if any_guessed else 0
            rows.append(to_row(photo, photo_id, votes, blob, guesses))
            self._links[+1, photo.metadata.borrowed].append(blob)
            self._voters[photo_id] += votes
        self._database.executemany(INSERT, rows)

    def _count_keywords(self) -> None:
        keywords = self.keyword_count() if self._links else 0
        photos, borrowed = np.zeros((2, keywords), np.int64)
        for (sign, is_borrowed), blobs in self._links.items():
            change = sign * np.bincount(blob_matrix(blobs, keywords).indices, minlength=keywords)
            photos += change
            borrowed += change * is_borrowed
        self._add_to_keywords("photos", photos)
        self._add_to_keywords("borrowed", borrowed)

    def _add_to_keywords(self, column: str, changes: Ints) -> None:
        """One statement for all the keywords that change by the same amount, as most do."""
        (keywords,) = np.nonzero(changes)
        keywords = keywords[np.argsort(changes[keywords], kind="stable")]
        amounts, firsts = np.unique(changes[keywords], return_index=True)
        self.database.executemany(
            f"UPDATE terms SET {column} = {column} + ?"
            " WHERE id IN (SELECT value FROM json_each(?))",
            [
                (amount, json.dumps(some.tolist()))
                for amount, some in zip(
                    amounts.tolist(), np.split(keywords, firsts)[1:], strict=True
                )
            ],
        )


def _list_digest(source: str, number: int) -> bytes:
    """What a list is stored under. The lists of one source are numbered from 0, without gaps."""
    return hashlib.blake2b(file_key(f"{source}:{number}"), digest_size=16).digest()
