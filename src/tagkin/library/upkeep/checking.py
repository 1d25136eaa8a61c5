"""Finding damage, and repairing what can be worked out again or read from the photos."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from tagkin.errors import TagkinError
from tagkin.library.batches import in_batches
from tagkin.library.derived.forgetting import forget_derived
from tagkin.library.encoder import GivenVectors
from tagkin.library.progress import Progress
from tagkin.library.settings import Settings, settings_from
from tagkin.library.upkeep.reencoding import look_again
from tagkin.library.upkeep.salvaging import (
    ADD_AGAIN,
    CheckReport,
    check_database,
    check_other_files,
)
from tagkin.records import Failure
from tagkin.store import Damaged, StoredPhoto, Transaction
from tagkin.store.care.audit import Audit
from tagkin.store.care.staging import finish_switch
from tagkin.store.index.building import Builder
from tagkin.store.index.segments import forget_index

if TYPE_CHECKING:
    from tagkin.library.library import Library

_SETTINGS_LOST = "lost, with any blocked words; originals is now never. See `tagkin settings`"


def check(library: Library) -> CheckReport:
    """Look for damage, and repair it. Other writers wait meanwhile, and readers go on."""
    report = CheckReport()
    with library.store.explained("check"):
        check_database(library, report)
        library.require_stored()
        check_other_files(library, report)
        finish_switch(library.store)
        audit, indexed = _audit(library, report)
        for photo in _photos(library, audit.harmed):
            report.fail(photo.file, f"a keyword or another field is lost; {ADD_AGAIN}")
        if audit.unseen:
            _encode_again(library, _photos(library, audit.unseen), len(audit.unseen), report)
        with library.store.reading() as reader:
            unsettled = reader.fact("settled") is None
        if report.encoded or indexed or unsettled:
            library.settle(library.progress)
        if indexed:  # settling leaves a small library without an index
            Builder(library.store).force()
        report.tidied += Builder(library.store).tidy()
    return report


def _audit(library: Library, report: CheckReport) -> tuple[Audit, bool]:
    """Also whether an index had to be discarded."""
    store = library.store
    try:
        index_damage = Builder(store).damage()
    except Damaged as error:
        index_damage = [error.cause]
    with store.locked() as writer:
        # Not `writing`, which counts as a change even if nothing is changed.
        mending = Transaction(writer.database, writer.vector_file, writer.codec)
        audit = Audit(mending, library.encoder.dimensions)
        if (recorded := writer.encoder()) and recorded.dimensions != library.encoder.dimensions:
            audit.found["wrong counts and sums"] += 1  # `writing` records it anew
        audit.run(lambda done: library.progress(Progress("photos checked", done, None)))
        report.photos = audit.photos
        report.found += [*(f"{kind}: {n:,}" for kind, n in audit.found.items()), *index_damage]
        if "settings" in audit.lost_facts or not _are_settings(writer.fact("settings", {})):
            report.found.append("the settings are unreadable")
            report.fail("the settings", _SETTINGS_LOST)
            mending.put_fact("settings", asdict(Settings(originals="never")))
        if not (audit.found or index_damage):
            return audit, False
        with library.writing() as transaction:
            indexed = bool(transaction.fact("segments")) or "segments" in audit.lost_facts
            forget_index(transaction)
            if audit.found:
                forget_derived(library, transaction)
    return audit, indexed


def _are_settings(stored: object) -> bool:
    with suppress(TagkinError):
        return bool(settings_from(stored))
    return False


def _photos(library: Library, ids: Iterable[int]) -> Iterator[StoredPhoto]:
    for batch in in_batches(ids):
        with library.store.reading() as reader:
            photos = reader.photos_by_id(batch)
        yield from photos.values()


def _encode_again(
    library: Library, photos: Iterable[StoredPhoto], total: int, report: CheckReport
) -> None:
    report.found.append(f"photos without a vector: {total:,}")
    if isinstance(library.encoder, GivenVectors):
        for photo in photos:
            report.fail(photo.file, "its vector is lost; add its manifest or a dump again")
        return
    done = 0
    for batch in look_again(library, library.encoder, photos):
        for photo, look in batch:
            if isinstance(look, Failure):
                report.fail(photo.file, f"it keeps its keywords, but has no vector: {look.cause}")
        if seen := {photo.id: look for photo, look in batch if not isinstance(look, Failure)}:
            with library.writing() as transaction:
                for photo in transaction.photos_by_id([*seen]).values():  # as they are by now
                    look = seen[photo.id]
                    transaction.put(replace(photo, pixels=look.pixels), look.vector)
                    report.encoded += 1
        library.progress(Progress("photos", done := done + len(batch), total))
