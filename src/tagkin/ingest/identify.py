"""Which of the library's photos a file is. The rule is that of `tagkin.fingerprints`.

A record's name is only where its picture was last seen. When another picture takes that name, the
record is set aside under a name that no file has, until its own picture turns up.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tagkin.errors import PhotoError, TagkinError
from tagkin.fingerprints import (
    are_taken_apart,
    fingerprint,
    fingerprint_if_readable,
    is_same_photo,
    sketch_of,
)
from tagkin.ingest.drives import Drives, is_respelt
from tagkin.ingest.merge import leaving
from tagkin.ingest.read import pixel_digest
from tagkin.photos import is_photo, load_frames
from tagkin.records import Fingerprint, Floats
from tagkin.sources.files import Locator
from tagkin.store import Reader, StoredPhoto, Transaction
from tagkin.store.schema import UNIDENTIFIED
from tagkin.store.vectors import unit
from tagkin.workspace.workspace import Workspace

_MANY_COPIES = 10  # from which they are looked for only once
_SKETCH_SOURCE_SIDE = 64  # pixels a side, where no encoder asks for a size
_SET_ASIDE = re.compile(r"\.replaced-\d+$")
# Without sketches, the cosine from which two vectors are one photo, and from which they are if the
# camera's time agrees. Systems decode a photo slightly differently.
_SAME_VECTOR, _SAME_VECTOR_AT_ONE_MOMENT = 0.98, 0.9


class PictureSignature(NamedTuple):
    """What is known of a picture. Any of it may be missing."""

    fingerprint: Fingerprint | None = None
    pixel_digest: bytes | None = None
    vector: Floats | None = None


class Identifier:
    """Make one for each job: it remembers what it has seen of the file system."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._locator = workspace, Locator()
        self._drives: Drives | None = None
        self._changed: dict[str, dict[bytes, list[str]]] = {}  # files by folder and digest
        self._all_in_place: set[bytes | None] = set()  # pictures none of whose copies has moved

    def stored(self, file: str) -> StoredPhoto | None:
        """The record of the picture that is in this file now. No model runs."""
        with self._workspace.store.reading() as reader:
            named = reader.photo(file)
        stamp = self._locator.locate(file)[1]
        if not stamp or (named and named.stamp == stamp):
            return named
        seen = self._read(file, named)
        with self._workspace.store.reading() as reader:
            return self.match(reader, file, seen, named)

    def file_of(self, photo: StoredPhoto, within: Reader | None = None) -> str:
        """Where this photo's picture is now, as far as its old folder shows.

        That is never a file with another picture, but it may be a name that no file has.
        A caller that is `within` a transaction gives that.
        """
        stamp = self._locator.locate(photo.file)[1] if photo.stamp else ""
        if stamp == photo.stamp:
            return photo.file
        seen = self._read(photo.file, photo) if stamp else None
        if seen and not _differ(photo, seen):
            return photo.file
        with nullcontext(within) if within else self._workspace.store.reading() as reader:
            if renamed := self._renamed(reader, photo):
                return renamed
            stays = not seen or looks_the_same(reader, photo, seen)
        return photo.file if stays else _set_aside_name(photo)

    def match(
        self, reader: Reader, file: str, seen: PictureSignature, named: StoredPhoto | None
    ) -> StoredPhoto | None:
        """The record of the picture seen in `file`. `named` is the record that has that name."""
        if named and not _differ(named, seen):
            return named
        if not os.path.exists(file):  # a mere name, or a file that has gone since it was seen
            same = named and (not named.stamp or looks_the_same(reader, named, seen))
            return named if same else None
        digest = seen.fingerprint.digest if seen.fingerprint else seen.pixel_digest
        copies = [] if digest in self._all_in_place else copies_of(reader, seen)
        moved = [
            photo
            for photo in copies
            if photo.file != file and (self.has_left(reader, photo) or is_respelt(photo.file, file))
        ]
        if len(copies) > _MANY_COPIES and not moved:
            self._all_in_place.add(digest)
        if moved:
            return min(moved, key=lambda photo: _name(photo.file) != _name(file))
        retouched = (
            named and looks_the_same(reader, named, seen) and not self._renamed(reader, named)
        )
        return named if retouched else None

    def has_left(self, reader: Reader, photo: StoredPhoto) -> bool:
        """Whether its file is gone although its drive is here, or now has another picture."""
        if photo.stamp and (stamp := self._locator.locate(photo.file)[1]):
            return stamp != photo.stamp and _differ(photo, self._read(photo.file, photo, False))
        self._drives = self._drives or Drives(reader.drives())
        return is_set_aside(photo.file) or self._drives.is_deleted(photo)

    def _renamed(self, reader: Reader, photo: StoredPhoto) -> str | None:
        """A file in the photo's folder that has its very picture, and no record of it."""
        if not (known := photo.fingerprint):
            return None
        if (folder := os.path.dirname(photo.file)) not in self._changed:
            changed: dict[bytes, list[str]] = defaultdict(list)
            self._changed[folder] = changed
            with suppress(OSError):  # the folder may be gone
                names = sorted(filter(is_photo, os.listdir(folder)))
                now = dict(self._locator.locate(os.path.join(folder, name)) for name in names)
                stored = reader.stamps([*now])
                for file, stamp in now.items():
                    if stored.get(file) != (stamp, True):
                        changed[_digest(file, stamp)].append(file)
        if not (files := self._changed[folder].get(known.digest)):
            return None
        held = {copy.file for copy in reader.photos_with_fingerprint(known)}
        return next((file for file in files if file not in held), None)

    def _read(
        self, file: str, expected: StoredPhoto | None, sketch: bool = True
    ) -> PictureSignature:
        """The file is decoded only if its digest cannot show that it is the `expected` photo."""
        seen = PictureSignature()
        with suppress(PhotoError, TagkinError):  # unreadable, or the library has no model
            seen = PictureSignature(found := fingerprint(file))
            known = expected and expected.fingerprint
            if known and (known.digest == found.digest or not sketch):
                return seen
            if expected or self._workspace.store.meta(UNIDENTIFIED):
                encoder = self._workspace.encoder
                images = load_frames(
                    Path(file), encoder.side if encoder.side > 1 else _SKETCH_SOURCE_SIDE
                )
                seen = PictureSignature(Fingerprint(found + sketch_of(images[0])))
                seen = seen._replace(pixel_digest=pixel_digest([*map(encoder.prepare, images)]))
        return seen


