"""Reviewed photos joining the library."""

from __future__ import annotations

import os
from collections.abc import Sequence

from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.ingest.drives import Drives
from tagkin.ingest.merge import with_ticks
from tagkin.ingest.photo import Photo, look
from tagkin.ingest.scan import Scanner
from tagkin.records import Keyword, Origin
from tagkin.sources.files import Locator
from tagkin.store import UNREAD, StoredPhoto
from tagkin.workspace.workspace import Workspace


def confirm(
    workspace: Workspace, reviews: Sequence[tuple[Photo, Feedback]], *, replace: bool = False
) -> list[int]:
    if not all(photo.file for photo, _ in reviews):
        raise TagkinError("Only a photo with a file name can join the library.")
    locator, drives, ids = Locator(), Drives(()), []
    with workspace.writing() as transaction:
        for reviewed, feedback in reviews:
            photo = look(workspace, reviewed)
            stored = transaction.photos([photo.file]).get(photo.file)
            if stored and replace:
                transaction.delete(stored.id)
                stored = None
            vector = (
                Scanner(workspace.store, workspace.encoder).checked(photo.vector)
                if stored is None
                else None
            )
            if stored is None:
                stamp = UNREAD if locator.locate(photo.file)[1] else ""
                stored = StoredPhoto(
                    photo.file, photo.metadata, stamp, photo.size, photo.pixel_digest
                )
                if stamp:
                    transaction.put_drives([drives.mount_of(os.path.dirname(photo.file))])
            accepted = [Keyword(feedback.path(text), Origin.TICK) for text in feedback.accepted]
            stored = with_ticks(stored, accepted, feedback.rejected, [*feedback.withdrawn])
            ids.append(transaction.put(stored, vector))
    return ids
