"""A review without a folder: its photos are those that searches of the library have found."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tagkin.errors import TagkinError
from tagkin.photos import is_raw
from tagkin.query.search.results import Matches
from tagkin.records import Failure
from tagkin.review.folder import MAX_PHOTOS, Folder
from tagkin.review.photos import ReviewPhoto
from tagkin.workspace.workspace import Workspace


@dataclass(frozen=True)
class Found:
    """A search's photos as a review has them, in order. A JPEG stands for its RAW file."""

    photos: list[ReviewPhoto]
    by_looks: list[ReviewPhoto]  # those that nothing written of them would have matched
    matches: Matches
    away: int  # matches whose files are not here, and which cannot be edited


class LibraryPhotos(Folder):
    """Its `path` is empty, and its photos may lie anywhere."""

    def __init__(self, workspace: Workspace) -> None:
        self._files: dict[str, None] = {}
        super().__init__(workspace, "")

    def name_of(self, file: str) -> str:
        """With its folder, since cameras use their numbers again."""
        folder, name = os.path.split(file)
        return os.path.join(os.path.basename(folder), name)

    def holds(self, file: str) -> bool:
        return os.path.isabs(file)

    def include(self, files: Iterable[str]) -> None:
        new = [f for f in dict.fromkeys(files) if f not in self.by_file and self._exists(f)]
        if len(self.photos) + len(new) > MAX_PHOTOS:
            raise TagkinError(f"A review can show {MAX_PHOTOS:,} photos. Start it again for more.")
        self._files |= dict.fromkeys(new)
        if new and len(self.by_file) < len(self.photos):  # one may be a photo that went missing
            self.scan()
        elif new:
            self.by_file |= {file: self._append(file) for file in new}
            self._pair()
            self.scans += 1

    def take(self, matches: Matches) -> Found:
        """Include these photos, and the RAW files and JPEGs that go with them."""
        files = [match.file for match in matches]
        self.include([*files, *self._twins(files)])
        here = {match: photo for match in matches if (photo := self.by_file.get(match.file))}
        photos = dict.fromkeys(photo.jpeg or photo for photo in here.values())
        sure = {photo.jpeg or photo for match, photo in here.items() if not match.by_looks}
        by_looks = [photo for photo in photos if photo not in sure]
        return Found([*photos], by_looks, matches, len(matches) - len(here))

    def _twins(self, files: Sequence[str]) -> list[str]:
        with self._workspace.store.reading() as reader:
            return [
                other.file
                for file in files
                if file not in self.by_file
                for other in reader.photos_with_stem(file)
                if is_raw(other.file) != is_raw(file)
            ]

    def _listing(self) -> tuple[list[str], list[Failure]]:
        return [*filter(self._exists, self._files)], []

    def _exists(self, file: str) -> bool:
        return self.holds(file) and os.path.isfile(file)
