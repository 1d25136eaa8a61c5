"""TIFF, and the RAW formats built on it: metadata in tags of the first directory."""

import re

from tagkin.metadata.containers.base import SIGNED, Blocks
from tagkin.metadata.content import CannotEmbed, Content, Splice
from tagkin.metadata.exif import exif_splices, read_exif
from tagkin.metadata.ifd import (
    BYTE,
    LONG,
    STRIPS,
    SUBDIRECTORIES,
    TILES,
    UNDEFINED,
    Directories,
    TagValue,
)
from tagkin.metadata.iptc import iptc_and_digest, with_iptc

XMP_TAG, IPTC_TAG, PHOTOSHOP_TAG = 0x02BC, 0x83BB, 0x8649
_PHOTOMETRIC, _SENSOR_DATA = 0x0106, {32803, 34892}
_SUBFILE_TYPE = 0x00FE
_DNG_VERSION, _CREDENTIALS = 0xC612, 0xCD41


class Tiff:
    SIGNATURE = re.compile(rb"II[*+U]\0|MM\0[*+]|IIR[OS]|MMOR")  # Panasonic and Olympus too

    def __init__(self, content: Content) -> None:
        self.content = content
        self.directories = tiff = Directories(content)
        packet, iptc, self._resources = (
            tiff.value(tiff.main.get(tag)) for tag in (XMP_TAG, IPTC_TAG, PHOTOSHOP_TAG)
        )
        copy, digest = iptc_and_digest(self._resources)
        self.blocks = Blocks((packet,) if packet else (), iptc or copy, digest, read_exif(content))

    def is_dng(self) -> bool:
        return _DNG_VERSION in self.directories.main

    def is_raw(self) -> bool:
        """Some cameras name their RAW files .tif."""
        tiff = self.directories
        photometric = tiff.number(tiff.value(tiff.main.get(_PHOTOMETRIC)))
        is_preview = tiff.number(tiff.value(tiff.main.get(_SUBFILE_TYPE))) == 1
        return (
            tiff.number(self.content[2:4]) not in (42, 43)
            or self.content[8:12] in (b"CR\2\0", b"\xba\xb0\xac\xbb", b"IIII", b"MMMM")
            or self.is_dng()
            or photometric in _SENSOR_DATA
            or (is_preview and SUBDIRECTORIES in tiff.main)
        )

    def splices(self, new: Blocks) -> list[Splice]:
        tags, old = self.directories.main, self.blocks
        # They stand in the last directory, which may have been added for them alone.
        if any(_CREDENTIALS in entries for entries, _ in self.directories.walk()):
            raise CannotEmbed(SIGNED)
        # Readers skip such a tag, but would take what is appended for its value.
        if any(entry.start + entry.size > len(self.content) for entry in tags.values()):
            raise CannotEmbed("one of its tags is cut short")
        values = {}
        if new.xmp != old.xmp:
            values[XMP_TAG] = TagValue(BYTE, new.xmp[0])
        if new.iptc != old.iptc and IPTC_TAG in tags:
            values[IPTC_TAG] = iptc_value(new.iptc)
        copy = new.iptc if iptc_and_digest(self._resources)[0] else b""
        resources = with_iptc(self._resources, copy, new.digest)
        if new.iptc != old.iptc and resources != self._resources:
            values[PHOTOSHOP_TAG] = TagValue(BYTE, resources)
        splices = exif_splices(self.directories, old.exif, new.exif, values)
        pixels = (span for tag in (STRIPS, TILES) for span in self.directories.pieces(tags, tag))
        changed = [splice for splice in splices if splice.start < splice.end]
        if any(start < s.end and s.start < end for start, end in pixels for s in changed):
            raise CannotEmbed("its tags overlap its pixels")
        return splices


def iptc_value(block: bytes) -> TagValue:
    """LONG is the custom, but its padding would make readers disagree on the digest."""
    return TagValue(UNDEFINED if len(block) % 4 else LONG, block)
