"""PSD, JPEG XL and GIF, whose metadata is read but never changed."""

from contextlib import suppress

from tagkin.errors import PhotoError
from tagkin.metadata.containers.base import Blocks
from tagkin.metadata.containers.bmff import boxes
from tagkin.metadata.content import Content, SizeLimit, block_at, limited
from tagkin.metadata.exif import Exif, read_exif
from tagkin.metadata.iptc import iptc_and_digest, resource_data

_PSD_HEADER = 26
_PSD_EXIF, _PSD_XMP = 0x0422, 0x0424
_MAX_HOLDERS = 10
_GIF_XMP, _GIF_XMP_END = b"\x21\xff\x0bXMP DataXMP", b"\x01\xff\xfe"
_GIF_SEARCHED = 2**22  # at each end: programs put XMP before the first frame or after the last


def read_psd(content: Content) -> Blocks:
    at = _PSD_HEADER + 4 + int.from_bytes(content[_PSD_HEADER : _PSD_HEADER + 4])  # the palette
    block = block_at(content, at + 4, int.from_bytes(content[at : at + 4]), "metadata")
    packet, exif = resource_data(block, _PSD_XMP), resource_data(block, _PSD_EXIF)
    return Blocks((packet,) if packet else (), *iptc_and_digest(block), read_exif(exif))


def read_jpeg_xl(content: Content) -> Blocks:
    packets, limit = [], SizeLimit()
    exif: Exif = {}
    holders = (box for box in boxes(content) if box[0] in (b"xml ", b"Exif", b"brob"))
    for kind, start, end in limited(holders, "boxes of metadata", _MAX_HOLDERS):
        body = limit.read(content, start, end - start)
        if kind == b"brob":
            kind, body = body[:4], _unpacked(body[4:], limit)
        if kind == b"xml ":
            packets.append(body)
        elif kind == b"Exif":  # it starts with the distance to its TIFF header
            exif = exif or read_exif(body[4 + int.from_bytes(body[:4]) :])
    return Blocks(tuple(packets), exif=exif)


def read_gif(content: Content) -> Blocks:
    for start in 0, max(len(content) - _GIF_SEARCHED, 0):
        _, found, rest = content[start : start + _GIF_SEARCHED].partition(_GIF_XMP)
        if found:
            return Blocks((rest.partition(_GIF_XMP_END)[0],))
    return Blocks()


def _unpacked(packed: bytes, limit: SizeLimit) -> bytes:
    import imagecodecs

    # The room is allocated whole, so a small one is tried first.
    for room in min(2**20, limit.room), limit.room:
        with suppress(imagecodecs.BrotliError):
            body = bytes(imagecodecs.brotli_decode(packed, out=room))
            limit.spend(len(body))
            return body
    raise PhotoError("its packed metadata is damaged, or larger than the limit")
