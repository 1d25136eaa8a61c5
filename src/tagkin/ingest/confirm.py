"""Reviewed photos joining the library."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tagkin.errors import TagkinError
from tagkin.ingest.drives import Drives
from tagkin.ingest.merge import with_ticks
from tagkin.ingest.photo import Photo
from tagkin.query.suggest import Suggestions
from tagkin.records import Keyword, Origin
from tagkin.sources.files import Locator
from tagkin.store import UNREAD, StoredPhoto

if TYPE_CHECKING:
    from tagkin.library.library import Library


@dataclass(frozen=True)
class Ticks:
    """A person's verdicts on one photo. An accepted word may be a path in a hierarchy."""

    photo: Photo
    accept: Sequence[str | tuple[str, ...]] = ()
    reject: Sequence[str] = ()
    forget: Sequence[str] = ()  # earlier verdicts to take back


def confirm(library: Library, reviewed: Iterable[Suggestions | Ticks]) -> None:
    reviews = [_ticks(review) if isinstance(review, Suggestions) else review for review in reviewed]
    if not all(review.photo.file for review in reviews):
        raise TagkinError("Only a photo with a file name can join the library.")
    locator, drives = Locator(), Drives(())
    with library.writing() as transaction:
        for review in reviews:
            photo = library.look(review.photo)
            stored = transaction.photos([photo.file]).get(photo.file)
            vector = library.scanner.checked(photo.vector) if stored is None else None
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


def _ticks(suggestions: Suggestions) -> Ticks:
    feedback = suggestions.feedback
    paths = {**feedback.paths, **{entry.keyword: entry.path for entry in suggestions.keywords}}
    accepted = [paths.get(text, (text,)) for text in feedback.accepted]
    return Ticks(suggestions.photo, accepted, feedback.rejected)
