"""A review's photos, kept up to date with their files. Nothing here needs the model."""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from tagkin.errors import PhotoError, TagkinError
from tagkin.fingerprints import find_photos, fingerprint
from tagkin.folders import is_inside
from tagkin.ingest.identify import Identifier
from tagkin.ingest.merge import BLANK, with_file
from tagkin.metadata import read_metadata
from tagkin.photos import is_raw, walk
from tagkin.privacy import marked_on
from tagkin.records import Failure, Fingerprint, Keyword
from tagkin.review.draft import Saved
from tagkin.review.photos import ReviewPhoto
from tagkin.sources.files import Locator
from tagkin.store import StoredPhoto
from tagkin.workspace.disk_cache import DiskCache
from tagkin.workspace.workspace import Workspace

K = TypeVar("K", bound=Hashable)

MAX_PHOTOS = 100_000
_COPIES = 8  # of one picture that are checked for having moved whenever another turns up
_JPEG = (".jpg", ".jpeg")
_OUTSIDE = "it is a link that leads out of the folder"


class Folder:
    """Hold `lock` to change one of its photos, or to call any method but `fingerprints`."""

    def __init__(self, workspace: Workspace, path: str) -> None:
        self.path = path and os.path.realpath(path)
        self.photos: list[ReviewPhoto] = []  # it only grows
        self.by_id: dict[str, ReviewPhoto] = {}
        self.by_file: dict[str, ReviewPhoto] = {}  # without those whose files are gone
        self.left_out: list[Failure] = []
        self.revision = 0
        self.scans = 0  # how often files have been matched with photos
        self.lock = threading.RLock()
        self._workspace = workspace
        self._cache = DiskCache(workspace.encoder)
        self._fingerprints: dict[str, Fingerprint] = {}  # by `cache_name`
        self._by_digest: dict[bytes, list[ReviewPhoto]] = {}
        self._marks: dict[ReviewPhoto, frozenset[Keyword]] = {}  # of the photos that have any
        self._touched: set[ReviewPhoto] = set()  # since their marks were taken
        self.scan()

    def name_of(self, file: str) -> str:
        return file.removeprefix(os.path.join(self.path, ""))

    def holds(self, file: str) -> bool:
        """Whether the review may read this file."""
        return is_inside(file, self.path)

    def include(self, files: Iterable[str]) -> None:
        """Make sure that these photos are listed. A folder lists all of its own anyway."""

    def touch(self, photo: ReviewPhoto) -> None:
        """Note that the photo has changed."""
        self.revision += 1
        for changed in filter(None, (photo, photo.twin)):
            changed.revision = self.revision
            self._touched.add(changed)

    def marked(self) -> frozenset[Keyword]:
        """The names and private keywords of all photos, saved or not. Every tick asks for them."""
        for photo in self._touched:
            self._marks.pop(photo, None)
            if marks := marked_on(photo.metadata):
                self._marks[photo] = marks
        self._touched.clear()
        return frozenset[Keyword]().union(*self._marks.values())

    def identify(self, photos: Sequence[ReviewPhoto]) -> None:
        """Give each its fingerprint. If one is no longer in its file, scan the folder again."""
        now = self.fingerprints([photo.file for photo in photos])
        # A file that is read for the first time may have been given the picture of a known photo.
        first = {now[photo.file].digest for photo in photos if not photo.fingerprint}
        twins = [twin for digest in first for twin in self._by_digest.get(digest, ())[:_COPIES]]
        now |= self.fingerprints([twin.file for twin in twins])
        if not all(self._is_in_place(photo, now[photo.file]) for photo in (*photos, *twins)):
            self.scan()
            now = self.fingerprints([photo.file for photo in photos])
        for photo in photos:
            if self.by_file.get(photo.file) is photo:
                if now[photo.file] and not photo.fingerprint:
                    self._set_fingerprint(photo, now[photo.file])
                self._set_missing(photo, "" if now[photo.file] else self._why_unread(photo.file))

    def read(self, photos: Sequence[ReviewPhoto]) -> None:
        """Read what identified photos hold, if their files or the library have changed."""
        locator, identifier = Locator(), Identifier(self._workspace)
        store = self._workspace.store
        generation = store.meta("generation") if photos and store.exists() else None
        for photo in photos:
            stamp = locator.locate(photo.file)[1]
            due = (stamp, generation) != (photo.stamp, photo.generation)
            if due and photo.fingerprint and not photo.missing:
                saved = photo.saved if stamp == photo.stamp else _read_file(photo.file)
                saved = _joined(saved, identifier.stored(photo.file) if generation else None)
                photo.stamp, photo.generation = stamp, generation
                if saved != photo.saved:
                    photo.saved = saved
                    self.touch(photo)

    def find(
        self, known: Mapping[K, tuple[str, Fingerprint]], files: Sequence[str] | None = None
    ) -> dict[K, str]:
        """The file that each photo is in now, given the name and the fingerprint that it had."""
        now = self.fingerprints([file for file, _ in known.values()])
        files = [*self.by_file] if files is None else files
        if any(now[file].digest != was.digest for file, was in known.values()):
            now |= self.fingerprints(files)
        return find_photos(known, files, now.__getitem__)

    def fingerprints(self, files: Sequence[str]) -> dict[str, Fingerprint]:
        """Those of the files as they are now. One that cannot be read has an empty one."""
        locator = Locator()
        names = {file: cache_name(file, locator.locate(file)[1]) for file in files}
        new = {name: file for file, name in names.items() if name not in self._fingerprints}
        cached, taken = self._cache.get(f"fingerprint {name}" for name in new) if new else {}, {}
        for name, file in new.items():
            if (found := cached.get(key := f"fingerprint {name}")) is None:
                with suppress(PhotoError):
                    if self.holds(file):
                        found = taken[key] = fingerprint(file)
            if found:
                self._fingerprints[name] = Fingerprint(found)
        self._cache.put(taken)
        return {file: self._fingerprints.get(name, Fingerprint()) for file, name in names.items()}

    def _is_in_place(self, photo: ReviewPhoto, now: Fingerprint) -> bool:
        if self.by_file.get(photo.file) is not photo:
            return False
        if photo.fingerprint:
            return photo.fingerprint.digest == now.digest
        return bool(now) or os.path.lexists(photo.file)

    def scan(self) -> None:
        """List the folder, and let each photo follow its picture."""
        files, self.left_out = self._listing()
        known = {p: (p.file, p.fingerprint) for p in self.photos if p.fingerprint}
        places = self.find(known, files)
        free = dict.fromkeys(files)
        for file in places.values():
            free.pop(file, None)
        # Nobody has seen the picture of a photo that was never read, so any file will do for it.
        unread = [photo for photo in self.photos if not photo.fingerprint]
        for photo in sorted(unread, key=lambda photo: photo.file not in free):
            if free:
                places[photo] = photo.file if photo.file in free else next(iter(free))
                del free[places[photo]]
        for file in free:
            places[self._append(file)] = file

        earlier, self.by_file = self.by_file, {}
        now = self.fingerprints([places[photo] for photo in known if photo in places])
        for photo in self.photos:
            if photo not in places or self.by_file.setdefault(places[photo], photo) is not photo:
                self._set_missing(photo, self._why_unread(photo.file))
                continue
            if places[photo] != photo.file:
                photo.file, photo.stamp = places[photo], None
                photo.name = self.name_of(photo.file)
                self.touch(photo)
            if photo.fingerprint and photo.fingerprint.digest != now[photo.file].digest:
                self._set_fingerprint(photo, now[photo.file])  # it has been retouched
            if earlier.get(photo.file) is not photo:
                self._set_missing(photo, "")
        self._pair()
        self.scans += 1

    def _listing(self) -> tuple[list[str], list[Failure]]:
        return _list_photos(self.path)

    def _pair(self) -> None:
        """A RAW file and the JPEG of its name are twins."""
        parts = {photo: os.path.splitext(file) for file, photo in self.by_file.items()}
        jpegs = {stem: photo for photo, (stem, suffix) in parts.items() if suffix.lower() in _JPEG}
        twins: dict[ReviewPhoto, ReviewPhoto] = {}
        for photo, (stem, _) in parts.items():
            if is_raw(photo.file) and (jpeg := jpegs.pop(stem, None)):
                twins |= {photo: jpeg, jpeg: photo}
        for photo in self.photos:
            if photo.twin is not twins.get(photo):
                photo.twin = twins.get(photo)
                self.touch(photo)

    def _append(self, file: str) -> ReviewPhoto:
        index, photo_id = len(self.photos), _digest(file)
        if photo_id in self.by_id:
            photo_id = _digest(f"{file}\n{index}")
        photo = self.by_id[photo_id] = ReviewPhoto(photo_id, index, file, self.name_of(file), index)
        self.photos.append(photo)
        self.touch(photo)
        return photo

    def _set_fingerprint(self, photo: ReviewPhoto, found: Fingerprint) -> None:
        photo.fingerprint = found
        self._by_digest.setdefault(found.digest, []).append(photo)

    def _set_missing(self, photo: ReviewPhoto, cause: str) -> None:
        if cause != photo.missing:
            photo.missing = cause
            self.touch(photo)

    def _why_unread(self, file: str) -> str:
        if not self.holds(file):
            return _OUTSIDE
        if not os.path.exists(file):
            return "no such file"
        try:
            fingerprint(file)
        except PhotoError as error:
            return str(error)
        return "another picture now has its name"


