"""The TIFF layouts that Pillow lacks, above all colour in floating point."""

import math
import zlib
from typing import BinaryIO

import numpy as np
import tifffile
from PIL import Image

from tagkin.errors import PhotoError
from tagkin.photos.colour import scale_to_bytes
from tagkin.photos.limits import DecodeRequest
from tagkin.photos.picture import Decoded

_PLAIN = (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.MINISBLACK)
_DEFLATE = (tifffile.COMPRESSION.ADOBE_DEFLATE, tifffile.COMPRESSION.DEFLATE)
_UNREADABLE = "a kind of TIFF that cannot be read; save it as 8-bit or 16-bit RGB"


def read_deep_tiff(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    stream.seek(0)
    with tifffile.TiffFile(stream) as file:
        if not file.pages:
            raise PhotoError("damaged or truncated: the TIFF file has no picture")
        page = file.pages.first
        request.admit((page.imagewidth, page.imagelength))
        if page.photometric not in _PLAIN or page.samplesperpixel > 4 or page.imagedepth > 1:
            raise PhotoError(_UNREADABLE)
        if page.is_tiled:
            request.admit((page.tilewidth, page.tilelength))
        request.reserve(2 * page.nbytes)
        _check_expansion(file, page)
        try:
            samples = page.asarray(maxworkers=1)
        except (ValueError, ImportError) as error:
            if "imagecodecs" not in str(error):
                raise
            raise PhotoError("this TIFF's compression needs the imagecodecs package") from error
        if page.axes.startswith("S"):
            samples = np.moveaxis(samples, 0, -1)
        orientation = int(page.tags.valueof("Orientation", 1))
        return Decoded(Image.fromarray(scale_to_bytes(samples)), orientation, page.iccprofile)


def _check_expansion(file: tifffile.TiffFile, page: tifffile.TiffPage) -> None:
    """Without imagecodecs, tifffile unpacks a strip to whatever size it has."""
    if page.compression == tifffile.COMPRESSION.LZMA or page.tiledepth > 1:
        raise PhotoError(_UNREADABLE)
    if page.compression in _DEFLATE:
        room = 8 * math.prod(page.chunks) + 64  # for the widest sample, and zlib's header
        for start, size in zip(page.dataoffsets, page.databytecounts, strict=False):
            file.filehandle.seek(start)
            strip = file.filehandle.read(min(size, 2 * room))
            if len(zlib.decompressobj().decompress(strip, room + 1)) > room or size > 2 * room:
                raise PhotoError("damaged: it unpacks to more than its pixels")
