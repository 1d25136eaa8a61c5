"""Tell a file's format by its content, and hand it to the right decoder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import BinaryIO

from PIL import Image

from tagkin.errors import PhotoError
from tagkin.photos.formats import FORMATS, format_of
from tagkin.photos.limits import MAX_PIXELS, DecodeRequest
from tagkin.photos.picture import Decoded, as_decoded
from tagkin.photos.quiet import quietly
from tagkin.process_setting import ProcessSetting

# glibc keeps blocks of Pillow's usual 16 MB for the thread that freed them, so each thread would
# hold on to its largest photo. Blocks of over 32 MB go back to the system.
Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]

# Pillow's own limit is below a 200 MP frame. It refuses twice this, and an AVIF at half of it,
# which is as far as that decoder goes anyway.
_PILLOW_LIMIT = 2 * 16384**2


@ProcessSetting
@contextmanager
def _wide_pixel_limit() -> Iterator[None]:
    programs_own, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, _PILLOW_LIMIT
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = programs_own


@contextmanager
def decoding() -> Iterator[None]:
    """Pillow as every use of a decoder needs it: without warnings, and with tagkin's limits."""
    with quietly(), _wide_pixel_limit():
        yield


def decode(stream: BinaryIO, request: DecodeRequest) -> list[Image.Image]:
    """The finished picture, and then any further frames of a video."""
    try:
        with _as_photo_error():
            first = _read(stream, request)
            return [frame.finished(request.side) for frame in (first, *first.more_frames)]
    finally:
        request.release()


def adopt(image: Image.Image, request: DecodeRequest) -> Image.Image:
    """Like `decode`, for an image that is open already."""
    request.admit(image.size)
    with _as_photo_error():
        return as_decoded(image).finished(request.side)


def _read(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    found = format_of(stream)
    decoded: Decoded | None = resolve_name(f"tagkin.photos.{found.reader}")(stream, request)
    if decoded is None:
        *others, last = (one.name for one in FORMATS)
        raise PhotoError(f"not a {', '.join(others)} or {last} file")
    return decoded


@contextmanager
def _as_photo_error() -> Iterator[None]:
    try:
        with decoding():
            yield
    except PhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise PhotoError(f"too large: the limit is {MAX_PIXELS // 10**6} megapixels") from error
    except MemoryError as error:
        raise PhotoError("too large for this machine's memory") from error
    except Exception as error:  # decoders meet damage with a dozen kinds of exception
        cause = " ".join(str(error).split()) or type(error).__name__
        raise PhotoError(f"damaged or truncated: {cause}") from error
