"""Camera RAW: the camera's own preview where it will do, else the sensor data at half size."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import numpy as np
import rawpy
from numpy.typing import NDArray
from PIL import Image

from tagkin.errors import PhotoError
from tagkin.photos.jpeg import read_jpeg
from tagkin.photos.limits import DecodeRequest
from tagkin.photos.picture import Decoded

_ORIENTATIONS = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}  # LibRaw's flip to EXIF's
_USEFUL_PREVIEW = 224


def read_raw(stream: BinaryIO, request: DecodeRequest, *, dng: bool = False) -> Decoded | None:
    """The picture, or None if LibRaw does not know the file."""
    with rawpy.RawPy() as raw:
        try:
            # By name if that is valid Unicode, which spares reading the sensor data.
            name = getattr(stream, "name", None)
            if isinstance(name, str) and name.isprintable():
                raw.open_file(name)
            else:
                raw.open_buffer(stream)
        except (rawpy.LibRawError, OSError):
            return None
        preview = _preview(raw, request)
        if preview and min(preview.pixels.size) >= request.side:
            return preview
        with suppress(rawpy.LibRawError):
            if not dng or _has_all_tiles(stream):
                return _developed(raw, request)
        # LibRaw lacks some compressions, and the preview may be small only for this use.
        if preview and min(preview.pixels.size) >= _USEFUL_PREVIEW:
            return preview
        raise PhotoError("the RAW data is damaged, truncated or of an unknown kind")


def _has_all_tiles(dng: BinaryIO) -> bool:
    """LibRaw stops at a missing tile without a word, and develops whatever the memory held."""
    import tifffile

    dng.seek(0)
    with tifffile.TiffFile(dng) as file:
        for page in (file.pages.first, *(file.pages.first.pages or ())):
            if page.keyframe.compression == tifffile.COMPRESSION.JPEG and not page.subfiletype:
                for start, size in zip(page.dataoffsets, page.databytecounts, strict=False):
                    dng.seek(start)
                    if dng.read(2) != b"\xff\xd8" or start + size > file.filehandle.size:
                        return False
    return True


def _preview(raw: rawpy.RawPy, request: DecodeRequest) -> Decoded | None:
    try:
        thumb = raw.extract_thumb()
        if thumb.format == rawpy.ThumbFormat.JPEG:
            picture = read_jpeg(io.BytesIO(thumb.data), request)
        else:
            picture = _from_samples(thumb.data)
    # rawpy has not implemented previews in JPEG XL, as in DNG 1.7, or in H.265, as in HDR CR3s.
    except (rawpy.LibRawError, NotImplementedError, OSError, SyntaxError, PhotoError):
        return None
    return replace(picture, orientation=_ORIENTATIONS.get(raw.sizes.flip, 1))


def _developed(raw: rawpy.RawPy, request: DecodeRequest) -> Decoded:
    width, height = size = (raw.sizes.width, raw.sizes.height)
    request.admit(size)
    request.reserve(24 * width * height)  # linear DNGs cannot be developed at half size
    half_size = min(size) >= 2 * request.side
    return _from_samples(
        raw.postprocess(half_size=half_size, use_camera_wb=True, gamma=(2.4, 12.92))
    )


def _from_samples(samples: NDArray[np.uint8]) -> Decoded:
    """A monochrome camera gives one channel, which Pillow wants without an axis."""
    return Decoded(Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples))
