"""A picture with its metadata built anew, from lists of what is needed to show and credit it."""

import re
from collections.abc import Iterator
from itertools import accumulate

from tagkin.errors import PhotoError
from tagkin.metadata.containers import segments as seg
from tagkin.metadata.containers.base import Blocks, Container
from tagkin.metadata.containers.jpeg import Jpeg, photoshop_segments
from tagkin.metadata.containers.png import Png, png_chunk, profile_chunk, xmp_chunk
from tagkin.metadata.containers.tiff import IPTC_TAG, PHOTOSHOP_TAG, XMP_TAG, Tiff, iptc_value
from tagkin.metadata.content import MAX_PARTS, Content, pieces
from tagkin.metadata.ifd import (
    BYTE,
    INTEROP_POINTER,
    LONG,
    LONG8,
    PHOTO_POINTER,
    STRIPS,
    TILES,
    Directories,
    TagEntry,
    TagValue,
)
from tagkin.metadata.iptc import with_iptc

# Make, model, orientation, resolution, artist, colour and copyright.
_MAIN_TAGS = {271, 272, 274, 282, 283, 296, 301, 315, 318, 319, 529, 531, 532, 0x8298}
_INNER_TAGS = {
    # Exposure, capture time, lens and colour space. Serial numbers and comments stay behind.
    PHOTO_POINTER: {0x829A, 0x829D, 0x8827, 0x9000, 0x9003, 0x9101, 0x920A,
                    0xA000, 0xA001, 0xA002, 0xA003, 0xA434, 0xA500},
    INTEROP_POINTER: {1, 2},  # how cameras say Adobe RGB
}  # fmt: skip
# How a TIFF's pixels are laid out and coded, and its ICC profile.
_LAYOUT_TAGS = {256, 257, 258, 259, 262, 266, 277, 278, 279, 280, 281, 284, 292, 293, 317, 320,
                322, 323, 325, 332, 334, 336, 338, 339, 340, 341, 347, 530, 0x8773}  # fmt: skip
_OLD_JPEG = 512
_END_OF_SCAN = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
_PNG_CHUNKS = {b"PLTE", b"IDAT", b"tRNS", b"cHRM", b"gAMA", b"iCCP", b"sBIT",
               b"sRGB", b"cICP", b"mDCV", b"cLLI", b"bKGD", b"pHYs"}  # fmt: skip


def stripped(container: Container, blocks: Blocks) -> Iterator[bytes]:
    """The pieces of a new file with the same pixels and only this metadata."""
    resources = with_iptc(b"", blocks.iptc, blocks.digest)
    if isinstance(container, Jpeg):
        return _jpeg(container, blocks.xmp[0], resources)
    if isinstance(container, Png):
        return _png(container, blocks.xmp[0], resources)
    if isinstance(container, Tiff) and not container.is_raw():
        return _tiff(container.directories, blocks)
    raise PhotoError("an upload copy needs a JPEG, TIFF or PNG; export it as one of those first")


def _jpeg(jpeg: Jpeg, xmp: bytes, resources: bytes) -> Iterator[bytes]:
    content, header = jpeg.content, jpeg.segments
    yield b"\xff\xd8"
    if jfif := next((found for found in header if found.holds(seg.APP0, b"JFIF\0")), None):
        yield seg.segment(seg.APP0, jfif.head[:12] + bytes(2))  # without its thumbnail
    if exif := _public_exif(jpeg.exif):
        yield seg.segment(seg.APP1, seg.EXIF + exif)
    yield seg.segment(seg.APP1, seg.XMP + xmp) + photoshop_segments(resources)
    for _ in range(MAX_PARTS):  # a progressive JPEG has several scans, with segments between them
        for found in header:
            if found.holds(seg.APP14, b"Adobe"):  # how its colours are coded
                yield seg.segment(seg.APP14, found.head[:12])
            elif found.holds(seg.APP2, b"ICC_PROFILE\0") or found.marker < seg.APP0:
                yield content[found.start : found.end]
        if header[-1].marker == seg.END:
            return
        end = _scan_end(content, header[-1].end)
        yield from pieces(content, header[-1].end, end)
        header = list(seg.segments(content, end))
    raise PhotoError(f"it has more than {MAX_PARTS:,} scans")


