"""A library's photos, with the words that may leave, as an agency wants them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tagkin.errors import PhotoError, TagkinError
from tagkin.export import Export, ExportRow, Profile, assemble, brand_names, find_profile, fit
from tagkin.export.categories import Categoriser
from tagkin.export.outgoing import Outgoing, megapixels, one_for_each_pair, saved_words
from tagkin.export.privacy import PrivateWords
from tagkin.ingest.photo import Photo
from tagkin.ingest.streams import Locations, Stream
from tagkin.library.uploads import upload_copies
from tagkin.progress import Progress
from tagkin.ranking.collection import Collection
from tagkin.records import Failure, Keyword, Origin, Record
from tagkin.sources.files import Locator
from tagkin.writeback.saved_suggestions import read_suggestions

if TYPE_CHECKING:
    from tagkin.library.library import Library

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Draft:
    """A photo with words that need not be saved yet. None stands for what is saved.

    A keyword may be a path in a hierarchy. A `Photo` spares encoding the file again.
    """

    photo: Photo | PathLike
    keywords: Sequence[str | tuple[str, ...]] | None = None
    title: str | None = None
    description: str | None = None


def export(
    library: Library, *sources: Locations, agency: str | Profile, accepted: PathLike | None = None
) -> Export:
    """Fit the photos' saved keywords to an agency. Nothing is written.

    `accepted` names JSON Lines from `suggest`, whose accepted words follow the saved ones. With no
    sources, that file's photos are exported.
    """
    profile = find_profile(agency) if isinstance(agency, str) else agency
    locator = Locator()
    listed: list[Record] = []
    ticks: dict[str, list[Keyword]] = {}
    for record, keywords in read_suggestions(accepted) if accepted else ():
        listed.append(_record(record.file, record.name, locator))
        ticks.setdefault(listed[-1].file, []).extend(keywords)
    stream = Stream(sources or listed)
    for name in stream.keyword_lists:
        raise TagkinError(f"{name} has keywords, but no column that names the photos' files.")

    photos: dict[str, Outgoing] = {}
    failures = []
    for found in stream.records():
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
    return _export(library, [*photos.values()], failures, profile)


def export_drafts(library: Library, drafts: Iterable[Draft], agency: str | Profile) -> Export:
    """Like `export` with the words given, which pass the same privacy filter."""
    profile = find_profile(agency) if isinstance(agency, str) else agency
    locator = Locator()
    photos = {}
    for draft in drafts:
        if isinstance(photo := draft.photo, Photo):
            if not photo.file:
                raise TagkinError("Only a photo with a file name can be exported.")
            record = _record(photo.file, photo.name or photo.file, locator)
            record = replace(record, vector=photo.vector)
        else:
            record = _record(os.fspath(photo), os.fspath(photo), locator)
        paths = (
            word.split("|") if isinstance(word, str) else word for word in draft.keywords or ()
        )
        levels = (tuple(filter(None, map(str.strip, path))) for path in paths)
        ticks = [Keyword(path, Origin.TICK) for path in levels if path]
        whole = draft.keywords is not None
        photos[record.file] = Outgoing([record], ticks, whole, draft.title, draft.description)
    return _export(library, [*photos.values()], [], profile)


def _record(path: str, name: str, locator: Locator) -> Record:
    file, stamp = locator.locate(path)
    return Record(file, name, stamp)


def _export(
    library: Library, photos: list[Outgoing], failures: list[Failure], profile: Profile
) -> Export:
    private, brands = private_words(library), brand_names()
    photos = one_for_each_pair(photos, profile)
    entries = []
    for photo in photos:
        record = photo.records[0]
        entry = ExportRow(record.name, os.path.basename(record.file), record.file)
        try:
            everything, chosen = saved_words(library, photo)
            entry = replace(entry, megapixels=megapixels(record, profile))
            entries.append(fit(private.filled(entry, chosen, everything), profile, brands))
        except PhotoError as error:
            entries.append(entry.with_findings(("omitted", str(error))))
        library.progress(Progress("photos read", len(entries), len(photos)))
    if profile.categories:
        entries = [*_categorised(library, entries, photos, profile)]
    return assemble(entries, profile, failures)


def private_words(library: Library) -> PrivateWords:
    collection = library.collection()
    return collection.kept("private words", lambda: _private_words(library, collection))


def _private_words(library: Library, collection: Collection) -> PrivateWords:
    allowed = library.settings.allowed
    lexicon = collection.lexicon
    words = {*lexicon.private.nonzero()[0].tolist()}
    words -= {*lexicon.find_all(allowed).tolist()}
    texts = [lexicon.texts[word] for word in words]
    withheld = (term.keyword for term in collection.snapshot.withheld_terms())
    return PrivateWords(texts, lambda text: lexicon.find(text) in words, allowed, withheld)


def _categorised(
    library: Library, entries: list[ExportRow], photos: list[Outgoing], profile: Profile
) -> Iterator[ExportRow]:
    due = [p.records[0] for p, entry in zip(photos, entries, strict=True) if not entry.omitted]
    sees = library.encoder.reads_words and bool(due)
    words = library.words
    categoriser = Categoriser(profile, words.encode if sees else None, words.usual_centre)
    looks = library.look_all(due)
    for done, entry in enumerate(entries, 1):
        if entry.omitted:
            yield entry
        elif isinstance(look := next(looks) if sees else None, Failure):
            yield entry.with_findings(("omitted", look.cause))
        else:
            vector = look.vector if look else None
            yield categoriser.categorised(entry, vector)
        library.progress(Progress("photos", done, len(entries)))
