"""Encoding a review's photos, and grouping those that look alike."""

import threading
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from tagkin.batches import in_batches
from tagkin.errors import PhotoError
from tagkin.ingest.photo import Photo, look_all
from tagkin.ingest.read import pixel_digest
from tagkin.photos import load_photo
from tagkin.progress import OnProgress, Progress, silent
from tagkin.records import Failure, Fingerprint, Record
from tagkin.review.draft import BLANK
from tagkin.review.drafts import Drafts
from tagkin.review.folder import Folder, cache_name
from tagkin.review.look_alikes import LookAlikes
from tagkin.review.photos import ReviewPhoto
from tagkin.review.region_cache import RegionCache
from tagkin.store.vectors import pack, row_type, unpack
from tagkin.workspace.disk_cache import DiskCache
from tagkin.workspace.workspace import Workspace

_AT_ONCE = 16  # photos analysed together; a question about one of them waits for all
_COMPANIONS = 8  # edited photos whose ticks help the suggestions for another
_DIGEST_BYTES = 16


class Analysis:
    """Embeddings stay out of the library until a save. Threads may share this."""

    def __init__(self, workspace: Workspace, folder: Folder, drafts: Drafts) -> None:
        self.look_alikes = LookAlikes(workspace.encoder.dimensions)
        self.regions = RegionCache(workspace)
        self._workspace, self._folder, self._drafts = workspace, folder, drafts
        self._cache = DiskCache(workspace.encoder)
        self._grouped = 0  # how many photos, from the first, have their group
        self._sought_old = False
        self._busy: set[ReviewPhoto] = set()
        self._released = threading.Condition()

    def analyse(self, photos: Sequence[ReviewPhoto], progress: OnProgress = silent) -> None:
        """Read and encode those that are new or have changed."""
        self._drafts.refresh(photos)
        self.encode(photos, progress)

    def encode(self, photos: Sequence[ReviewPhoto], progress: OnProgress = silent) -> None:
        """As `analyse`, for photos that have just been read."""
        due, done = [photo for photo in photos if _is_due(photo)], 0
        for batch in in_batches(due, max(self._workspace.encoder.batch_size, _AT_ONCE)):
            with self._claimed(batch):
                self._encode_batch(batch)
            done += len(batch)
            progress(Progress("photos analysed", done, len(due)))
        with self._folder.lock:
            self._extend_groups()

    def read_all(self) -> None:
        """Read every photo, and find those that were renamed while format 1 had their drafts."""
        self._drafts.read_all()
        if not self._sought_old and self._drafts.has_lost_old():
            for photo in [p for p in self._folder.photos if p.waiting and p.draft == BLANK]:
                self._drafts.adopt_renamed(photo, self.pixel_digest(photo.file))
        self._sought_old = True

    def most_alike(self, photo: ReviewPhoto, without: Container[str]) -> dict[ReviewPhoto, float]:
        """The edited photos whose ticks help this one, with how alike they are."""
        photos = self._folder.photos
        edited = [
            other.index
            for other in photos
            if other.draft is not BLANK and other.embedding and not other.problem
            if other is not photo and other.file not in without
            if not other.jpeg  # which stands for it
        ]
        nearest = self.look_alikes.nearest(photo.index, edited, _COMPANIONS)
        return {photos[index]: similarity for index, similarity in nearest.items()}

    def note_write(self, photos: Sequence[ReviewPhoto]) -> None:
        """Read photos that tagkin has just written. Their pixels are as they were analysed."""
        current = [photo for photo in photos if not _is_due(photo)]
        self._drafts.refresh(photos)
        for photo in current:
            photo.analysed_stamp = cache_name(photo.file, photo.stamp)
        self._cache.put({p.analysed_stamp: _packed(p.embedding) for p in current if p.embedding})

    def pixel_digest(self, file: str) -> bytes | None:
        """What format 1 knew a picture by. The model is not run."""
        encoder = self._workspace.encoder
        try:
            return pixel_digest([encoder.prepare(load_photo(file, encoder.side))])
        except PhotoError:
            return None

    @contextmanager
    def _claimed(self, photos: Sequence[ReviewPhoto]) -> Iterator[None]:
        """Wait for any other thread that has these, so that no photo is encoded twice."""
        with self._released:
            self._released.wait_for(lambda: self._busy.isdisjoint(photos))
            self._busy.update(photos)
        try:
            yield
        finally:
            with self._released:
                self._busy.difference_update(photos)
                self._released.notify_all()

    def _encode_batch(self, photos: Sequence[ReviewPhoto]) -> None:
        with self._folder.lock:
            records = {p: Record(p.file, p.name, p.stamp or "") for p in photos if _is_due(p)}
        names = {photo: cache_name(record.file, record.stamp) for photo, record in records.items()}
        cached = self._cache.get(names.values())
        new = [photo for photo in records if names[photo] not in cached]
        looked_at = look_all(self._workspace, [records[p] for p in new], regions="new")
        results = dict(zip(new, map(self.regions.taken_from, looked_at), strict=True))
        self._drafts.refresh(new)
        encoded = {}
        for photo, name in names.items():
            result = results[photo] if photo in results else self._unpacked(cached[name])
            with self._folder.lock:
                if photo.missing or name != cache_name(photo.file, photo.stamp):
                    continue  # it was moved meanwhile, so this may be of another picture
                self._put(photo, result, name)
            if photo in results and isinstance(result, Photo):
                encoded[name] = _packed(result)
        self._cache.put(encoded)

    def _put(self, photo: ReviewPhoto, result: Photo | Failure, name: str) -> None:
        if isinstance(result, Failure):
            photo.embedding, photo.damage = None, result.cause
        else:
            self.look_alikes.make_room(len(self._folder.photos))
            self.look_alikes.put(photo.index, result.vector)
            photo.embedding, photo.damage = result, ""
        photo.analysed_stamp = name
        self._drafts.note_analysis(photo)
        self._folder.touch(photo)

    def _extend_groups(self) -> None:
        """In the folder's order, so that the groups do not depend on where the user has been."""
        photos = self._folder.photos
        self.look_alikes.make_room(len(photos))
        while self._grouped < len(photos) and not (photo := photos[self._grouped]).waiting:
            if (group := self.look_alikes.join_group(photo.index)) != photo.group:
                photo.group = group
                self._folder.touch(photo)
            self._grouped += 1

    def _unpacked(self, value: bytes) -> Photo:
        encoder = self._workspace.encoder
        row = row_type(encoder.dimensions)
        vector, rest = unpack(np.frombuffer(value, row, count=1))[0], value[row.itemsize :]
        digest, fingerprint = rest[:_DIGEST_BYTES], Fingerprint(rest[_DIGEST_BYTES:])
        return Photo(
            vector,
            pixel_digest=digest if any(digest) else None,
            encoder=encoder.identity,
            fingerprint=fingerprint or None,
        )


def as_query(photo: ReviewPhoto) -> Photo:
    """An analysed photo as from `Library.look`, with the name and the metadata that it has now."""
    if photo.problem or not photo.embedding:
        raise PhotoError(photo.problem or "it was changed while it was analysed")
    return replace(
        photo.embedding,
        metadata=photo.saved.metadata,
        name=photo.name,
        file=photo.file,
        size=photo.saved.size,
        fingerprint=photo.fingerprint,
    )


def _is_due(photo: ReviewPhoto) -> bool:
    return not photo.missing and photo.analysed_stamp != cache_name(photo.file, photo.stamp)


def _packed(photo: Photo) -> bytes:
    digest = photo.pixel_digest or bytes(_DIGEST_BYTES)
    return pack(photo.vector).tobytes() + digest + (photo.fingerprint or b"")
