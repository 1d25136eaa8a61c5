"""Keeping the library in step with the files that a write or an undo changes."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.fingerprints import fingerprint_if_readable
from tagkin.ingest.add import AddJob
from tagkin.ingest.identify import Identifier
from tagkin.ingest.merge import with_ticks, with_write, without_write
from tagkin.ingest.streams import Stream
from tagkin.metadata import Edit
from tagkin.metadata.edits import TEXTS
from tagkin.metadata.hierarchy import merge_keywords
from tagkin.metadata.sidecars import extension
from tagkin.progress import OnProgress, silent
from tagkin.records import Fingerprint, Keyword, Metadata, Origin, Record
from tagkin.sources.files import Locator
from tagkin.store import StoredPhoto
from tagkin.vocabulary import identity
from tagkin.workspace.purge import note_retraction
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.undo_entry import Overruled, UndoEntry

_BEYOND_FILE = (Origin.TICK, Origin.LISTING)

log = logging.getLogger("tagkin")


class LibraryUpdate:
    """Make one before the files change, and `finish` it after."""

    def __init__(self, workspace: Workspace, files: Sequence[str], progress: OnProgress) -> None:
        self._workspace = workspace
        self._files = files
        self._progress = progress
        self._fingerprints: dict[str, Fingerprint] = {}
        self._current, self._renamed = self._compare()
        with workspace.store.reading() as reader:
            self.known_keywords = reader.keyword_count()

    def fingerprint(self, file: str) -> Fingerprint:
        """Empty for an XMP file, which has no picture, and for one that cannot be read."""
        if file not in self._fingerprints:
            is_xmp = extension(Path(file)) == "xmp"
            self._fingerprints[file] = Fingerprint() if is_xmp else fingerprint_if_readable(file)
        return self._fingerprints[file]

    def catch_up(self) -> None:
        """Let the library find out which of its photos the renamed and replaced files are."""
        outdated = (file for file, current in self._current.items() if not current)
        if due := [*outdated, *self._renamed]:
            locator = Locator()
            records = (Record(file, file, locator.locate(file)[1]) for file in due)
            self._add((record for record in records if record.stamp), silent)
            self._current, self._renamed = self._compare()

    def photos(self, files: Iterable[str]) -> dict[str, StoredPhoto]:
        """What the library has of those files that it is up to date with."""
        with self._workspace.store.reading() as reader:
            return reader.photos([file for file in files if self._current.get(file)])

    def after_write(self, entries: Sequence[UndoEntry]) -> None:
        """End the ticks, rejections and listed words that these changes overrule."""
        self._apply(_after_write, [entry for entry in entries if any(entry.overruled)])

    def after_undo(self, entries: Sequence[UndoEntry]) -> None:
        """Bring back what the write overruled. Its own words stop being ticks, or private."""
        self._apply(_after_undo, entries)
        held = [entry for entry in entries if str(entry.photo) in self._current]
        if brought := [keyword for entry in held for keyword in _brought(entry)]:
            with self._workspace.writing() as transaction:
                note_retraction(transaction, brought, held[0].known_keywords)

    def finish(self) -> None:
        """Read the changed files again. With its stored vector, a photo is not even decoded."""
        if self._current:
            self._add(self._records(), self._progress)

    def _apply(
        self, change: Callable[[StoredPhoto, UndoEntry], StoredPhoto], entries: Sequence[UndoEntry]
    ) -> None:
        by_file = {str(entry.photo): entry for entry in entries}
        if due := [f for f, old in self.photos(by_file).items() if change(old, by_file[f]) != old]:
            with self._workspace.writing() as transaction:
                for file, photo in transaction.photos(due).items():
                    transaction.put(change(photo, by_file[file]))

    def _compare(self) -> tuple[dict[str, bool], list[str]]:
        """For each name that the library holds, whether it has the same picture under it. And
        the other files that are its photos, renamed."""
        locator, identifier = Locator(), Identifier(self._workspace)
        current, renamed = {}, []
        for files in in_batches(dict.fromkeys(self._files), 256):
            with self._workspace.store.reading() as reader:
                photos, has_any = reader.photos(files), reader.meta("photos", 0)
                for file in files if has_any else ():
                    if photo := photos.get(file):
                        is_unchanged = photo.stamp == locator.locate(file)[1]
                        current[file] = is_unchanged or self._is_same(photo)
                    elif picture := self.fingerprint(file):
                        copies = reader.photos_with_fingerprint(picture)
                        renamed += [file] * any(identifier.has_left(reader, one) for one in copies)
        return current, renamed

    def _is_same(self, photo: StoredPhoto) -> bool:
        if photo.fingerprint:
            return photo.fingerprint.digest == self.fingerprint(photo.file).digest
        return photo.pixel_digest is None  # its vector was given, and cannot be made again

    def _add(self, records: Iterable[Record], progress: OnProgress) -> None:
        """The files matter more, so a failure here is a warning: `add` will catch up."""
        try:
            failures = AddJob(self._workspace, progress).run(Stream(records)).failures
        except TagkinError as error:
            log.warning("The library is not up to date; run `tagkin add` later. %s", error)
        else:
            for failure in failures:
                log.warning("%s: not updated in the library: %s", failure.file, failure.cause)

    def _records(self) -> Iterator[Record]:
        locator = Locator()
        for file, current in self._current.items():
            with self._workspace.store.reading() as reader:
                photo = reader.photo(file)
                vector = reader.vector(photo.id) if photo and current else None
            if vector is not None and not vector.any():  # it is lost
                vector = None
            if photo and (stamp := locator.locate(file)[1]):
                yield Record(file, file, stamp, vector=vector)


def listing_of(photo: StoredPhoto) -> Metadata:
    """The keywords and texts that a catalogue or manifest has given a photo."""
    keywords = tuple(k for k in photo.metadata.keywords if k.origin == Origin.LISTING)
    texts = {name: getattr(photo.metadata, name) for name in TEXTS if name in photo.listed}
    return Metadata(keywords, catalogue=photo.metadata.catalogue, **texts)


def overruled_by(edit: Edit, photo: StoredPhoto) -> Overruled:
    """A removed word stops being ticked or listed, and an added one stops being rejected."""
    keywords = photo.metadata.keywords
    if not (photo.rejected or photo.listed or any(k.origin in _BEYOND_FILE for k in keywords)):
        return Overruled()  # as for most photos, which spares applying the edit a second time
    edit = edit.resolved(merge_keywords(keywords))
    confirmed = {identity(k.text) for k in edit.keywords if k.origin != Origin.GUESS}
    left = set(edit.applied_to(keyword.path for keyword in keywords))
    left |= {path[-1:] for path in left}
    gone = [k for k in keywords if k.path not in left and (edit.replace or edit.removes(k.path))]
    written = [name for name in TEXTS if getattr(edit, name) is not None]
    return Overruled(
        [k.path for k in gone if k.origin == Origin.TICK],
        [word for word in photo.rejected if identity(word) in confirmed],
        [k.path for k in gone if k.origin == Origin.LISTING],
        [name for name in written if name in photo.listed and name not in edit.guessed],
    )


def _after_write(photo: StoredPhoto, entry: UndoEntry) -> StoredPhoto:
    ticks, rejected, listed, texts = entry.overruled
    photo = with_write(photo, {*map(tuple, listed)}, texts)
    return with_ticks(photo, [], [], [*(path[-1] for path in ticks), *rejected])


def _after_undo(photo: StoredPhoto, entry: UndoEntry) -> StoredPhoto:
    ticks, rejected, listed, texts = entry.overruled
    photo = without_write(photo, {*map(tuple, listed)}, texts)
    old = {(keyword.text, keyword.origin) for keyword in entry.before.keywords}
    brought = {identity(k.text) for k in _brought(entry) if (k.text, k.origin) not in old}
    ticked = (k.text for k in photo.metadata.keywords if k.origin == Origin.TICK)
    photo = with_ticks(photo, [], [], [word for word in ticked if identity(word) in brought])
    # A verdict given since the write stands.
    judged = {*map(identity, photo.rejected)}
    judged |= {identity(k.text) for k in photo.metadata.keywords if k.origin == Origin.TICK}
    accepted = [Keyword(tuple(p), Origin.TICK) for p in ticks if identity(p[-1]) not in judged]
    return with_ticks(photo, accepted, [w for w in rejected if identity(w) not in judged], [])


def _brought(entry: UndoEntry) -> list[Keyword]:
    return [keyword for keyword in entry.after.keywords if keyword not in entry.before.keywords]
