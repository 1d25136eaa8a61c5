"""Telling the moving half of a Live Photo from a video that merely shares a photo's name.

The boxes are read here because opening a clip with FFmpeg takes a hundred times as long, at every
walk of a phone's thousands of them, and needs the `video` extra.
"""

import os
import struct
from contextlib import suppress

_STILLS = ("heic", "jpg", "jpeg", "heif")
_APPLE_KEY = b"com.apple.quicktime.content.identifier"
_LONGEST = 4.0  # seconds; a Live Photo has three, and programs that convert one drop Apple's key
_MOST_BOXES, _MOST_BYTES = 20, 2**18


def is_live_clip(path: str) -> bool:
    """Whether a video has a still of its name beside it, and Apple's mark or a clip's length."""
    stem, suffix = os.path.splitext(path)
    stem = stem.removesuffix("_HEVC")  # as iCloud's downloads are named
    stills = (f"{stem}.{case}" for still in _STILLS for case in (still.upper(), still))
    if suffix.lower() not in (".mov", ".mp4") or not any(map(os.path.isfile, stills)):
        return False
    with suppress(OSError, ValueError, OverflowError, LookupError, struct.error):
        movie = _movie_box(path)
        at = movie.index(b"mvhd") + 4
        per_second, length = struct.unpack_from(">20xIQ" if movie[at] else ">12xII", movie, at)
        return _APPLE_KEY in movie or 0 < length <= _LONGEST * per_second
    return False


def _movie_box(path: str) -> bytes:
    if os.path.isfile(path):  # a pipe would wait for ever
        with open(path, "rb") as file:
            at = 0
            for _ in range(_MOST_BOXES):
                file.seek(at)
                size, kind, long_size = struct.unpack(">I4sQ", file.read(16))
                if kind == b"moov":
                    file.seek(at)
                    return file.read(min(size, _MOST_BYTES))
                at += long_size if size == 1 else size
    return b""
