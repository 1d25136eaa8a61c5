"""The TIFF layouts that Pillow lacks, such as colour in floating point and big-endian BigTIFF."""

from typing import BinaryIO

import numpy as np
import tifffile
from PIL import Image

from tagkin.errors import PhotoError
from tagkin.photos.colour import scale_to_bytes
from tagkin.photos.limits import DecodeRequest
from tagkin.photos.picture import Decoded

_PLAIN = (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.MINISBLACK)
# These unpack into a buffer of the strip's size. A picture codec would believe the strip.
_COMPRESSIONS = ("NONE", "LZW", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "ZSTD")
_UNREADABLE = "a kind of TIFF that cannot be read; save it as 8-bit or 16-bit RGB"


def read_deep_tiff(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    stream.seek(0)
    with tifffile.TiffFile(stream) as file:
        if not file.pages:
            raise PhotoError("damaged or truncated: the TIFF file has no picture")
        page = file.pages.first
        request.admit((page.imagewidth, page.imagelength))
        is_plain = page.photometric in _PLAIN and page.samplesperpixel <= 4
        is_flat = max(page.imagedepth, page.tiledepth) == 1
        if not (is_plain and is_flat and getattr(page.compression, "name", "") in _COMPRESSIONS):
            raise PhotoError(_UNREADABLE)
        if page.is_tiled:
            request.admit((page.tilewidth, page.tilelength))
        request.reserve(2 * page.nbytes)
        samples = page.asarray(maxworkers=1)
        if page.axes.startswith("S"):
            samples = np.moveaxis(samples, 0, -1)
        orientation = int(page.tags.valueof("Orientation", 1))
        return Decoded(Image.fromarray(scale_to_bytes(samples)), orientation, page.iccprofile)
