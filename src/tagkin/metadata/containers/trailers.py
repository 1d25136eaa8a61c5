"""Offsets from a JPEG's header to what follows its pixels, which a longer header would break."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tagkin.errors import PhotoError
from tagkin.metadata.containers.segments import APP1, APP2, EXIF, JpegSegment
from tagkin.metadata.content import CannotEmbed, Content, Splice, growth
from tagkin.metadata.ifd import PHOTO_POINTER, ByteOrder, Directories

_MP_ENTRIES, _MAKER_NOTE = 0xB002, 0x927C
# A directory entry that may locate a preview: LONG or UNDEFINED, a count, then an offset.
_ENTRY = {
    "little": re.compile(rb"[\x04\x07](?=\0...\0(....))", re.DOTALL),
    "big": re.compile(rb"[\x04\x07](?<=\0.)(?=\0...(....))", re.DOTALL),
}
_PREVIEW = re.compile(rb"(?:.{32})?.\xd8\xff[\xc4\xdb\xe0\xe1]", re.DOTALL)  # Sony adds 32 bytes


class Pointer(NamedTuple):
    position: int
    base: int  # where its offset counts from
    order: ByteOrder


def trailer_splices(
    content: Content, header: list[JpegSegment], splices: list[Splice]
) -> list[Splice]:
    """The header's splices, and those that keep every pointer to the trailer true."""
    edits, patches = list(splices), []
    for position, base, order in (
        *_further_pictures(content, header),
        *_maker_previews(content, header),
        *_afcp(content, header),
    ):
        if not (shift := growth(splice for splice in splices if splice.start >= base)):
            continue
        moved = int.from_bytes(content[position : position + 4], order) + shift
        if not 0 <= moved < 2**32:
            raise CannotEmbed("its pointers to further pictures are damaged")
        data = moved.to_bytes(4, order)
        around = next((n for n, s in enumerate(edits) if s.start <= position < s.end), None)
        if around is None:
            patches.append(Splice(position, position + 4, data))
        else:  # rewritten EXIF, in which nothing has moved
            start, end, old = edits[around]
            inside = position - start
            edits[around] = Splice(start, end, old[:inside] + data + old[inside + 4 :])
    return edits + patches


def _further_pictures(content: Content, header: list[JpegSegment]) -> Iterator[Pointer]:
    """The Multi-Picture index, which locates previews, depth maps and HDR gain maps."""
    found = next((found for found in header if found.holds(APP2, b"MPF\0")), None)
    if not found:
        return
    base = found.start + 8
    with suppress(PhotoError, KeyError):
        tiff = Directories(content[base : found.end])
        entry = tiff.main[_MP_ENTRIES]
        rows = tiff.value(entry)
        for row in range(0, len(rows) - 15, 16):
            position = base + entry.start + row
            if any(rows[row + 8 : row + 12]):
                yield Pointer(position + 8, base, tiff.order)
            elif row == 0 and any(rows[4:8]):  # the main picture's length
                yield Pointer(position + 4, 0, tiff.order)


def _maker_previews(content: Content, header: list[JpegSegment]) -> Iterator[Pointer]:
    """Maker notes have no common layout, so an entry counts if a JPEG starts where it points."""
    found = next((found for found in header if found.holds(APP1, EXIF)), None)
    if not found:
        return
    start = found.start + 4 + len(EXIF)
    try:
        tiff = Directories(content[start : found.end])
        note = tiff.below(tiff.main[PHOTO_POINTER], {_MAKER_NOTE})[_MAKER_NOTE]
    except (PhotoError, KeyError):
        return
    at = start + note.start
    if note.start >= len(tiff.content) and content[at : at + 5] == b"LEICA":
        raise CannotEmbed("its maker notes follow the pixels and cannot be moved")
    size = len(content)
    for entry in _ENTRY[tiff.order].finditer(tiff.content[note.start : note.start + note.size]):
        for base in (start, at, 0):
            target = base + tiff.number(entry[1])
            if header[-1].end < target < size and _PREVIEW.match(content[target : target + 36]):
                yield Pointer(at + entry.start(1), base, tiff.order)
                break


def _afcp(content: Content, header: list[JpegSegment]) -> Iterator[Pointer]:
    """The AXS trailer of early press software, whose offsets count from the start of the file."""
    tail = content[-12:]
    if tail[:4] in (b"AXS!", b"AXS*"):
        order: ByteOrder = "big" if tail[:4] == b"AXS!" else "little"
        start = int.from_bytes(tail[4:8], order)
        if start > header[-1].end and content[start : start + 4] == tail[:4]:
            yield Pointer(len(content) - 8, 0, order)
            count = int.from_bytes(content[start + 6 : start + 8], order)
            rows = range(start + 20, len(content) - 12, 12)
            yield from (Pointer(position, 0, order) for position in rows[:count])
