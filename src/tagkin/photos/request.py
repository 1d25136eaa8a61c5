"""What one decode is asked for, and the pixels and memory that it may have."""

import threading
from dataclasses import dataclass

from tagkin.errors import PhotoError

MAX_PIXELS = 500_000_000
_ANY_SHAPE = 65_535  # a picture with a longer edge may be at most `_THINNEST` times as long as wide
_THINNEST = 100
_SHARED_BYTES = 1_500_000_000  # for the photos being decoded at once; a larger one goes alone
_NEGLIGIBLE_BYTES = 32_000_000


class _Memory:
    """Makes threads take turns at large photos, in the order in which they asked."""

    def __init__(self) -> None:
        self._queue = threading.Lock()
        self._freed = threading.Condition()
        self._taken = 0

    def take(self, size: int) -> None:
        with self._queue, self._freed:
            self._freed.wait_for(lambda: not self._taken or self._taken + size <= _SHARED_BYTES)
            self._taken += size

    def give_back(self, size: int) -> None:
        with self._freed:
            self._taken -= size
            self._freed.notify()


_memory = _Memory()


@dataclass
class Request:
    """A decoder calls `admit` when it has read the header, and `reserve` before the pixels."""

    side: int
    max_pixels: int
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
        if size > _NEGLIGIBLE_BYTES:
            _memory.take(size)
            self._reserved = size

    def release(self) -> None:
        if self._reserved:
            _memory.give_back(self._reserved)
            self._reserved = 0
