"""Bringing the library up to date with what its sources offer."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from tagkin.errors import PhotoError
from tagkin.library.batches import in_batches
from tagkin.library.collector import collector_paused
from tagkin.library.derived.settling import INDEXED
from tagkin.library.intake.drives import Drives, is_respelt
from tagkin.library.intake.looking import Look
from tagkin.library.intake.merging import BLANK, newly_listed, with_file, with_listing
from tagkin.library.intake.streams import Stream
from tagkin.library.progress import Progress, Report
from tagkin.records import Failure, Floats
from tagkin.store import UNREAD, StoredPhoto, Transaction
from tagkin.store.index.background import Indexer
from tagkin.store.vectors import as_stored

if TYPE_CHECKING:
    from tagkin.library.library import Library

_COMMIT_SECONDS = 2.0  # the most work that a crash can lose
_COMMIT_PHOTOS = 50_000
_COMMIT_NUMBERS = 40_000_000  # in the vectors that wait; each commit rewrites most terms' counts


@dataclass
class AddReport:
    added: int = 0
    updated: int = 0
    renamed: int = 0
    unchanged: int = 0
    encoded: int = 0  # of the added and updated photos, those that went through the model
    keyword_lists: int = 0
    failures: list[Failure] = field(default_factory=list)


class Adding:
    """One run of `add`. It commits as it goes, so a run that is cut short can be run again."""

    def __init__(self, library: Library, progress: Report) -> None:
        self.report = AddReport()
        self._library = library
        self._progress = progress
        self._done = self._skipped = 0
        self._listed = bytearray()  # by photo id: whether this run has had a listing for it
        with library.store.reading() as reader:
            self._drives = Drives(reader.drives())

    def add_photos(self, stream: Stream, ray: str | None = None) -> None:
        looks = self._library.looker.look_at_all(stream.records(), ray)
        with Indexer(self._library.store) as indexer, closing(looks):
            while self._add_batch(looks, stream):
                # What is left near the end is indexed sooner with all the cores.
                if self._done and (left := self._left(stream)) > _COMMIT_PHOTOS:
                    indexer.keep_up(left, slow=self.report.encoded > 0)
            indexer.finish(lambda done: self._progress(Progress(INDEXED, done, None)))

    def add_keyword_lists(self, source: str, lists: Iterable[tuple[str, ...]]) -> None:
        for some in in_batches(enumerate(lists), _COMMIT_PHOTOS):
            with self._library.writing() as transaction:
                for number, words in some:
                    self.report.keyword_lists += transaction.put_keyword_list(source, number, words)

    def _left(self, stream: Stream) -> float:
        return (stream.total or inf) - self._done - self._skipped

    @collector_paused()
    def _add_batch(self, looks: Iterator[Look | Failure], stream: Stream) -> bool:
        """Whether there may be more."""
        pending = []
        most = min(_COMMIT_NUMBERS // self._library.encoder.dimensions, _COMMIT_PHOTOS)
        due = time.monotonic() + _COMMIT_SECONDS
        try:
            for look in looks:
                if isinstance(look, Failure):
                    self.report.failures.append(look)
                elif look.vector is None and look.record.listed is None and not _was_read(look):
                    self.report.unchanged += 1
                else:
                    pending.append(look)
                # Photos that cost nothing are left out, to keep the rate and time left true.
                if isinstance(look, Failure) or look.vector is None:
                    self._skipped += 1
                else:
                    self._done += 1
                    total = stream.total and max(stream.total - self._skipped, self._done)
                    self._progress(Progress("photos", self._done, total))
                if len(pending) >= most or time.monotonic() > due:
                    return True
            return False
        finally:
            self._commit(pending)

    def _commit(self, looks: list[Look]) -> None:
        if not looks:
            return
        with self._library.writing() as transaction:
            stored = transaction.photos([look.record.file for look in looks])
            met = set()
            for look in looks:
                file = look.record.file
                old = (transaction.photos([file]) if file in met else stored).get(file)
                met.add(file)
                try:
                    self._store(transaction, look, old or self._moved(transaction, look))
                except PhotoError as error:
                    self.report.failures.append(Failure(look.record.name, str(error)))
            folders = {os.path.dirname(look.record.file) for look in looks if look.record.stamp}
            transaction.put_drives({*map(self._drives.mount_of, folders)})

    def _store(self, transaction: Transaction, look: Look, old: StoredPhoto | None) -> None:
        record, report = look.record, self.report
        if old is None and look.vector is None:
            raise PhotoError("it was removed from the library meanwhile")
        photo = self._merged(look, old)
        vector = _new_vector(transaction, look, old)
        if vector is not None and photo.pixels != look.pixels:
            photo = replace(photo, pixels=look.pixels)

        photo_id = photo.id
        if vector is None and photo == old:
            report.unchanged += 1
        else:
            photo_id = transaction.put(photo, vector)
            if old is None:
                report.added += 1
            elif old.file == photo.file:
                report.updated += 1
            else:
                report.renamed += 1
        report.encoded += look.encoded
        if look.damage:
            report.failures.append(
                Failure(record.name, f"kept without its metadata: {look.damage}")
            )
        if record.listed is not None:
            if photo_id >= len(self._listed):
                self._listed.extend(bytes(photo_id + _COMMIT_PHOTOS - len(self._listed)))
            self._listed[photo_id] = True

    def _merged(self, look: Look, old: StoredPhoto | None) -> StoredPhoto:
        record, was_read = look.record, _was_read(look)
        if record.listed is not None and not (old or was_read):
            return newly_listed(record.file, record.listed, look.pixels)
        photo = replace(old, file=record.file) if old else StoredPhoto(record.file, BLANK)
        if was_read:
            stamp = UNREAD if look.damage and record.stamp else record.stamp
            photo = replace(photo, stamp=stamp, size=look.size)
        if look.metadata is not None:
            photo = with_file(photo, look.metadata)
        if record.listed is not None:
            again = 0 <= photo.id < len(self._listed) and bool(self._listed[photo.id])
            photo = with_listing(photo, record.listed, again=again)
        return photo

    def _moved(self, transaction: Transaction, look: Look) -> StoredPhoto | None:
        """The photo with these pixels whose file has gone: it is this one, under its old name."""
        if not (look.pixels and look.record.stamp):
            return None
        for photo in transaction.photos_with_pixels(look.pixels):
            if self._drives.is_deleted(photo) or is_respelt(photo.file, look.record.file):
                return photo
        return None


def _was_read(look: Look) -> bool:
    return look.metadata is not None or look.damage is not None


def _new_vector(transaction: Transaction, look: Look, old: StoredPhoto | None) -> Floats | None:
    """The look's vector, unless the photo has it already."""
    if old is None or look.vector is None:
        return look.vector
    if look.pixels:
        same = look.pixels == old.pixels
    else:
        same = np.array_equal(as_stored(look.vector), transaction.vector(old.id))
    return None if same else look.vector
