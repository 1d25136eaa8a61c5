"""A library's photos, with the words that may leave, as an agency wants them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tagkin.errors import PhotoError, TagkinError
from tagkin.export import Export, ExportRow, Profile, assemble, brand_names, find_profile, fit
from tagkin.export.agency_limits import StockDetails, takes_format
from tagkin.export.categories import Categoriser, chosen_categories
from tagkin.export.copies import upload_copies
from tagkin.export.drawings import beside, check_drawing, is_drawing
from tagkin.export.english import in_agency_language
from tagkin.export.privacy import filled
from tagkin.ingest.identify import Identifier
from tagkin.ingest.merge import BLANK, with_file, with_listing
from tagkin.ingest.photo import look_all
from tagkin.ingest.stale_rows import without_stale_rows
from tagkin.ingest.streams import Locations, Stream
from tagkin.metadata import read_metadata
from tagkin.metadata.edits import TEXTS
from tagkin.photos import is_raw, is_video
from tagkin.photos.files import PREVIEW_SUFFIXES, suffix_of
from tagkin.photos.header import Header, read_header
from tagkin.privacy import marked_on
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure, Keyword, Metadata, PathLike, Record
from tagkin.sources.files import Locator
from tagkin.sources.saved_suggestions import read_suggestions
from tagkin.store import StoredPhoto
from tagkin.vocabulary import identity
from tagkin.workspace.workspace import Workspace


@dataclass
class Outgoing:
    """A photo about to be exported, with the words that are not saved yet."""

    records: list[Record]  # the first is the file that is uploaded
    ticks: list[Keyword] = field(default_factory=list)
    whole: bool = False  # the ticks take the place of the saved keywords
    title: str | None = None
    description: str | None = None
    details: StockDetails | None = None
    drawing: str = ""  # a vector file that goes in the photo's place

    def join(self, raw: Outgoing) -> None:
        self.records += raw.records
        self.ticks = [*self.ticks, *raw.ticks]
        self.whole |= raw.whole
        self.details = self.details or raw.details
        if raw.title and not self.title:
            self.title = raw.title
        if raw.description and not self.description:
            self.description = raw.description


def export(
    workspace: Workspace,
    sources: Sequence[Locations],
    agency: str | Profile,
    accepted: PathLike | None,
    progress: OnProgress,
    details_of: Callable[[Sequence[str]], Mapping[str, StockDetails]],
) -> Export:
    """Fit the photos' saved keywords to an agency. Nothing is written.

    `accepted` names JSON Lines from `suggest`, whose accepted words follow the saved ones. With no
    sources, that file's photos are exported. `details_of` looks up files' categories and the like.
    """
    profile = find_profile(agency)
    locator = Locator()
    listed: list[Record] = []
    ticks: dict[str, list[Keyword]] = {}
    failures = []
    for record, keywords in read_suggestions(accepted) if accepted else ():
        if isinstance(record, Failure):
            failures.append(record)
        else:
            listed.append(located(record.file, record.name, locator))
            ticks.setdefault(listed[-1].file, []).extend(keywords)
    photos: dict[str, Outgoing] = {}
    for found in without_stale_rows(workspace, Stream(sources or listed).records()):
        if isinstance(found, Failure):
            failures.append(found)
        elif found.file in photos:  # named twice, or on several rows of a manifest
            photos[found.file].records.append(found)
        else:
            photos[found.file] = Outgoing([found], ticks.get(found.file, []))
    # Copies made into a subfolder of the shoot would come back as namesakes of their originals.
    names = Counter(map(os.path.basename, photos))
    for copy in upload_copies(file for file in photos if names[os.path.basename(file)] > 1):
        if names[os.path.basename(copy)] > 1:
            names[os.path.basename(copy)] -= 1
            del photos[copy]
    if ticks and photos and ticks.keys().isdisjoint(photos):
        raise TagkinError(f"{accepted} names none of these photos.")
    for file, details in details_of([*photos]).items():
        photos[file].details = details
    return export_outgoing(workspace, [*photos.values()], failures, profile, progress)


def located(path: str, name: str, locator: Locator) -> Record:
    file, stamp = locator.locate(path)
    return Record(file, name, stamp)


def export_outgoing(
    workspace: Workspace,
    photos: list[Outgoing],
    failures: list[Failure],
    profile: Profile,
    progress: OnProgress,
    marked: frozenset[Keyword] = frozenset(),
    by_looks: bool = True,
) -> Export:
    """A name that any of the photos marks leaves with none. `marked` adds further ones.

    Unless `by_looks`, the keywords alone decide the categories, and no model is needed.
    """
    photos = _with_drawings(_join_raw_pairs(photos, profile), profile)
    rows: list[tuple[ExportRow, tuple[Metadata, Metadata] | None]] = []
    names = {*marked}
    for photo in photos:
        row, words = _blank_row(photo, profile), None
        try:
            header = _header(photo, profile)
            known, chosen = _saved_words(workspace, photo)
            names |= marked_on(known)
            row, words = replace(row, header=header), (chosen, known)
        except PhotoError as error:
            row = row.with_findings(("omitted", str(error)))
        rows.append((row, words))
        progress(Progress("photos read", len(rows), len(photos)))
    policy, brands = workspace.policy().including(names), brand_names()
    language = workspace.collection().lexicon.language
    entries = [
        fit(in_agency_language(filled(row, *words, policy), profile, language), profile, brands)
        if words
        else row
        for row, words in rows
    ]
    if profile.categories and not all(entry.omitted for entry in entries):
        entries = [*_categorised(workspace, entries, photos, profile, progress, by_looks)]
    return assemble(entries, profile, failures)


def _blank_row(photo: Outgoing, profile: Profile) -> ExportRow:
    record, details = photo.records[0], photo.details or StockDetails()
    file, name = record.file, record.name
    if photo.drawing:
        file, name = photo.drawing, os.path.splitext(name)[0] + os.path.splitext(photo.drawing)[1]
    return ExportRow(
        name,
        os.path.basename(file),
        file,
        categories=chosen_categories(details, profile),
        editorial=details.editorial,
        releases=details.releases,
    )


def categoriser_for(workspace: Workspace, profile: Profile, by_looks: bool = True) -> Categoriser:
    words = workspace.words
    encode = words.encode if by_looks and workspace.encoder.reads_words else None
    return Categoriser(profile, encode, words.usual_centre)


def _categorised(
    workspace: Workspace,
    entries: list[ExportRow],
    photos: list[Outgoing],
    profile: Profile,
    progress: OnProgress,
    by_looks: bool,
) -> Iterator[ExportRow]:
    due = [p.records[0] for p, entry in zip(photos, entries, strict=True) if not entry.omitted]
    by_looks &= workspace.encoder.reads_words
    categoriser = categoriser_for(workspace, profile, by_looks)
    looks = look_all(workspace, due)
    for done, entry in enumerate(entries, 1):
        if entry.omitted:
            yield entry
        elif isinstance(look := next(looks) if by_looks else None, Failure):
            yield entry.with_findings(("omitted", look.cause))
        else:
            vector = look.vector if look else None
            yield categoriser.categorised(entry, vector)
        progress(Progress("photos", done, len(entries)))


def _join_raw_pairs(photos: list[Outgoing], profile: Profile) -> list[Outgoing]:
    """A RAW file and its JPEG are one photo: the JPEG goes, with the words of both."""
    stems = [os.path.splitext(photo.records[0].file)[0] for photo in photos]
    taken = {
        stem: photo
        for stem, photo in zip(stems, photos, strict=True)
        if takes_format(profile, photo.records[0].file)
        and not (is_raw(photo.records[0].file) or is_video(photo.records[0].file))
    }
    kept = []
    for stem, photo in zip(stems, photos, strict=True):
        if is_raw(photo.records[0].file) and stem in taken:
            taken[stem].join(photo)
        else:
            kept.append(photo)
    return kept


def _with_drawings(photos: list[Outgoing], profile: Profile) -> list[Outgoing]:
    """Each JPEG is followed by those vector files of its name that the agency takes."""
    by_file: dict[str, Outgoing] = {}
    for photo in photos:
        record = photo.records[0]
        if not is_drawing(record.file):
            by_file[record.file] = photo
            is_jpeg = record.stamp and suffix_of(record.file) in PREVIEW_SUFFIXES
            for drawing in beside(record.file, profile.vector_formats if is_jpeg else ()):
                by_file[drawing] = replace(photo, drawing=drawing)
        elif record.file not in by_file:
            previews = beside(record.file, PREVIEW_SUFFIXES)
            jpegs = [located(file, record.name, Locator()) for file in previews]
            records = [*jpegs[:1], *(one for one in photo.records if one.listed)]
            by_file[record.file] = replace(photo, records=records or [record], drawing=record.file)
    return [*by_file.values()]


def _saved_words(workspace: Workspace, photo: Outgoing) -> tuple[Metadata, Metadata]:
    """All that is known of a photo, which tells what is private, and the part meant for export.

    The file is always read again. Damage raises PhotoError, as it might hide a private name.
    """
    files = dict.fromkeys(record.file for record in photo.records)
    identifier = Identifier(workspace)
    known = {file: stored for file in files if (stored := identifier.stored(file))}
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
            stored = with_listing(stored, record, again=True)
        merged[record.file] = stored

    all_metadata = [stored.metadata for stored in merged.values()]
    saved = [keyword for metadata in all_metadata for keyword in metadata.keywords]
    people += (name for metadata in all_metadata for name in metadata.people)
    rejected = {identity(text) for stored in merged.values() for text in stored.rejected}
    kept = [] if photo.whole else [k for k in saved if identity(k.text) not in rejected]
    title, description = (_text(name, photo, all_metadata) for name in TEXTS)
    chosen = replace(
        all_metadata[0],
        keywords=(*kept, *photo.ticks),
        title=title.text,
        description=description.text,
        guessed=tuple(found.name for found in (title, description) if found.is_guess),
    )
    return Metadata((*saved, *photo.ticks), people=tuple(people)), chosen


class _Text(NamedTuple):
    is_guess: bool
    name: str
    text: str


def _text(name: str, photo: Outgoing, saved: list[Metadata]) -> _Text:
    """The unsaved text, else the first that a person has saved, else a draft."""
    if (unsaved := getattr(photo, name)) is not None:
        return _Text(False, name, unsaved)
    found = (_Text(name in m.guessed, name, text) for m in saved if (text := getattr(m, name)))
    return min(found, key=lambda one: one.is_guess, default=_Text(False, name, ""))


def _header(photo: Outgoing, profile: Profile) -> Header | None:
    """None if the file to upload is no photo, or is still to be made. Raises PhotoError."""
    record = photo.records[0]
    if photo.drawing:
        check_drawing(photo.drawing)
        if not takes_format(profile, photo.drawing):
            raise PhotoError(f"{profile.title} takes no .{suffix_of(photo.drawing)} files")
        if photo.drawing == record.file:
            raise PhotoError("a vector file needs a keyworded JPEG of the same name beside it")
    if photo.drawing or is_video(record.file) or is_raw(record.file) or not record.stamp:
        return None
    if takes_format(profile, record.file):
        return header_as_of(record.file, record.stamp)
    with suppress(PhotoError):  # it matters only if the file is misnamed
        return header_as_of(record.file, record.stamp)
    return None


@lru_cache(2**15)
def header_as_of(file: str, stamp: str) -> Header:
    """Each agency asks about the same files, and the review page again after every edit."""
    return read_header(file)
