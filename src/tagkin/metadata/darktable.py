"""darktable's tags, whose marks "private" and "category" are in its database and in no sidecar."""

import os
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tagkin.errors import PhotoError, TagkinError
from tagkin.foreign_databases import copy_out, database_state
from tagkin.metadata.hierarchy import KeywordPath, path_key
from tagkin.records import Keyword, Origin, levels

NAMESPACE = b"http://darktable.sf.net/"
TAGS_FILE = "data.db"
_CATEGORY, _PRIVATE = 1, 2  # dt_tag_flags_t
_OWN_BRANCH = "darktable"


class Tags:
    """The tags of one `data.db`. Raises TagkinError if it cannot be read."""

    def __init__(self, path: str) -> None:
        def extract(database: sqlite3.Connection) -> list[tuple[int, object, object, int]]:
            columns = "id, name, synonyms, CAST(ifnull(flags, 0) AS INTEGER)"
            return database.execute(f"SELECT {columns} FROM catalogue.tags").fetchall()

        rows, database = copy_out(path, extract)
        database.close()
        self._keywords: dict[int, Keyword] = {}
        self._flags: dict[KeywordPath, int] = {}
        for tag, name, synonyms, flags in rows:
            if (spelt := levels(str(name or ""))) and spelt[0] != _OWN_BRANCH:
                others = levels(str(synonyms or ""), ",")
                self._keywords[tag] = Keyword(spelt, Origin.LISTING, synonyms=others)
                if flags & (_CATEGORY | _PRIVATE):
                    self._flags[path_key(spelt)] = flags

    def keywords(self) -> dict[int, list[Keyword]]:
        """Each tag's keyword, with any private branch above it, which sidecars hold as a word."""
        return {
            tag: self.marked([keyword, *self._branches(keyword, _PRIVATE)])
            for tag, keyword in self._keywords.items()
        }

    def marked(self, keywords: list[Keyword]) -> list[Keyword]:
        """One photo's keywords without categories. Those at or under a private tag are private.

        darktable also writes each level of a path as a flat keyword, which has that level's marks.
        """
        if not self._flags:
            return keywords
        in_paths = {
            path_key(keyword.path[depth - 1 : depth]): keyword.path[:depth]
            for keyword in keywords
            for depth in range(1, len(keyword.path))
        }
        kept = []
        for keyword in keywords:
            meant = Keyword(in_paths.get(path_key(keyword.path), keyword.path))
            flags = self._flags.get(path_key(meant.path), 0)
            flags |= self._flags.get(path_key(keyword.path), 0)
            if flags & _PRIVATE or any(self._branches(meant, _PRIVATE)):
                kept.append(replace(keyword, private=True))
            elif not flags & _CATEGORY:
                kept.append(keyword)
        return kept

    def _branches(self, keyword: Keyword, flag: int) -> Iterator[Keyword]:
        above = (keyword.path[:depth] for depth in range(1, len(keyword.path)))
        marked = (path for path in above if self._flags.get(path_key(path), 0) & flag)
        return (Keyword(path, keyword.origin) for path in marked)


def with_marks(keywords: tuple[Keyword, ...]) -> tuple[Keyword, ...]:
    """The keywords of a sidecar that darktable wrote, as the user's darktable marks them."""
    for folder in _config_folders():
        if state := database_state(path := os.path.join(folder, TAGS_FILE)):
            try:
                keywords = tuple(_tags(path, (*state.items(),)).marked([*keywords]))
            except TagkinError as error:
                raise PhotoError(f"darktable's private tags are unknown: {error}") from None
    return keywords


@lru_cache(maxsize=4)
def _tags(path: str, state: object) -> Tags:
    return Tags(path)


def _config_folders() -> list[Path]:
    """Where GLib puts it on each system, and then Flatpak and Snap."""
    home = Path(os.path.expanduser("~"))
    named = os.getenv("XDG_CONFIG_HOME") or (os.name == "nt" and os.getenv("LOCALAPPDATA"))
    boxed = (".var/app/org.darktable.Darktable/config", "snap/darktable/current/.config")
    return [home / base / "darktable" for base in (named or ".config", *boxed)]
