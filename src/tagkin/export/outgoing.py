"""What a photo's file, its listings and its ticks say when it is about to be exported."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from tagkin.errors import PhotoError
from tagkin.export import Profile
from tagkin.export.agency_limits import takes_format
from tagkin.ingest.merge import BLANK, with_file, with_listing
from tagkin.metadata import read_metadata
from tagkin.photos import is_raw, photo_size
from tagkin.records import Keyword, Metadata, Record
from tagkin.store import StoredPhoto
from tagkin.vocabulary import identity
from tagkin.workspace.workspace import Workspace


@dataclass
class Outgoing:
    records: list[Record]  # the first is the file that is uploaded
    ticks: list[Keyword] = field(default_factory=list)
    whole: bool = False  # the ticks take the place of the saved keywords
    title: str | None = None
    description: str | None = None

    def join(self, raw: Outgoing) -> None:
        self.records += raw.records
        self.ticks = [*self.ticks, *raw.ticks]
        self.whole |= raw.whole
        if raw.title and not self.title:
            self.title = raw.title
        if raw.description and not self.description:
            self.description = raw.description


def one_for_each_pair(photos: list[Outgoing], profile: Profile) -> list[Outgoing]:
    """A RAW file and its JPEG are one photo: the JPEG goes, with the words of both."""
    stems = [os.path.splitext(photo.records[0].file)[0] for photo in photos]
    taken = {
        stem: photo
        for stem, photo in zip(stems, photos, strict=True)
        if takes_format(profile, photo.records[0].file) and not is_raw(photo.records[0].file)
    }
    kept = []
    for stem, photo in zip(stems, photos, strict=True):
        if is_raw(photo.records[0].file) and stem in taken:
            taken[stem].join(photo)
        else:
            kept.append(photo)
    return kept


def saved_words(workspace: Workspace, photo: Outgoing) -> tuple[Metadata, Metadata]:
    """All that is known of a photo, which tells what is private, and the part meant for export.

    The file is always read again. Damage raises PhotoError, as it might hide a private name.
    """
    files = dict.fromkeys(record.file for record in photo.records)
    with workspace.store.reading() as reader:
        known = reader.photos([*files])
    merged = {file: known.get(file) or StoredPhoto(file, BLANK) for file in files}
    people: list[str] = []
    for record in photo.records:
        stored = merged[record.file]
        if record.stamp:
            read = read_metadata(Path(record.file))
            stored = with_file(stored, read)
            people += read.people
        elif record.vector is None and record.fetch is None and record.file not in known:
            raise PhotoError("no such file")
        if record.listed is not None:
            stored = with_listing(stored, record.listed, again=True)
        merged[record.file] = stored

    told = [stored.metadata for stored in merged.values()]
    saved = [keyword for metadata in told for keyword in metadata.keywords]
    people += (name for metadata in told for name in metadata.people)
    rejected = {identity(text) for stored in merged.values() for text in stored.rejected}
    kept = [] if photo.whole else [k for k in saved if identity(k.text) not in rejected]
    title = next(filter(None, (metadata.title for metadata in told)), "")
    description = next(filter(None, (metadata.description for metadata in told)), "")
    chosen = replace(
        told[0],
        keywords=(*kept, *photo.ticks),
        title=title if photo.title is None else photo.title,
        description=description if photo.description is None else photo.description,
    )
    return Metadata((*saved, *photo.ticks), people=tuple(people)), chosen


def megapixels(record: Record, profile: Profile) -> float | None:
    """From the file's header. None if this is not the file to upload."""
    if not (record.stamp and takes_format(profile, record.file)):
        return None
    width, height = photo_size(record.file)
    return width * height / 1e6
