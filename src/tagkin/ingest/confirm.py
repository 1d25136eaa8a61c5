"""Reviewed photos joining the library."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass

from tagkin.errors import TagkinError
from tagkin.ingest.drives import Drives
from tagkin.ingest.merge import with_ticks
from tagkin.ingest.photo import Photo, look
from tagkin.ingest.scan import Scanner
from tagkin.records import Keyword, Origin
from tagkin.sources.files import Locator
from tagkin.store import UNREAD, StoredPhoto
from tagkin.workspace.workspace import Workspace


@dataclass(frozen=True)
class Ticks:
    """A person's verdicts on one photo. An accepted word may be a path in a hierarchy."""

    photo: Photo
    accept: Sequence[str | tuple[str, ...]] = ()
    reject: Sequence[str] = ()
    forget: Sequence[str] = ()  # earlier verdicts to take back


def confirm(workspace: Workspace, reviews: Sequence[Ticks]) -> None:
    if not all(review.photo.file for review in reviews):
        raise TagkinError("Only a photo with a file name can join the library.")
    locator, drives = Locator(), Drives(())
    with workspace.writing() as transaction:
        for review in reviews:
            photo = look(workspace, review.photo)
            stored = transaction.photos([photo.file]).get(photo.file)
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
            paths = ((word,) if isinstance(word, str) else tuple(word) for word in review.accept)
            accepted = [Keyword(path, Origin.TICK) for path in paths]
            transaction.put(
                with_ticks(stored, accepted, [*review.reject], [*review.forget]), vector
            )
