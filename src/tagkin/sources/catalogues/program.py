"""What tagkin needs to know about one program's database."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import Protocol

from tagkin.records import Keyword

MAX_DEPTH = 100  # levels of keywords
Paths = dict[int, tuple[str, ...]]


class Program(Protocol):
    mark: str  # a table that only this program has

    def extract(self, database: sqlite3.Connection) -> None:
        """Copy what is needed out of the schema `catalogue`, into tables of the main one.

        `photos` has a row for each file: root (an id), path (from the root), tags (ids joined by
        commas), title, description, owner, credit, taken, latitude and longitude. `tags` has
        id, parent and name.
        """

    def keywords(self, database: sqlite3.Connection, paths: Paths) -> dict[int, Keyword]:
        """The keyword for each tag that has a path, without the program's housekeeping."""

    def roots(self, database: sqlite3.Connection, folder: str) -> dict[int, list[str]]:
        """Each root's path as the catalogue in `folder` has it, then other places it may be."""


def tag_paths(tags: Iterable[tuple[int, int, object]]) -> tuple[Paths, set[int]]:
    """Each named tag's path from the top, given rows of id, parent and name.

    Also gives the tags without one: those in or under a loop, and those that lie too deep.
    """
    tree = {tag: (parent, str(name).strip()) for tag, parent, name in tags if name is not None}
    tree = {tag: entry for tag, entry in tree.items() if entry[1]}
    children = defaultdict(list)
    for tag, (parent, _) in tree.items():
        children[parent].append(tag)
    paths: Paths = {}
    level = [tag for tag, (parent, _) in tree.items() if parent not in tree]
    for _ in range(MAX_DEPTH):
        for tag in level:
            parent, name = tree[tag]
            paths[tag] = (*paths.get(parent, ()), name)
        level = [child for tag in level for child in children[tag]]
    return paths, tree.keys() - paths.keys()
