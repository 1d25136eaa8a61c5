"""The few EXIF tags that tagkin uses."""

import struct
from collections.abc import Mapping
from typing import TypeAlias

from tagkin.errors import PhotoError
from tagkin.metadata.code_pages import is_utf8
from tagkin.metadata.content import Content, Splice, Spliced
from tagkin.metadata.ifd import (
    ASCII,
    BYTE,
    GPS_POINTER,
    PHOTO_POINTER,
    RATIONAL,
    SHORT,
    SIGNED_RATIONAL,
    UNDEFINED,
    Directories,
    TagValue,
)
from tagkin.metadata.text import plain_text

Exif: TypeAlias = dict[str, str]  # by tag name; rationals are spelt "52/1 31/1 0/1"

MAIN_TAGS = {
    "Make": 0x010F,
    "Model": 0x0110,
    "ImageDescription": 0x010E,
    "Artist": 0x013B,
    "Copyright": 0x8298,
    "XPTitle": 0x9C9B,
    "XPComment": 0x9C9C,
    "XPKeywords": 0x9C9E,
    "XPSubject": 0x9C9F,
    "Rating": 0x4746,
}
PHOTO_TAGS = {
    "DateTimeOriginal": 0x9003,
    "DateTimeDigitized": 0x9004,
    "SubSecTimeOriginal": 0x9291,
    "FocalLength": 0x920A,
    "UserComment": 0x9286,
    "LensModel": 0xA434,
}
GPS_TAGS = {"GPSLatitudeRef": 1, "GPSLatitude": 2, "GPSLongitudeRef": 3, "GPSLongitude": 4}
_PEOPLES_TEXTS = ("ImageDescription", "Artist", "Copyright")
BYTES = " bytes"  # after one of those names: the text undecoded, if it is in some code page
_ASCII_COMMENT, _WIDE_COMMENT = b"ASCII\0\0\0", b"UNICODE\0"
# The undo log has checksums over these tags, so the set never changes.
CHECKED_TAGS = {"ImageDescription", "Artist", "Copyright", "XPTitle", "XPKeywords", *GPS_TAGS}
CHECKED_TAGS |= {"DateTimeOriginal", "DateTimeDigitized"}


def read_exif(content: Content, first_tags: dict[str, int] = MAIN_TAGS) -> Exif:
    """Cameras and editors break EXIF so often that only unreadable keywords are an error."""
    try:
        tiff = Directories(content)
        directories = [(tiff.main, first_tags)]
    except PhotoError:
        return {}
    for pointer, tags in ((PHOTO_POINTER, PHOTO_TAGS), (GPS_POINTER, GPS_TAGS)):
        directories.append((tiff.below(tiff.main.get(pointer), {*tags.values()}), tags))
    exif = {}
    for entries, tags in directories:
        for name, tag in tags.items():
            if tag not in entries:
                continue
            try:
                value = tiff.value(entries[tag])
            except PhotoError:
                if name == "XPKeywords":
                    raise PhotoError("its EXIF keywords are cut short") from None
                continue
            if entries[tag].kind in (RATIONAL, SIGNED_RATIONAL):  # some phones sign their GPS
                pairs = struct.iter_unpack(tiff.prefix + "LL", value[:24])
                exif[name] = " ".join(f"{above}/{below}" for above, below in pairs)
            elif entries[tag].kind == SHORT:
                exif[name] = str(tiff.number(value[:2]))
            elif name == "UserComment":
                exif[name] = _comment(value, tiff)
            else:
                exif[name] = _decode(name, value)
                if name in _PEOPLES_TEXTS and not is_utf8(text := value.partition(b"\0")[0]):
                    exif[name + BYTES] = text.decode("ascii", "surrogateescape")
    return exif


def _decode(name: str, value: bytes) -> str:
    is_wide = name.startswith("XP")
    return plain_text(value.decode("utf-16-le", "replace").encode() if is_wide else value)


def _comment(value: bytes, tiff: Directories) -> str:
    """Its first eight bytes name its encoding."""
    if value.startswith(_WIDE_COMMENT):
        value = value[8:].decode(_wide(tiff), "replace").lstrip("\ufeff").encode()
        return plain_text(value)
    return plain_text(value[8:])


def _wide(tiff: Directories) -> str:
    return "utf-16-le" if tiff.order == "little" else "utf-16-be"


def exif_splices(
    tiff: Directories, old: Exif, new: Exif, others: Mapping[int, TagValue] = {}
) -> list[Splice]:
    """How to give a TIFF structure the texts that differ, and `others` in its first directory."""
    values, inner = {**others}, {}
    for name, text in new.items():
        if text == old.get(name):
            continue
        if name == "UserComment":
            tag, wide = PHOTO_TAGS[name], _WIDE_COMMENT + text.encode(_wide(tiff))
            inner = tiff.below(tiff.main[PHOTO_POINTER], {tag})
            values[tag] = TagValue(
                UNDEFINED, _ASCII_COMMENT + text.encode() if text.isascii() else wide
            )
        elif name.startswith("XP"):
            values[MAIN_TAGS[name]] = TagValue(BYTE, f"{text}\0".encode("utf-16-le"))
        else:
            values[MAIN_TAGS[name]] = TagValue(ASCII, f"{text}\0".encode(errors="surrogateescape"))
    return tiff.set_tags(values, inner)


def rewrite_exif(block: bytes, old: Exif, new: Exif) -> bytes:
    return Spliced(block, exif_splices(Directories(block), old, new))[:]
