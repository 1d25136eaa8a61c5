"""The few EXIF tags that tagkin uses."""

import struct
from typing import TypeAlias

from tagkin.errors import PhotoError
from tagkin.metadata.content import Content, Spliced
from tagkin.metadata.ifd import (
    ASCII,
    BYTE,
    GPS_POINTER,
    PHOTO_POINTER,
    RATIONAL,
    SHORT,
    SIGNED_RATIONAL,
    Directories,
    TagValue,
)
from tagkin.metadata.text import decode_legacy, xml_safe

Exif: TypeAlias = dict[str, str]  # by tag name; rationals are spelt "52/1 31/1 0/1"

MAIN_TAGS = {
    "Make": 0x010F,
    "Model": 0x0110,
    "ImageDescription": 0x010E,
    "Artist": 0x013B,
    "Copyright": 0x8298,
    "XPTitle": 0x9C9B,
    "XPKeywords": 0x9C9E,
    "Rating": 0x4746,
}
PHOTO_TAGS = {"DateTimeOriginal": 0x9003, "DateTimeDigitized": 0x9004, "LensModel": 0xA434}
PHOTO_TAGS |= {"FocalLength": 0x920A}
GPS_TAGS = {"GPSLatitudeRef": 1, "GPSLatitude": 2, "GPSLongitudeRef": 3, "GPSLongitude": 4}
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
            else:
                exif[name] = _decode(name, value)
    return exif


def _decode(name: str, value: bytes) -> str:
    text = value.decode("utf-16-le", "replace") if name.startswith("XP") else decode_legacy(value)
    return xml_safe(text.partition("\0")[0]).strip()


def changed_tags(old: Exif, new: Exif) -> dict[int, TagValue]:
    """The encoded values, by tag number, of the texts that differ."""
    return {
        MAIN_TAGS[name]: TagValue(BYTE, f"{text}\0".encode("utf-16-le"))
        if name.startswith("XP")
        else TagValue(ASCII, f"{text}\0".encode())
        for name, text in new.items()
        if text != old.get(name)
    }


def rewrite_exif(block: bytes, old: Exif, new: Exif) -> bytes:
    return Spliced(block, Directories(block).set_main(changed_tags(old, new)))[:]
