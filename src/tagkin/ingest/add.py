"""Bringing the library up to date with what its sources offer."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from tagkin.batches import in_batches
from tagkin.collector import collector_paused
from tagkin.errors import PhotoError
from tagkin.ingest.drives import Drives, is_respelt
from tagkin.ingest.merge import BLANK, newly_listed, with_file, with_listing
from tagkin.ingest.scan import Scanner, ScanResult
from tagkin.ingest.streams import Stream
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure, Floats
from tagkin.store import UNREAD, StoredPhoto, Transaction
from tagkin.store.index.background import Indexer
from tagkin.store.vectors import as_stored
from tagkin.workspace.refresh import INDEXED, refresh
from tagkin.workspace.workspace import Workspace

_COMMIT_SECONDS = 2.0  # the most work that a crash can lose
COMMIT_PHOTOS = 50_000
_COMMIT_NUMBERS = 40_000_000  # in the vectors that wait; each commit rewrites most keywords' counts


@dataclass
class AddReport:
    """How many photos `add` found in each state, and those that failed."""

    added: int = 0
    updated: int = 0
    renamed: int = 0
    unchanged: int = 0
    encoded: int = 0  # of the added and updated photos, those that went through the model
    keyword_lists: int = 0
    skipped: int = 0  # files in the folders that are not photos, or are hidden
    failures: list[Failure] = field(default_factory=list)


class AddJob:
    """One run of `add`. It commits as it goes, so a run that is cut short can be run again."""

    def __init__(self, workspace: Workspace, progress: OnProgress) -> None:
        self.report = AddReport()
        self._workspace = workspace
        self._progress = progress
        self._done = self._skipped = 0
        self._listed = bytearray()  # by photo id: whether this run has had a listing for it
        with workspace.store.reading() as reader:
            self._drives = Drives(reader.drives())

    def run(self, stream: Stream, ray: str | None = None) -> AddReport:
        """Store what `stream` offers, encoding here or on the Ray cluster at `ray`."""
        for name, lists in stream.take_keyword_lists().items():
            self._add_keyword_lists(name, lists.lists())
        self._add_photos(stream, ray)
        self.report.skipped = stream.skipped()
        refresh(self._workspace, self._progress)
        return self.report

    def _add_photos(self, stream: Stream, ray: str | None) -> None:
        scans = Scanner(self._workspace.store, self._workspace.encoder).scan_all(
            stream.records(), ray
        )
        with Indexer(self._workspace.store) as indexer, closing(scans):
            while self._add_batch(scans, stream):
                # What is left near the end is indexed sooner with all the cores.
                if self._done and (left := self._left(stream)) > COMMIT_PHOTOS:
                    indexer.keep_up(left, slow=self.report.encoded > 0)
            indexer.finish(lambda done: self._progress(Progress(INDEXED, done, None)))

    def _add_keyword_lists(self, source: str, lists: Iterable[tuple[str, ...]]) -> None:
        for some in in_batches(enumerate(lists), COMMIT_PHOTOS):
            with self._workspace.writing() as transaction:
                for number, words in some:
                    self.report.keyword_lists += transaction.put_keyword_list(source, number, words)

    def _left(self, stream: Stream) -> float:
        return (stream.total or inf) - self._done - self._skipped

    @collector_paused()
    def _add_batch(self, scans: Iterator[ScanResult | Failure], stream: Stream) -> bool:
        """Whether there may be more."""
        pending = []
        most = min(_COMMIT_NUMBERS // self._workspace.encoder.dimensions, COMMIT_PHOTOS)
        due = time.monotonic() + _COMMIT_SECONDS
        try:
            for scan in scans:
                if isinstance(scan, Failure):
                    self.report.failures.append(scan)
                elif scan.vector is None and scan.record.listed is None and not _was_read(scan):
                    self.report.unchanged += 1
                else:
                    pending.append(scan)
                # Photos that cost nothing are left out, to keep the rate and time left true.
                if isinstance(scan, Failure) or scan.vector is None:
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

    def _commit(self, scans: list[ScanResult]) -> None:
        if not scans:
            return
        with self._workspace.writing() as transaction:
            olds = transaction.previous([scan.record.file for scan in scans])
            for scan, old in zip(scans, olds, strict=True):
                try:
                    self._store(transaction, scan, old or self._moved(transaction, scan))
                except PhotoError as error:
                    self.report.failures.append(Failure(scan.record.name, str(error)))
            folders = {os.path.dirname(scan.record.file) for scan in scans if scan.record.stamp}
            transaction.put_drives({*map(self._drives.mount_of, folders)})

    def _store(self, transaction: Transaction, scan: ScanResult, old: StoredPhoto | None) -> None:
        record, report = scan.record, self.report
        if old is None and scan.vector is None:
            raise PhotoError("it was removed from the library meanwhile")
        photo = self._merged(scan, old)
        vector = _new_vector(transaction, scan, old)
        if vector is not None and photo.pixel_digest != scan.pixel_digest:
            photo = replace(photo, pixel_digest=scan.pixel_digest)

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
        report.encoded += scan.encoded
        if scan.damage:
            report.failures.append(
                Failure(record.name, f"kept without its metadata: {scan.damage}")
            )
        if record.listed is not None:
            if photo_id >= len(self._listed):
                self._listed.extend(bytes(photo_id + COMMIT_PHOTOS - len(self._listed)))
            self._listed[photo_id] = True

    def _merged(self, scan: ScanResult, old: StoredPhoto | None) -> StoredPhoto:
        record, was_read = scan.record, _was_read(scan)
        if record.listed is not None and not (old or was_read):
            return newly_listed(record.file, record.listed, scan.pixel_digest)
        photo = replace(old, file=record.file) if old else StoredPhoto(record.file, BLANK)
        if was_read:
            stamp = UNREAD if scan.damage and record.stamp else record.stamp
            photo = replace(photo, stamp=stamp, size=scan.size)
        if scan.metadata is not None:
            photo = with_file(photo, scan.metadata)
        if record.listed is not None:
            again = 0 <= photo.id < len(self._listed) and bool(self._listed[photo.id])
            photo = with_listing(photo, record.listed, again=again)
        return photo

    def _moved(self, transaction: Transaction, scan: ScanResult) -> StoredPhoto | None:
        """The photo with these pixels whose file has gone: it is this one, under its old name."""
        if not (scan.pixel_digest and scan.record.stamp):
            return None
        for photo in transaction.photos_with_digest(scan.pixel_digest):
            if self._drives.is_deleted(photo) or is_respelt(photo.file, scan.record.file):
                return photo
        return None


def _was_read(scan: ScanResult) -> bool:
    return scan.metadata is not None or scan.damage is not None


def _new_vector(
    transaction: Transaction, scan: ScanResult, old: StoredPhoto | None
) -> Floats | None:
    """The scan's vector, unless the photo has it already."""
    if old is None or scan.vector is None:
        return scan.vector
    if scan.pixel_digest:
        same = scan.pixel_digest == old.pixel_digest
    else:
        same = np.array_equal(as_stored(scan.vector), transaction.vector(old.id))
    return None if same else scan.vector
