"""Taking a dump back in. No photo file is opened, and none has to be there."""

from __future__ import annotations

import os
from dataclasses import asdict, replace

import numpy as np

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.ingest.add import AddReport
from tagkin.ingest.identify import (
    Identifier,
    PictureSignature,
    copies_of,
    free_name,
    is_set_aside,
    looks_the_same,
)
from tagkin.ingest.merge import joined
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure
from tagkin.sources.dumps import Dump
from tagkin.sources.dumps.rows import DumpedPhoto, KeywordList, KeywordsInUse
from tagkin.store import UNREAD, StoredPhoto, Transaction
from tagkin.store.schema import UNIDENTIFIED
from tagkin.workspace.encoder import encoder_for, is_built_in, record_of
from tagkin.workspace.settings import Settings, settings_from
from tagkin.workspace.workspace import Workspace


def restore(workspace: Workspace, dump: Dump, report: AddReport, progress: OnProgress) -> None:
    """It commits as it goes. A photo that the library has already gains what it lacks."""
    try:
        theirs = settings_from(dump.header.settings)
    except TagkinError as error:
        raise TagkinError(f"{dump.path}: {error}") from None
    _take_encoder(workspace, dump)
    with workspace.writing() as transaction:  # first, so that no blocked word is ever suggested
        own = transaction.meta("settings")
        transaction.put_meta("settings", asdict(_stricter(own, theirs) if own else theirs))
        transaction.put_drives(dump.header.drives)
        if dump.version == 1:
            transaction.put_meta(UNIDENTIFIED, True)
    done, earlier = 0, workspace.store.meta("rows", 0)
    identifier = Identifier(workspace)
    for batch in in_batches(dump.contents()):
        with workspace.writing() as transaction:
            olds = transaction.previous([i.photo.file for i in batch if isinstance(i, DumpedPhoto)])
            for item in batch:
                if isinstance(item, KeywordsInUse):
                    transaction.codec.links(item.keywords)
                elif isinstance(item, KeywordList):
                    report.keyword_lists += transaction.put_list(
                        item.digest, item.keywords, replace=False
                    )
                elif isinstance(item, Failure):
                    report.failures.append(item)
                else:
                    # A dump has a name twice if another picture took it while the dump was made.
                    named, old = next(olds), None
                    if earlier or named:
                        old = _own_record(transaction, identifier, item, named)
                    if named and not old:
                        aside = replace(item.photo, file=free_name(transaction, item.photo))
                        item = replace(item, photo=aside)
                    _put(transaction, item, old, report, dump.header.encoder.dimensions)
                    done += 1
        progress(Progress("photos", done, max(dump.count(), done)))


def _take_encoder(workspace: Workspace, dump: Dump) -> None:
    made_by = dump.header.encoder
    if workspace.encoder.identity != made_by.identity:
        if workspace.asked_encoder or workspace.store.meta("rows", 0):
            raise TagkinError(
                f"{dump.path} has vectors of {made_by.name}, and this library those of "
                f"{workspace.encoder.name}. Add it to an empty library without --encoder; "
                "`tagkin reencode` can change that afterwards."
            )
        if not (is_built_in(made_by.name) or os.path.isdir(made_by.name)):  # no download unasked
            raise TagkinError(
                f"{dump.path} has vectors of {made_by.name}. Name that model with --encoder."
            )
        encoder = encoder_for(made_by, made_by.name)
        with workspace.store.writing() as transaction:
            if not transaction.meta("rows", 0):
                transaction.put_meta("encoder", asdict(record_of(encoder)))
        workspace.reopen(made_by.name)
    if workspace.encoder.dimensions != made_by.dimensions:
        raise TagkinError(f"{dump.path}: the dump's first row is damaged.")


def _stricter(stored: object, theirs: Settings) -> Settings:
    own = settings_from(stored)
    originals = "never" if theirs.originals == "never" else own.originals
    blocked = tuple(dict.fromkeys((*own.blocked, *theirs.blocked)))
    return replace(own, originals=originals, blocked=blocked)


def _own_record(
    transaction: Transaction, identifier: Identifier, entry: DumpedPhoto, named: StoredPhoto | None
) -> StoredPhoto | None:
    """The library's record of a dumped photo, which may have been renamed since the dump."""
    photo = entry.photo
    seen = PictureSignature(photo.fingerprint, photo.pixel_digest, entry.vector)
    copies = copies_of(transaction, seen) if photo.stamp else []
    if named and any(copy.id == named.id for copy in copies):
        return named
    if copies and (named or identifier.has_left(transaction, photo)):
        # A copy whose file is missing too may be another of the dump's own photos.
        for copy in copies:
            if os.path.exists(copy.file) or (named and is_set_aside(copy.file)):
                return copy
    return named if named and looks_the_same(transaction, named, seen) else None


def _put(
    transaction: Transaction,
    entry: DumpedPhoto,
    old: StoredPhoto | None,
    report: AddReport,
    dimensions: int,
) -> None:
    photo, vector = entry.photo, entry.vector
    if old is None:
        if vector is None:  # as `check` leaves a photo whose vector is lost
            photo = replace(photo, stamp=photo.stamp and UNREAD, pixel_digest=None)
            vector = np.zeros(dimensions, np.float32)
        transaction.put(photo, vector)
        report.added += 1
        return
    both = joined(old, photo)
    if vector is not None and not transaction.vector(old.id).any():
        transaction.put(replace(both, pixel_digest=photo.pixel_digest), vector)
    elif both != old:
        transaction.put(both)
    else:
        report.unchanged += 1
        return
    report.updated += 1
