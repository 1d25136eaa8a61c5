"""A library's photos, with the words that may leave, as an agency wants them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tagkin.errors import PhotoError, TagkinError
from tagkin.export import Export, ExportRow, Profile, assemble, brand_names, find_profile, fit
from tagkin.export.categories import Categoriser
from tagkin.export.copy_list import upload_copies
from tagkin.export.outgoing import Outgoing, megapixels, one_for_each_pair, saved_words
from tagkin.export.privacy import PrivateWords
from tagkin.ingest.photo import look_all
from tagkin.ingest.streams import Locations, Stream
from tagkin.progress import OnProgress, Progress
from tagkin.ranking.collection import Collection
from tagkin.records import Failure, Keyword, PathLike, Record
from tagkin.sources.files import Locator
from tagkin.sources.saved_suggestions import read_suggestions
from tagkin.workspace.workspace import Workspace


def export(
    workspace: Workspace,
    sources: Sequence[Locations],
    agency: str | Profile,
    accepted: PathLike | None,
    progress: OnProgress,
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
        listed.append(located(record.file, record.name, locator))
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
) -> Export:
    private, brands = private_words(workspace), brand_names()
    photos = one_for_each_pair(photos, profile)
    entries = []
    for photo in photos:
        record = photo.records[0]
        entry = ExportRow(record.name, os.path.basename(record.file), record.file)
        try:
            everything, chosen = saved_words(workspace, photo)
            entry = replace(entry, megapixels=megapixels(record, profile))
            entries.append(fit(private.filled(entry, chosen, everything), profile, brands))
        except PhotoError as error:
            entries.append(entry.with_findings(("omitted", str(error))))
        progress(Progress("photos read", len(entries), len(photos)))
    if profile.categories:
        entries = [*_categorised(workspace, entries, photos, profile, progress)]
    return assemble(entries, profile, failures)


def private_words(workspace: Workspace) -> PrivateWords:
    collection = workspace.collection()
    return collection.kept("private words", lambda: _private_words(workspace, collection))


def _private_words(workspace: Workspace, collection: Collection) -> PrivateWords:
    allowed = workspace.settings.allowed
    lexicon = collection.lexicon
    words = {*lexicon.private.nonzero()[0].tolist()}
    words -= {*lexicon.find_all(allowed).tolist()}
    texts = [lexicon.texts[word] for word in words]
    withheld = (term.keyword for term in collection.snapshot.withheld_keywords())
    return PrivateWords(texts, lambda text: lexicon.find(text) in words, allowed, withheld)


def _categorised(
    workspace: Workspace,
    entries: list[ExportRow],
    photos: list[Outgoing],
    profile: Profile,
    progress: OnProgress,
) -> Iterator[ExportRow]:
    due = [p.records[0] for p, entry in zip(photos, entries, strict=True) if not entry.omitted]
    sees = workspace.encoder.reads_words and bool(due)
    words = workspace.words
    categoriser = Categoriser(profile, words.encode if sees else None, words.usual_centre)
    looks = look_all(workspace, due)
    for done, entry in enumerate(entries, 1):
        if entry.omitted:
            yield entry
        elif isinstance(look := next(looks) if sees else None, Failure):
            yield entry.with_findings(("omitted", look.cause))
        else:
            vector = look.vector if look else None
            yield categoriser.categorised(entry, vector)
        progress(Progress("photos", done, len(entries)))
