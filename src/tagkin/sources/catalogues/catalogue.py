"""A catalogue's photos as records."""

import os
import sqlite3
import weakref
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from tagkin.errors import PhotoError
from tagkin.metadata import read_metadata
from tagkin.metadata.filler import is_camera_filler
from tagkin.photos import is_photo, is_video
from tagkin.photos.live import is_live_clip
from tagkin.records import (
    Failure,
    Keyword,
    Metadata,
    Origin,
    Record,
    is_machine_guess,
    split_joined,
)
from tagkin.sources.catalogues.program import MAX_DEPTH, Program
from tagkin.sources.files import Locator, Rerooting
from tagkin.sources.values import recorded_place, recorded_time

_COVERS = ("keywords", "title", "description", "people")
_PROBES = 50  # how many of a root's photos are looked for to recognise its folder
_BROKEN_PATH = f"one of its keywords is inside itself, or more than {MAX_DEPTH} levels deep"


class Catalogue:
    """A catalogue as it was when it was opened."""

    def __init__(
        self,
        path: str,
        program: Program,
        extract: sqlite3.Connection,
        reroot: Mapping[str, str] | None = None,
    ) -> None:
        self._extract, self._program = extract, program.key
        weakref.finalize(self, extract.close)
        extract.execute("CREATE INDEX in_order ON photos (root, path)")
        folder = os.path.dirname(os.path.realpath(path))
        self._keywords = {
            tag: None if keywords is None else [*chain.from_iterable(map(_as_meant, keywords))]
            for tag, keywords in program.keywords(extract, folder).items()
        }
        self._roots = program.roots(extract, folder)
        self._rerooting = Rerooting(reroot)

    def records(self) -> Iterator[Record | Failure]:
        locator = Locator()
        for item in self._placed():
            if isinstance(item, Failure):
                yield item
                continue
            path, row = item
            tags = {*map(int, row["tags"].split(","))} if row["tags"] else set()
            lists = [self._keywords.get(tag, ()) for tag in sorted(tags)]
            if None in lists:  # without its top, nobody can tell whether it is private
                yield Failure(path, _BROKEN_PATH)
            else:
                file, stamp = locator.locate(path)
                keywords = tuple(dict.fromkeys(chain.from_iterable(filter(None, lists))))
                listed = _metadata(row, keywords, self._program)
                yield Record(file, path, stamp, listed, covers=_COVERS)

    def count(self) -> int:
        return sum(1 for _ in self._placed())

    def _placed(self) -> Iterator[tuple[str, Any] | Failure]:
        """Each photo's path and row. A root that is not there is one failure, not thousands."""
        folders = {root: self._find(root) for root in self._roots}
        lost: Counter[str] = Counter()
        rows = self._extract.cursor()
        rows.row_factory = sqlite3.Row
        for row in rows.execute("SELECT * FROM photos ORDER BY root, path"):
            root, relative = row["root"], row["path"]
            if root not in folders or not is_photo(relative or ""):
                continue
            stated = self._roots[root].stated
            path = self._rerooting.apply(f"{stated.rstrip('/')}/{relative}")
            if path is None and (folder := folders[root]):
                path = os.path.join(folder, relative)
            if path is None:
                lost[stated] += 1
            elif not (is_video(path) and is_live_clip(path)):
                yield os.path.normpath(path), row
        for stated, photos in lost.items():
            yield Failure(
                stated,
                f"this folder, with {photos:,} of the catalogue's photos, is not here; "
                "connect its drive, or say where it is now with --reroot OLD=NEW",
            )

    def _find(self, root: int) -> str | None:
        query = """SELECT path, size, taken FROM photos WHERE root = ? AND path NOTNULL
            ORDER BY rowid DESC LIMIT ?"""
        probes = self._extract.execute(query, (root, _PROBES)).fetchall()
        stated, places, guesses = self._roots[root]
        for place in filter(_is_folder, (*places, *guesses)):
            for path, size, taken in probes:
                file = os.path.join(place, path)
                if os.path.isfile(file) and (place in places or _is_same(file, size, taken)):
                    return place
        # The top of a file system is always there, whichever drive was meant.
        return stated if stated in places and stated.strip("/") and _is_folder(stated) else None


def _is_folder(place: str) -> bool:
    return os.path.isabs(place) and os.path.isdir(place)


def _is_same(file: str, size: object, taken: object) -> bool:
    """Cameras reuse names, so the size must agree too or, once keywords are saved, the time."""
    with suppress(OSError, PhotoError):
        if os.path.getsize(file) == size:
            return True
        listed, found = recorded_time(taken), read_metadata(Path(file)).taken
        return listed is not None and found is not None and abs(listed - found) < 1
    return False


def _as_meant(keyword: Keyword) -> list[Keyword]:
    """Catalogues take over from files whole lists stored as one entry, and taggers' guesses."""
    if len(keyword.path) == 1 and not keyword.person:
        return [replace(keyword, path=(text,)) for text in split_joined([keyword.text])]
    return [replace(keyword, origin=Origin.GUESS) if is_machine_guess(keyword.path) else keyword]


def _metadata(row: Any, keywords: tuple[Keyword, ...], program: str) -> Metadata:
    description = str(row["description"] or "")  # which a program takes over from EXIF
    return Metadata(
        keywords=keywords,
        title=str(row["title"] or ""),
        description="" if is_camera_filler(description.strip()) else description,
        owner=str(row["owner"] or ""),
        taken=recorded_time(row["taken"]),
        place=recorded_place(row["latitude"], row["longitude"]),
        people=tuple(keyword.text for keyword in keywords if keyword.person),
        credit=str(row["credit"] or ""),
        catalogue=program,
    )
