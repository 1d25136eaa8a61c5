"""What every source of photos offers, and the plainest ones: a folder and a single photo."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from tagkin.errors import missing_extra
from tagkin.photos import FolderListing, walk
from tagkin.photos.files import NEEDS_EXTRA
from tagkin.records import Failure, Record
from tagkin.sources.files import Directory, locate

_log = logging.getLogger(__name__)
_KINDS_NAMED = 8
OnBytes = Callable[[int, int], None]


@runtime_checkable
class Source(Protocol):
    def records(self) -> Iterator[Record | Failure]:
        """Stream the photos in a stable order, in bounded memory."""

    def count(self) -> int | None:
        """How many items `records` yields, for progress; None where that cannot be known."""


@runtime_checkable
class Download(Protocol):
    """A source that fetches large files as it is read, so that a caller can say so first."""

    def records(self, progress: OnBytes = ...) -> Iterator[Record | Failure]:
        """Like a `Source`'s. `progress` is told the bytes fetched so far, and in all."""

    def download_size(self) -> int:
        """How many bytes are still to be fetched."""


@dataclass(frozen=True)
class FolderSource:
    """The photos in and under a folder. A pass ends by logging which files it skipped."""

    location: str
    quiet: bool = False
    skipped: Counter[str] = field(default_factory=Counter, compare=False)  # in the last whole pass

    def records(self) -> Iterator[Record | Failure]:
        skipped: Counter[str] = Counter()
        for folder in walk(self.location):
            shown = os.path.join(self.location, folder.relative, "")
            if folder.error:
                yield Failure(shown, f"the folder cannot be read: {folder.error}")
            skipped.update(folder.skipped)
            yield from records_in(folder, shown)
        if skipped != self.skipped:
            self.skipped.clear()
            self.skipped.update(skipped)
            if skipped and not self.quiet:
                _log.warning("%s: %s", self.location, _tally(skipped))

    def count(self) -> int:
        return sum(len(folder.photos) + bool(folder.error) for folder in walk(self.location))


@dataclass(frozen=True)
class PhotoSource:
    location: str

    def records(self) -> Iterator[Record | Failure]:
        file, stamp = locate(self.location)
        yield Record(file, self.location, stamp)

    def count(self) -> int:
        return 1


def records_in(folder: FolderListing, shown: str) -> Iterator[Record]:
    """A record for each photo of one folder. Its name for output starts with `shown`."""
    directory = Directory(folder.path, folder.sidecars)
    for name in folder.photos:
        yield Record(directory.prefix + name, shown + name, directory.stamp(name))


def _tally(skipped: Counter[str]) -> str:
    kinds = sorted(skipped, key=lambda kind: (-skipped[kind], kind))
    named = [f"{skipped[kind]:,} {kind}" for kind in kinds[:_KINDS_NAMED]]
    if rest := sum(skipped[kind] for kind in kinds[_KINDS_NAMED:]):
        named.append(f"{rest:,} of other kinds")
    total = skipped.total()
    line = f"skipped {total:,} file{'s' * (total > 1)} ({', '.join(named)})."
    return f"{line} {missing_extra('video', 'Videos need PyAV')}" if skipped[NEEDS_EXTRA] else line
