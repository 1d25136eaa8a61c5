"""The loop that takes settled files into the library."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.evaluation.threshold import Threshold, check_precision, choose_threshold
from tagkin.ingest.identify import Identifier
from tagkin.library import Feedback, Library, Photo, Suggestion
from tagkin.metadata import Edit
from tagkin.privacy import PRIVATE_REASONS
from tagkin.progress import silent
from tagkin.records import Failure, Keyword, Origin, PathLike, Record
from tagkin.sources import locate
from tagkin.watch.changed_files import SETTLE, ChangedFiles
from tagkin.watch.queue import note_watched

_TICK = 0.2  # seconds between looks at what has been reported
_BATCH = 100  # new photos in one write, which is one step to undo
_SECOND_TRY = 5  # times the settling time, for a file that may only be incomplete
_AFTER_ERROR = 30  # likewise, for a library that is locked, full or away
_GROWTH = 0.1  # the change in keyworded photos after which the threshold is chosen again

log = logging.getLogger("tagkin")


@dataclass(frozen=True)
class Arrival:
    """A photo that has been taken in. Only a new one has suggestions."""

    file: str  # under the folder as it was given
    state: Literal["new", "changed", "renamed"]
    keywords: Sequence[Suggestion] = ()  # without those that it has
    guessed: Sequence[str] = ()  # the words that were written to it
    queued: bool = False  # it has neither keywords nor guesses, and waits for a review
    note: str = ""

    def as_dict(self) -> dict[str, Any]:
        """What `tagkin watch --format jsonl` prints."""
        keywords = [{"keyword": k.keyword, "score": round(k.score, 4)} for k in self.keywords]
        return {**vars(self), "keywords": keywords, "guessed": [*self.guessed]}


class Watcher:
    """Iterate over it for an `Arrival` or a `Failure` for each photo, until `stop` is called.

    It begins with what has changed since the last run. With a `precision`, a new photo without
    keywords gets those words as guesses that reach `choose_threshold`'s score. They come from the
    `vocabulary`, by default the library's. A file counts as complete after `settle` seconds.
    `only` is given each photo's absolute name, and says whether it may be read.
    """

    def __init__(
        self,
        library: Library,
        folder: PathLike,
        *,
        precision: float | None = None,
        vocabulary: str | Path | None = None,
        settle: float = SETTLE,
        only: Callable[[str], bool] | None = None,
    ) -> None:
        self.folder, self.precision = os.fspath(folder), precision
        self.threshold = Threshold(None, "No guesses are written, since no precision was given.")
        self._library, self._settle, self._only = library, settle, only
        self.is_ready = False  # until `prepare` has run
        self._vocabulary = vocabulary or ("open" if precision is None else "library")
        self._chosen_at: int | None = None  # keyworded photos
        self._tried: set[tuple[str, str]] = set()  # files and stamps that have failed once
        self._stopping = threading.Event()
        if precision is not None:
            check_precision(precision)
        if not 0 < settle <= 3600:
            raise TagkinError(f"A file can settle for up to 3,600 seconds, not {settle:g}.")
        # A folder that the library has photos in may be on a drive that is not plugged in.
        under = os.path.join(os.path.realpath(folder), "")
        if not (os.path.isdir(folder) or any(library.photos(under))):
            raise TagkinError(f"{self.folder}: no such folder")

    def prepare(self) -> None:
        """Load the model and choose the threshold, which iterating would otherwise do first."""
        library = self._library
        if self._chosen_at is None:
            library.encoder.load()
            library.suggest([1.0] * library.encoder.dimensions, vocabulary=self._vocabulary)
        keyworded, then = library.store.meta("voters", 0), self._chosen_at
        if then is None or abs(keyworded - then) > _GROWTH * then:
            self._chosen_at = keyworded
            if self.precision is not None:
                earlier = self.threshold
                self.threshold = choose_threshold(library, self.precision, self._vocabulary)
                if self.threshold != earlier:
                    log.warning("%s", self.threshold.summary)
        self.is_ready = True

    def stop(self) -> None:
        """End the iteration after the photos in hand. Any thread may call it."""
        self._stopping.set()

    def __iter__(self) -> Iterator[Arrival | Failure]:
        self.prepare()
        with closing(ChangedFiles(self._library.store, self.folder, self._settle)) as files:
            while not self._stopping.wait(min(_TICK, self._settle)):
                records: list[Record] = []
                try:
                    records = [r for r in files.settled() if not self._only or self._only(r.file)]
                    if records:
                        yield from self._take_in(files, records)
                    elif files.has_rescanned:
                        self.prepare()
                except TagkinError as error:
                    log.warning("%s Trying again soon.", error)
                    files.retry(records, 0)
                    self._library.store.close()  # its drive may come back as another device
                    self._stopping.wait(_AFTER_ERROR * self._settle)

    def _take_in(self, files: ChangedFiles, records: list[Record]) -> Iterator[Arrival | Failure]:
        identifier = Identifier(self._library.workspace)
        known = {record: identifier.stored(record.file) for record in records}
        # These go first and together, so that photos which swap names keep their records.
        former = {record: photo.file for record, photo in known.items() if photo}
        if former:
            yield from self._reported(files, self._update(former))
        for batch in in_batches((r for r in records if r not in former), _BATCH):
            if not self._stopping.is_set():
                yield from self._reported(files, self._add_new(batch))

    def _update(self, former: dict[Record, str]) -> dict[Record, Arrival | Failure]:
        failed = self._add([*former])
        return {
            record: failed.get(record.name)
            or Arrival(record.name, "changed" if file == record.file else "renamed")
            for record, file in former.items()
        }

    def _add_new(self, records: list[Record]) -> dict[Record, Arrival | Failure]:
        """Guesses are written before the library has the photos, so a crash loses none."""
        library = self._library
        results: dict[Record, Arrival | Failure] = {}
        photos: dict[Record, Photo] = {}
        guesses: dict[Record, list[Keyword]] = {}
        for record, photo in zip(records, library.look_all(records), strict=True):
            if isinstance(photo, Failure):
                results[record] = photo
                continue
            photos[record], found = photo, library.suggest(photo, vocabulary=self._vocabulary)
            is_keyworded, is_bare = self._has_keywords(photo)
            guesses[record] = [] if is_keyworded else self.threshold.guesses(found)
            words = [entry for entry in found if not entry.accepted]
            results[record] = Arrival(record.name, "new", words, queued=is_bare)

        # A file that has changed or gone meanwhile will be offered again.
        for record in records:
            if locate(record.file)[1] != record.stamp:
                del results[record]
                photos.pop(record, None)
        edits = {
            record: Edit(guesses[record], fingerprint=photo.fingerprint)
            for record, photo in photos.items()
            if guesses[record]
        }
        for record, written in zip(edits, library.write(edits, progress=silent), strict=True):
            arrival = results[record]
            assert isinstance(arrival, Arrival)
            if isinstance(written, Failure):
                results[record] = replace(arrival, note=f"no guesses written: {written.cause}")
            else:
                guessed = [keyword.text for keyword in guesses[record]]
                results[record] = replace(arrival, guessed=guessed, queued=False, note=written.note)

        if here := [record for record in photos if os.path.exists(record.file)]:
            note_watched(library, self.folder)
            # With their vectors stored, `add` reads the files without encoding them again.
            library.confirm(*((photos[record], Feedback()) for record in here), progress=silent)
            failed = self._add([replace(r, stamp=locate(r.file)[1]) for r in here])
            results |= {record: failed[record.name] for record in here if record.name in failed}
        return results

    def _has_keywords(self, photo: Photo) -> tuple[bool, bool]:
        """Whether someone has said what it shows, and whether it has nothing but housekeeping."""
        withheld, keywords = self._library.policy().screen(photo.metadata), photo.metadata.keywords
        own = any(k.origin != Origin.GUESS and k not in withheld for k in keywords)
        counted = (None, "possible name", *PRIVATE_REASONS)
        return own, not any(withheld.get(keyword) in counted for keyword in keywords)

    def _add(self, records: list[Record]) -> dict[str, Failure]:
        report = self._library.add(records, progress=silent)
        return {failure.file: failure for failure in report.failures}

    def _reported(
        self, files: ChangedFiles, results: dict[Record, Arrival | Failure]
    ) -> Iterator[Arrival | Failure]:
        """A copy that has stalled looks like a damaged file, so a failure gets a second try."""
        for record, result in results.items():
            attempt = record.file, record.stamp
            if isinstance(result, Failure) and attempt not in self._tried:
                self._tried.add(attempt)
                files.retry([record], _SECOND_TRY * self._settle)
            else:
                self._tried.discard(attempt)
                yield result
