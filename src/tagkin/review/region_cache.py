"""The regions of a review's photos, which are too large to hold in memory for all of them."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from tagkin.errors import TagkinError
from tagkin.ingest.photo import Photo, look
from tagkin.records import Failure
from tagkin.workspace.disk_cache import DiskCache
from tagkin.workspace.workspace import Workspace

MOST_PHOTOS = 4000  # on disk; about 200 MB


class RegionCache:
    """By a photo's pixels. What is not on disk is encoded again when it is asked for."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._disk = DiskCache(workspace.encoder, "regions.sqlite", MOST_PHOTOS)
        self._recent = lru_cache(16)(self._regions)

    def taken_from(self, photo: Photo | Failure) -> Photo | Failure:
        """The photo without its regions, which are now cached."""
        if isinstance(photo, Failure) or not (photo.regions and photo.pixel_digest):
            return photo
        self._disk.put({photo.pixel_digest.hex(): photo.regions})
        return replace(photo, regions=None)

    def added_to(self, photo: Photo) -> Photo:
        """The photo with its regions, if the encoder makes any and its file can still be read."""
        if photo.pixel_digest and self._workspace.encoder.reads_words:
            with suppress(TagkinError):
                return replace(photo, regions=self._recent(photo.pixel_digest, photo.file))
        return photo

    def _regions(self, digest: bytes, file: str) -> bytes | None:
        if cached := self._disk.get([digest.hex()]):
            return cached[digest.hex()]
        again = look(self._workspace, file, "all")
        self.taken_from(again)
        return again.regions if again.pixel_digest == digest else None
