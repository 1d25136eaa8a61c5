"""Where each format keeps the encoded picture, which no change of metadata alters."""

from contextlib import suppress

from tagkin.errors import PhotoError
from tagkin.metadata.containers import png, webp
from tagkin.metadata.containers.bmff import picture_spans
from tagkin.metadata.containers.jpeg import Jpeg
from tagkin.metadata.containers.segments import APP0, APP2, segments
from tagkin.metadata.containers.tiff import Tiff
from tagkin.metadata.content import MAX_PIXEL_PARTS, Content, limited
from tagkin.metadata.ifd import STRIPS, TILES, Directories, Span

_SUBFILE_TYPE, _PANASONIC_DATA = 0x00FE, 0x0118
_END_OF_JPEG = b"\xff\xd9"
_SEARCHED_AT_ONCE = 2**20


def picture_data(content: Content) -> list[Span]:
    """The spans that hold the main picture. In an unknown or damaged file, that is all of it."""
    size = len(content)
    with suppress(PhotoError):
        spans = [(start, min(end, size)) for start, end in _spans(content) if start < size]
        if spans and sum(end - start for start, end in spans) <= size:
            return spans
    return [(0, size)]


def _spans(content: Content) -> list[Span]:
    head = content[:108]
    if Jpeg.SIGNATURE.match(head):
        return _of_jpeg(content)
    if Tiff.SIGNATURE.match(head):
        return _of_tiff(content)
    if png.Png.SIGNATURE.match(head):
        chunks = limited(png.chunks_of(content), "chunks", MAX_PIXEL_PARTS)
        return [(c.start + 8, c.end - 4) for c in chunks if c.kind in (b"IHDR", b"PLTE", b"IDAT")]
    if webp.WebP.SIGNATURE.match(head):
        chunks = limited(webp.chunks_of(content), "chunks")
        return [(c.start, c.end) for c in chunks if c.kind in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")]
    if head.startswith(b"8BPS"):  # Photoshop: the palette and the metadata come before the layers
        resources = 30 + int.from_bytes(head[26:30])
        return [(resources + 4 + int.from_bytes(content[resources : resources + 4]), len(content))]
    if head[4:8] in (b"ftyp", b"JXL "):
        return picture_spans(content)
    if head.startswith(b"FUJIFILM"):
        start = int.from_bytes(head[100:104])
        return [(start, start + int.from_bytes(head[104:]))]
    if head.startswith(b"\0MRM"):  # Minolta
        return [(8 + int.from_bytes(head[4:8]), len(content))]
    return []


def _of_jpeg(content: Content) -> list[Span]:
    """The tables and the scans, without any further pictures or other trailers."""
    header = list(segments(content))
    tables = [(found.start, found.end) for found in header if found.marker < APP0]
    start = header[-1].end
    if content[-2:] != _END_OF_JPEG or any(found.holds(APP2, b"MPF\0") for found in header):
        for at in range(start, len(content), _SEARCHED_AT_ONCE):
            if (found := content[at : at + _SEARCHED_AT_ONCE + 1].find(_END_OF_JPEG)) >= 0:
                return [*tables, (start, at + found + 2)]
    return [*tables, (start, len(content))]


def _of_tiff(content: Content) -> list[Span]:
    """The largest picture that is not a preview: Lightroom replaces the previews in a DNG."""
    tiff = Directories(content)
    if content[2:3] == b"U" and _PANASONIC_DATA in tiff.main:
        return [(tiff.number(tiff.value(tiff.main[_PANASONIC_DATA])), len(content))]
    pictures = []
    for entries, _ in tiff.walk():
        if spans := tiff.pieces(entries, STRIPS) or tiff.pieces(entries, TILES):
            is_preview = tiff.number(tiff.value(entries.get(_SUBFILE_TYPE))) & 1
            pictures.append((not is_preview, sum(end - start for start, end in spans), spans))
    return max(pictures, key=lambda picture: picture[:2])[2] if pictures else []
