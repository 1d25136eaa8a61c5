"""What every source of photos offers, and the plainest ones: a folder and a single photo."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from tagkin.photos import walk
from tagkin.records import Failure, Record
from tagkin.sources.files import Directory, locate


@runtime_checkable
class Source(Protocol):
    def records(self) -> Iterator[Record | Failure]:
        """Stream the photos in a stable order, in bounded memory."""

    def count(self) -> int | None:
        """How many items `records` yields, for progress; None where that cannot be known."""


@runtime_checkable
class Download(Protocol):
    """A source that fetches large files as it is read, so that a caller can say so first."""

    on_progress: Callable[[int, int], None] | None  # set to hear the bytes so far, and in all

    def download_size(self) -> int:
        """How many bytes are still to be fetched."""


@dataclass(frozen=True)
class FolderSource:
    location: str

    def records(self) -> Iterator[Record | Failure]:
        for folder in walk(self.location):
            shown = os.path.join(self.location, folder.relative, "")
            if folder.error:
                yield Failure(shown, f"the folder cannot be read: {folder.error}")
            directory = Directory(folder.path, folder.sidecars)
            for name in folder.photos:
                yield Record(directory.prefix + name, shown + name, directory.stamp(name))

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