def _read_file(file: str) -> Saved:
    try:
        return Saved(in_file=read_metadata(Path(file)), size=os.path.getsize(file))
    except (PhotoError, OSError) as error:
        return Saved(damage=str(error))


def _joined(read: Saved, stored: StoredPhoto | None) -> Saved:
    """What the file says, with what the library knows of its picture."""
    photo, damage = stored or StoredPhoto("", BLANK), read.damage
    try:
        photo = photo if damage else with_file(photo, read.in_file)
    except PhotoError as error:
        damage = str(error)
    return Saved(photo.metadata, read.in_file, photo.rejected, bool(stored), read.size, damage)


def cache_name(file: str, stamp: str | None) -> str:
    """For what is known of the file itself. After its first space, a stamp is of the sidecars."""
    return f"{file}\n{(stamp or '').partition(' ')[0]}"


def _digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:16]


def _list_photos(root: str) -> tuple[list[str], list[Failure]]:
    """The photos under a folder given by its real path, and what had to be left out."""
    files, left_out = [], []
    for folder in walk(root):
        if folder.error:
            left_out.append(Failure(folder.relative or root, f"cannot be read: {folder.error}"))
        elif folder.photos and not is_inside(folder.path, root):
            left_out.append(Failure(folder.relative, _OUTSIDE))
            continue
        for name in folder.photos:
            file = os.path.join(folder.path, name)
            if os.path.islink(file) and not is_inside(file, root):
                left_out.append(Failure(os.path.join(folder.relative, name), _OUTSIDE))
            else:
                files.append(file)
        if len(files) > MAX_PHOTOS:
            raise TagkinError(f"{root} has over {MAX_PHOTOS:,} photos. Review one part at a time.")
    return files, left_out
