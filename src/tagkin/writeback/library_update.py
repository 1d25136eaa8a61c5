"""Keeping the library in step with the files that a write or an undo changes."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.ingest.add import AddJob
from tagkin.ingest.merge import with_ticks
from tagkin.ingest.streams import Stream
from tagkin.metadata import Edit
from tagkin.metadata.edits import TEXTS
from tagkin.metadata.hierarchy import merge_keywords
from tagkin.progress import OnProgress, silent
from tagkin.records import Keyword, Metadata, Origin, Record
from tagkin.sources.files import Locator
from tagkin.store import StoredPhoto
from tagkin.vocabulary import identity
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.undo_entry import Overruled, UndoEntry

log = logging.getLogger("tagkin")


class LibraryUpdate:
    """Make one before the files change, and `finish` it after."""

    def __init__(self, workspace: Workspace, files: Sequence[str], progress: OnProgress) -> None:
        self._workspace = workspace
        self._files = files
        self._progress = progress
        self._current = self._compare()

    def catch_up(self, moves: Mapping[str, str] = {}) -> None:
        """Read the files that have changed since the library did, and the new names in `moves`.

        Until then, what the library has under such a name may be another picture's.
        """
        with self._workspace.store.reading() as reader:
            arrived = [moves[old] for old in reader.photos([*moves])]
        outdated = (file for file, current in self._current.items() if not current)
        if due := [*outdated, *arrived]:
            locator = Locator()
            records = (Record(file, file, locator.locate(file)[1]) for file in dict.fromkeys(due))
            self._add((record for record in records if record.stamp), silent)
            self._current = self._compare()

    def photos(self, files: Iterable[str]) -> dict[str, StoredPhoto]:
        """What the library has of those files that it is up to date with."""
        with self._workspace.store.reading() as reader:
            return reader.photos([file for file in files if self._current.get(file)])

    def apply(
        self, change: Callable[[StoredPhoto, UndoEntry], StoredPhoto], entries: Sequence[UndoEntry]
    ) -> None:
        """Store each entry's photo as `change` makes it: `after_write` or `after_undo`."""
        by_file = {str(entry.photo): entry for entry in entries}
        if due := [f for f, old in self.photos(by_file).items() if change(old, by_file[f]) != old]:
            with self._workspace.writing() as transaction:
                for file, photo in transaction.photos(due).items():
                    transaction.put(change(photo, by_file[file]))

    def finish(self) -> None:
        """Read the changed files again. With its stored vector, a photo is not even decoded."""
        if self._current:
            self._add(self._records(), self._progress)

    def _compare(self) -> dict[str, bool]:
        """For each file that the library holds, whether its vector is up to date."""
        locator, current = Locator(), {}
        for files in in_batches(self._files):
            with self._workspace.store.reading() as reader:
                photos = reader.photos(files)
            for file, photo in photos.items():
                current[file] = photo.pixel_digest is None or photo.stamp == locator.locate(file)[1]
        return current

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
                photo = reader.photos([file]).get(file)
                vector = reader.vector(photo.id) if photo and current else None
            if vector is not None and not vector.any():  # it is lost
                vector = None
            if photo and (stamp := locator.locate(file)[1]):
                yield Record(file, file, stamp, vector=vector)


def listing_of(photo: StoredPhoto) -> Metadata:
    """The keywords and texts that a catalogue or manifest has given a photo."""
    keywords = tuple(k for k in photo.metadata.keywords if k.origin == Origin.LISTING)
    texts = {name: getattr(photo.metadata, name) for name in TEXTS if name in photo.listed}
    return Metadata(keywords, **texts)


def overruled_by(edit: Edit, photo: StoredPhoto) -> Overruled:
    """A removed word stops being ticked or listed, and an added one stops being rejected."""
    keywords = photo.metadata.keywords
    edit = edit.resolved(merge_keywords(keywords))
    confirmed = {identity(k.text) for k in edit.keywords if k.origin != Origin.GUESS}
    left = set(edit.applied_to(keyword.path for keyword in keywords))
    left |= {path[-1:] for path in left}
    gone = [k for k in keywords if k.path not in left and (edit.replace or edit.removes(k.path))]
    return Overruled(
        [k.path for k in gone if k.origin == Origin.TICK],
        [word for word in photo.rejected if identity(word) in confirmed],
        [k.path for k in gone if k.origin == Origin.LISTING],
        [name for name in TEXTS if name in photo.listed and getattr(edit, name) is not None],
    )


def after_write(photo: StoredPhoto, entry: UndoEntry) -> StoredPhoto:
    ticks, rejected, _, _ = entry.overruled
    return with_ticks(photo, [], [], [*(path[-1] for path in ticks), *rejected])


def after_undo(photo: StoredPhoto, entry: UndoEntry) -> StoredPhoto:
    """What the write overruled comes back, and the words that it brought stop being ticks."""
    ticks, rejected, _, _ = entry.overruled
    old = {(keyword.text, keyword.origin) for keyword in entry.before.keywords}
    brought = {identity(k.text) for k in entry.after.keywords if (k.text, k.origin) not in old}
    ticked = (k.text for k in photo.metadata.keywords if k.origin == Origin.TICK)
    photo = with_ticks(photo, [], [], [word for word in ticked if identity(word) in brought])
    # A verdict given since the write stands.
    judged = {*map(identity, photo.rejected)}
    judged |= {identity(k.text) for k in photo.metadata.keywords if k.origin == Origin.TICK}
    accepted = [Keyword(tuple(p), Origin.TICK) for p in ticks if identity(p[-1]) not in judged]
    return with_ticks(photo, accepted, [w for w in rejected if identity(w) not in judged], [])
