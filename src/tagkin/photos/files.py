"""Which files are photos, and a walk through the folders that hold them."""

import os
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from tagkin.photos.formats import SUFFIXES
from tagkin.records import RAW_SUFFIXES

# Thumbnails, snapshots and waste bins of Synology, QNAP, NetApp, Windows and Capture One.
_SKIPPED_FOLDERS = frozenset({
    "@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "~snapshot",
    "$recycle.bin", "system volume information", "lost+found", "__macosx", "captureone",
})  # fmt: skip
# Packages in which Lightroom, Apple's programs and Capture One keep previews.
_SKIPPED_PACKAGES = (".lrdata", ".lrcat-data", ".photoslibrary", ".aplibrary")


@dataclass(frozen=True, slots=True)
class Folder:
    """The photos and sidecars directly inside one folder."""

    path: str  # absolute, with symbolic links resolved
    relative: str  # the way to it from the root of the walk; empty for the root
    photos: list[str] = field(default_factory=list)  # names, sorted
    sidecars: list[str] = field(default_factory=list)
    error: str = ""  # why it could not be listed


def is_raw(path: str) -> bool:
    """Whether a file is named as camera RAW, DNG included."""
    return _suffix(path) in RAW_SUFFIXES


def is_photo(name: str) -> bool:
    """Whether a file is named as a photo, and not as the `._` companion that macOS adds."""
    return _suffix(name) in SUFFIXES and not (
        "._" in name and os.path.basename(name).startswith("._")
    )


def sidecar_names(name: str) -> tuple[str, str]:
    """What darktable and Adobe call a photo's sidecar, before the `.xmp`."""
    return name, name.rpartition(".")[0] or name


def walk(root: str | os.PathLike[str]) -> Iterator[Folder]:
    """Visit every folder under a root once, parents first and in order of name.

    Hidden folders, waste bins and preview caches are passed over. Links to folders are followed
    after all the real folders, so that a photo is reached by its real path where it has one.
    """
    top = os.path.realpath(root)
    pending = [(top, "")]
    linked: deque[tuple[str, str]] = deque()
    seen = set(map(str, PurePath(top).parents))  # a link up the tree is a loop too
    while pending or linked:
        path, relative = pending.pop() if pending else linked.popleft()
        if path in seen:
            continue
        seen.add(path)
        try:
            photos, sidecars, folders = _list(path)
        except OSError as error:
            yield Folder(path, relative, error=error.strerror or str(error))
            continue
        yield Folder(path, relative, photos, sidecars)
        inner: list[tuple[str, str]] = []
        for entry in folders:
            way = os.path.join(relative, entry.name)
            real = os.path.realpath(entry.path)
            (inner if real == entry.path else linked).append((real, way))
        pending.extend(reversed(inner))


def _list(path: str) -> tuple[list[str], list[str], list[os.DirEntry[str]]]:
    photos, sidecars, folders = [], [], []
    with os.scandir(path) as entries:
        for entry in entries:
            name = entry.name
            if _is_folder(entry):
                if not _is_skipped(name.lower()):
                    folders.append(entry)
            elif is_photo(name):
                photos.append(name)
            elif _suffix(name) == "xmp":
                sidecars.append(name)
    return sorted(photos), sorted(sidecars), sorted(folders, key=lambda entry: entry.name)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads back to itself
        return False


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED_FOLDERS or name.endswith(_SKIPPED_PACKAGES)


def _suffix(name: str) -> str:
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""