def _scan_end(content: Content, start: int) -> int:
    step = 2**14
    for first in range(start, len(content), step):
        if found := _END_OF_SCAN.search(content[first : first + step + 1]):
            if found[0] == b"\xff\xd8":  # another picture, which must stay behind
                break
            return first + found.start()
    raise PhotoError("it is cut short")


def _png(png: Png, xmp: bytes, resources: bytes) -> Iterator[bytes]:
    png.check_whole()
    yield png.content[: png.chunks[0].end] + xmp_chunk(xmp) + profile_chunk(b"iptc", resources)
    if exif := _public_exif(png.exif):
        yield png_chunk(b"eXIf", exif)
    for chunk in png.chunks:
        if chunk.kind in _PNG_CHUNKS:
            yield from pieces(png.content, chunk.start, chunk.end)
    yield png_chunk(b"IEND", b"")


def _tiff(tiff: Directories, blocks: Blocks) -> Iterator[bytes]:
    tags = tiff.main
    starts_tag = TILES if TILES in tags else STRIPS
    spans = tiff.pieces(tags, starts_tag)
    if _OLD_JPEG in tags or not spans:
        raise PhotoError("its pixels are stored in a way that tagkin cannot copy")
    ends = list(accumulate((end - start for start, end in spans), initial=2 * tiff.word))
    if max(ends[-1], *(end for _, end in spans)) > len(tiff.content):
        raise PhotoError("it is cut short")
    values = _kept(tiff, tags, _MAIN_TAGS | _LAYOUT_TAGS) | {
        starts_tag: _offsets(tiff, *ends[:-1]),
        XMP_TAG: TagValue(BYTE, blocks.xmp[0]),
        IPTC_TAG: iptc_value(blocks.iptc),
        PHOTOSHOP_TAG: TagValue(BYTE, with_iptc(b"", b"", blocks.digest)),
    }
    padding = bytes(ends[-1] % 2)
    first, directories = _directories(tiff, tags, values, ends[-1] + len(padding))
    yield tiff.content[: tiff.word] + tiff.pack(first)
    for span in spans:
        yield from pieces(tiff.content, *span)
    yield padding + directories


def _public_exif(block: bytes) -> bytes:
    try:
        tiff = Directories(block)
        values = _kept(tiff, tiff.main, _MAIN_TAGS)
    except PhotoError:  # no EXIF, or none that a viewer could read either
        return b""
    first, directories = _directories(tiff, tiff.main, values, 2 * tiff.word)
    return block[: tiff.word] + tiff.pack(first) + directories if values or first > 8 else b""


def _kept(tiff: Directories, entries: dict[int, TagEntry], tags: set[int]) -> dict[int, TagValue]:
    values = {}
    for tag in tags & entries.keys():
        if entries[tag].start + entries[tag].size <= len(tiff.content):
            values[tag] = TagValue(entries[tag].kind, tiff.value(entries[tag]))
    return values


def _offsets(tiff: Directories, *offsets: int) -> TagValue:
    return TagValue(LONG if tiff.word == 4 else LONG8, b"".join(map(tiff.pack, offsets)))


def _directories(
    tiff: Directories,
    entries: dict[int, TagEntry],
    values: dict[int, TagValue],
    start: int,
    pointers: tuple[int, ...] = (PHOTO_POINTER, INTEROP_POINTER),
) -> tuple[int, bytes]:
    """A directory behind those that it points to, and its offset."""
    inner = b""
    if pointers and pointers[0] in entries:
        tags = _INNER_TAGS[pointers[0]]
        below = tiff.below(entries[pointers[0]], {*tags, *pointers})
        if kept := _kept(tiff, below, tags):
            offset, inner = _directories(tiff, below, kept, start, pointers[1:])
            values = values | {pointers[0]: _offsets(tiff, offset)}
    return start + len(inner), inner + tiff.directory(values, start + len(inner))
