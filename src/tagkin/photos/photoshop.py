"""PSD and PSB, through psd-tools: the merged picture that Photoshop saves after the layers."""

import io
import os
import struct
from typing import BinaryIO

import numpy as np
from psd_tools import PSDImage

from tagkin.errors import PhotoError
from tagkin.photos.limits import DecodeRequest
from tagkin.photos.picture import Decoded

_HEADER = struct.Struct(">4sH6xHIIHH")
_RUN_LENGTH = b"\0\1"
_ICC_PROFILE = 1039
_MAX_RESOURCE_BYTES = 128 * 2**20
_MAX_MERGED_BYTES = 2_000_000_000


def read_photoshop(stream: BinaryIO, request: DecodeRequest) -> Decoded:
    """The layers, which may take gigabytes, stay on the disk."""
    parts = [stream.read(_HEADER.size)]
    _, version, channels, height, width, depth, _ = _HEADER.unpack(parts[0])
    request.admit((width, height))
    merged = channels * width * height * max(depth // 8, 1)
    if merged > _MAX_MERGED_BYTES:
        raise PhotoError(f"too large: its merged picture is over {_MAX_MERGED_BYTES // 10**9} GB")
    request.reserve(4 * merged + 16 * width * height)
    for _ in "palette", "resources":
        size = int.from_bytes(stated := stream.read(4))
        if size > _MAX_RESOURCE_BYTES:
            raise PhotoError("too large: it has far more metadata than any photo")
        parts += stated, stream.read(size)
    length_bytes = 8 if version == 2 else 4
    stream.seek(int.from_bytes(stream.read(length_bytes)), os.SEEK_CUR)
    parts += bytes(length_bytes), stream.read(2 * merged + 4 * channels * height + 2)
    if parts[-1].startswith(_RUN_LENGTH):  # psd-tools would paint any missing rows black
        rows = np.frombuffer(parts[-1], f">u{2 * version}", channels * height, offset=2)
        if 2 + rows.nbytes + rows.sum() > len(parts[-1]):
            raise PhotoError("damaged or truncated: its merged picture lacks rows")
    document = PSDImage.open(io.BytesIO(b"".join(parts)))
    del parts
    if (image := document.topil(apply_icc=False)) is None:
        raise PhotoError('it has no merged picture: save it with "Maximize Compatibility"')
    if image.mode in ("LA", "RGBA"):  # it is merged over white, and further channels are masks
        image = image.convert(image.mode[:-1])
    return Decoded(image, profile=document.image_resources.get_data(_ICC_PROFILE))
