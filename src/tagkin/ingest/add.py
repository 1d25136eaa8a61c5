"""Bringing the library up to date with what its sources offer."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path

import numpy as np

from tagkin.batches import in_batches
from tagkin.errors import PhotoError
from tagkin.gc_pause import gc_paused
from tagkin.ingest.drives import Drives
from tagkin.ingest.identify import (
    Identifier,
    PictureSignature,
    copies_of,
    following,
    is_set_aside,
    make_room,
)
from tagkin.ingest.merge import BLANK, joined, newly_listed, with_file, with_listing
from tagkin.ingest.scan import Scanner, ScanResult
from tagkin.ingest.stale_rows import STALE, StaleRows, says_nothing_new
from tagkin.ingest.streams import Stream
from tagkin.metadata import read_metadata
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure, Floats, Record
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
        self._listed = bytearray()  # by stable id: whether this run has listed its keywords
        self._identifier = Identifier(workspace)
        self._stale = StaleRows(self._identifier)
        self._doubted: list[Record] = []  # rows that may be about the photo that had their name
        self._set_aside: list[int] = []  # photos whose names other pictures have taken
        with workspace.store.reading() as reader:
            self._drives = Drives(reader.drives())

    def run(self, stream: Stream, ray: str | None = None) -> AddReport:
        """Store what `stream` offers, encoding here or on the Ray cluster at `ray`."""
        for name, lists in stream.take_keyword_lists().items():
            self._add_keyword_lists(name, lists.lists())
        self._add_photos(stream, ray)
        self._settle_doubted()
        self.report.skipped = stream.skipped()
        self._drop_replaced()
        refresh(self._workspace, self._progress)
        return self.report

    def _add_photos(self, stream: Stream, ray: str | None) -> None:
        scanner = Scanner(self._workspace.store, self._workspace.encoder)
        scans = scanner.scan_all(stream.records(self._progress), ray)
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

    @gc_paused()
    def _add_batch(self, scans: Iterator[ScanResult | Failure], stream: Stream) -> bool:
        """Store one commit's worth of scans, and return whether there may be more."""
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
            for scan, named in zip(scans, olds, strict=True):
                try:
                    self._store(transaction, scan, named)
                except PhotoError as error:
                    self.report.failures.append(Failure(scan.record.name, str(error)))
            folders = {os.path.dirname(scan.record.file) for scan in scans if scan.record.stamp}
            transaction.put_drives({*map(self._drives.mount_of, folders)})

    def _store(self, transaction: Transaction, scan: ScanResult, named: StoredPhoto | None) -> None:
        """`named` is the record under the file's name, which may be another picture's."""
        record, report, old = scan.record, self.report, named
        if record.stamp and scan.fingerprint and not scan.catching_up:
            seen = PictureSignature(scan.fingerprint, scan.pixel_digest, scan.vector)
            old = self._identifier.match(transaction, record.file, seen, named)
        if old is None and scan.vector is None:
            gone = "it was removed from the library meanwhile" if record.stamp else "no such file"
            raise PhotoError(gone)
        if record.stamp and record.listed and self._stale.is_stale(transaction, record, old, named):
            self._doubted.append(record)
            scan = replace(scan, record=(record := replace(record, listed=None)))
        photo = self._merged(scan, old)
        vector = _new_vector(transaction, scan, old)
        if vector is not None and photo.pixel_digest != scan.pixel_digest:
            photo = replace(photo, pixel_digest=scan.pixel_digest)

        stable_id = photo.stable_id
        if vector is None and photo == old:
            report.unchanged += 1
        else:
            if named and make_room(transaction, named, old):
                self._stale.note(named)
                self._set_aside.append(named.id)
            if old and old.file != photo.file:
                transaction.rename(old.file, photo.file)  # so that `previous` knows
                self._stale.note(old)
                report.renamed += 1
            elif named is None:
                report.added += 1
            elif scan.catching_up and record.listed is None:
                report.unchanged += 1
            else:
                report.updated += 1
            photo_id = transaction.put(photo, vector)
            stable_id = stable_id if old else photo_id
        report.encoded += scan.encoded
        if scan.damage:
            report.failures.append(
                Failure(record.name, f"kept without its metadata: {scan.damage}")
            )
        if record.listed is not None and "keywords" in record.covers:
            if stable_id >= len(self._listed):
                self._listed.extend(bytes(stable_id + COMMIT_PHOTOS - len(self._listed)))
            self._listed[stable_id] = True

    def _merged(self, scan: ScanResult, old: StoredPhoto | None) -> StoredPhoto:
        record, was_read = scan.record, _was_read(scan)
        if record.listed is not None and not (old or was_read):
            return newly_listed(record.file, record.listed, scan.pixel_digest)
        photo = following(old, record.file) if old else StoredPhoto(record.file, BLANK)
        if was_read:
            stamp = UNREAD if scan.damage and record.stamp else record.stamp
            known, read = photo.fingerprint, scan.fingerprint
            if read and (read.sketch or not known or known.digest != read.digest):
                known = read
            photo = replace(photo, stamp=stamp, size=scan.size, fingerprint=known)
        if scan.metadata is not None:
            photo = with_file(photo, scan.metadata)
        if record.listed is not None:
            again = 0 <= photo.stable_id < len(self._listed) and bool(self._listed[photo.stable_id])
            listed, photo = photo.listed, with_listing(photo, record, again=again)
            if record.stamp and {*listed} - {*photo.listed}:  # the file's own text counts again
                with suppress(PhotoError):
                    photo = with_file(photo, scan.metadata or read_metadata(Path(record.file)))
        return photo

    def _settle_doubted(self) -> None:
        """A row is sound if a later one has listed the name's earlier photo under its new name."""
        doubted: list[Record] = []
        while len(doubted) != len(self._doubted):
            doubted, self._doubted = self._doubted[::-1], []
            counted, self.report = self.report, AddReport(failures=self.report.failures)
            self._commit([ScanResult(row) for row in doubted])
            self.report = counted
        for row in self._doubted:
            with self._workspace.store.reading() as reader:
                photo = reader.photo(row.file)
            if photo and not says_nothing_new(row, photo):
                self.report.failures.append(Failure(row.name, STALE))

    def _drop_replaced(self) -> None:
        """Of the photos that have not turned up again, keep those that alone have some words,
        and those that have only changed names with a file that this job was not given."""
        file_of = Identifier(self._workspace).file_of
        for ids in in_batches(self._set_aside):
            with self._workspace.writing() as transaction:
                for photo in transaction.photos_by_id(ids).values():
                    is_lost = is_set_aside(photo.file) and is_set_aside(file_of(photo, transaction))
                    if is_lost and _hand_over(transaction, photo):
                        transaction.delete(photo.id)


def _hand_over(transaction: Transaction, photo: StoredPhoto) -> bool:
    """Give its ticks and listed words to a copy of it. False if it has some, and there is none."""
    own = with_file(photo, BLANK)
    if not any((own.metadata.keywords, own.rejected, own.listed, own.overruled, own.dismissed)):
        return True
    for copy in copies_of(transaction, PictureSignature(photo.fingerprint, photo.pixel_digest)):
        if os.path.exists(copy.file):
            transaction.put(joined(copy, own))
            return True
    return False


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
