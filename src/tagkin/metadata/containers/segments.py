"""The segments that a JPEG is made of."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tagkin.errors import PhotoError
from tagkin.metadata.content import MAX_PARTS, CannotEmbed, Content

APP0, APP1, APP2, APP11, APP13, APP14 = 0xE0, 0xE1, 0xE2, 0xEB, 0xED, 0xEE
SCAN, END, COMMENT = 0xDA, 0xD9, 0xFE
EXIF = b"Exif\0\0"
XMP = b"http://ns.adobe.com/xap/1.0/\0"
EXTENSION = b"http://ns.adobe.com/xmp/extension/\0"
PHOTOSHOP = b"Photoshop 3.0\0"
MAX_PAYLOAD = 0xFFFF - 2
MAX_XMP_PAYLOAD = len(XMP) + 65_502  # the XMP specification allows two bytes fewer than would fit
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")


class JpegSegment(NamedTuple):
    marker: int
    start: int
    end: int
    head: bytes  # enough of the payload to tell what it is

    def holds(self, marker: int, name: bytes) -> bool:
        return self.marker == marker and self.head.startswith(name)


def segments(content: Content, position: int = 2) -> Iterator[JpegSegment]:
    """The segments from `position` up to and including the next scan's header."""
    for _ in range(MAX_PARTS):
        head = content[position : position + 80]
        if len(head) < 2:
            raise PhotoError("it is cut short")
        found = _MARKER.search(head)
        if not found or found.start():  # decoders skip stray bytes between segments
            position += found.start() if found else len(head) - 1
            continue
        end = position + 2 + (0 if head[1] == END else max(int.from_bytes(head[2:4]), 2))
        yield JpegSegment(head[1], position, end, head[4 : end - position])
        if head[1] in (SCAN, END):
            return
        position = end
    raise PhotoError(f"its JPEG header is damaged, or has more than {MAX_PARTS:,} segments")


def segment(marker: int, payload: bytes) -> bytes:
    if len(payload) > (MAX_XMP_PAYLOAD if payload.startswith(XMP) else MAX_PAYLOAD):
        raise CannotEmbed("its metadata would outgrow the 64 kB that a JPEG segment holds")
    return bytes((0xFF, marker)) + (len(payload) + 2).to_bytes(2) + payload
