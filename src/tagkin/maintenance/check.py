"""Finding damage, and repairing what can be worked out again or read from the photos."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.maintenance.check_files import (
    ADD_AGAIN,
    CheckReport,
    check_database,
    check_other_files,
)
from tagkin.maintenance.reencode import scan_again
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure
from tagkin.store import Damaged, StoredPhoto, Transaction
from tagkin.store.index.building import Builder
from tagkin.store.index.segments import forget_index
from tagkin.store.repair.audit import Audit
from tagkin.store.repair.staging import finish_switch
from tagkin.store.store import REFRESHED
from tagkin.workspace.encoder import GivenVectors
from tagkin.workspace.purge import purge_derived
from tagkin.workspace.refresh import refresh
from tagkin.workspace.settings import Settings, settings_from
from tagkin.workspace.workspace import Workspace

_SETTINGS_LOST = "lost, with any blocked words; originals is now never. See `tagkin settings`"


def check(workspace: Workspace, progress: OnProgress) -> CheckReport:
    """Look for damage, and repair it. Other writers wait meanwhile, and readers go on."""
    report = CheckReport()
    with workspace.store.explained("check"):
        check_database(workspace, report, progress)
        workspace.require_stored()
        check_other_files(workspace, report, progress)
        finish_switch(workspace.store)
        audit, indexed = _audit(workspace, report, progress)
        for photo in _photos(workspace, audit.harmed):
            report.fail(photo.file, f"a keyword or another field is lost or altered; {ADD_AGAIN}")
        if audit.without_vector:
            _encode_again(workspace, audit.without_vector, report, progress)
        if report.encoded or indexed or workspace.store.meta(REFRESHED) is None:
            refresh(workspace, progress)
        if indexed:  # a refresh leaves a small library without an index
            Builder(workspace.store).force()
        report.tidied += Builder(workspace.store).tidy()
    return report


def _audit(workspace: Workspace, report: CheckReport, progress: OnProgress) -> tuple[Audit, bool]:
    """Also whether an index had to be discarded."""
    store = workspace.store
    try:
        index_damage = Builder(store).damage()
    except Damaged as error:
        index_damage = [error.cause]
    with store.locked() as writer:
        # Not `writing`, which counts as a change even if nothing is changed.
        repairs = Transaction(writer.database, writer.vector_file, writer.codec)
        audit = Audit(repairs, workspace.encoder.dimensions)
        if (recorded := writer.encoder()) and recorded.dimensions != workspace.encoder.dimensions:
            audit.found["wrong counts and sums"] += 1  # `writing` records it anew
        audit.run(lambda done: progress(Progress("photos checked", done, None)))
        report.photos = audit.photos
        report.found += [*(f"{kind}: {n:,}" for kind, n in audit.found.items()), *index_damage]
        if "settings" in audit.lost_meta or not _are_settings(writer.meta("settings", {})):
            report.found.append("the settings are unreadable")
            report.fail("the settings", _SETTINGS_LOST)
            repairs.put_meta("settings", asdict(Settings(originals="never")))
        if not (audit.found or index_damage):
            return audit, False
        with workspace.writing() as transaction:
            indexed = bool(transaction.meta("segments")) or "segments" in audit.lost_meta
            forget_index(transaction)
            if audit.found:
                purge_derived(workspace, transaction)
    return audit, indexed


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
