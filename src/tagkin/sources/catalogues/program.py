"""What tagkin needs to know about one program's database."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from tagkin.records import Keyword

MAX_DEPTH = 100  # levels of keywords
# The keywords that each tag gives a photo. None stands for a tag whose path is broken.
TagKeywords = Mapping[int, Sequence[Keyword] | None]


class Root(NamedTuple):
    """A folder that the photos' paths start from."""

    stated: str  # for messages, and for --reroot
    places: Sequence[str]  # where the catalogue says that it is
    guesses: Sequence[str] = ()  # where else it may be, if the files there prove to be the same


class Program(Protocol):
    name: str
    key: str  # as `Metadata.catalogue` has it
    own_table: str  # a table that only this program has

    def extract(self, database: sqlite3.Connection) -> None:
        """Copy what is needed out of the schema `catalogue`, into tables of the main one.

        `photos` has a row for each file: root (an id), path (from the root), size, tags (ids
        joined by commas), title, description, owner, credit, taken, latitude and longitude.
        """

    def keywords(self, database: sqlite3.Connection, folder: str) -> TagKeywords:
        """The keywords of the catalogue in `folder`, without the program's housekeeping."""

    def roots(self, database: sqlite3.Connection, folder: str) -> dict[int, Root]:
        """The roots of the catalogue in `folder`, by id."""


def tables_of(database: sqlite3.Connection) -> set[str]:
    listing = "SELECT name FROM catalogue.sqlite_master WHERE type = 'table'"
    return {name for (name,) in database.execute(listing)}


def tree_keywords(
    database: sqlite3.Connection, keyword: Callable[[int, tuple[str, ...]], Keyword | None]
) -> TagKeywords:
    """The `keyword` of each id and path, from a table `tags` with id, parent and name.

    A path is broken in or under a loop, and where it is too deep.
    """
    tags = database.execute("SELECT id, parent, name FROM tags")
    tree = {tag: (parent, str(name).strip()) for tag, parent, name in tags if name is not None}
    tree = {tag: entry for tag, entry in tree.items() if entry[1]}
    children = defaultdict(list)
    for tag, (parent, _) in tree.items():
        children[parent].append(tag)
    paths: dict[int, tuple[str, ...]] = {}
    level = [tag for tag, (parent, _) in tree.items() if parent not in tree]
    for _ in range(MAX_DEPTH):
        for tag in level:
            parent, name = tree[tag]
            paths[tag] = (*paths.get(parent, ()), name)
        level = [child for tag in level for child in children[tag]]
    return {
        tag: [*filter(None, [keyword(tag, paths[tag])])] if tag in paths else None for tag in tree
    }
