"""The vectors of another encoder, gathered beside the library's own until they take their place."""

import hashlib
from contextlib import suppress
from dataclasses import asdict

import numpy as np

from tagkin.atomic_write import put_in_place, sync_folder
from tagkin.records import Flags, Floats, Ints
from tagkin.store.reader import NEW_VECTORS, EncoderRecord, Reader
from tagkin.store.repair.records import READ_AGAIN
from tagkin.store.repair.unused import erase_vectors
from tagkin.store.store import VECTORS, Store
from tagkin.store.transaction import Transaction
from tagkin.store.vectors import are_sound, lengthen, pack, read_rows, row_type, unpack, write_rows

_PREFIX = "reencoding-"
# The old vector's scale ties a note to the photo that had this id when it was written.
_NOTE = np.dtype([("pixels", "V16"), ("old_scale", "<u4")])


class Staging:
    """Row N is for photo N, as in the library. A photo whose picture changes gets a new id."""

    def __init__(self, store: Store, encoder: EncoderRecord) -> None:
        self._store, self._encoder = store, encoder
        self._kind = row_type(encoder.dimensions)
        self._stem = _PREFIX + hashlib.sha256(ascii(encoder.identity).encode()).hexdigest()[:12]
        self._vectors = store.folder / f"{self._stem}.i8"
        self._notes = store.folder / f"{self._stem}.notes"

    def drop_others(self) -> None:
        for file in self._store.folder.glob(f"{_PREFIX}{'[0-9a-f]' * 12}.*"):
            if file.stem != self._stem:
                file.unlink()

    def has(self, reader: Reader, ids: Ints) -> Flags:
        notes = read_rows(self._notes, _NOTE, ids)
        written = notes["pixels"] != np.void(bytes(16))
        done: Flags = written & (notes["old_scale"] == _scales(reader, ids))
        return done & are_sound(read_rows(self._vectors, self._kind, ids))

    def put(self, ids: Ints, vectors: Floats, pixel_digest: list[bytes]) -> None:
        notes = np.empty(len(ids), _NOTE)
        notes["pixels"] = pixel_digest
        with self._store.reading() as reader:
            notes["old_scale"] = _scales(reader, ids)
        write_rows(self._vectors, ids, pack(vectors))
        write_rows(self._notes, ids, notes)

    def switch(self, transaction: Transaction) -> None:
        """With the commit, these are the library's vectors. A photo that has none is left blank."""
        database, total = transaction.database, np.zeros(self._encoder.dimensions)
        self._vectors.touch()
        lengthen(self._vectors, transaction.meta("rows", 0) * self._kind.itemsize)
        erase_vectors(transaction, self._vectors, self._kind)
        for rows in transaction.pages("photos", "votes"):
            ids, votes = np.array(rows, np.int64).T
            done = self.has(transaction, ids)
            pixel_digest = read_rows(self._notes, _NOTE, ids[done])["pixels"].tolist()
            database.executemany(
                "UPDATE photos SET pixels = ? WHERE id = ?",
                zip(pixel_digest, ids[done].tolist(), strict=True),
            )
            database.executemany(
                f"UPDATE photos SET pixels = NULL, {READ_AGAIN} WHERE id = ?",
                ids[~done, None].tolist(),
            )
            write_rows(self._vectors, ids[~done], np.zeros(np.count_nonzero(~done), self._kind))
            voters = read_rows(self._vectors, self._kind, ids[votes != 0])
            total += unpack(voters).sum(axis=0, dtype=np.float64)
        sync_folder(self._store.folder)
        transaction.put_meta("voter_sum", total.tolist())
        transaction.put_meta("encoder", asdict(self._encoder))
        transaction.put_meta(NEW_VECTORS, self._vectors.name)


def finish_switch(store: Store) -> bool:
    """Give the new vectors the usual name. False while Windows has the old file in use."""
    if not store.meta(NEW_VECTORS):
        return True
    with store.locked(readers_too=True) as writer:
        if name := writer.meta(NEW_VECTORS):
            try:
                with suppress(FileNotFoundError):  # renamed just before a crash
                    put_in_place(store.folder / name, store.folder / VECTORS)
            except PermissionError:
                return False
            (store.folder / name).with_suffix(".notes").unlink(missing_ok=True)
            sync_folder(store.folder)
            writer.database.execute("DELETE FROM facts WHERE name = ?", (NEW_VECTORS,))
    return True


def _scales(reader: Reader, ids: Ints) -> np.ndarray:
    """The scale of each photo's present vector, as bits. It is 0 where the vector is lost."""
    encoder = reader.encoder()
    kind = row_type(encoder.dimensions if encoder else 1)
    return read_rows(reader.vector_file, kind, ids)["scale"].copy().view("<u4")
