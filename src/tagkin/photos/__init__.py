"""Find photo files, and decode them small, upright and in sRGB."""

from tagkin.photos.files import FolderListing, is_photo, is_raw, is_video, sidecar_names, walk
from tagkin.photos.load import load_frames, load_photo, open_photo, photo_size

__all__ = [
    "FolderListing",
    "is_photo",
    "is_raw",
    "is_video",
    "load_frames",
    "load_photo",
    "open_photo",
    "photo_size",
    "sidecar_names",
    "walk",
]
