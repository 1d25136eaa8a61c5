"""Which of a review's photos go into an export, with their unsaved edits."""

from collections.abc import Sequence
from dataclasses import replace

from tagkin.errors import PhotoError
from tagkin.export.library_photos import Outgoing, header_as_of
from tagkin.records import Failure, Origin, Record
from tagkin.review.photos import ReviewPhoto


def outgoing_of(photos: Sequence[ReviewPhoto], whole: bool) -> tuple[list[Outgoing], list[Failure]]:
    """Of the `whole` folder, photos that are neither keyworded nor done go unmentioned."""
    outgoing, failures = [], []
    for photo in photos:
        ticks = [replace(keyword, origin=Origin.TICK) for keyword in photo.keywords]
        if cause := photo.problem or photo.saved.damage:
            failures.append(Failure(photo.name, cause))
        elif ticks or photo.done or not whole:
            vector = photo.embedding.vector if photo.embedding else None
            record = Record(photo.file, photo.name, photo.stamp or "", vector=vector)
            typed = photo.draft.title, photo.draft.description
            outgoing.append(Outgoing([record], ticks, True, *typed, photo.draft.details))
    return outgoing, failures


def needs_analysis(photo: ReviewPhoto, whole: bool) -> bool:
    """An export of the `whole` folder waits for a photo without keywords only to name its fault."""
    if photo.keywords or not whole:
        return True
    try:
        if photo.waiting:
            header_as_of(photo.file, photo.stamp or "")
    except PhotoError:
        return True
    return False
