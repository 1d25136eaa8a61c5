"""Finding damage, and repairing what can be worked out again or read from the photos."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from tagkin.arrayfiles import load_arrays
from tagkin.atomic_write import TEMPORARY_FILES
from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.maintenance.reencode import scan_again
from tagkin.maintenance.report import JobReport
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure
from tagkin.review.draft_store import REVIEWS, drop_garbled_drafts
from tagkin.store import Damaged, Reader, StoredPhoto, Transaction
from tagkin.store.damage import RESTORE
from tagkin.store.index.building import Builder
from tagkin.store.index.segments import forget_index
from tagkin.store.repair.consistency import ConsistencyCheck
from tagkin.store.repair.salvage import is_whole, lost_keys, salvage
from tagkin.store.repair.staging import finish_switch
from tagkin.store.store import DATABASE, REFRESHED, VECTORS
from tagkin.store.vectors import are_sound, read_rows, row_type
from tagkin.workspace.encoder import GivenVectors, record_of
from tagkin.workspace.purge import NETWORKS, purge_derived
from tagkin.workspace.refresh import refresh
from tagkin.workspace.settings import Settings, settings_from
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.undo_log import UNDO_LOG, drop_garbled_entries

_ADD_AGAIN = "add it again from its folder, its manifest or a dump"
_ABANDONED = 3600  # seconds after which nobody is still writing a temporary file

_SETTINGS_LOST = "lost, with any blocked words; originals is now never. See `tagkin settings`"


@dataclass
class CheckReport(JobReport):
    """The failures are what could not be repaired."""

    photos: int = 0
    found: list[str] = field(default_factory=list)  # each kind of damage
    encoded: int = 0  # photos whose vectors were made again
    tidied: int = 0  # files left by a job that was cut short, which are no damage


def check(workspace: Workspace, progress: OnProgress) -> CheckReport:
    """Look for damage, and repair it. Other writers wait meanwhile, and readers go on."""
    report = CheckReport()
    with workspace.store.explained("check"):
        _check_database(workspace, report, progress)
        workspace.require_stored()
        _check_other_files(workspace, report, progress)
        finish_switch(workspace.store)
        checked, indexed = _check_records(workspace, report, progress)
        for photo in _photos(workspace, checked.harmed):
            report.fail(photo.file, f"a keyword or another field is lost or altered; {_ADD_AGAIN}")
        if checked.without_vector:
            _encode_again(workspace, checked.without_vector, report, progress)
        if report.encoded or indexed or workspace.store.meta(REFRESHED) is None:
            refresh(workspace, progress)
        if indexed:  # a refresh leaves a small library without an index
            Builder(workspace.store).force()
        report.tidied += Builder(workspace.store).tidy()
    return report


def _check_records(
    workspace: Workspace, report: CheckReport, progress: OnProgress
) -> tuple[ConsistencyCheck, bool]:
    """Check and repair the rows. Returns the findings, and whether an index was discarded."""
    store = workspace.store
    try:
        index_damage = Builder(store).damage()
    except Damaged as error:
        index_damage = [error.cause]
    with store.locked() as writer:
        # Not `writing`, which counts as a change even if nothing is changed.
        repairs = Transaction(writer.database, writer.vector_file, writer.codec)
        checked = ConsistencyCheck(repairs, workspace.encoder.dimensions)
        if (recorded := writer.encoder()) and recorded.dimensions != workspace.encoder.dimensions:
            checked.found["wrong counts and sums"] += 1  # `writing` records it anew
        checked.run(lambda done: progress(Progress("photos checked", done, None)))
        report.photos = checked.photos
        report.found += [*(f"{kind}: {n:,}" for kind, n in checked.found.items()), *index_damage]
        if "settings" in checked.lost_meta or not _are_settings(writer.meta("settings", {})):
            report.found.append("the settings are unreadable")
            report.fail("the settings", _SETTINGS_LOST)
            repairs.put_meta("settings", asdict(Settings(originals="never")))
        if not (checked.found or index_damage):
            return checked, False
        with workspace.writing() as transaction:
            indexed = bool(transaction.meta("segments")) or "segments" in checked.lost_meta
            forget_index(transaction)
            if checked.found:
                purge_derived(workspace, transaction)
    return checked, indexed


def _are_settings(stored: object) -> bool:
    with suppress(TagkinError):
        return bool(settings_from(stored))
    return False


def _photos(workspace: Workspace, ids: Iterable[int]) -> Iterator[StoredPhoto]:
    for batch in in_batches(ids):
        yield from workspace.store.photos_by_id(batch).values()


def _encode_again(
    workspace: Workspace, ids: Sequence[int], report: CheckReport, progress: OnProgress
) -> None:
    photos, total = _photos(workspace, ids), len(ids)
    report.found.append(f"photos without a vector: {total:,}")
    if isinstance(workspace.encoder, GivenVectors):
        for photo in photos:
            report.fail(photo.file, "its vector is lost; add its manifest or a dump again")
        return
    done = 0
    for batch in scan_again(workspace, workspace.encoder, photos):
        for photo, scan in batch:
            if isinstance(scan, Failure):
                report.fail(photo.file, f"it keeps its keywords, but has no vector: {scan.cause}")
        if encoded := {photo.id: scan for photo, scan in batch if not isinstance(scan, Failure)}:
            with workspace.writing() as transaction:
                for photo in transaction.photos_by_id([*encoded]).values():  # as they are by now
                    scan = encoded[photo.id]
                    transaction.put(replace(photo, pixel_digest=scan.pixel_digest), scan.vector)
                    report.encoded += 1
        progress(Progress("photos", done := done + len(batch), total))


def _check_database(workspace: Workspace, report: CheckReport, progress: OnProgress) -> None:
    file = workspace.path / DATABASE
    try:
        with workspace.store.reading() as reader:
            nameless = reader.meta("rows", 0) and not reader.encoder()
        if not workspace.store.exists() or (not nameless and _is_whole(file, progress)):
            return
    except Damaged:
        if not (file.exists() and file.stat().st_size):
            raise
    workspace.close()
    kept = salvage(file, partial(_review_salvaged, workspace, report))
    report.found.append(f"{DATABASE} is damaged; it is kept as {kept.name}")
    workspace.reopen(workspace.asked_encoder)


def _check_other_files(workspace: Workspace, report: CheckReport, progress: OnProgress) -> None:
    folder = workspace.path
    for file in (folder / name for name in (UNDO_LOG, REVIEWS, "snippets.sqlite")):
        if file.exists() and not _is_whole(file, progress):
            report.found.append(f"{file.name} is damaged; it is kept as {salvage(file).name}")
            report.fail(str(file), "what could be read is saved, but some of it may be lost")
    for name, drop in (UNDO_LOG, drop_garbled_entries), (REVIEWS, drop_garbled_drafts):
        if (folder / name).exists() and (dropped := drop(folder)):
            report.found.append(f"unreadable entries of {name}: {dropped:,}")
            report.fail(str(folder / name), "its unreadable entries are lost")
    for file in folder.glob(NETWORKS):
        if load_arrays(file) is None:
            report.found.append(f"{file.name} is unreadable; it is made again when it is needed")
            file.unlink()
    for temporary in (
        *folder.glob(f"{NETWORKS}.{TEMPORARY_FILES}"),
        *folder.glob(f"*.sqlite.{TEMPORARY_FILES}"),
    ):
        with suppress(OSError):
            if temporary.stat().st_mtime < time.time() - _ABANDONED:
                temporary.unlink()
                report.tidied += 1


def _is_whole(file: Path, progress: OnProgress) -> bool:
    steps = count()
    return is_whole(file, lambda: progress(Progress("checks", next(steps), None)))


def _review_salvaged(workspace: Workspace, report: CheckReport, new: sqlite3.Connection) -> None:
    """Name what the salvaged copy lacks. It is of no use without the encoder's name."""
    file, vectors = workspace.path / DATABASE, workspace.path / VECTORS
    copy = Transaction(new, vectors, Reader(new, vectors).codec)
    encoder = stated = None
    with suppress(Damaged):
        encoder, stated = copy.encoder(), copy.meta("photos")
    if not (encoder or workspace.asked_encoder):
        raise TagkinError(
            f"{file} has lost the name of its encoder, and was left alone. {RESTORE} "
            "To save what is left of it, give that name with --encoder."
        )
    lost_meta = {*lost_keys(new, "facts", "name")}
    if "settings" in lost_meta or not (encoder or lost_meta or _has_settings(new)):
        copy.put_meta("settings", None)  # which is then reported as lost
    if not encoder:
        _require_fit(workspace, copy)
        copy.put_meta("encoder", asdict(record_of(workspace.encoder)))
    forget_index(copy)
    purge_derived(workspace, copy)
    for name in lost_keys(new, "photos", "file"):
        report.fail(name, f"its record is lost; {_ADD_AGAIN}")
    (held,) = new.execute("SELECT count(*) FROM main.photos").fetchone()
    if not isinstance(stated, int):
        report.fail(str(file), "photos may be lost; add a dump or their folders again")
    elif (unnamed := stated - held - report.failed) > 0:
        report.fail(str(file), f"{unnamed:,} photos are lost; add a dump or their folders again")


def _require_fit(workspace: Workspace, copy: Reader) -> None:
    """Refuse an encoder of another dimension, with which every vector would be erased as bad."""
    first = copy.database.execute("SELECT id FROM main.photos ORDER BY id LIMIT 1000")
    ids = np.array([photo_id for (photo_id,) in first], np.int64)
    rows = read_rows(copy.vector_file, row_type(workspace.encoder.dimensions), ids)
    if rows["codes"].any() and not are_sound(rows).any():
        raise TagkinError(
            f"{workspace.encoder.name} did not make {copy.vector_file}, so the library was left "
            "alone. Name its encoder, or move that file away to have every photo encoded again."
        )


def _has_settings(new: sqlite3.Connection) -> bool:
    return bool(new.execute("SELECT 1 FROM main.facts WHERE name = 'settings'").fetchone())
