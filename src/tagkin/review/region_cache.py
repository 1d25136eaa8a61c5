"""The regions of a review's photos, which are too large to hold in memory for all of them."""

import json
from contextlib import suppress
from dataclasses import astuple, replace
from functools import lru_cache

from tagkin.errors import TagkinError
from tagkin.ingest.photo import Photo, look
from tagkin.records import Appearance, Failure
from tagkin.workspace.disk_cache import DiskCache
from tagkin.workspace.workspace import Workspace

MOST_PHOTOS = 4000  # on disk; about 200 MB


class RegionCache:
    """With the appearance, by a photo's pixels. What is not on disk is encoded again on demand."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._disk = DiskCache(workspace.encoder, "regions.sqlite", MOST_PHOTOS)
        self._recent = lru_cache(16)(self._regions)

    def taken_from(self, photo: Photo | Failure) -> Photo | Failure:
        """The photo without its regions, which are now cached."""
        if isinstance(photo, Failure) or not (photo.regions and photo.pixel_digest):
            return photo
        appearance = json.dumps(photo.appearance and astuple(photo.appearance)).encode()
        self._disk.put({_name(photo.pixel_digest): appearance + b"\n" + photo.regions})
        return replace(photo, regions=None)

    def added_to(self, photo: Photo) -> Photo:
        """The photo with its regions, if the encoder makes any and its file can still be read."""
        if photo.pixel_digest and self._workspace.encoder.reads_words:
            with suppress(TagkinError):
                regions, appearance = self._recent(photo.pixel_digest, photo.file)
                return replace(photo, regions=regions, appearance=appearance)
        return photo

    def _regions(self, digest: bytes, file: str) -> tuple[bytes | None, Appearance | None]:
        for cached in self._disk.get([_name(digest)]).values():
            appearance, _, regions = cached.partition(b"\n")
            return regions, (fields := json.loads(appearance)) and Appearance(*fields)
        again = look(self._workspace, file, "all")
        self.taken_from(again)
        return (again.regions, again.appearance) if again.pixel_digest == digest else (None, None)


def _name(digest: bytes) -> str:
    return f"appearance and regions {digest.hex()}"
