"""TIFF directories, which hold the tags of a TIFF, of most RAW files and of every EXIF block."""

import struct
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple

from tagkin.errors import PhotoError
from tagkin.metadata.content import MAX_PIXEL_PARTS, CannotEmbed, Content, Splice, block_at

BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED, LONG8 = 1, 2, 3, 4, 5, 7, 16
SIGNED_RATIONAL = 10
PHOTO_POINTER, GPS_POINTER, INTEROP_POINTER, SUBDIRECTORIES = 0x8769, 0x8825, 0xA005, 0x014A
STRIPS, TILES, THUMBNAIL = 273, 324, 513
SIZES_OF = {STRIPS: 279, TILES: 325, THUMBNAIL: 514}  # the tags with the sizes of those pieces
_POINTERS = {PHOTO_POINTER, GPS_POINTER, INTEROP_POINTER, SUBDIRECTORIES}
_LISTS = {*_POINTERS, *SIZES_OF, *SIZES_OF.values()}
_WIDTHS = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}
_BIG_TIFF = 43

ByteOrder = Literal["little", "big"]
Span = tuple[int, int]


class TagEntry(NamedTuple):
    kind: int
    size: int  # of the value, in bytes
    start: int  # of the value
    position: int  # of the entry itself

    @property
    def length(self) -> int:
        return self.size // _WIDTHS.get(self.kind, 1)


class TagValue(NamedTuple):
    kind: int
    data: bytes


