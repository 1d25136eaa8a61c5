"""A photo that has been read and encoded, ready for any number of suggestions."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from numpy.typing import ArrayLike
from PIL.Image import Image

from tagkin.errors import PhotoError
from tagkin.ingest.identify import Identifier, PictureSignature, copies_of
from tagkin.ingest.merge import BLANK, with_file, with_listing
from tagkin.ingest.scan import Scanner, ScanResult, WithRegions
from tagkin.ingest.stale_rows import StaleRows
from tagkin.ingest.streams import Locations, Stream
from tagkin.photos import is_raw
from tagkin.ranking.collection import SAME_SHOT
from tagkin.records import Appearance, Failure, Fingerprint, Floats, Metadata, PathLike
from tagkin.sources.base import PhotoSource
from tagkin.store import Reader, Snapshot, StoredPhoto
from tagkin.store.vectors import as_stored
from tagkin.workspace.encoder import check_encoder
from tagkin.workspace.workspace import Workspace

log = logging.getLogger("tagkin")


@dataclass(frozen=True, eq=False)
class Photo:
    vector: Floats
    metadata: Metadata = BLANK
    name: str = ""  # as the user or the manifest spelt it
    file: str = ""  # absolute; empty for bytes, images and vectors
    pixel_digest: bytes | None = None
    size: int = 0
    encoder: str = ""  # the identity of the one that made the vector, where that is known
    fingerprint: Fingerprint | None = None
    regions: bytes | None = field(default=None, repr=False)  # as `pack_regions` gives them
    appearance: Appearance | None = field(default=None, repr=False)

    @property
    def signature(self) -> PictureSignature:
        return PictureSignature(self.fingerprint, self.pixel_digest, self.vector)


Picture = Photo | PathLike | bytes | Image | ArrayLike


def look(workspace: Workspace, photo: Picture, regions: WithRegions = "none") -> Photo:
    """Read and encode one photo, unless it is a `Photo` or a vector already."""
    store, identity = workspace.store, workspace.encoder.identity
    if isinstance(photo, Photo):
        if photo.encoder not in ("", identity):
            name = photo.name or "A photo"
            raise PhotoError(f"{name} was looked at with another encoder. Look at it again.")
        return photo
    if isinstance(photo, str | os.PathLike):
        (result,) = look_all(workspace, PhotoSource(os.fspath(photo)), regions=regions)
        if isinstance(result, Failure):
            raise PhotoError(f"{result.file}: {result.cause}")
        return result
    scanner = Scanner(store, workspace.encoder, regions)
    if isinstance(photo, bytes | Image):
        return _photo_from(workspace, StaleRows(Identifier(workspace)), scanner.scan_picture(photo))
    check_encoder(store, workspace.encoder)
    return Photo(as_stored(scanner.checked(photo)), encoder=identity)


def look_all(
    workspace: Workspace, *sources: Locations, regions: WithRegions = "none"
) -> Iterator[Photo | Failure]:
    """Read and encode all the photos of `sources`, in order."""
    stale = StaleRows(Identifier(workspace))
    scanner = Scanner(workspace.store, workspace.encoder, regions)
    for scan in scanner.scan_all(Stream(sources).records()):
        yield scan if isinstance(scan, Failure) else _photo_from(workspace, stale, scan)


def _photo_from(workspace: Workspace, stale: StaleRows, scan: ScanResult) -> Photo:
    """Join what was just read with what the library knows of the same picture."""
    record = scan.record
    with workspace.store.reading() as reader:
        known = reader.photo(record.file)
        if record.stamp and not scan.catching_up:
            seen = PictureSignature(scan.fingerprint, scan.pixel_digest, scan.vector)
            known = stale.identifier.match(reader, record.file, seen, known)
        record = stale.checked(reader, record, known)
        stored = known or StoredPhoto(record.file, BLANK)
        if scan.vector is None:
            scan = replace(scan, vector=reader.vector(stored.id), pixel_digest=stored.pixel_digest)
    damage = scan.damage
    try:
        if scan.metadata is not None:
            stored = with_file(stored, scan.metadata)
        if record.listed is not None:
            stored = with_listing(stored, record, again=True)
    except PhotoError as error:
        damage = str(error)
    if damage:
        log.warning("%s: its metadata is left out: %s", record.name or "photo", damage)
    assert scan.vector is not None
    return Photo(
        as_stored(scan.vector),
        stored.metadata,
        record.name,
        record.file,
        scan.pixel_digest,
        scan.size or stored.size,
        workspace.encoder.identity,
        scan.fingerprint or stored.fingerprint,
        scan.regions,
        scan.appearance,
    )


def same_photos(
    workspace: Workspace, reader: Reader, snapshot: Snapshot, photo: Photo
) -> list[StoredPhoto]:
    """The entries of the library that are this very photo, which must not vote for it.

    They are the file itself, the other half of a RAW and JPEG pair, plain copies, and the photo
    under the name that it had before a move.
    """
    found, identifier = [], Identifier(workspace)
    if photo.file:
        direction = snapshot.centred(photo.vector)
        found += [
            other
            for other in reader.photos_with_stem(photo.file)
            if is_raw(other.file) != is_raw(photo.file)
            and snapshot.centred(reader.vector(other.id)) @ direction > SAME_SHOT
            and not (os.path.exists(other.file) and identifier.has_left(reader, other))
        ]
        named = reader.photo(photo.file)
        found += filter(None, [identifier.match(reader, photo.file, photo.signature, named)])
    found += [
        other for other in copies_of(reader, photo.signature) if photo.size in (0, other.size)
    ]
    return [*{other.id: other for other in found}.values()]
