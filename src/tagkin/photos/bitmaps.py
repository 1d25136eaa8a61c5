"""PNG, TIFF, WebP, AVIF, HEIF and GIF, which Pillow decodes whole.

The bytes reserved for a pixel are the decoders' measured peaks, rounded up.
"""

from contextlib import suppress
from typing import Any, BinaryIO

from PIL import Image, ImageFile
from PIL.ExifTags import Base as Tag

from tagkin.errors import PhotoError
from tagkin.photos.limits import (
    DecodeRequest,
    LimitedReads,
    ShortStart,
    SmallTags,
    check_read_whole,
    length,
    without_text,
)
from tagkin.photos.picture import Decoded, as_decoded, draft

_MAX_READS = 4_000_000  # a PNG of 4 GB takes three for each chunk of 8 kB
_MAX_TAG_READS = 200_000
_SENSOR_LAYOUTS = (32803, 34892)  # PhotometricInterpretation: colour filter array, linear raw
_REDUCED_COPY = 1  # NewSubfileType


def read_png(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    from PIL.PngImagePlugin import PngImageFile

    def read(png: BinaryIO) -> Decoded:
        return _read(PngImageFile(LimitedReads(png, _MAX_READS).file), request, 8)

    try:
        return read(stream)
    except ValueError as error:
        if "MAX_TEXT" not in str(error):
            raise
    check_read_whole(stream)
    return read(without_text(LimitedReads(stream, _MAX_READS).file))


def read_tiff_or_raw(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    """Most RAW formats are TIFF files, in which Pillow would find just a tiny preview."""
    head = stream.read(10)
    if b"+" in head[2:4]:  # BigTIFF, which is no camera's RAW format
        stream.seek(0)
        return _read_tiff(stream, request)
    canon = head[8:] == b"CR"
    tags = Image.Exif()
    stream.seek(0)
    tags.load_from_fp(SmallTags(stream, _MAX_TAG_READS).file)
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
    if surely_raw or maybe_raw:
        from tagkin.photos.raw import read_raw  # LibRaw is slow to load

        if picture := read_raw(stream, request, dng=dng):
            return picture
    if surely_raw:
        raise PhotoError("a RAW file that is damaged, or from a camera that LibRaw does not know")
    stream.seek(0)
    return _read_tiff(stream, request)


def _read_tiff(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    from PIL.TiffImagePlugin import TiffImageFile

    image = None
    with suppress(SyntaxError):  # a layout that Pillow has no mode for
        image = TiffImageFile(SmallTags(stream, _MAX_READS).file)
    if image is None or _is_deep_and_planar(image.tag_v2):
        from tagkin.photos.deep_tiff import read_deep_tiff

        return read_deep_tiff(stream, request)
    request.admit(image.size)
    request.reserve(12 * image.width * image.height + length(stream))
    return as_decoded(image)


def _is_deep_and_planar(tags: Any) -> bool:
    """Pillow makes noise of uncompressed 16-bit colours that are stored one after the other."""
    layout = tags.get(Tag.PlanarConfiguration), tags.get(Tag.Compression, 1)
    return layout == (2, 1) and tags.get(Tag.BitsPerSample, ())[:3] == (16, 16, 16)


def read_webp(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    from PIL.WebPImagePlugin import WebPImageFile

    check_read_whole(stream)
    head = stream.read(30)
    if head[12:16] == b"VP8X":  # its canvas may be of any size, and is made on opening
        width, height = (int.from_bytes(head[at : at + 3], "little") + 1 for at in (24, 27))
        request.admit((width, height))
    stream.seek(0)
    return _read(WebPImageFile(ShortStart(stream).file), request, 17)


def read_avif(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    from PIL.AvifImagePlugin import AvifImageFile

    check_read_whole(stream)
    return _read(AvifImageFile(stream), request, 12)


def read_heif(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    """Decode the thumbnail, if it is large enough and has the picture's shape, crop and turn."""
    from pillow_heif import HeifImageFile

    check_read_whole(stream)
    image: ImageFile.ImageFile = HeifImageFile(stream)  # type: ignore[no-untyped-call]
    request.admit(image.size)
    profile = image.info.get("icc_profile")
    draft(image, request.side)
    request.reserve(12 * image.width * image.height)
    image.load()
    return Decoded(image, profile=profile)  # libheif has turned it; EXIF's word does not count


def read_gif(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    from PIL.GifImagePlugin import GifImageFile

    return _read(GifImageFile(LimitedReads(stream, _MAX_READS).file), request, 8)


def _read(image: ImageFile.ImageFile, request: DecodeRequest, pixel_bytes: int) -> Decoded:
    request.admit(image.size)
    request.reserve(pixel_bytes * image.width * image.height)
    return as_decoded(image)