def copies_of(reader: Reader, seen: PictureSignature) -> list[StoredPhoto]:
    """The records of this very picture, under whatever name."""
    found = reader.photos_with_fingerprint(seen.fingerprint) if seen.fingerprint else []
    found += reader.photos_with_digest(seen.pixel_digest) if seen.pixel_digest else []
    return [*{photo.id: photo for photo in found}.values()]


def looks_the_same(reader: Reader, photo: StoredPhoto, seen: PictureSignature) -> bool:
    """Whether a picture under this photo's name is that photo, if only retouched."""
    if not _differ(photo, seen):
        return True
    old, new = photo.fingerprint, seen.fingerprint
    if old and new and old.sketch and new.sketch:
        return is_same_photo(old, new)
    if old and new and are_taken_apart(old, new):
        return False
    before = old.moment if old else "taken" not in photo.listed and photo.metadata.taken
    timed = bool(before and new and new.moment)
    if timed and new and before != new.moment:
        return False
    vector = reader.vector(photo.id)
    if seen.vector is None or not vector.any():
        return timed
    return bool(
        vector @ unit(seen.vector) > (_SAME_VECTOR_AT_ONE_MOMENT if timed else _SAME_VECTOR)
    )


def is_same_record(reader: Reader, photo: StoredPhoto, other: PictureSignature) -> bool:
    """Like `looks_the_same`, for two records. Where they have no digests, their vectors decide."""
    if _equal_digests(photo, other) or other.vector is None or not other.vector.any():
        return looks_the_same(reader, photo, other)
    vector = reader.vector(photo.id)
    return not vector.any() or bool(vector @ unit(other.vector) > _SAME_VECTOR)


def make_room(transaction: Transaction, named: StoredPhoto | None, own: StoredPhoto | None) -> bool:
    """Set aside the record that has a file's name, unless it is the file's own. Says if it did."""
    if named is None or (own and own.id == named.id):
        return False
    transaction.put(leaving(named, named.file))
    return transaction.rename(named.file, free_name(transaction, named))


def following(photo: StoredPhoto, file: str) -> StoredPhoto:
    """The record of a photo that has been found in this file."""
    if photo.file == file:
        return photo
    was = former_name(photo.file)
    renamed = os.path.basename(was) != os.path.basename(file)
    return replace(leaving(photo, was) if renamed else photo, file=file)


def free_name(reader: Reader, photo: StoredPhoto) -> str:
    """A name to set it aside under, which no other record has."""
    names = (_set_aside_name(photo, number) for number in range(max(photo.stable_id, 0), 2**62))
    return next(name for name in names if not reader.stamps([name]))


def _set_aside_name(photo: StoredPhoto, number: int | None = None) -> str:
    return f"{photo.file}.replaced-{photo.stable_id if number is None else number}"


def is_set_aside(file: str) -> bool:
    return bool(_SET_ASIDE.search(file))


def former_name(file: str) -> str:
    """The name that a photo had before it was set aside."""
    return _SET_ASIDE.sub("", file)


def _name(file: str) -> str:
    return os.path.basename(former_name(file))


def _differ(photo: StoredPhoto, seen: PictureSignature) -> bool:
    """Whether these are known not to be the very same picture."""
    equal = _equal_digests(photo, seen)
    return bool(equal) and not any(equal)


def _equal_digests(photo: StoredPhoto, seen: PictureSignature) -> list[bool]:
    """For each kind of digest that both have, whether they agree."""
    old, new = photo.fingerprint, seen.fingerprint
    pairs = [(old and old.digest, new and new.digest), (photo.pixel_digest, seen.pixel_digest)]
    return [one == other for one, other in pairs if one and other]


@lru_cache(maxsize=1 << 14)
def _digest(file: str, stamp: str) -> bytes:
    """`stamp` only keys the cache."""
    return fingerprint_if_readable(file).digest
