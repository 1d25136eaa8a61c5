"""PNG: XMP in a text chunk, and ImageMagick's hexadecimal "raw profiles" beside it."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from tagkin.errors import PhotoError
from tagkin.metadata.containers.base import SIGNED, Blocks
from tagkin.metadata.containers.segments import EXIF, PHOTOSHOP, XMP
from tagkin.metadata.content import (
    MAX_PIXEL_PARTS,
    CannotEmbed,
    Content,
    SizeLimit,
    Splice,
    limited,
)
from tagkin.metadata.exif import read_exif, rewrite_exif
from tagkin.metadata.iptc import iptc_and_digest, with_iptc
from tagkin.metadata.text import plain_text

_METADATA_KINDS = (b"eXIf", b"tEXt", b"zTXt", b"iTXt")
_MAX_TEXTS = 10_000
_XMP_KEY = b"XML:com.adobe.xmp"
_COMMENT_KEYS = (b"Title", b"Description", b"Comment")
_PROFILE_KEY = b"Raw profile type "


class Chunk(NamedTuple):
    kind: bytes
    start: int
    end: int


def chunks_of(content: Content) -> Iterator[Chunk]:
    start = 8
    while len(head := content[start : start + 8]) == 8 and head[4:].isalpha():
        end = start + 12 + int.from_bytes(head[:4])
        yield Chunk(head[4:], start, end)
        if head[4:] == b"IEND":
            return
        start = end


class Png:
    SIGNATURE = re.compile(rb"\x89PNG\r\n\x1a\n")

    def __init__(self, content: Content) -> None:
        self.content = content
        self._found: dict[str, dict[Chunk, bytes]] = {"xmp": {}, "iptc": {}, "exif": {}}
        self._comments: dict[str, tuple[Chunk, str]] = {}
        self._limit = SizeLimit()
        self.chunks = list(limited(chunks_of(content), "chunks", MAX_PIXEL_PARTS))
        holders = (chunk for chunk in self.chunks if chunk.kind in _METADATA_KINDS)
        for chunk in limited(holders, "text chunks", _MAX_TEXTS):
            if chunk.kind == b"eXIf":
                self._found["exif"][chunk] = self._data(chunk).removeprefix(EXIF)
            else:
                self._read_text(chunk)
        self.exif = next(iter(self._found["exif"].values()), b"")
        copies = [*map(_iptc_and_digest, self._found["iptc"].values())]
        self.blocks = Blocks(
            tuple(self._found["xmp"].values()),
            next((iptc for iptc, _ in copies if iptc), b""),
            next((digest for _, digest in copies if digest), b""),
            read_exif(self.exif),
            {key: text for key, (_, text) in self._comments.items()},
        )

    def _data(self, chunk: Chunk) -> bytes:
        return self._limit.read(self.content, chunk.start + 8, chunk.end - chunk.start - 12)

    def _key(self, chunk: Chunk) -> bytes:
        return self.content[chunk.start + 8 : chunk.start + 88].partition(b"\0")[0]

    def _read_text(self, chunk: Chunk) -> None:
        key = self._key(chunk)
        if key in _COMMENT_KEYS:
            with suppress(zlib.error, IndexError):  # it holds no keywords
                text = plain_text(self._text(chunk.kind, self._data(chunk)[len(key) + 1 :]))
                self._comments[key.decode()] = chunk, text
        profile = key.removeprefix(_PROFILE_KEY).lower() if key.startswith(_PROFILE_KEY) else b""
        if key != _XMP_KEY and profile not in (b"xmp", b"iptc", b"8bim", b"exif", b"app1"):
            return
        try:
            data = self._text(chunk.kind, self._data(chunk)[len(key) + 1 :])
            if profile:  # its name and its size come first, a line each
                data = bytes.fromhex(data.split(b"\n", 3)[3].decode())
        except (zlib.error, ValueError, IndexError):
            raise PhotoError(f"its {key.decode()!r} chunk is damaged") from None
        if profile in (b"iptc", b"8bim"):
            self._found["iptc"][chunk] = data.removeprefix(PHOTOSHOP)
        elif profile in (b"exif", b"app1") and not data.startswith(XMP):
            self._found["exif"][chunk] = data.removeprefix(EXIF)
        else:
            self._found["xmp"][chunk] = data.removeprefix(XMP)

    def _text(self, kind: bytes, data: bytes) -> bytes:
        packed = kind == b"zTXt" or (kind == b"iTXt" and data[0] == 1)
        if kind != b"tEXt":
            data = data[1:] if kind == b"zTXt" else data[2:].split(b"\0", 2)[2]
        if packed:
            data = zlib.decompressobj().decompress(data, self._limit.room + 1)
            self._limit.spend(len(data))
        return data

    def check_whole(self) -> None:
        if not self.chunks or self.chunks[-1].kind != b"IEND":
            raise PhotoError("it is cut short")
        if self.chunks[0] != (b"IHDR", 8, 33):
            raise CannotEmbed("it does not start with a standard PNG header")

    def splices(self, new: Blocks) -> list[Splice]:
        if any(chunk.kind == b"caBX" for chunk in self.chunks):
            raise CannotEmbed(SIGNED)
        self.check_whole()
        old, splices = self.blocks, []
        for chunk, packet in zip_longest(self._found["xmp"], new.xmp):
            # Ahead of the pixels, since some readers look no further.
            start, end = (chunk.start, chunk.end) if chunk else (self.chunks[0].end,) * 2
            if packet != self._found["xmp"].get(chunk):
                splices.append(Splice(start, end, xmp_chunk(packet)))
        # ImageMagick keeps the IPTC twice, and some programs the EXIF. Each copy takes the change.
        for chunk, block in self._found["iptc"].items():
            iptc, digest = _iptc_and_digest(block)
            is_copy = iptc.rstrip(b"\0") == old.iptc.rstrip(b"\0") if iptc else digest
            if is_copy and (new.iptc, new.digest) != (old.iptc, old.digest):
                others = block if block.startswith(b"8BIM") else b""
                name = self._key(chunk).removeprefix(_PROFILE_KEY)
                data = profile_chunk(name, with_iptc(others, iptc and new.iptc, new.digest))
                splices.append(Splice(chunk.start, chunk.end, data))
        for chunk, block in self._found["exif"].items():
            if new.exif != old.exif == read_exif(block):
                block = rewrite_exif(block, old.exif, new.exif)
                modern = chunk.kind == b"eXIf"
                data = png_chunk(b"eXIf", block) if modern else profile_chunk(b"exif", EXIF + block)
                splices.append(Splice(chunk.start, chunk.end, data))
        for key, (chunk, text) in self._comments.items():
            if new.comments[key] != text:
                data = png_chunk(b"iTXt", key.encode() + bytes(5) + new.comments[key].encode())
                splices.append(Splice(chunk.start, chunk.end, data))
        return splices


def _iptc_and_digest(block: bytes) -> tuple[bytes, bytes]:
    return iptc_and_digest(block) if block.startswith(b"8BIM") else (block, b"")


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def xmp_chunk(packet: bytes) -> bytes:
    return png_chunk(b"iTXt", _XMP_KEY + bytes(5) + packet)


def profile_chunk(name: bytes, data: bytes) -> bytes:
    text = b"\n%s\n%8d\n%s\n" % (name, len(data), data.hex("\n", -36).encode())
    return png_chunk(b"zTXt", _PROFILE_KEY + name + bytes(2) + zlib.compress(text))
