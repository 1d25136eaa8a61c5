"""JPEG, decoded at down to an eighth of its size."""

from typing import BinaryIO

from PIL.JpegImagePlugin import JpegImageFile

from tagkin.errors import PhotoError
from tagkin.photos.limits import DecodeRequest, LimitedReads
from tagkin.photos.picture import Decoded, as_decoded, draft

_MAX_SCANS = 200  # encoders write about ten. Each takes a pass over the picture, however short.
_MAX_HEADER_BYTES = 128 * 2**20
_MAX_HEADER_READS = 400_000  # four for a segment, and one for a stray byte
_MAX_EXIF_SEGMENTS = 100  # Pillow joins them in quadratic time
_SCAN = b"\xff\xda"


class _HeaderReads(LimitedReads):
    _exif_segments = 0

    def read(self, size: int = -1) -> bytes:
        data = super().read(size)
        if size > 2:
            self._exif_segments += data.startswith(b"Exif\0\0")
            if self._exif_segments > _MAX_EXIF_SEGMENTS or self.tell() > _MAX_HEADER_BYTES:
                raise PhotoError("too large: it has far more metadata than any photo")
        return data


class _Jpeg(JpegImageFile):
    def __init__(self, stream: BinaryIO) -> None:
        super().__init__(_HeaderReads(stream, _MAX_HEADER_READS).file)
        self.fp = stream
        self._header_end = stream.tell()
        # A first scan that holds every colour has a header of this length.
        stream.seek(max(self._header_end - 8 - 2 * self.layers, 0))
        self.in_scans = stream.read(2) != _SCAN or "progressive" in self.info
        self._scans = 0
        self._position = 0

    def load_read(self, read_bytes: int) -> bytes:
        data = super().load_read(read_bytes)
        if self.in_scans:
            self._scans += data.count(_SCAN, max(self._header_end - self._position, 0))
            self._position += len(data)
            if self._scans >= _MAX_SCANS:
                raise PhotoError(f"too large: it has more than {_MAX_SCANS} progressive scans")
        return data


def read_jpeg(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    """Of an MPO's pictures this is the first."""
    image = _Jpeg(stream)
    request.admit(image.size)
    # Between scans libjpeg keeps every coefficient, however small the picture is to be.
    coefficients = 2 * image.layers * image.width * image.height if image.in_scans else 0
    draft(image, request.side)
    request.reserve(coefficients + 8 * image.width * image.height)
    return as_decoded(image)
