"""IPTC-IIM, a list of numbered datasets, and the Photoshop resources that hold it."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from hashlib import md5
from typing import NamedTuple, Self

from tagkin.errors import PhotoError
from tagkin.metadata.code_pages import UNSURE, CodePage, is_utf8
from tagkin.metadata.content import MAX_PARTS, CannotEmbed, limited

Tag = tuple[int, int]
TITLE, KEYWORDS, CREATOR, DESCRIPTION = (2, 5), (2, 25), (2, 80), (2, 120)
DATE, TIME, CREDIT, COPYRIGHT = (2, 55), (2, 60), (2, 110), (2, 116)
CATALOG_SETS = (2, 255)
_CHARSET, _VERSION = (1, 90), (2, 0)
_UTF8 = b"\x1b%G"
_BINARY = {0, 125, 200, 201, 202, 228}  # the datasets of record 2 that are not text
_LIMITS = {TITLE: 64, KEYWORDS: 64, CREATOR: 32, CREDIT: 32, COPYRIGHT: 128, DESCRIPTION: 2000}
_MARKER = 0x1C


class Iptc:
    def __init__(
        self, block: bytes = b"", exif: Iterable[bytes] = (), xmp: Sequence[bytes] = ()
    ) -> None:
        """The file's `exif` texts and `xmp` packets help to find the code page."""
        self.datasets: list[tuple[Tag, bytes]] = []
        position = 0
        while position + 5 <= len(block) and block[position] == _MARKER:
            tag = (block[position + 1], block[position + 2])
            size = int.from_bytes(block[position + 3 : position + 5])
            position += 5
            if size & 0x8000:  # the extended form gives the width of the size first
                width = size & 0x7FFF
                size = int.from_bytes(block[position : position + width])
                position += width
            if position + size > len(block):
                raise PhotoError("its IPTC is cut short")
            if len(self.datasets) == MAX_PARTS:
                raise PhotoError(f"its IPTC has more than {MAX_PARTS:,} fields")
            self.datasets.append((tag, block[position : position + size]))
            position += size
        if bytes((_MARKER, *KEYWORDS)) in block[position:]:
            raise PhotoError("its IPTC is damaged")
        self._rest = block[position:].rstrip(b"\0")
        self._declared = dict(self.datasets).get(_CHARSET, b"")
        self._xmp = xmp
        texts = [self._whole(tag, value) for tag, value in self.datasets if _is_text(tag)]
        self.code_page = CodePage([*texts, *exif], self._declared, xmp)

    @classmethod
    def blank(cls) -> Self:
        return cls(bytes((_MARKER, *_CHARSET, 0, 3, *_UTF8, _MARKER, *_VERSION, 0, 2, 0, 4)))

    def copy(self) -> Self:
        other = copy(self)
        other.datasets = [*self.datasets]
        return other

    def __bytes__(self) -> bytes:
        parts = []
        for tag, value in self.datasets:
            size = len(value)
            stated = size.to_bytes(2) if size < 0x8000 else b"\x80\4" + size.to_bytes(4)
            parts.append(bytes((_MARKER, *tag)) + stated + value)
        return b"".join(parts) + self._rest

    def texts(self, tag: Tag) -> list[str]:
        texts = (self._text(tag, value) for key, value in self.datasets if key == tag)
        return [text for text in texts if text]

    def text(self, tag: Tag) -> str:
        return next(iter(self.texts(tag)), "")

    def unsure(self, tag: Tag) -> list[str]:
        """Those texts whose reading is a guess."""
        values = [value for key, value in self.datasets if key == tag and not value.isascii()]
        return [] if not values or self.code_page.is_sure else [self._text(tag, v) for v in values]

    def can_hold(self, tag: Tag, text: str) -> bool:
        """New text outside ASCII means converting all the rest, which must be read for sure."""
        return text.isascii() or self.code_page.is_sure or text in self.texts(tag)

    def set(self, tag: Tag, texts: list[str]) -> None:
        """Give a dataset these values. Those that it has already keep their bytes."""
        present = set(self.texts(tag))
        texts = list(dict.fromkeys(t if t in present else cut(t, tag).decode() for t in texts))
        if texts == self.texts(tag):
            return
        if not all(text in present or text.isascii() for text in texts):
            self._convert_to_utf8()
        old = {self._text(tag, value): value for key, value in self.datasets if key == tag}
        self._put(tag, [old.get(text) or text.encode() for text in texts])

    def saved(self, tag: Tag) -> list[str]:
        """What `restore` takes: the texts or, if their reading is a guess, their bytes."""
        values = (value for key, value in self.datasets if key == tag)
        escaped = (value.decode("ascii", "surrogateescape") for value in values)
        return [*escaped] if self.unsure(tag) else self.texts(tag)

    def restore(self, tag: Tag, saved: list[str]) -> None:
        values = [text.encode(errors="surrogateescape") for text in saved]
        self.set(tag, saved) if all(map(is_utf8, values)) else self._put(tag, values)

    def _text(self, tag: Tag, value: bytes) -> str:
        return self.code_page.decode(self._whole(tag, value))

    def _whole(self, tag: Tag, value: bytes) -> bytes:
        """Without the half of a UTF-8 character that a cut at the dataset's limit has left."""
        if len(value) == _LIMITS.get(tag):
            with suppress(UnicodeError):
                start = codecs.getincrementaldecoder("utf-8")().decode(value)
                is_cut = self._declared == _UTF8 or any(value in packet for packet in self._xmp)
                return start.encode() if is_cut or not start.isascii() else value
        return value

    def _put(self, tag: Tag, values: list[bytes]) -> None:
        tags = [key for key, _ in self.datasets]
        later = (index for index, key in enumerate(tags) if key > tag)
        place = tags.index(tag) if tag in tags else next(later, len(tags))
        self.datasets = [dataset for dataset in self.datasets if dataset[0] != tag]
        self.datasets[place:place] = [(tag, value) for value in values]

    def _convert_to_utf8(self) -> None:
        """Declaring UTF-8 is not enough: the text that is there must be converted too."""
        if not self.code_page.is_sure:
            raise CannotEmbed(UNSURE)
        for index, (tag, value) in enumerate(self.datasets):
            if _is_text(tag):
                text = self.code_page.decode_exactly(self._whole(tag, value))
                self.datasets[index] = tag, text.encode()
        self._put(_CHARSET, [_UTF8])
        self.code_page = CodePage()


