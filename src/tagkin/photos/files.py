"""Which files are photos, and a walk through the folders that hold them."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import PurePath

from tagkin.errors import PhotoError
from tagkin.photos.formats import RAW_SUFFIXES, SUFFIXES, VIDEO_SUFFIXES
from tagkin.photos.live import is_live_clip
from tagkin.takeout import read_takeout

# Why a walk skips a file, where its suffix is not the reason.
HIDDEN, LIVE_CLIP, NEEDS_EXTRA = "hidden or deleted", "Live Photo clip", "video"

# Vector files, and the JPEG of the same name by which an export finds them.
DRAWING_SUFFIXES, PREVIEW_SUFFIXES = ("ai", "eps", "svg"), ("jpg", "jpeg")

# Thumbnails, snapshots and waste bins of NAS drives, Windows, phones and Capture One.
_SKIPPED_FOLDERS = frozenset({
    "@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "~snapshot",
    "$recycle.bin", "recycler", "system volume information", "lost+found", "__macosx",
    "captureone", "recently deleted", "lost.dir",
})  # fmt: skip
# Packages in which Lightroom, Apple's programs and Capture One keep previews.
_SKIPPED_PACKAGES = (".lrdata", ".lrcat-data", ".photoslibrary", ".aplibrary")
_SIDECARS = ("xmp", "json")
# Other programs' sidecars and the systems' own files, whose absence surprises nobody.
_UNCOUNTED = frozenset({"aae", "pp3", "dop", "thm", "thumbs.db", "desktop.ini"})
_ANDROID_HIDES_FOLDER = ".nomedia"


@dataclass(frozen=True, slots=True)
class FolderListing:
    """The photos and sidecars directly inside one folder."""

    path: str  # absolute, with symbolic links resolved
    relative: str  # the way to it from the root of the walk; empty for the root
    photos: list[str] = field(default_factory=list)  # names, sorted
    sidecars: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by suffix, as ".pdf", or by reason
    error: str = ""  # why it could not be listed


def is_raw(path: str) -> bool:
    """Whether a file is named as camera RAW, DNG included."""
    return suffix_of(path) in RAW_SUFFIXES


def is_video(path: str) -> bool:
    return suffix_of(path) in VIDEO_SUFFIXES


def is_photo(name: str) -> bool:
    """Whether a file is named as a photo, and not as the `._` companion that macOS adds.

    With the `video` extra installed, a video counts as a photo, here and everywhere.
    """
    return suffix_of(name) in _readable_suffixes() and not (
        "._" in name and os.path.basename(name).startswith("._")
    )


def sidecar_names(name: str) -> tuple[str, str]:
    """What darktable and Adobe call a photo's sidecar, before the `.xmp`."""
    return name, name.rpartition(".")[0] or name


def walk(
    root: str | os.PathLike[str], enter: Callable[[str], bool] | None = None
) -> Iterator[FolderListing]:
    """Visit every folder under a root once, parents first and in order of name.

    Hidden files and folders, waste bins and preview caches are passed over. Links to folders are
    followed after all the real folders, so that a photo is reached by its real path if it has one.
    `enter` is given each subfolder's real path, and says whether to visit it.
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
            folder, entries = _list(path, relative)
        except OSError as error:
            yield FolderListing(path, relative, error=error.strerror or str(error))
            continue
        yield folder
        inner: list[tuple[str, str]] = []
        for entry in entries:
            way = os.path.join(relative, entry.name)
            # Windows' junctions are not symbolic links, so there every folder is resolved.
            is_plain = os.name != "nt" and not entry.is_symlink()
            real = entry.path if is_plain else os.path.realpath(entry.path)
            if enter is None or enter(real):
                (inner if real == entry.path else linked).append((real, way))
        pending.extend(reversed(inner))


def photos_below(tops: Iterable[str], most_folders: int | None = None) -> Iterator[str]:
    """The photos' paths in and under each folder, as far as `most_folders` for each."""
    for top in tops:
        for folder in islice(walk(top), most_folders):
            yield from (os.path.join(folder.path, name) for name in folder.photos)


def _list(path: str, relative: str) -> tuple[FolderListing, list[os.DirEntry[str]]]:
    """A folder's own files, and the subfolders to visit."""
    folder, photos, inner, hidden = FolderListing(path, relative), [], [], False
    drawings = []
    with os.scandir(path) as entries:
        for entry in entries:
            name, suffix = entry.name, suffix_of(entry.name)
            if _is_folder(entry):
                if not _is_skipped(name.lower()):
                    inner.append(entry)
            elif name.startswith("."):  # as are Android's .trashed-* and .pending-*
                hidden |= name == _ANDROID_HIDES_FOLDER and bool(relative)
                folder.skipped.update([HIDDEN] * is_photo(name))
            elif suffix in _readable_suffixes():
                photos.append(name)
            elif suffix in _SIDECARS:
                folder.sidecars.append(name)
            elif suffix in VIDEO_SUFFIXES:
                folder.skipped[LIVE_CLIP if is_live_clip(entry.path) else NEEDS_EXTRA] += 1
            elif suffix in DRAWING_SUFFIXES:
                drawings.append(name)
            elif suffix not in _UNCOUNTED and name.lower() not in _UNCOUNTED:
                folder.skipped[f".{suffix}" if suffix else "without a suffix"] += 1
    if drawings:
        jpegs = {PurePath(name).stem for name in photos if suffix_of(name) in PREVIEW_SUFFIXES}
        folder.skipped.update(f".{suffix_of(n)}" for n in drawings if PurePath(n).stem not in jpegs)
    folder.sidecars.sort()
    takeout = {name for name in folder.sidecars if name.endswith(".json")}
    for name in sorted(photos):
        if hidden or (takeout and _is_trashed(os.path.join(path, name), takeout)):
            folder.skipped[HIDDEN] += 1
        elif is_video(name) and is_live_clip(os.path.join(path, name)):
            folder.skipped[LIVE_CLIP] += 1
        else:
            folder.photos.append(name)
    return folder, [] if hidden else sorted(inner, key=lambda entry: entry.name)


def _is_trashed(photo: str, takeout: set[str]) -> bool:
    with suppress(PhotoError):  # reading the photo's metadata reports it
        facts = read_takeout(photo, takeout)
        return bool(facts and facts.trashed)
    return False


@cache
def _readable_suffixes() -> frozenset[str]:
    return SUFFIXES if find_spec("av") else SUFFIXES - VIDEO_SUFFIXES


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads back to itself
        return False


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED_FOLDERS or name.endswith(_SKIPPED_PACKAGES)


def suffix_of(name: str) -> str:
    """In lower case, without its dot."""
    _, dot, suffix = name.rpartition(".")
    return suffix.lower() if dot else ""
