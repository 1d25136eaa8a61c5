"""Taking photos and keyword lists out of the library. Their files are never touched."""

from __future__ import annotations

import logging
import os
from array import array
from collections.abc import Iterator

import numpy as np

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.ingest.drives import Deletions, folder_spellings
from tagkin.ingest.identify import Identifier, former_name
from tagkin.progress import OnProgress, Progress
from tagkin.records import PathLike, Record
from tagkin.sources import Source, locate, open_source
from tagkin.store import StoredPhoto
from tagkin.workspace.purge import is_private, note_removal
from tagkin.workspace.refresh import refresh
from tagkin.workspace.workspace import Workspace

_log = logging.getLogger("tagkin")


class _NotInLibrary(TagkinError):
    """As when a removal that was cut short after its commit is run again."""


def remove(
    workspace: Workspace, locations: tuple[PathLike, ...], missing: bool, progress: OnProgress
) -> int:
    """Forget photos by file, folder or manifest; with `missing`, those whose files are gone."""
    names = _names(locations)
    if not names and not missing:
        raise TagkinError("Name the photos or folders to remove, or ask for the missing ones.")
    try:
        ids, private = _ids_to_remove(workspace, names, missing, progress)
    except _NotInLibrary:
        refresh(workspace, progress)
        raise
    if len(ids):
        with workspace.store.locked():
            for done, batch in enumerate(np.array_split(ids, steps := len(ids) // 5000 + 1), 1):
                with workspace.writing() as transaction:
                    for photo_id in batch.tolist():
                        transaction.delete(photo_id)
                    note_removal(transaction, len(batch), private=private)
                progress(Progress("photos removed", len(ids) * done // steps, len(ids)))
    refresh(workspace, progress)
    return len(ids)


def remove_lists(workspace: Workspace, files: tuple[PathLike, ...], progress: OnProgress) -> int:
    """Forget the keyword lists that these files brought or, with no file, all of them."""
    names, removed = _names(files), 0
    if not (names or workspace.store.exists()):
        return 0
    with workspace.writing() as transaction:
        for name in names:
            if not (count := transaction.delete_lists(os.path.realpath(name))):
                raise TagkinError(f"{name}: no keyword list came from it, so nothing was removed.")
            removed += count
        removed += 0 if names else transaction.delete_lists(None)
        note_removal(transaction, removed, private=True)
    refresh(workspace, progress)
    return removed


def _names(locations: tuple[PathLike, ...]) -> list[str]:
    names = [os.fspath(location) for location in locations]
    if not all(names):  # an unset shell variable would stand for the current folder
        raise TagkinError("An empty name is no photo or folder, so nothing was removed.")
    return names


def _ids_to_remove(
    workspace: Workspace, locations: list[str], missing: bool, progress: OnProgress
) -> tuple[np.ndarray, bool]:
    """The ids to remove, and whether any of those photos carries something private."""
    deletions, ids, private, seen = Deletions(workspace), array("q"), False, 0
    identifier, renamed = Identifier(workspace), 0
    for batch in in_batches(_named(workspace, locations) if locations else workspace.photos()):
        for photo in filter(deletions.is_certain, batch) if missing else batch:
            if missing and identifier.file_of(photo) != photo.file:
                renamed += 1
                continue
            ids.append(photo.id)
            private = private or is_private(photo)
        progress(Progress("photos", seen := seen + len(batch), None))
    if renamed:
        _log.warning(
            f"{renamed:,} missing photos stay, since they were only renamed. Add them again."
        )
    if deletions.doubtful:
        doubt = (
            f"{deletions.doubtful:,} missing photos stay in the library, since their drive may not "
            "be plugged in. If they have moved, see `tagkin relocate`. If they are gone for good, "
            f"remove their folder by name, without --missing: {deletions.example}"
        )
        if deletions.doubtful == seen:
            raise TagkinError(doubt)
        _log.warning(doubt)
    return np.unique(np.array(ids, np.int64)), private


def _named(workspace: Workspace, locations: list[str]) -> Iterator[StoredPhoto]:
    for location in locations:
        found = False
        for photo in _at(workspace, location):
            found = True
            yield photo
        if not found:
            raise _NotInLibrary(
                f"{location}: the library has no photo there, so nothing was removed."
            )


def _at(workspace: Workspace, location: str) -> Iterator[StoredPhoto]:
    """The photo of that name, else those in that folder, else those that the listing names."""
    pictured = (
        Identifier(workspace).stored(locate(location)[0]) if os.path.isfile(location) else None
    )
    if photo := pictured or workspace.photo(location) or workspace.photo(former_name(location)):
        yield photo
    elif not os.path.isfile(location):
        for prefix in folder_spellings(location):
            yield from workspace.photos(prefix)
    elif isinstance(source := open_source(location), Source):
        files = (record.file for record in source.records() if isinstance(record, Record))
        for batch in in_batches(files):
            with workspace.store.reading() as reader:
                photos = reader.photos(batch)
            yield from photos.values()
    else:
        raise TagkinError(f"{location} names no photos. To remove its keyword lists, add --lists.")
