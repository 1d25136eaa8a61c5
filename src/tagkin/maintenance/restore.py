"""Taking a dump back in. No photo file is opened, and none has to be there."""

from __future__ import annotations

import os
from dataclasses import asdict, replace

import numpy as np

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.ingest.add import AddReport
from tagkin.ingest.merge import joined
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure
from tagkin.sources.dumps import Dump
from tagkin.sources.dumps.rows import DumpedPhoto, KeywordList, Words
from tagkin.store import UNREAD, StoredPhoto, Transaction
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
    done = 0
    for batch in in_batches(dump.contents()):
        with workspace.writing() as transaction:
            olds = transaction.previous([i.photo.file for i in batch if isinstance(i, DumpedPhoto)])
            for item in batch:
                if isinstance(item, Words):
                    transaction.codec.links(item.keywords)
                elif isinstance(item, KeywordList):
                    report.keyword_lists += transaction.put_list(
                        item.digest, item.keywords, replace=False
                    )
                elif isinstance(item, Failure):
                    report.failures.append(item)
                else:
                    _put(transaction, item, next(olds), report, dump.header.encoder.dimensions)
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
