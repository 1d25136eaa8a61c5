"""Files as Pillow is shown them.

Pillow takes its limits from process-wide settings, which are not ours to change, and has none for
some things. So it is steered through the stream that it reads.
"""

import io
import os
from typing import Any, BinaryIO, cast

from tagkin.errors import PhotoError

_MAX_TAG_BYTES = 64 * 2**20


class View:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def file(self) -> BinaryIO:
        return cast(BinaryIO, self)


class Rationed(View):
    """Allows so many reads, since Pillow spends one on each tiny part, or stray byte, of a file."""

    def __init__(self, stream: BinaryIO, reads: int) -> None:
        super().__init__(stream)
        self._reads = reads

    def read(self, size: int = -1) -> bytes:
        self._reads -= 1
        if self._reads < 0:
            raise PhotoError("damaged: it has far more parts than any photo")
        return self._stream.read(size)


class SmallTags(Rationed):
    """A TIFF that claims to be short. Pillow skips the tags that could not fit, and so Photoshop's
    layers, which it would otherwise read into memory several times over."""

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = self._stream.seek(offset, whence)
        return self._stream.seek(min(position, _MAX_TAG_BYTES)) if whence else position


class ShortStart(View):
    """A WebP whose first read stops ahead of its size, to which Pillow would apply its limit."""

    def read(self, size: int = -1) -> bytes:
        return self._stream.read(size if self._stream.tell() else 16)


def without_text(png: BinaryIO) -> BinaryIO:
    """A PNG less its text chunks, of which Pillow refuses any that unpacks to over 1 MB."""
    png.seek(0)
    kept = io.BytesIO()
    kept.write(png.read(8))
    while head := png.read(8):
        size = int.from_bytes(head[:4]) + 4
        if head[4:] in (b"tEXt", b"zTXt", b"iTXt"):
            png.seek(size, os.SEEK_CUR)
        else:
            kept.write(head + png.read(size))
        if head[4:] == b"IEND":
            break
    kept.seek(0)
    return kept


def length(stream: BinaryIO) -> int:
    here = stream.tell()
    size = stream.seek(0, os.SEEK_END)
    stream.seek(here)
    return size
