"""A catalogue's photos as records."""

import os
import sqlite3
import weakref
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from tagkin.photos import is_photo
from tagkin.records import Failure, Metadata, Record
from tagkin.sources.catalogues.program import MAX_DEPTH, Program, tag_paths
from tagkin.sources.files import Locator, Rerooting
from tagkin.sources.values import recorded_place, recorded_time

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
        self._extract = extract
        weakref.finalize(self, extract.close)
        extract.execute("CREATE INDEX in_order ON photos (root, path)")
        paths, self._pathless = tag_paths(extract.execute("SELECT id, parent, name FROM tags"))
        self._keywords = program.keywords(extract, paths)
        self._roots = program.roots(extract, os.path.dirname(os.path.realpath(path)))
        self._rerooting = Rerooting(reroot)

    def records(self) -> Iterator[Record | Failure]:
        locator = Locator()
        for item in self._placed():
            if isinstance(item, Failure):
                yield item
                continue
            path, row = item
            tags = {*map(int, row["tags"].split(","))} if row["tags"] else set()
            if tags & self._pathless:  # without its top, nobody can tell whether it is private
                yield Failure(path, _BROKEN_PATH)
            else:
                file, stamp = locator.locate(path)
                yield Record(file, path, stamp, self._metadata(row, tags))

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
            stated = self._roots[root][0]
            path = self._rerooting.apply(f"{stated.rstrip('/')}/{relative}")
            if path is None and (folder := folders[root]):
                path = os.path.join(folder, relative)
            if path is None:
                lost[stated] += 1
            else:
                yield os.path.normpath(path), row
        for stated, photos in lost.items():
            yield Failure(
                stated,
                f"this folder, with {photos:,} of the catalogue's photos, is not here; "
                "connect its drive, or say where it is now with --reroot OLD=NEW",
            )

    def _find(self, root: int) -> str | None:
        query = (
            "SELECT path FROM photos WHERE root = ? AND path NOTNULL ORDER BY rowid DESC LIMIT ?"
        )
        probes = [path for (path,) in self._extract.execute(query, (root, _PROBES))]
        places = [place for place in self._roots[root] if os.path.isabs(place)]
        for place in filter(os.path.isdir, places):
            if any(os.path.isfile(os.path.join(place, path)) for path in probes):
                return place
        stated = self._roots[root][0]
        # The top of a file system is always there, whichever drive was meant.
        return stated if stated in places and stated.strip("/") and os.path.isdir(stated) else None

    def _metadata(self, row: Any, tags: set[int]) -> Metadata:
        keywords = tuple(self._keywords[tag] for tag in sorted(tags) if tag in self._keywords)
        return Metadata(
            keywords=keywords,
            title=str(row["title"] or ""),
            description=str(row["description"] or ""),
            owner=str(row["owner"] or ""),
            taken=recorded_time(row["taken"]),
            place=recorded_place(row["latitude"], row["longitude"]),
            people=tuple(keyword.text for keyword in keywords if keyword.person),
            credit=str(row["credit"] or ""),
        )
