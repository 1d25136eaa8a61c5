"""Exporting words that need not be saved yet."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tagkin.errors import TagkinError
from tagkin.export import Export, Profile, find_profile
from tagkin.export.library_photos import Outgoing, export_outgoing, located
from tagkin.ingest.photo import Photo
from tagkin.library.library import Library
from tagkin.records import Keyword, Origin, PathLike, levels
from tagkin.sources.files import Locator


@dataclass(frozen=True)
class Draft:
    """A photo with words that need not be saved yet. None stands for what is saved.

    A keyword may be a path in a hierarchy. A `Photo` spares encoding the file again.
    """

    photo: Photo | PathLike
    keywords: Sequence[str | tuple[str, ...]] | None = None
    title: str | None = None
    description: str | None = None


def export_drafts(library: Library, drafts: Iterable[Draft], agency: str | Profile) -> Export:
    """Like `export` with the words given, which pass the same privacy filter."""
    profile = find_profile(agency)
    locator = Locator()
    photos = {}
    for draft in drafts:
        if isinstance(photo := draft.photo, Photo):
            if not photo.file:
                raise TagkinError("Only a photo with a file name can be exported.")
            record = located(photo.file, photo.name or photo.file, locator)
            record = replace(record, vector=photo.vector)
        else:
            record = located(os.fspath(photo), os.fspath(photo), locator)
        paths = (levels(w) if isinstance(w, str) else _trimmed(w) for w in draft.keywords or ())
        ticks = [Keyword(path, Origin.TICK) for path in paths if path]
        whole = draft.keywords is not None
        photos[record.file] = Outgoing([record], ticks, whole, draft.title, draft.description)
    return export_outgoing(library.workspace, [*photos.values()], [], profile, library.progress)


def _trimmed(path: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, path)))
