"""The index's table of contents, which the database keeps so that it commits with the photos."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from tagkin.records import Ints
from tagkin.store.damage import decoding
from tagkin.store.index.files import map_arrays
from tagkin.store.keywords import integers
from tagkin.store.reader import Arrays, Reader
from tagkin.store.transaction import Transaction

FOLDER = "index"


@dataclass(frozen=True)
class Segment:
    """A run of photo ids, and the names of its two files. No name is ever used for another run.

    An id's vector never changes, so `codes` stays true. `words` is as the photos were when it was
    written, and the table of edits names those that have changed since.
    """

    start: int
    end: int
    codes: str
    words: str

    def __len__(self) -> int:
        return self.end - self.start

    @property
    def ids(self) -> Ints:
        return np.arange(self.start, self.end)


@dataclass(frozen=True)
class Mapped:
    segment: Segment
    codes: Arrays
    words: Arrays


@dataclass(frozen=True)
class Contents:
    segments: list[Segment]
    mapped: list[Mapped]  # those whose files are sound
    edited: Ints  # ascending

    @property
    def end(self) -> int:
        return self.segments[-1].end if self.segments else 0

    @property
    def lost(self) -> list[Segment]:
        sound = {part.segment for part in self.mapped}
        return [segment for segment in self.segments if segment not in sound]


def read_contents(reader: Reader, folder: Path) -> Contents:
    """Files are mapped while `reader` holds off the commit after which they might be deleted."""
    segments = read_segments(reader)
    mapped = []
    for segment in segments:
        codes = map_arrays(folder / FOLDER / segment.codes)
        words = map_arrays(folder / FOLDER / segment.words)
        if codes and words:
            mapped.append(Mapped(segment, codes, words))
    edits = reader.database.execute("SELECT group_concat(id) FROM edits") if segments else [[None]]
    ((edited,),) = edits
    return Contents(segments, mapped, np.sort(integers(edited)))


def read_segments(reader: Reader) -> list[Segment]:
    with decoding("its index"):
        return [Segment(*fields) for fields in reader.meta("segments") or ()]


def start_noting_edits(transaction: Transaction) -> None:
    transaction.put_meta("segments", transaction.meta("segments", []))


def forget_index(transaction: Transaction) -> None:
    """The next `add` then builds it afresh, and a build that is under way commits nothing."""
    transaction.delete_meta("segments")
    transaction.database.execute("DELETE FROM edits")


def put_segment(transaction: Transaction, new: Segment, generation: int) -> None:
    """Put it in place of those that it covers. Its words were read after `generation`."""
    others = [old for old in read_segments(transaction) if not new.start <= old.start < new.end]
    transaction.put_meta("segments", sorted(map(astuple, (*others, new))))
    transaction.database.execute(
        "DELETE FROM edits WHERE id >= ? AND id < ? AND generation <= ?",
        (new.start, new.end, generation),
    )
