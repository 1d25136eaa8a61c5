"""A file's bytes, read a slice at a time, and the splices that change them."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol, TypeVar

from tagkin.errors import PhotoError

T = TypeVar("T")

MAX_BLOCK_BYTES = 64 * 2**20
MAX_PARTS = 100_000  # segments, boxes or datasets
MAX_PIXEL_PARTS = 1_000_000  # chunks or strips, which may hold as little as 8 kB of the picture
_PIECE_BYTES = 2**20


class CannotEmbed(PhotoError):
    """The file itself cannot take a change, though a sidecar could."""


class Content(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, span: slice, /) -> bytes: ...


class FileContent:
    """An open file that slices like `bytes`. A memory map would crash on an unplugged drive."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice, /) -> bytes:
        start, end, _ = span.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(end - start, 0))


class Splice(NamedTuple):
    """Put `data` in place of the bytes from `start` up to `end`."""

    start: int
    end: int
    data: bytes


def block_at(content: Content, start: int, size: int, name: str) -> bytes:
    """A block of metadata, whose stated size cannot be trusted."""
    if size < 0 or start + size > len(content):
        raise PhotoError(f"its {name} is cut short")
    SizeLimit().spend(size, name)
    return content[start : start + size]


class SizeLimit:
    """The room that is left for one file's metadata, in however many blocks it comes."""

    def __init__(self) -> None:
        self.room = MAX_BLOCK_BYTES

    def spend(self, size: int, name: str = "metadata") -> None:
        self.room -= size
        if self.room < 0:
            raise PhotoError(f"its {name} is larger than {MAX_BLOCK_BYTES >> 20} MB")

    def read(self, content: Content, start: int, size: int) -> bytes:
        block = block_at(content, start, size, "metadata")
        self.spend(size)
        return block


def limited(parts: Iterable[T], name: str, most: int = MAX_PARTS) -> Iterator[T]:
    for count, part in enumerate(parts):
        if count == most:
            raise PhotoError(f"it has more than {most:,} {name}")
        yield part


class Spliced:
    """Some content as it would be after splices, none of which overlap."""

    def __init__(self, content: Content, splices: Iterable[Splice]) -> None:
        self._content = content
        self.splices = sorted(splices, key=lambda splice: splice[:2])
        if any(one.end > two.start for one, two in pairwise(self.splices)):
            raise CannotEmbed("its metadata blocks overlap")
        self._size = len(content) + growth(self.splices)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice, /) -> bytes:
        start, end, _ = span.indices(self._size)
        parts, shift = [], 0
        for splice in self.splices:
            first = splice.start + shift
            if first >= end:
                break
            if start < first:
                parts.append(self._content[start - shift : splice.start])
                start = first
            parts.append(splice.data[start - first : end - first])
            start = max(start, first + len(splice.data))
            shift += growth([splice])
        if start < end:
            parts.append(self._content[start - shift : end - shift])
        return b"".join(parts)

    def pieces(self) -> Iterator[bytes]:
        start = 0
        for splice in self.splices:
            yield from pieces(self._content, start, splice.start)
            yield splice.data
            start = splice.end
        yield from pieces(self._content, start)

    def reversal(self) -> list[Splice]:
        """The splices that lead from here back to the old content."""
        back, shift = [], 0
        for splice in self.splices:
            start = splice.start + shift
            old = self._content[splice.start : splice.end]
            back.append(Splice(start, start + len(splice.data), old))
            shift += growth([splice])
        return back


def growth(splices: Iterable[Splice]) -> int:
    return sum(len(data) - (end - start) for start, end, data in splices)


def pieces(content: Content, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """A stretch of content in pieces, since a TIFF may not fit in memory."""
    end = len(content) if end is None else end
    for first in range(start, end, _PIECE_BYTES):
        yield content[first : min(first + _PIECE_BYTES, end)]


def file_stat(path: Path) -> os.stat_result:
    try:
        return os.stat(path)
    except ValueError:
        raise PhotoError("not a possible file name") from None


@contextmanager
def open_content(path: Path) -> Iterator[Content]:
    """Open a file for reading, turning the system's errors into the photo's."""
    try:
        if not stat.S_ISREG(file_stat(path).st_mode):  # opening a pipe would wait for ever
            raise PhotoError("it is not a file")
        with path.open("rb") as file:
            yield FileContent(file)
    except OSError as error:
        raise PhotoError(error.strerror or str(error)) from None
