"""What a photo's file is, whatever its name: its format, size and colour space."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tagkin.photos.formats import Format, format_of
from tagkin.photos.load import open_photo, photo_size

_WITH_COLOURS = ("JPEG", "PNG", "TIFF")


@dataclass(frozen=True)
class Header:
    format: Format
    megapixels: float
    megabytes: float
    colours: str  # "sRGB", "RGB" for any other, "grey" or "CMYK"; empty if it is not known


def read_header(path: str) -> Header:
    """Raises PhotoError as `load_photo` does. No pixels are decoded."""
    from PIL import Image

    from tagkin.photos.decode import decoding

    with open_photo(path) as stream:
        kind, colours = format_of(stream), ""
        width, height = photo_size(stream)  # which refuses a header that is past all limits
        if kind.name in _WITH_COLOURS:
            with suppress(Exception), decoding():  # damaged metadata fails in many ways
                colours = _colours(Image.open(stream, formats=[kind.name]))
        return Header(kind, width * height / 1e6, os.fstat(stream.fileno()).st_size / 1e6, colours)


def _colours(image: Any) -> str:
    from PIL import ExifTags, Image

    from tagkin.photos.colour import is_srgb

    if image.mode == "CMYK":
        return "CMYK"
    if image.mode != "P" and Image.getmodebase(image.mode) == "L":
        return "grey"
    if profile := image.info.get("icc_profile"):
        return "sRGB" if is_srgb(profile) else "RGB"
    if image.format == "JPEG":
        # A camera that is set to Adobe RGB embeds no profile, and says so only here.
        with suppress(KeyError):
            index = image.getexif().get_ifd(ExifTags.IFD.Interop)[ExifTags.Interop.InteropIndex]
            return "RGB" if index == "R03" else "sRGB"
    return "sRGB"