def _is_text(tag: Tag) -> bool:
    return tag[0] == 2 and tag[1] not in _BINARY


def cut(text: str, tag: Tag) -> bytes:
    """UTF-8 within the dataset's limit, cut between characters."""
    return text.encode()[: _LIMITS.get(tag)].decode(errors="ignore").rstrip().encode()


def cut_forms(text: str, tag: Tag) -> set[str]:
    """What a long text reads as, once a program has cut it by bytes or by characters."""
    limit = _LIMITS.get(tag)
    forms = cut(text, tag).decode(), text[:limit]
    return {form.strip() for form in forms}


def digest(block: bytes) -> bytes:
    return md5(block, usedforsecurity=False).digest()


IPTC, DIGEST = 0x0404, 0x0425
_SIGNATURES = (b"8BIM", b"PHUT", b"DCSR", b"AgHg", b"MeSa")


class Resource(NamedTuple):
    number: int  # 0 for another maker's resource
    start: int
    size_at: int
    end: int
    data: bytes


def _resources(block: bytes) -> list[Resource]:
    return list(limited(_parse(block), "Photoshop resources"))


def _parse(block: bytes) -> Iterator[Resource]:
    start = 0
    while block[start : start + 4] in _SIGNATURES and start + 12 <= len(block):
        ours = block[start : start + 4] == b"8BIM"
        number = int.from_bytes(block[start + 4 : start + 6]) if ours else 0
        size_at = start + 6 + (block[start + 6] + 2 & ~1)
        size = int.from_bytes(block[size_at : size_at + 4])
        end = size_at + 4 + size
        if end > len(block):
            break
        yield Resource(
            number, start, size_at, min(end + size % 2, len(block)), block[end - size : end]
        )
        start = end + size % 2
    if b"8BIM" + IPTC.to_bytes(2) in block[start:]:
        raise PhotoError("its Photoshop block, which holds the IPTC, is damaged")


def iptc_and_digest(block: bytes) -> tuple[bytes, bytes]:
    found = _resources(block)
    iptc = b"".join(resource.data for resource in found if resource.number == IPTC)
    return iptc, next((resource.data for resource in found if resource.number == DIGEST), b"")


def resource_data(block: bytes, number: int) -> bytes:
    return next((found.data for found in _resources(block) if found.number == number), b"")


def with_iptc(block: bytes, iptc: bytes, digest: bytes) -> bytes:
    """The same resources, with these in place of their IPTC and digest. Empty means as it is."""
    found = _resources(block)
    end = found[-1].end if found else 0
    pending = {number: data for number, data in ((IPTC, iptc), (DIGEST, digest)) if data}
    replaced, parts = set(pending), []
    for resource in found:
        if resource.number not in replaced:
            parts.append(block[resource.start : resource.end])
        elif data := pending.pop(resource.number, b""):
            parts.append(block[resource.start : resource.size_at] + len(data).to_bytes(4) + data)
    for number, data in pending.items():
        parts.append(b"8BIM" + number.to_bytes(2) + b"\0\0" + len(data).to_bytes(4) + data)
    return b"".join(part + bytes(len(part) % 2) for part in parts) + block[end:]
