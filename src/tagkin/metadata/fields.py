"""The fields of one file, a photo or a sidecar, with XMP, IPTC and EXIF reconciled."""

import hashlib
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from tagkin.errors import PhotoError
from tagkin.metadata import iptc
from tagkin.metadata.containers import Blocks
from tagkin.metadata.content import limited
from tagkin.metadata.hierarchy import TREE_FIELDS, KeywordPath, merge_paths, split_slashes
from tagkin.metadata.iptc import Iptc
from tagkin.metadata.text import fold
from tagkin.metadata.xmp import Xmp, item_text, language, qualified
from tagkin.records import MAX_KEYWORDS, levels

FLAT = "dc:subject"
OWNER = "photoshop:SidecarForExtension"  # in a sidecar: which kind of file it belongs to
GUESSES = "tagkin:guesses"  # words that nobody has reviewed
DRAFTS = "tagkin:drafts"  # the `draft_mark` of each text that nobody has reviewed
CONFIRMED = "tagkin:confirmed"  # in a sidecar: such marks inside the photo that no longer count
PRIVATE = "tagkin:private"  # words that a catalogue marks as people or as not for export
SUPERSEDED = "tagkin:superseded"  # in a sidecar: keywords inside the photo that no longer count
CLEARED = "tagkin:cleared"  # in a sidecar: text fields inside the photo that no longer count
_MAX_PACKETS = 100  # a HEIC has one for each of its depth maps and mattes
_MAX_ENTRIES = 10 * MAX_KEYWORDS  # so that a photo with too many can still be read and mended
_MAY_HIDE_KEYWORDS = re.compile(rb"(?i)subject|keyword|TagsList|CatalogSets|Region|PersonInImage")


FieldValue = str | list[str] | dict[str, str]  # a text, a list, or a text for each language


class TextField(NamedTuple):
    """A text that each standard has a field for."""

    xmp: str
    iptc: iptc.Tag
    exif: str


TITLE = TextField("dc:title", iptc.TITLE, "XPTitle")
DESCRIPTION = TextField("dc:description", iptc.DESCRIPTION, "ImageDescription")
CREATOR = TextField("dc:creator", iptc.CREATOR, "Artist")
COPYRIGHT = TextField("dc:rights", iptc.COPYRIGHT, "Copyright")


def draft_mark(name: str, text: str) -> str:
    """It fits this one text, so a draft that a person rewrites in any program is theirs."""
    digest = hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()
    return f"{name} {digest[:16]}"


class FileMetadata:
    """What one file says, where `Metadata` is what a photo and all its sidecars say together."""

    def __init__(self, blocks: Blocks, *, strict: bool = False) -> None:
        """Unless `strict`, a damaged XMP packet with no sign of keywords is passed over."""
        self.blocks = blocks
        self.damage = ""  # why a packet was passed over
        self.iptc = Iptc(blocks.iptc)
        self.packets: list[Xmp] = []
        for packet in limited(blocks.xmp, "XMP packets", _MAX_PACKETS):
            try:
                self.packets.append(Xmp(packet))
            except PhotoError as error:
                self.damage = str(error)
                if strict or _MAY_HIDE_KEYWORDS.search(packet.replace(b"\0", b"")):
                    raise

    @cached_property
    def iptc_is_newer(self) -> bool:
        """Whether a program that knows no XMP has changed the IPTC since the two last agreed."""
        digest, block = self.blocks.digest, self.blocks.iptc
        # TIFF pads the block to four bytes, and programs differ on whether that counts.
        sizes = range(max(len(block.rstrip(b"\0")), len(block) - 3), len(block) + 1)
        current = (iptc.digest(block[:size]) for size in sizes)
        return bool(block) and any(digest) and digest not in current

    def texts(self, name: str) -> list[str]:
        return _listed(text for packet in self.packets for text in packet.texts(name))

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def words(self, name: str) -> set[str]:
        return set(map(fold, self.texts(name)))

    def has(self, name: str) -> bool:
        """Whether the XMP states this property, be it empty."""
        return any(packet.occurrences(name) for packet in self.packets)

    def value(self, name: str) -> FieldValue:
        """All that a field holds. Beside XMP names, this takes `IPTC:25` and `EXIF:Artist`."""
        standard, key = name.split(":")
        if standard == "IPTC":
            return self.iptc.texts((2, int(key)))
        if standard == "EXIF":
            return self.blocks.exif.get(key, "")
        items = [item for packet in self.packets for item in packet.items(name)]
        if any(qualified("xml:lang") in item.attrib for item in items):
            return {language(item): item_text(item) for item in items}
        is_list = any(item.tag == qualified("rdf:li") for item in items)
        return self.texts(name) if is_list else self.text(name)

    def reconciled(self, name: str, tag: iptc.Tag) -> list[str]:
        """The Metadata Working Group's rule for a field that XMP and IPTC both have."""
        new, old = self.texts(name), self.iptc.texts(tag)
        return self.whole_texts(name, tag) if old and (self.iptc_is_newer or not new) else new

    def whole_texts(self, name: str, tag: iptc.Tag) -> list[str]:
        """An IPTC field's texts, with those that its length limit cut restored from XMP."""
        whole = {cut: text for text in self.texts(name) for cut in iptc.cut_forms(text, tag)}
        return [whole.get(text, text) for text in self.iptc.texts(tag)]

    @cached_property
    def flat(self) -> list[KeywordPath]:
        windows = self.blocks.exif.get("XPKeywords", "").split(";")
        texts = (*_listed(self.reconciled(FLAT, iptc.KEYWORDS)), *_listed(filter(None, windows)))
        return [path for text in texts if (path := levels(text))]

    def entries(self, name: str) -> list[tuple[str, KeywordPath]]:
        """Each item of a hierarchical field, and the path that it spells."""
        texts = self.texts(name)
        paths = [levels(text) for text in texts]
        if texts and TREE_FIELDS[name] == "/":
            barred = (other for other, mark in TREE_FIELDS.items() if mark == "|")
            paths = split_slashes(texts, [*self.flat, *self._tree_paths(barred)])
        return [(text, path) for text, path in zip(texts, paths, strict=True) if path]

    def _tree_paths(self, names: Iterable[str]) -> list[KeywordPath]:
        return [path for name in names for _, path in self.entries(name)]

    @cached_property
    def tree(self) -> list[KeywordPath]:
        """The entries of all the hierarchical fields."""
        return self._tree_paths(TREE_FIELDS)

    @cached_property
    def paths(self) -> list[KeywordPath]:
        return merge_paths([*self.flat, *self.tree])


def _listed(texts: Iterable[str]) -> list[str]:
    return list(limited(texts, "entries in one list", _MAX_ENTRIES))
