"""JPEG XL, through imagecodecs' libjxl, which also turns it upright."""

from typing import BinaryIO

import imagecodecs
from PIL import Image

from tagkin.errors import PhotoError
from tagkin.photos.colour import scale_to_bytes
from tagkin.photos.limits import DecodeRequest, check_read_whole
from tagkin.photos.picture import Decoded

_SIGNATURE = b"\xff\x0a"
_MOST_BOXES = 1000  # ahead of the picture
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_FROM_LINEAR = [round(255 * max(1.055 * (n / 255) ** (1 / 2.4) - 0.055, 0)) for n in range(256)]


def read_jpeg_xl(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    """Of an animation this is the first frame."""
    check_read_whole(stream)
    data = stream.read()
    width, height = size = (fields := _Fields(_header(data))).size()
    request.admit(size)
    request.reserve(40 * width * height)
    samples = imagecodecs.jpegxl_decode(data, index=0, numthreads=1)
    if samples.ndim == 3 and samples.shape[2] > 4:
        raise PhotoError("a JPEG XL file with extra channels; save it as RGB")
    image = Image.fromarray(samples if samples.itemsize == 1 else scale_to_bytes(samples))
    if fields.decodes_as_linear():
        bands = image.getbands()
        image = image.point([n for b in bands for n in (range(256) if b == "A" else _FROM_LINEAR)])
    return Decoded(image)


def _header(data: bytes) -> bytes:
    """The start of the codestream, which stands bare or in a box (ISO/IEC 18181-2)."""
    at = 0
    for _ in range(_MOST_BOXES):
        if data.startswith(_SIGNATURE, at) and not at:
            return data[2:32]
        size, kind, body = int.from_bytes(data[at : at + 4]), data[at + 4 : at + 8], at + 8
        if size == 1:
            size, body = int.from_bytes(data[body : body + 8]), body + 8
        if kind in (b"jxlc", b"jxlp"):
            body += 4 * (kind == b"jxlp")  # the part's number
            if data.startswith(_SIGNATURE, body):
                return data[body + 2 : body + 32]
        at += size
    raise PhotoError("damaged or truncated: the JPEG XL file has no picture")


class _Fields:
    """The headers of ISO/IEC 18181-1, of which imagecodecs tells nothing."""

    def __init__(self, header: bytes) -> None:
        self._bits = int.from_bytes(header, "little")

    def size(self) -> tuple[int, int]:
        def edge() -> int:
            return 8 * (self._take(5) + 1) if small else self._one_of(9, 13, 18, 30) + 1

        small = self._take(1)
        height = edge()
        if ratio := self._take(3):
            across, down = _RATIOS[ratio - 1]
            return height * across // down, height
        return edge(), height

    def decodes_as_linear(self) -> bool:
        """libjxl gives linear sRGB for a lossy picture with an ICC profile. Call after `size`."""
        take = self._take
        if take(1):  # all is as by default
            return False
        if take(1) and take(6) >> 3:  # after the orientation: a second size, preview or animation
            return False
        self._skip_depth()
        take(1)
        if (extra_channels := take(2)) > 1:
            return False
        if extra_channels and not take(1):
            if take(2):  # it is not alpha
                return False
            self._skip_depth()
            take(5)  # no subsampling, no name, and whether it is premultiplied
        is_lossy, is_srgb, has_profile = take(1), take(1), take(1)
        return bool(is_lossy and not is_srgb and has_profile)

    def _skip_depth(self) -> None:
        is_floating = self._take(1)
        self._one_of(0, 0, 0, 6)
        self._take(4 * is_floating)

    def _one_of(self, *lengths: int) -> int:
        return self._take(lengths[self._take(2)])

    def _take(self, count: int) -> int:
        self._bits, value = divmod(self._bits, 1 << count)
        return value
