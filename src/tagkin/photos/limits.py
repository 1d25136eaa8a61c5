"""The pixels, memory and reads that one decode may have.

Pillow takes its limits from process-wide settings, which are not ours to change, and has none for
some things. So it is limited through the stream that it reads.
"""

import io
import os
import threading
from dataclasses import dataclass
from math import inf
from typing import Any, BinaryIO, cast

from tagkin.errors import PhotoError

MAX_PIXELS = 500_000_000
_ANY_SHAPE = 65_535  # a picture with a longer edge may be at most `_THINNEST` times as long as wide
_THINNEST = 100
SHARED_BYTES = 1_500_000_000  # for the photos being decoded at once; a larger one goes alone
NEGLIGIBLE_BYTES = 32_000_000
_MAX_BYTES_READ_WHOLE = 500_000_000
_MAX_TAG_BYTES = 64 * 2**20


class _Memory:
    """Makes threads take turns at large photos, in the order in which they asked."""

    def __init__(self) -> None:
        self._queue = threading.Lock()
        self._freed = threading.Condition()
        self._taken = 0
        self.budget = inf

    def take(self, size: int) -> None:
        if size > self.budget:
            raise OverBudget
        with self._queue, self._freed:
            self._freed.wait_for(lambda: not self._taken or self._taken + size <= SHARED_BYTES)
            self._taken += size

    def give_back(self, size: int) -> None:
        with self._freed:
            self._taken -= size
            self._freed.notify()


_memory = _Memory()


class OverBudget(BaseException):
    """Ends a decode before its pixels, past the handlers that take any exception for damage."""


def set_budget(size: int) -> None:
    """From now on, this process raises OverBudget for a decode that needs more bytes."""
    _memory.budget = size


@dataclass
class DecodeRequest:
    """A decoder calls `admit` when it has read the header, and `reserve` before the pixels."""

    side: int
    max_pixels: int
    frames: int = 1  # the most to take from a video
    _reserved: int = 0

    def admit(self, size: tuple[int, int]) -> None:
        width, height = size
        if width < 1 or height < 1:
            raise PhotoError("the picture has no pixels")
        if width * height > self.max_pixels:
            limit = f"{self.max_pixels / 1e6:g} megapixels"
        elif max(size) > max(_ANY_SHAPE, _THINNEST * min(size)):  # it could not be shrunk
            limit = f"{_ANY_SHAPE:,} pixels in length, or {_THINNEST} times the width"
        else:
            return
        raise PhotoError(f"too large: {width} x {height} pixels, and the limit is {limit}")

    def reserve(self, size: int) -> None:
        """Wait until this many bytes are free. They replace what the request held before."""
        self.release()
        if size > NEGLIGIBLE_BYTES:
            _memory.take(size)
            self._reserved = size

    def release(self) -> None:
        if self._reserved:
            _memory.give_back(self._reserved)
            self._reserved = 0


class StreamWrapper:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def file(self) -> BinaryIO:
        return cast(BinaryIO, self)


class LimitedReads(StreamWrapper):
    """Allows so many reads, since Pillow spends one on each tiny part, or stray byte, of a file."""

    def __init__(self, stream: BinaryIO, reads: int) -> None:
        super().__init__(stream)
        self._reads = reads

    def read(self, size: int = -1) -> bytes:
        self._reads -= 1
        if self._reads < 0:
            raise PhotoError("damaged: it has far more parts than any photo")
        return self._stream.read(size)


class SmallTags(LimitedReads):
    """A TIFF that claims to be short. Pillow skips the tags that could not fit, and so Photoshop's
    layers, which it would otherwise read into memory several times over."""

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = self._stream.seek(offset, whence)
        return self._stream.seek(min(position, _MAX_TAG_BYTES)) if whence else position


class ShortStart(StreamWrapper):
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


def check_read_whole(stream: BinaryIO) -> None:
    if length(stream) > _MAX_BYTES_READ_WHOLE:
        limit = f"{_MAX_BYTES_READ_WHOLE / 1e6:.0f} MB"
        raise PhotoError(f"too large: the limit for this kind of file is {limit}")
