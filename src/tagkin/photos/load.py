"""The way from a file, bytes or a Pillow image to a picture, and the limits on it."""

from __future__ import annotations

import io
import os
import stat
from typing import TYPE_CHECKING, BinaryIO

from tagkin.errors import PhotoError
from tagkin.photos.files import is_video
from tagkin.photos.limits import MAX_PIXELS, DecodeRequest

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_FILE_BYTES = 4 * 10**9
VIDEO_FRAMES = 5


def load_photo(
    source: str | os.PathLike[str] | bytes | Image, side: int, *, max_pixels: int = MAX_PIXELS
) -> Image:
    """Decode a photo, or a video's middle frame, to an upright sRGB image with no metadata.

    The result is as small as is cheap to decode while both edges stay at least `side` pixels;
    a smaller photo keeps its size. The same pixels always give the same result, and a Pillow
    image that is passed in is left as it is. A photo that cannot be used raises PhotoError.
    Threads that would together take too much memory wait for one another.
    """
    return _load(source, DecodeRequest(side, max_pixels))[0]


def load_frames(source: str | os.PathLike[str] | bytes | Image, side: int) -> list[Image]:
    """What `load_photo` gives, followed for a video by a few more frames from across it."""
    return _load(source, DecodeRequest(side, MAX_PIXELS, VIDEO_FRAMES))


def _load(source: str | os.PathLike[str] | bytes | Image, request: DecodeRequest) -> list[Image]:
    from tagkin.photos import decode  # Pillow loads on first use

    if isinstance(source, bytes):
        _check_length(len(source))
        return decode.decode(io.BytesIO(source), request)
    if isinstance(source, str | os.PathLike):
        with open_photo(source, any_size=is_video(os.fspath(source))) as stream:
            return decode.decode(stream, request)
    return [decode.adopt(source, request)]


def photo_size(photo: str | os.PathLike[str] | BinaryIO) -> tuple[int, int]:
    """The width and height that a photo's header states, or for RAW those of its preview."""
    from tagkin.photos.decode import decode

    request = _Measuring(1, MAX_PIXELS)
    try:
        if isinstance(photo, str | os.PathLike):
            return _load(photo, request)[0].size
        return decode(photo, request)[0].size
    except _Measured as measured:
        return measured.size


class _Measured(BaseException):
    """Ends a decode at the header, past the handlers that take any exception for damage."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size


class _Measuring(DecodeRequest):
    def admit(self, size: tuple[int, int]) -> None:
        raise _Measured(size)


def open_photo(path: str | os.PathLike[str], *, any_size: bool = False) -> BinaryIO:
    """Open a photo's file for reading, or raise PhotoError."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise PhotoError("not a regular file")
        _check_length(min(status.st_size, 1) if any_size else status.st_size)
        return open(path, "rb")
    except FileNotFoundError as error:
        raise PhotoError("no such file") from error
    except OSError as error:
        raise PhotoError(f"cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise PhotoError("not a possible file name") from error


def _check_length(length: int) -> None:
    if length == 0:
        raise PhotoError("the file is empty")
    if length > MAX_FILE_BYTES:
        raise PhotoError(
            f"too large: {length / 1e9:.1f} GB, and the limit is {MAX_FILE_BYTES / 1e9:.0f} GB"
        )
