"""Finding the photos of a batch again, which may have been renamed, swapped or moved since."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tagkin.errors import PhotoError
from tagkin.fingerprints import find_photos, fingerprint
from tagkin.metadata import read_metadata
from tagkin.metadata.changes import is_as_before, is_as_written
from tagkin.metadata.edits import inverse
from tagkin.metadata.sidecars import extension
from tagkin.photos.files import photos_below
from tagkin.records import Metadata
from tagkin.writeback.undo_entry import UndoEntry

# Where a search ends. A photo beyond these is found after `tagkin relocate`.
_MOST_FOLDERS, _MOST_COMPARISONS = 2000, 50_000


def is_in_place(entry: UndoEntry) -> bool:
    """Whether the file under the entry's name is for sure the one that was written to."""
    with suppress(PhotoError):
        if entry.fingerprint:
            return fingerprint(entry.photo).digest == entry.fingerprint.digest
        return entry.photo.exists() and (extension(entry.photo) == "xmp" or _is_as_written(entry))
    return False


def inode_of(file: Path | str) -> str:
    """What tells a file that has been moved from a copy of it."""
    with suppress(OSError):
        status = os.stat(file)
        return f"{status.st_dev}:{status.st_ino}" if status.st_ino else ""
    return ""


def find_moved(
    lost: Mapping[int, UndoEntry], inodes: set[str], hints: Iterable[str], taken: set[str]
) -> dict[int, UndoEntry]:
    """The entries that are not in place, as they apply now. Those not found are left out.

    A photo is sought in and below its old folder and among `hints`. In neighbouring folders only a
    file with one of `inodes` counts, since a copy there is not what was written to. The files in
    `taken` are other entries'.
    """
    folders = {str(entry.photo.parent) for entry in lost.values()}
    neighbours = photos_below({*map(os.path.dirname, folders)}, _MOST_FOLDERS)
    files = {*photos_below(folders, _MOST_FOLDERS), *hints} - taken
    found = _by_fingerprint(lost, files) | _by_checksum(lost, files)
    if rest := {n: entry for n, entry in lost.items() if n not in found and entry.fingerprint}:
        found |= _by_fingerprint(rest, {f for f in neighbours if inode_of(f) in inodes} - files)
    claimed = {entry.photo for entry in found.values()}
    for number, entry in lost.items():
        if number not in found and entry.photo not in claimed and _holds(_still_applies, entry):
            found[number] = entry
    return found


def _by_fingerprint(lost: Mapping[int, UndoEntry], files: set[str]) -> dict[int, UndoEntry]:
    by_digest = defaultdict(list)
    for entry in lost.values():
        by_digest[entry.fingerprint.digest].append(entry)

    def was_written_to(file: str) -> bool:
        """A backup of the photo from before the write has the same picture."""
        with suppress(PhotoError):
            return any(_at(entry, file) for entry in by_digest.get(fingerprint(file).digest, ()))
        return False

    known = {n: (str(e.photo), e.fingerprint) for n, e in lost.items() if e.fingerprint}
    places = find_photos(known, filter(was_written_to, files))
    return {n: moved for n, file in places.items() if (moved := _at(lost[n], file))}


def _by_checksum(lost: Mapping[int, UndoEntry], files: set[str]) -> dict[int, UndoEntry]:
    """An entry from format 1 has no fingerprint, but knows a file that nobody has touched."""
    found: dict[int, UndoEntry] = {}
    free, left = sorted(files), _MOST_COMPARISONS
    for number, entry in sorted(lost.items()):
        for file in [] if entry.fingerprint else free[:left]:
            left -= 1
            if _holds(_is_as_written, moved := entry.moved_to(file)):
                found[number] = moved
                free.remove(file)
                break
    return found


def _at(entry: UndoEntry, file: str) -> UndoEntry | None:
    """The entry for this file, if that or the sidecars left behind still show the write."""
    moved = entry.moved_to(file)
    pairs = zip(entry.files, moved.files, strict=True)
    alone = replace(
        moved, files=tuple(new if old.path == entry.photo else old for old, new in pairs)
    )
    for shows_it, candidate in (_is_as_written, moved), (_is_as_written, alone), (_is_due, moved):
        if _holds(shows_it, candidate):
            return candidate
    return None


def _still_applies(entry: UndoEntry) -> bool:
    """For a file under the old name whose picture is not known to be the same."""
    now = _words(read_metadata(entry.photo))
    if entry.fingerprint:  # a sidecar that is byte for byte the write's is safe to take back
        return bool(entry.files) and entry.photo not in entry.paths[1:] and _is_as_written(entry)
    written = _words(entry.after)
    return 2 * len(now & written) >= len(written) > 0 or all(map(is_as_before, entry.files))


def _is_as_written(entry: UndoEntry) -> bool:
    return all(map(is_as_written, entry.files))


def _is_due(entry: UndoEntry) -> bool:
    edit = inverse(entry.before, entry.after, read_metadata(entry.photo))
    return edit.changes_keywords or (edit.title, edit.description) != (None, None)


def _holds(test: Callable[[UndoEntry], bool], entry: UndoEntry) -> bool:
    with suppress(PhotoError):
        return test(entry)
    return False


def _words(metadata: Metadata) -> set[object]:
    texts = filter(None, (metadata.title, metadata.description))
    return {*(keyword.path for keyword in metadata.keywords), *texts}
