"""The photos that wait for a review. It is a search, so keywording one anywhere takes it off."""

import os

from tagkin.library import Library

_WATCHED = "watched folders"  # among a library's settings and counts


def note_watched(library: Library, folder: str) -> None:
    if (path := os.path.realpath(folder)) != last_watched(library):
        with library.workspace.writing() as transaction:
            others = (other for other in transaction.meta(_WATCHED, []) if other != path)
            transaction.put_meta(_WATCHED, [*others, path])


def last_watched(library: Library) -> str:
    """The folder in which a new photo last arrived, or "" for none."""
    return str(library.store.meta(_WATCHED, [""])[-1])


def review_queue(library: Library) -> str:
    """The query for watched folders' photos with neither keywords nor guesses, or "" for none."""
    with library.store.reading() as reader:
        watched = reader.meta(_WATCHED, [])
        held = [path for path in watched if reader.photos_from(os.path.join(path, ""), limit=1)]
    folders = " OR ".join('folder:"{}"'.format(path.replace('"', '""')) for path in held)
    return folders and f"no:keywords ({folders})"
