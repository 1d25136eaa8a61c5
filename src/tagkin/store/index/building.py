"""Keeping the index in step with the photos."""

from __future__ import annotations

import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from tagkin.errors import TagkinError
from tagkin.store.columns import read_carried, read_states
from tagkin.store.index.files import is_intact, map_arrays, write_arrays
from tagkin.store.index.postings import invert
from tagkin.store.index.quantise import Quantiser
from tagkin.store.index.segments import (
    FOLDER,
    Contents,
    Segment,
    put_segment,
    read_contents,
    read_segments,
    start_noting_edits,
)
from tagkin.store.store import Store
from tagkin.store.vectors import Packed

MOST_UNINDEXED = 50_000  # up to here a library needs no index
MOST_IN_TAIL = 4_000
MOST_EDITS = 10_000
FULL_SEGMENT = 250_000  # from this size on, a segment's vectors are never encoded again
LARGEST_SEGMENT = 2_000_000

_log = logging.getLogger(__name__)


class Builder:
    """Each step writes new files, then commits their names, then deletes the files they replace.

    `advance` is called with the number of photos coded since its last call, and
    may stop the work by raising.
    """

    def __init__(self, store: Store, advance: Callable[[int], None] = lambda photos: None) -> None:
        self._store = store
        self._folder = store.folder / FOLDER
        self._advance = advance
        self._ahead: dict[int, Quantiser] = {}  # by the first id of its segment

    def is_due(self, slack: int = 1) -> bool:
        return _due(slack, *self._state()) is not None

    def update(self, slack: int = 1) -> None:
        """Do what is due. With more `slack`, that many times as much may be left waiting."""
        self._build(partial(_due, slack))

    def force(self) -> None:
        """Index every photo now, however few. From then on the library searches by its index."""
        self._build(lambda now, rows: _named(now.end, rows) if now.end < rows else None, -1)

    def add_full_segments(self, size: int) -> None:
        self._build(
            lambda now, rows: _named(now.end, now.end + size) if now.end + size <= rows else None
        )

    @property
    def is_ahead(self) -> bool:
        return bool(self._ahead)

    def code_ahead(self, start: int, to_come: int) -> None:
        """Code the photos so far of a segment that an import has yet to fill."""
        packed = self._vectors()[start:]
        if start not in self._ahead:
            self._ahead = {start: Quantiser(packed, to_come, self._advance)}
        self._ahead[start].catch_up(packed)

    def damage(self) -> list[str]:
        """A phrase for each file that is missing, cut short or garbled. Reads the whole index."""
        if not (suspects := [name for name in self._names() if not is_intact(self._folder / name)]):
            return []
        named = self._names()  # a writer may have replaced some meanwhile
        return [f"{FOLDER}/{name} is missing or garbled" for name in suspects if name in named]

    def tidy(self) -> int:
        """Delete temporary files and the files that no segment names, and say how many."""
        if not self._folder.is_dir():
            return 0
        with self._lock() as acquired:
            return self._delete_unnamed() if acquired else 0

    def repair(self) -> None:
        """Write missing files again under their old names. The database is only read."""
        try:
            with self._lock() as acquired:
                if acquired and (lost := self._state()[0].lost):
                    _log.warning("Indexing %s photos again.", f"{sum(map(len, lost)):,}")
                    for segment in lost:
                        self._write(segment)
        except TagkinError as error:
            _log.warning("%s Searching without it is slow.", error)

    def _state(self) -> tuple[Contents, int]:
        with self._store.reading() as reader:
            return read_contents(reader, self._store.folder), reader.meta("rows", 0)

    def _vectors(self) -> Packed:
        with self._store.reading() as reader:
            return reader.packed_vectors(in_order=True)

    def _names(self) -> list[str]:
        with self._store.reading() as reader:
            return [name for one in read_segments(reader) for name in (one.codes, one.words)]

    def _build(self, plan: Callable[[Contents, int], Segment | None], timeout: float = 0) -> None:
        with self._lock(timeout) as acquired:
            while acquired:
                contents, rows = self._state()
                if (segment := plan(contents, rows)) is None:
                    return
                self._commit(segment, contents.segments)
                self._delete_unnamed()

    def _commit(self, segment: Segment, planned_on: list[Segment]) -> None:
        """Write a segment and record it, unless `forget_index` is called meanwhile."""
        with self._store.writing() as transaction:
            if read_segments(transaction) != planned_on:
                return
            start_noting_edits(transaction)
            generation = transaction.meta("generation", 0)
        self._write(segment)
        with self._store.writing() as transaction:
            if transaction.meta("segments") is not None:
                put_segment(transaction, segment, generation)

    def _delete_unnamed(self) -> int:
        in_use, deleted = {*self._names()}, 0
        for file in self._folder.iterdir():
            if file.suffix in (".codes", ".words", ".part") and file.name not in in_use:
                with suppress(OSError):  # Windows keeps a mapped file; a later step gets it
                    file.unlink()
                    deleted += 1
        return deleted

    def _write(self, segment: Segment) -> None:
        store = self._store
        codes, words = self._folder / segment.codes, self._folder / segment.words
        if map_arrays(codes) is None:
            packed = self._vectors()[segment.start : segment.end]
            quantiser = self._ahead.pop(segment.start, None)
            if not (quantiser and quantiser.suits(packed)):
                quantiser = Quantiser(packed, 0, self._advance)
            quantiser.catch_up(packed)
            write_arrays(codes, quantiser.arrays(segment.start))
        if map_arrays(words) is None:
            with store.reading() as reader:
                photos, voters = reader.keyword_counts(), reader.meta("voters", 0)
            inverted = invert(read_carried(store, segment.ids, len(photos)), photos, voters)
            write_arrays(words, {**inverted, "states": read_states(store, segment.ids)})

    @contextmanager
    def _lock(self, timeout: float = 0) -> Iterator[bool]:
        """Gives False if another program is building."""
        from filelock import FileLock, Timeout

        with self._store.explained("index"):
            self._folder.mkdir(exist_ok=True)
            lock = FileLock(self._folder / "lock")
            with suppress(Timeout):
                lock.acquire(timeout)
            try:
                yield lock.is_locked
            finally:
                lock.release()


def _due(slack: int, contents: Contents, rows: int) -> Segment | None:
    """The segment to write next, with the name of any file that can stay."""
    if contents.lost:
        return replace(contents.lost[0], words=_name("words"))
    start = contents.end
    if rows - start > (MOST_IN_TAIL * slack if contents.segments else MOST_UNINDEXED):
        # Only a change that is large itself pays for quantising small segments again.
        for last in reversed(contents.segments if slack == 1 else []):
            if len(last) >= FULL_SEGMENT or len(last) > 2 * (rows - start):
                break
            start = last.start
        return _named(start, rows)
    edits = np.diff(np.searchsorted(contents.edited, [0, *(s.end for s in contents.segments)]))
    if edits.sum() > MOST_EDITS * slack:
        return replace(contents.segments[int(edits.argmax())], words=_name("words"))
    return None


def _named(start: int, end: int) -> Segment:
    return Segment(start, min(end, start + LARGEST_SEGMENT), _name("codes"), _name("words"))


def _name(kind: str) -> str:
    return f"{uuid.uuid4().hex}.{kind}"
