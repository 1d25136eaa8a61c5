"""WebP: metadata in RIFF chunks behind the pixels."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from tagkin.errors import PhotoError
from tagkin.metadata.containers.base import SIGNED, Blocks
from tagkin.metadata.containers.png import Chunk
from tagkin.metadata.containers.segments import EXIF
from tagkin.metadata.content import CannotEmbed, Content, SizeLimit, Splice, growth, limited
from tagkin.metadata.exif import read_exif, rewrite_exif

_HAS_XMP, _HAS_ALPHA = 0x04, 0x10


def chunks_of(content: Content) -> Iterator[Chunk]:
    start, last = 12, 8 + int.from_bytes(content[4:8], "little")
    while start < last and len(head := content[start : start + 8]) == 8 and head[:1].isalpha():
        size = int.from_bytes(head[4:], "little")
        yield Chunk(head[:4], start, start + 8 + size + size % 2)
        start += 8 + size + size % 2


class WebP:
    SIGNATURE = re.compile(rb"RIFF....WEBP", re.DOTALL)

    def __init__(self, content: Content) -> None:
        self.content = content
        self.chunks = list(limited(chunks_of(content), "chunks"))
        self._limit = SizeLimit()
        block = next((self._data(chunk) for chunk in self._find(b"EXIF")), b"")
        self._prefix = EXIF if block.startswith(EXIF) else b""
        self._exif = block.removeprefix(EXIF)
        packets = tuple(self._data(chunk) for chunk in self._find(b"XMP "))
        self.blocks = Blocks(packets, exif=read_exif(self._exif))

    def _find(self, kind: bytes) -> list[Chunk]:
        return [chunk for chunk in self.chunks if chunk.kind == kind]

    def _data(self, chunk: Chunk) -> bytes:
        size = int.from_bytes(self.content[chunk.start + 4 : chunk.start + 8], "little")
        return self._limit.read(self.content, chunk.start + 8, size)

    def splices(self, new: Blocks) -> list[Splice]:
        if self._find(b"C2PA"):
            raise CannotEmbed(SIGNED)
        size = int.from_bytes(self.content[4:8], "little")
        if not self.chunks or not self.chunks[-1].end == size + 8 <= len(self.content):
            raise PhotoError("it is cut short")
        splices = [self._announce_xmp()] if new.xmp else []
        for chunk, packet in zip_longest(self._find(b"XMP "), new.xmp):
            start, end = (chunk.start, chunk.end) if chunk else (size + 8, size + 8)
            splices.append(Splice(start, end, _chunk(b"XMP ", packet)))
        if new.exif != self.blocks.exif:
            chunk = self._find(b"EXIF")[0]
            block = self._prefix + rewrite_exif(self._exif, self.blocks.exif, new.exif)
            splices.append(Splice(chunk.start, chunk.end, _chunk(b"EXIF", block)))
        return [Splice(4, 8, (size + growth(splices)).to_bytes(4, "little")), *splices]

    def _announce_xmp(self) -> Splice:
        """Readers look for XMP only if the VP8X chunk, which a plain WebP lacks, says so."""
        kind, head = self.chunks[0].kind, self.content[20:30]
        if kind == b"VP8X" and head:
            return Splice(20, 21, bytes([head[0] | _HAS_XMP]))
        if kind == b"VP8L":
            bits = int.from_bytes(head[1:5], "little")
            spans, alpha = [bits & 0x3FFF, bits >> 14 & 0x3FFF], bits >> 28 & 1
        else:
            spans = [
                (int.from_bytes(side, "little") & 0x3FFF) - 1 for side in (head[6:8], head[8:])
            ]
            alpha = 0
        if kind not in (b"VP8L", b"VP8 ") or min(spans) < 0:
            raise PhotoError("its WebP header is damaged")
        flags = (_HAS_XMP | alpha * _HAS_ALPHA).to_bytes(4, "little")
        canvas = b"".join(span.to_bytes(3, "little") for span in spans)
        return Splice(12, 12, _chunk(b"VP8X", flags + canvas))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return kind + len(data).to_bytes(4, "little") + data + bytes(len(data) % 2)
