"""Reviewed photos joining the library."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence

from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.ingest.drives import Drives
from tagkin.ingest.identify import Identifier, copies_of, following, make_room
from tagkin.ingest.merge import with_ticks
from tagkin.ingest.photo import Photo, look
from tagkin.ingest.scan import Scanner
from tagkin.sources.files import Locator
from tagkin.store import UNREAD, StoredPhoto, Transaction
from tagkin.vocabulary import identity
from tagkin.workspace.purge import note_retraction
from tagkin.workspace.workspace import Workspace


def confirm(
    workspace: Workspace, reviews: Sequence[tuple[Photo, Feedback]], *, replace: bool = False
) -> list[int]:
    """Store each photo's verdicts and return the ids. With `replace`, nothing earlier is kept."""
    if not all(photo.file for photo, _ in reviews):
        raise TagkinError("Only a photo with a file name can join the library.")
    locator, drives, identifier, ids = Locator(), Drives(()), Identifier(workspace), []
    with workspace.writing() as transaction:
        for reviewed, feedback in reviews:
            photo, vector = look(workspace, reviewed), None
            stored = _own_record(transaction, identifier, photo)
            if stored and replace:
                transaction.delete(stored.id)
            if replace or not stored:
                vector = Scanner(workspace.store, workspace.encoder).checked(photo.vector)
                stored = _as_new(photo, UNREAD if locator.locate(photo.file)[1] else "")
                make_room(transaction, transaction.photo(photo.file), None)
                if stored.stamp:
                    transaction.put_drives([drives.mount_of(os.path.dirname(photo.file))])
            ticked = with_ticks(stored, feedback.ticks, feedback.rejected, [*feedback.withdrawn])
            ids.append(transaction.put(ticked, vector))
            ended = {*stored.metadata.keywords} - {*ticked.metadata.keywords}
            withdrawn = {*map(identity, feedback.withdrawn)}
            note_retraction(transaction, (k for k in ended if identity(k.text) in withdrawn))
    return ids


def _own_record(
    transaction: Transaction, identifier: Identifier, photo: Photo
) -> StoredPhoto | None:
    """The library's record of this picture, under the name that its file has now."""
    named = transaction.photo(photo.file)
    own = identifier.match(transaction, photo.file, photo.signature, named)
    if own and own.file != photo.file:
        make_room(transaction, named, own)
        return dataclasses.replace(following(own, photo.file), stamp=UNREAD)
    # Since it was looked at, its file may have been renamed, and the library have followed.
    copies = [] if own else copies_of(transaction, photo.signature)
    if copies and identifier.has_left(transaction, _as_new(photo, UNREAD)):
        return next((copy for copy in copies if copy.stamp), None)
    return own


def _as_new(photo: Photo, stamp: str) -> StoredPhoto:
    known = photo.file, photo.metadata, stamp, photo.size, photo.pixel_digest
    return StoredPhoto(*known, fingerprint=photo.fingerprint)
