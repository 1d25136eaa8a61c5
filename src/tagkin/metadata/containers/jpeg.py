"""JPEG: metadata in segments ahead of the pixels."""

import re
from hashlib import md5
from itertools import takewhile, zip_longest

from tagkin.metadata.containers.base import SIGNED, Blocks
from tagkin.metadata.containers.segments import (
    APP0,
    APP1,
    APP11,
    APP13,
    COMMENT,
    EXIF,
    EXTENSION,
    MAX_PAYLOAD,
    MAX_XMP_PAYLOAD,
    PHOTOSHOP,
    XMP,
    JpegSegment,
    segment,
    segments,
)
from tagkin.metadata.containers.trailers import trailer_splices
from tagkin.metadata.content import CannotEmbed, Content, SizeLimit, Splice
from tagkin.metadata.exif import read_exif, rewrite_exif
from tagkin.metadata.iptc import iptc_and_digest, with_iptc
from tagkin.metadata.text import plain_text

_PART_BYTES = 65_400  # of extended XMP in one segment, as the XMP specification advises
_DIGEST = re.compile(rb"[0-9A-Fa-f]{32}")


class Jpeg:
    SIGNATURE = re.compile(rb"\xff\xd8\xff")

    def __init__(self, content: Content) -> None:
        self.content = content
        self._limit = SizeLimit()
        self.segments = list(segments(content))
        self._resources = b"".join(self._payloads(APP13, PHOTOSHOP))
        self.exif = next(iter(self._payloads(APP1, EXIF)), b"")
        self._packets = self._payloads(APP1, XMP)
        self._extended = self._extensions()
        comments = self._payloads(COMMENT, b"")
        self.blocks = Blocks(
            (*self._packets, *self._extended.values()),
            *iptc_and_digest(self._resources),
            read_exif(self.exif),
            {"Comment": plain_text(comments[0])} if comments else {},
        )

    def _find(self, marker: int, name: bytes) -> list[JpegSegment]:
        return [s for s in self.segments if s.holds(marker, name)]

    def _payloads(self, marker: int, name: bytes) -> list[bytes]:
        spans = ((s.start + 4 + len(name), s.end) for s in self._find(marker, name))
        return [self._limit.read(self.content, start, end - start) for start, end in spans]

    def _extensions(self) -> dict[bytes, bytes]:
        """Extended XMP by its MD5. It counts only if the main packet names it."""
        parts: dict[bytes, dict[bytes, bytes]] = {}
        for payload in self._payloads(APP1, EXTENSION):  # a name, a size, an offset and the text
            parts.setdefault(payload[:32], {}).setdefault(payload[36:40], payload[40:])
        named = set(_DIGEST.findall(b" ".join(self._packets))) if parts else set()
        return {
            name: b"".join(pieces[offset] for offset in sorted(pieces))
            for name, pieces in parts.items()
            if name in named
        }

    def splices(self, new: Blocks) -> list[Splice]:
        if any(b"c2pa" in found.head for found in self._find(APP11, b"JP")):
            raise CannotEmbed(SIGNED)
        old = self.blocks
        splices = self._xmp_splices(new.xmp) if new.xmp != old.xmp else []
        if (new.iptc, new.digest) != (old.iptc, old.digest):
            resources = with_iptc(self._resources, new.iptc, new.digest)
            splices += _replace(self._find(APP13, PHOTOSHOP), photoshop_segments(resources))
        exif = rewrite_exif(self.exif, old.exif, new.exif) if new.exif != old.exif else self.exif
        if exif != self.exif:
            splices += _replace(self._find(APP1, EXIF)[:1], segment(APP1, EXIF + exif))
        if new.comments != old.comments:
            comment = segment(COMMENT, new.comments["Comment"].encode())
            splices += _replace(self._find(COMMENT, b"")[:1], comment)
        return trailer_splices(self.content, self.segments, splices)

    def _xmp_splices(self, packets: tuple[bytes, ...]) -> list[Splice]:
        splices = []
        count = max(len(self._packets), 1)
        main = packets[:count]
        for (name, old), new in zip(self._extended.items(), packets[count:], strict=True):
            if new != old:
                renamed = md5(new, usedforsecurity=False).hexdigest().upper().encode()
                main = tuple(packet.replace(name, renamed) for packet in main)
                splices += _replace(
                    self._find(APP1, EXTENSION + name), _extension_segments(renamed, new)
                )
        leading = takewhile(
            lambda found: found.marker == APP0 or found.holds(APP1, EXIF), self.segments
        )
        place = max((found.end for found in (*leading, *self._find(APP1, EXIF)[:1])), default=2)
        for found, packet in zip_longest(self._find(APP1, XMP), main):
            if len(XMP + packet) > MAX_XMP_PAYLOAD:
                body, mark, rest = packet.rpartition(b"<?xpacket end")
                packet = body.rstrip() + mark + rest  # the padding is there to be used up
            start, end = (found.start, found.end) if found else (place, place)
            splices.append(Splice(start, end, segment(APP1, XMP + packet)))
        return splices


def photoshop_segments(resources: bytes) -> bytes:
    size = MAX_PAYLOAD - len(PHOTOSHOP)
    parts = (resources[start : start + size] for start in range(0, len(resources), size))
    return b"".join(segment(APP13, PHOTOSHOP + part) for part in parts)


def _extension_segments(name: bytes, packet: bytes) -> bytes:
    head = EXTENSION + name + len(packet).to_bytes(4)
    return b"".join(
        segment(APP1, head + start.to_bytes(4) + packet[start : start + _PART_BYTES])
        for start in range(0, len(packet), _PART_BYTES)
    )


def _replace(old: list[JpegSegment], new: bytes) -> list[Splice]:
    return [Splice(found.start, found.end, b"" if n else new) for n, found in enumerate(old)]
