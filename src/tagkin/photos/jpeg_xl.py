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


def read_jpeg_xl(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    """Of an animation this is the first frame."""
    check_read_whole(stream)
    data = stream.read()
    width, height = size = _size(_header(data))
    request.admit(size)
    request.reserve(40 * width * height)
    samples = imagecodecs.jpegxl_decode(data, index=0, numthreads=1)
    if samples.ndim == 3 and samples.shape[2] > 4:
        raise PhotoError("a JPEG XL file with extra channels; save it as RGB")
    return Decoded(Image.fromarray(samples if samples.itemsize == 1 else scale_to_bytes(samples)))


def _header(data: bytes) -> bytes:
    """The start of the codestream, which stands bare or in a box (ISO/IEC 18181-2)."""
    at = 0
    for _ in range(_MOST_BOXES):
        if data.startswith(_SIGNATURE, at) and not at:
            return data[2:16]
        size, kind, body = int.from_bytes(data[at : at + 4]), data[at + 4 : at + 8], at + 8
        if size == 1:
            size, body = int.from_bytes(data[body : body + 8]), body + 8
        if kind in (b"jxlc", b"jxlp"):
            body += 4 * (kind == b"jxlp")  # the part's number
            if data.startswith(_SIGNATURE, body):
                return data[body + 2 : body + 16]
        at += size
    raise PhotoError("damaged or truncated: the JPEG XL file has no picture")


def _size(header: bytes) -> tuple[int, int]:
    """The SizeHeader of ISO/IEC 18181-1. imagecodecs would tell the size only after decoding."""
    bits = int.from_bytes(header, "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def edge() -> int:
        return 8 * (take(5) + 1) if small else take((9, 13, 18, 30)[take(2)]) + 1

    small = take(1)
    height = edge()
    if ratio := take(3):
        across, down = _RATIOS[ratio - 1]
        return height * across // down, height
    return edge(), height
