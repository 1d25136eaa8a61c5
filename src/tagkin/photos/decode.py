"""Tell a file's format by its content, and hand it to the right decoder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from PIL import Image
from PIL.ExifTags import Base as Tag

from tagkin.errors import PhotoError
from tagkin.photos import common_formats
from tagkin.photos.jpeg import read_jpeg
from tagkin.photos.picture import Picture, as_picture
from tagkin.photos.quiet import quietly
from tagkin.photos.request import Request

_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SENSOR_LAYOUTS = (32803, 34892)  # PhotometricInterpretation: colour filter array, linear raw
_REDUCED_COPY = 1  # NewSubfileType

# glibc keeps blocks of Pillow's usual 16 MB for the thread that freed them, so each thread would
# hold on to its largest photo. Blocks of over 32 MB go back to the system.
Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]


def decode(stream: BinaryIO, request: Request) -> Image.Image:
    try:
        with _explained():
            return _read(stream, request).finished(request.side)
    finally:
        request.release()


def adopt(image: Image.Image, request: Request) -> Image.Image:
    request.admit(image.size)
    with _explained():
        return as_picture(image).finished(request.side)


def _read(stream: BinaryIO, request: Request) -> Picture:
    head = stream.read(64)
    stream.seek(0)
    if head.startswith(b"\xff\xd8\xff"):
        return read_jpeg(stream, request)
    if head.startswith(b"\x89PNG"):
        return common_formats.read_png(stream, request)
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return common_formats.read_webp(stream, request)
    if head[4:8] == b"ftyp":
        brands = head[8 : int.from_bytes(head[:4])]
        if b"avif" in brands or b"avis" in brands:
            return common_formats.read_avif(stream, request)
        if any(brand in brands for brand in (b"hei", b"hev", b"mif1", b"msf1")):
            return common_formats.read_heif(stream, request)
    if head.startswith(_TIFF_MARKS):
        return _read_tiff_or_raw(stream, request, canon=head[8:10] == b"CR")
    if picture := _read_raw(stream, request):
        return picture
    raise PhotoError("not a JPEG, PNG, TIFF, WebP, AVIF, HEIC or known camera RAW file")


def _read_tiff_or_raw(stream: BinaryIO, request: Request, *, canon: bool) -> Picture:
    """Most RAW formats are TIFF files, in which Pillow would find just a tiny preview."""
    tags = common_formats.tiff_tags(stream)
    stream.seek(0)
    dng = Tag.DNGVersion in tags
    surely_raw = (
        canon
        or dng
        or tags.get(Tag.PhotometricInterpretation) in _SENSOR_LAYOUTS
        or (Tag.Make in tags and tags.get(Tag.NewSubfileType) == _REDUCED_COPY)
    )
    # A developed TIFF names the camera too, but not with these.
    maybe_raw = Tag.Make in tags and (Tag.SubIFDs in tags or Tag.ImageWidth not in tags)
    if (surely_raw or maybe_raw) and (picture := _read_raw(stream, request, dng=dng)):
        return picture
    if surely_raw:
        raise PhotoError("a RAW file that is damaged, or from a camera that LibRaw does not know")
    stream.seek(0)
    return common_formats.read_tiff(stream, request)


def _read_raw(stream: BinaryIO, request: Request, *, dng: bool = False) -> Picture | None:
    from tagkin.photos.raw import read_raw  # LibRaw is slow to load

    return read_raw(stream, request, dng=dng)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        with quietly():
            yield
    except PhotoError:
        raise
    except MemoryError as error:
        raise PhotoError("too large for this machine's memory") from error
    except Exception as error:  # decoders meet damage with a dozen kinds of exception
        cause = " ".join(str(error).split()) or type(error).__name__
        raise PhotoError(f"damaged or truncated: {cause}") from error
