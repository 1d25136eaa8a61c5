"""What `write` and `undo` share: their results, their threads, and keeping the library in step."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tagkin.errors import PhotoError, TagkinError
from tagkin.ingest.add import AddJob
from tagkin.ingest.merge import with_ticks
from tagkin.ingest.streams import Stream
from tagkin.metadata import Edit
from tagkin.progress import OnProgress
from tagkin.records import Failure, Keyword, Metadata, Origin, Record
from tagkin.sources.files import Locator
from tagkin.store import StoredPhoto
from tagkin.vocabulary import identity
from tagkin.workspace.workspace import Workspace

T = TypeVar("T")
R = TypeVar("R")
log = logging.getLogger("tagkin")

_GROUP = 64  # photos that share one sync of the undo log and of their folders
_WRITERS = 8  # threads, which mostly wait for the disk


@dataclass(frozen=True)
class Written:
    """What a write or an undo did to one photo, or what a dry run would do."""

    file: str  # as the caller spelt it
    before: Metadata
    after: Metadata
    changed: tuple[Path, ...]  # the photo, its sidecars, or none if it was already as asked
    note: str = ""  # something that the user should know

    @property
    def added(self) -> list[Keyword]:
        """The new keywords, and those that became or stopped being guesses."""
        old = {(keyword.path, keyword.origin) for keyword in self.before.keywords}
        return [k for k in self.after.keywords if (k.path, k.origin) not in old]

    @property
    def removed(self) -> list[Keyword]:
        paths = {keyword.path for keyword in self.after.keywords}
        return [keyword for keyword in self.before.keywords if keyword.path not in paths]


class Batch(list[Written | Failure]):
    """The result of a write or an undo for each photo. `undo` takes it, or its `id`."""

    id: int | None = None  # never used again in its library; None if nothing was logged


def batch_id(batch: Batch | int) -> int | None:
    return batch.id if isinstance(batch, Batch) else batch


def groups(items: Iterable[T], photo_of: Callable[[T], str | Path]) -> Iterator[list[T]]:
    """Runs of items that can be written at once: no two share a file or could share a sidecar."""
    group: list[T] = []
    taken: set[str] = set()
    for item in items:
        photo = photo_of(item)
        names = (photo, os.path.realpath(photo)) if os.path.islink(photo) else (photo,)
        stems = {os.path.splitext(name)[0].lower() for name in names}
        if len(group) == _GROUP or stems & taken:
            yield group
            group, taken = [], set()
        group.append(item)
        taken |= stems
    if group:
        yield group


def in_parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R | PhotoError]:
    def attempt(item: T) -> R | PhotoError:
        try:
            return work(item)
        except PhotoError as error:
            return error

    with ThreadPoolExecutor(_WRITERS, "tagkin-write") as pool:
        return list(pool.map(attempt, items))


class LibraryUpdate:
    """Tells the library of changes to the photos that it holds."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._held: dict[str, bool] = {}  # whether its vector was up to date before the change

    def expect(self, files: Sequence[str]) -> None:
        """Call this before the files change."""
        with self._workspace.store.reading() as reader:
            photos = reader.photos(files)
        locator = Locator()
        for file, photo in photos.items():
            current = photo.pixel_digest is None or photo.stamp == locator.locate(file)[1]
            self._held.setdefault(file, current)

    def end_verdicts(self, edits: Iterable[tuple[str, Edit]]) -> None:
        """A removed word stops being a tick, and an added one stops being rejected."""
        held = [(file, edit) for file, edit in edits if file in self._held]
        with self._workspace.store.reading() as reader:
            photos = reader.photos([file for file, _ in held])
        ended = {file: words for file, edit in held if (words := _ended(photos.get(file), edit))}
        if ended:
            with self._workspace.writing() as transaction:
                for file, photo in transaction.photos([*ended]).items():
                    transaction.put(with_ticks(photo, [], [], ended[file]))

    def finish(self, progress: OnProgress) -> None:
        """The files are written by now, so a failure here is a warning: `add` will catch up."""
        if not self._held:
            return
        try:
            failures = AddJob(self._workspace, progress).run(Stream(self._records())).failures
        except TagkinError as error:
            log.warning("The library is not up to date; run `tagkin add` later. %s", error)
        else:
            for failure in failures:
                log.warning("%s: not updated in the library: %s", failure.file, failure.cause)

    def _records(self) -> Iterator[Record]:
        """With its stored vector, a photo is not even decoded."""
        locator = Locator()
        for file, current in self._held.items():
            with self._workspace.store.reading() as reader:
                photo = reader.photos([file]).get(file)
                vector = reader.vector(photo.id) if photo and current else None
            if vector is not None and not vector.any():  # it is lost
                vector = None
            if photo and (stamp := locator.locate(file)[1]):
                yield Record(file, file, stamp, vector=vector)


def _ended(photo: StoredPhoto | None, edit: Edit) -> list[str]:
    if photo is None:
        return []
    confirmed = {identity(k.text) for k in edit.keywords if k.origin != Origin.GUESS}
    ticks = (keyword for keyword in photo.metadata.keywords if keyword.origin == Origin.TICK)
    dropped = (tick.text for tick in ticks if edit.replace or edit.removes(tick.path))
    return [
        *(word for word in dropped if identity(word) not in confirmed),
        *(word for word in photo.rejected if identity(word) in confirmed),
    ]
