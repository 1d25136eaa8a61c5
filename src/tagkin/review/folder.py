"""A review's photos, kept up to date with their files."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from tagkin.batches import in_batches
from tagkin.folders import is_inside
from tagkin.ingest.photo import Photo, look_all
from tagkin.records import Failure, PathLike, Record
from tagkin.review.draft import Draft
from tagkin.review.look_alikes import LookAlikes
from tagkin.review.photos import OUTSIDE, ReviewPhoto, find_photos
from tagkin.sources.files import Locator
from tagkin.store.vectors import pack, row_type, unpack
from tagkin.workspace.disk_cache import DiskCache
from tagkin.workspace.workspace import Workspace

_AT_ONCE = 16  # photos analysed together; a tick on one of them waits for all


class Folder:
    """`on_analysed` is told of each photo, and whether it was encoded. Threads may share this."""

    def __init__(
        self, workspace: Workspace, path: PathLike, on_analysed: Callable[[ReviewPhoto, bool], None]
    ) -> None:
        self.path = os.path.realpath(path)
        self.photos, self.left_out = find_photos(self.path)
        self.by_file = {photo.file: photo for photo in self.photos}
        self.look_alikes = LookAlikes(len(self.photos), workspace.encoder.dimensions)
        self._workspace = workspace
        self._on_analysed = on_analysed
        self._cache = DiskCache(workspace.encoder)
        self._revision = 1
        self._grouped = 0  # how many photos, from the first, have their group
        self._lock = threading.Condition()
        self._busy: set[ReviewPhoto] = set()

    def changed_since(self, revision: int) -> tuple[int, list[ReviewPhoto]]:
        with self._lock:
            return self._revision, [photo for photo in self.photos if photo.revision > revision]

    def set_draft(self, photo: ReviewPhoto, draft: Draft) -> None:
        with self._lock:
            photo.draft = draft
            self._touch(photo)

    def analyse(self, photos: Sequence[ReviewPhoto], *, rewritten: bool = False) -> None:
        """Read and encode those that are new or changed. `rewritten` ones have their old pixels."""
        for batch in in_batches(photos, max(self._workspace.encoder.batch_size, _AT_ONCE)):
            with self._claimed(batch):
                self._analyse(batch, rewritten)

    @contextmanager
    def _claimed(self, photos: Sequence[ReviewPhoto]) -> Iterator[None]:
        """Wait for any other thread that has these, so that no photo is encoded twice."""
        with self._lock:
            self._lock.wait_for(lambda: self._busy.isdisjoint(photos))
            self._busy.update(photos)
        try:
            yield
        finally:
            with self._lock:
                self._busy.difference_update(photos)
                self._lock.notify_all()

    def _analyse(self, photos: Sequence[ReviewPhoto], rewritten: bool) -> None:
        locator = Locator()
        due = {}
        for photo in photos:
            record = Record(photo.file, photo.name, locator.locate(photo.file)[1])
            if not (rewritten or photo.waiting or photo.stamp != record.stamp):
                continue
            if is_inside(photo.file, self.path):
                due[photo] = record
            else:
                self._put(photo, Failure(photo.name, OUTSIDE), record.stamp)
        if not due:
            return
        if rewritten:
            self._cache.put({_name(r): _packed(p.analysed) for p, r in due.items() if p.analysed})
        cached = self._cache.get(map(_name, due.values()))
        known = [self._unpacked(cached.get(_name(record))) for record in due.values()]
        records = (
            replace(r, vector=k.vector if k else None)
            for r, k in zip(due.values(), known, strict=True)
        )
        results = look_all(self._workspace, records)
        encoded = {}
        for (photo, record), old, result in zip(due.items(), known, results, strict=True):
            if isinstance(result, Photo) and old:
                result = replace(result, pixel_digest=old.pixel_digest)
            elif isinstance(result, Photo):
                encoded[_name(record)] = _packed(result)
            self._put(photo, result, record.stamp)
            self._on_analysed(photo, not old)
        self._cache.put(encoded)

    def _unpacked(self, value: bytes | None) -> Photo | None:
        if value is None:
            return None
        row = row_type(self._workspace.encoder.dimensions)
        vector = unpack(np.frombuffer(value, row, count=1))[0]
        return Photo(vector, pixel_digest=value[row.itemsize :] or None)

    def _put(self, photo: ReviewPhoto, result: Photo | Failure, stamp: str) -> None:
        with self._lock:
            if isinstance(result, Failure):
                photo.analysed, photo.problem = None, result.cause
            else:
                self.look_alikes.put(photo.index, result.vector)
                photo.analysed, photo.problem = result, ""
            photo.stamp = stamp
            self._touch(photo)
            self._extend_groups()

    def _extend_groups(self) -> None:
        """In the folder's order, so that the groups do not depend on where the user has been."""
        while self._grouped < len(self.photos) and not self.photos[self._grouped].waiting:
            photo = self.photos[self._grouped]
            if (group := self.look_alikes.join_group(photo.index)) != photo.group:
                photo.group = group
                self._touch(photo)
            self._grouped += 1

    def _touch(self, photo: ReviewPhoto) -> None:
        self._revision += 1
        photo.revision = self._revision


def _name(record: Record) -> str:
    """In the cache. After its first space, a stamp is of the sidecars."""
    return f"{record.file}\n{record.stamp.partition(' ')[0]}"


def _packed(photo: Photo) -> bytes:
    return pack(photo.vector).tobytes() + (photo.pixel_digest or b"")