class Directories:
    """The directories of one TIFF structure, classic or BigTIFF."""

    def __init__(self, content: Content) -> None:
        self.content = content
        head = block_at(content, 0, 8, "TIFF header")
        if head[:2] not in (b"II", b"MM"):
            raise PhotoError("its TIFF header is damaged")
        self.order: ByteOrder = "little" if head[:2] == b"II" else "big"
        self.prefix = "<" if head[:2] == b"II" else ">"  # the same, as `struct` spells it
        big = self.number(head[2:4]) == _BIG_TIFF
        self.word = 8 if big else 4  # the width of an offset, and where the header keeps the first
        self.count_width = 8 if big else 2
        self.layout = struct.Struct(self.prefix + ("HHQQ" if big else "HHLL"))
        self.first = self.number(content[self.word : 2 * self.word])

    def number(self, data: bytes) -> int:
        return int.from_bytes(data, self.order)

    @cached_property
    def main(self) -> dict[int, TagEntry]:
        return self.entries(self.first)

    def table(self, offset: int) -> bytes:
        count = self.number(block_at(self.content, offset, self.count_width, "TIFF directory"))
        size = min(count, 0xFFFF) * self.layout.size
        return block_at(self.content, offset + self.count_width, size, "TIFF directory")

    def entries(self, offset: int, tags: Container[int] = range(2**16)) -> dict[int, TagEntry]:
        found: dict[int, TagEntry] = {}
        for row, (tag, kind, count, start) in enumerate(
            self.layout.iter_unpack(self.table(offset))
        ):
            if tag in tags and tag not in found:
                position = offset + self.count_width + row * self.layout.size
                size = count * _WIDTHS.get(kind, 1)
                inline = position + 4 + self.word
                found[tag] = TagEntry(kind, size, start if size > self.word else inline, position)
        return found

    def below(self, entry: TagEntry | None, tags: Container[int]) -> dict[int, TagEntry]:
        """Some entries of the directory that `entry` points to; none if that is damaged."""
        try:
            offset = self.number(self.value(entry))
            return self.entries(offset, tags) if offset else {}
        except PhotoError:
            return {}

    def value(self, entry: TagEntry | None) -> bytes:
        return block_at(self.content, entry.start, entry.size, "TIFF tag") if entry else b""

    def pack(self, number: int, width: int = 0) -> bytes:
        try:
            return number.to_bytes(width or self.word, self.order)
        except OverflowError:
            raise CannotEmbed("it would outgrow the 4 GB that a TIFF can address") from None

    def numbers(self, entry: TagEntry) -> list[int]:
        if entry.length > MAX_PIXEL_PARTS:
            raise PhotoError(f"it has more than {MAX_PIXEL_PARTS:,} strips")
        data, width = self.value(entry), _WIDTHS.get(entry.kind, 1)
        return [self.number(data[start : start + width]) for start in range(0, len(data), width)]

    def pieces(self, entries: dict[int, TagEntry], tag: int) -> list[Span]:
        """Where a directory's strips, tiles or thumbnail lie."""
        if not {tag, SIZES_OF[tag]} <= entries.keys():
            return []
        starts, sizes = self.numbers(entries[tag]), self.numbers(entries[SIZES_OF[tag]])
        return [(start, start + size) for start, size in zip(starts, sizes, strict=False)]

    def walk(self) -> Iterator[tuple[dict[int, TagEntry], list[Span]]]:
        """Every directory that can be read, once, and where its table and its pixels lie."""
        pending, seen, parts = [self.first], {0}, 0
        while pending:
            if (offset := pending.pop()) in seen:
                continue
            seen.add(offset)
            try:
                end = offset + self.count_width + len(self.table(offset))
            except PhotoError:
                continue
            entries, spans = self.entries(offset), [(offset, end + self.word)]
            parts += 1 + (end - offset) // self.layout.size
            parts += sum(entries[tag].length for tag in _LISTS & entries.keys()) // 2
            if parts > MAX_PIXEL_PARTS:
                raise CannotEmbed(f"it has more than {MAX_PIXEL_PARTS:,} tags and strips")
            pending.append(self.number(self.content[end : end + self.word]))
            with suppress(PhotoError):
                for tag in SIZES_OF:
                    spans += self.pieces(entries, tag)
                for tag in _POINTERS & entries.keys():
                    pending += self.numbers(entries[tag])
            yield entries, spans

    def _is_shared(self, entry: TagEntry) -> bool:
        """Whether a value's bytes serve as something else too, through damage or to save room."""
        first, last = entry.start, entry.start + entry.size
        for entries, spans in self.walk():
            spans += ((e.start, e.start + e.size) for e in entries.values() if e != entry)
            if any(start < last and first < end for start, end in spans):
                return True
        return first < 2 * self.word

    def _row(self, tag: int, value: TagValue, start: int) -> tuple[bytes, bytes]:
        """An entry, and the bytes to keep at `start` if the value does not fit inside it."""
        width = _WIDTHS.get(value.kind, 1)
        data = value.data + bytes(-len(value.data) % width)
        head = self.pack(tag, 2) + self.pack(value.kind, 2) + self.pack(len(data) // width)
        if len(data) <= self.word:
            return head + data.ljust(self.word, b"\0"), b""
        return head + self.pack(start), data + bytes(len(data) % 2)

    def directory(self, values: Mapping[int, TagValue], start: int) -> bytes:
        """A last directory followed by its values, to stand at the offset `start`."""
        start += self.count_width + len(values) * self.layout.size + self.word
        rows, heap = self.pack(len(values), self.count_width), b""
        for tag in sorted(values):
            row, data = self._row(tag, values[tag], start + len(heap))
            rows, heap = rows + row, heap + data
        return rows + self.pack(0) + heap

    def set_tags(
        self, values: Mapping[int, TagValue], inner: Mapping[int, TagEntry]
    ) -> list[Splice]:
        """Set tags of the first directory, or these `inner` entries of another, without moving
        anything, since maker notes hold offsets that only their maker knows. What does not fit in
        its old place goes to the end."""
        splices, rows = [], {}
        end = len(self.content)
        tail = bytes(end % 2)
        for tag, value in values.items():
            old = inner.get(tag) or self.main.get(tag)
            room = old.size if old and old.size > self.word and not self._is_shared(old) else 0
            rows[tag], data = self._row(tag, value, end + len(tail))
            if old and data and len(data) <= room:
                rows[tag] = self._row(tag, value, old.start)[0]
            else:
                tail, data = tail + data, b""
            if old and room:  # blanked, so that a removed word does not linger
                splices.append(Splice(old.start, old.start + room, data.ljust(room, b"\0")))
        size = self.layout.size
        splices += (
            Splice(e.position, e.position + size, rows.pop(tag)) for tag, e in inner.items()
        )
        if rows.keys() <= self.main.keys():
            places = ((self.main[tag].position, row) for tag, row in rows.items())
            splices += (Splice(position, position + size, row) for position, row in places)
        else:
            table = self.table(self.first)
            after = self.first + self.count_width + len(table)
            old_rows = (table[start : start + size] for start in range(0, len(table), size))
            kept = [row for row in old_rows if self.number(row[:2]) not in rows]
            ordered = sorted([*kept, *rows.values()], key=lambda row: self.number(row[:2]))
            splices.append(Splice(self.word, 2 * self.word, self.pack(end + len(tail))))
            tail += self.pack(len(ordered), self.count_width) + b"".join(ordered)
            tail += block_at(self.content, after, self.word, "TIFF directory")
        return [*splices, Splice(end, end, tail)] if len(tail) > end % 2 else splices
