"""Changing a library's encoder. Until the last step, the library is as it was and can be used."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, tee
from operator import attrgetter

import numpy as np

from tagkin.encoders import Encoder
from tagkin.errors import TagkinError
from tagkin.ingest.identify import Identifier
from tagkin.ingest.scan import Scanner, ScanResult
from tagkin.maintenance.report import JobReport
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure, Record
from tagkin.store import Reader, Store, StoredPhoto
from tagkin.store.index.building import Builder
from tagkin.store.index.segments import forget_index
from tagkin.store.repair.staging import Staging, finish_switch
from tagkin.workspace.encoder import GivenVectors, encoder_for, record_of
from tagkin.workspace.purge import purge_derived
from tagkin.workspace.refresh import refresh
from tagkin.workspace.workspace import Workspace

SYNC_SECONDS = 2.0  # the most work that a crash can lose
_FEW = 100  # photos that may be left to encode while other writers wait
_IN_USE = "Another program has the old vectors open. Close it, and run this again."

_log = logging.getLogger("tagkin")


@dataclass
class ReencodeReport(JobReport):
    encoded: int = 0  # in this run
    switched: bool = False  # whether the library now has the new encoder


def reencode(
    workspace: Workspace, encoder: str, anyway: bool, progress: OnProgress
) -> ReencodeReport:
    """Encode every photo with another model, then switch to it. Run again, it carries on.

    If some photos' files cannot be read there is no switch, unless it is wanted `anyway`. They
    then keep their keywords, and get a vector once `add` or `check` finds their files.
    """
    from filelock import FileLock, Timeout

    workspace.require_stored()
    new = encoder_for(None, encoder) if encoder else None
    if new is None or isinstance(new, GivenVectors):
        raise TagkinError("Name a model to encode with: siglip2, classic, a hub id or a folder.")
    report = ReencodeReport()
    with workspace.store.explained("re-encode"):
        try:
            lock = FileLock(workspace.path / "reencode.lock", timeout=0).acquire()
        except Timeout:
            raise TagkinError("Another program is re-encoding this library.") from None
        with lock:
            if not finish_switch(workspace.store):
                raise TagkinError(_IN_USE)
            staging = Staging(workspace.store, record_of(new))
            staging.drop_others()
            same = new.identity == workspace.encoder.identity
            report.switched = same or _ReencodeJob(workspace, new, staging, report).run(
                anyway, progress
            )
            if not report.switched:
                return report
            workspace.reopen(encoder)
            if not finish_switch(workspace.store):
                _log.warning(_IN_USE)
    with workspace.writing():  # records the encoder's name, since a model's folder may have moved
        pass
    Builder(workspace.store).tidy()
    refresh(workspace, progress)
    return report


def scan_again(
    workspace: Workspace, encoder: Encoder, photos: Iterable[StoredPhoto]
) -> Iterator[list[tuple[StoredPhoto, ScanResult | Failure]]]:
    """Encode these photos from their files, and yield a few seconds' work at a time."""
    photos, ahead = tee(photos)
    identifier = Identifier(workspace)
    records = (Record(identifier.file_of(photo), photo.file) for photo in ahead)
    scans = Scanner(Store(workspace.path / "none"), encoder).scan_all(records)  # it knows no photo
    batch, due = [], time.monotonic() + SYNC_SECONDS
    try:
        for pair in zip(photos, scans, strict=True):
            batch.append(pair)
            if time.monotonic() > due or len(batch) == 5000:
                yield batch
                batch, due = [], time.monotonic() + SYNC_SECONDS
        yield batch
    finally:
        scans.close()


class _ReencodeJob:
    def __init__(
        self, workspace: Workspace, encoder: Encoder, staging: Staging, report: ReencodeReport
    ) -> None:
        self._workspace, self._encoder = workspace, encoder
        self._staging, self._report = staging, report
        self._tried = -1  # ids only grow, so whatever is added or edited meanwhile comes after it
        self._earlier = 0  # photos that an earlier run has done

    def run(self, anyway: bool, progress: OnProgress) -> bool:
        workspace = self._workspace
        self._encoder.load()
        while self._catch_up(progress) > _FEW:
            pass
        with workspace.store.locked():
            self._catch_up(progress)
            if self._report.failed and not anyway:
                return False
            with workspace.store.writing() as transaction:
                self._staging.switch(transaction)
                forget_index(transaction)
                purge_derived(workspace, transaction)
        return True

    def _catch_up(self, progress: OnProgress) -> int:
        """Returns how many photos it encoded."""
        workspace, report, before = self._workspace, self._report, self._report.encoded
        total = workspace.store.meta("photos", 0)
        for batch in scan_again(workspace, self._encoder, self._waiting()):
            encoded = [(photo, scan) for photo, scan in batch if isinstance(scan, ScanResult)]
            if encoded:
                ids = np.array([photo.id for photo, _ in encoded])
                vectors = np.array([scan.vector for _, scan in encoded])
                self._staging.put(ids, vectors, [scan.pixel_digest or b"" for _, scan in encoded])
            for photo, scan in batch:
                if isinstance(scan, Failure):
                    report.fail(photo.file, scan.cause)
            report.encoded += len(encoded)
            left = max(total - self._earlier - report.failed, report.encoded)
            progress(Progress("photos", report.encoded, left))
        return report.encoded - before

    def _waiting(self) -> Iterator[StoredPhoto]:
        store = self._workspace.store
        for photos in store.pages(Reader.photos_after, attrgetter("id"), self._tried):
            with store.reading() as reader:
                done = self._staging.has(reader, np.array([p.id for p in photos], np.int64))
            self._tried, self._earlier = photos[-1].id, self._earlier + int(done.sum())
            yield from compress(photos, ~done)
