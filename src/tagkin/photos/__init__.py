"""Find photo files, and decode them small, upright and in sRGB."""

from tagkin.photos.files import Folder, is_photo, is_raw, sidecar_names, walk
from tagkin.photos.load import load_photo, open_photo, photo_size

__all__ = [
    "Folder",
    "is_photo",
    "is_raw",
    "load_photo",
    "open_photo",
    "photo_size",
    "sidecar_names",
    "walk",
]
