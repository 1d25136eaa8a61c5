"""The fields of one file, a photo or a sidecar, with XMP, IPTC and EXIF reconciled."""

import hashlib
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from tagkin.errors import PhotoError
from tagkin.metadata import iptc
from tagkin.metadata.containers import Blocks
from tagkin.metadata.content import limited
from tagkin.metadata.exif import BYTES
from tagkin.metadata.hierarchy import (
    LIGHTROOM_TREE,
    TREE_FIELDS,
    KeywordPath,
    merge_paths,
    split_slashes,
)
from tagkin.metadata.iptc import Iptc
from tagkin.metadata.text import fold
from tagkin.metadata.xmp import Xmp, item_text, language, qualified
from tagkin.records import MAX_KEYWORDS, levels, split_joined

FLAT = "dc:subject"
OWNER = "photoshop:SidecarForExtension"  # in a sidecar: which kind of file it belongs to
GUESSES = "tagkin:guesses"  # words that nobody has reviewed
DRAFTS = "tagkin:drafts"  # the `draft_mark` of each text that nobody has reviewed
CONFIRMED = "tagkin:confirmed"  # in a sidecar: such marks inside the photo that no longer count
PRIVATE = "tagkin:private"  # words that a catalogue marks as people or as not for export
WHOLE = "tagkin:whole"  # keywords that would be taken for a list or a path, but are one
SUPERSEDED = "tagkin:superseded"  # in a sidecar: keywords inside the photo that no longer count
CLEARED = "tagkin:cleared"  # in a sidecar: text fields inside the photo that no longer count
WINDOWS_FIELDS = ("MicrosoftPhoto:LastKeywordXMP", "MicrosoftPhoto:LastKeywordIPTC")
_SEPARATOR = re.compile("[,;，；、]")
_MAX_PACKETS = 100  # a HEIC has one for each of its depth maps and mattes
_MAX_ENTRIES = 10 * MAX_KEYWORDS  # so that a photo with too many can still be read and mended
_MAY_HIDE_KEYWORDS = re.compile(rb"(?i)subject|keyword|TagsList|CatalogSets|Region|Person|People")


FieldValue = str | list[str] | dict[str, str]  # a text, a list, or a text for each language


class TextField(NamedTuple):
    """A text that each standard has a field for."""

    xmp: str
    iptc: iptc.Tag
    exif: str
    mirror: str = ""  # where other programs keep the same text, and look for it first
    copies: tuple[str, ...] = ()  # fields with a purpose of their own, which may repeat it


TITLE = TextField(
    "dc:title",
    iptc.TITLE,
    "XPTitle",
    "acdsee:caption",
    ("photoshop:Headline", "IPTC:105", "COMMENT:Title"),
)
DESCRIPTION = TextField(
    "dc:description", iptc.DESCRIPTION, "ImageDescription", "tiff:ImageDescription", (
        "exif:UserComment", "acdsee:notes", "EXIF:UserComment", "EXIF:XPComment", "EXIF:XPSubject",
        "COMMENT:Comment", "COMMENT:Description",
    ),
)  # fmt: skip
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
        self._exif_bytes = {
            name.removesuffix(BYTES): text.encode(errors="surrogateescape")
            for name, text in blocks.exif.items()
            if name.endswith(BYTES)
        }
        self.iptc = Iptc(blocks.iptc, self._exif_bytes.values(), blocks.xmp)
        self.packets: list[Xmp] = []
        self._texts: dict[str, list[str]] = {}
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
        if name not in self._texts:
            found = [text for packet in self.packets for text in packet.texts(name)]
            self._texts[name] = _listed(found)
        return [*self._texts[name]]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def words(self, name: str) -> set[str]:
        return set(map(fold, self.texts(name)))

    def exif(self, name: str) -> str:
        """An EXIF text, read in the file's code page."""
        value = self._exif_bytes.get(name)
        return self.iptc.code_page.decode(value) if value else self.blocks.exif.get(name, "")

    def is_unsure(self, field: TextField, text: str) -> bool:
        """Whether this text of the field was read in a code page that is a guess."""
        in_exif = field.exif in self._exif_bytes and text == self.exif(field.exif)
        is_legacy = in_exif or text in self.iptc.unsure(field.iptc)
        return is_legacy and not self.iptc.code_page.is_sure and text not in self.texts(field.xmp)

    def has(self, name: str) -> bool:
        """Whether the XMP states this property, be it empty."""
        return any(packet.occurrences(name) for packet in self.packets)

    def value(self, name: str) -> FieldValue:
        """All that a field holds. Beside XMP names, this takes such as `IPTC:25`, `EXIF:Artist`
        and `COMMENT:Title`. Text in a code page that is a guess comes undecoded."""
        standard, key = name.split(":")
        if standard == "IPTC":
            return self.iptc.saved((2, int(key)))
        if standard == "EXIF":
            return self.blocks.exif.get(key + BYTES) or self.blocks.exif.get(key, "")
        if standard == "COMMENT":
            return self.blocks.comments.get(key, "")
        items = [item for packet in self.packets for item in packet.items(name)]
        if any(qualified("xml:lang") in item.attrib for item in items):
            return {language(item): item_text(item) for item in items}
        is_list = any(item.tag == qualified("rdf:li") for item in items)
        return self.texts(name) if is_list else self.text(name)

    def reconciled(self, name: str, tag: iptc.Tag) -> list[str]:
        """The Metadata Working Group's rule for a field that XMP and IPTC both have."""
        new = self.texts(name)
        return new if new and not self.iptc_is_newer else self.whole_texts(name, tag) or new

    def whole_texts(self, name: str, tag: iptc.Tag) -> list[str]:
        """An IPTC field's texts, with those that its length limit cut restored from XMP."""
        whole = {cut: text for text in self.texts(name) for cut in iptc.cut_forms(text, tag)}
        return [whole.get(text, text) for text in self.iptc.texts(tag)]

    def split(self, texts: Iterable[str]) -> list[str]:
        """A keyword field's entries, with any that is itself a whole list taken apart."""
        return _listed(part for text in texts for part in self._joined.get(text, [text]))

    def path_of(self, text: str) -> KeywordPath:
        """The path that an entry of a flat field spells."""
        return levels(text.replace("/", "|") if text in self._nested else text)

    @cached_property
    def windows_keywords(self) -> list[str]:
        texts = map(str.strip, self.blocks.exif.get("XPKeywords", "").split(";"))
        return _listed(filter(None, texts))

    @cached_property
    def flat(self) -> list[KeywordPath]:
        texts = self.split([*_listed(self.reconciled(FLAT, iptc.KEYWORDS)), *self.windows_keywords])
        return [path for text in texts if (path := self.path_of(text))]

    @cached_property
    def unsure_keywords(self) -> set[str]:
        """The folded keywords that only IPTC gives, in a code page that is a guess."""
        if self.texts(FLAT) and not self.iptc_is_newer:
            return set()
        paths = filter(None, map(self.path_of, self.split(self.iptc.unsure(iptc.KEYWORDS))))
        return {fold(path[-1]) for path in paths} - self.words(FLAT)

    @cached_property
    def _joined(self) -> dict[str, list[str]]:
        """The entries that are whole lists, with their parts."""
        joined = {}
        for texts in (
            self.reconciled(FLAT, iptc.KEYWORDS),
            self.texts(FLAT),
            self.windows_keywords,
        ):
            company = ["x"] * (len(texts) > 1)
            for text in _listed(texts):
                if _SEPARATOR.search(text) and text not in self._known_whole:
                    joined[text] = split_joined([*company, text])[len(company) :]
        return joined

    @cached_property
    def _nested(self) -> set[str]:
        """Windows parts levels with slashes in every field. Codes such as AC/DC are no paths."""
        texts = {text for name in WINDOWS_FIELDS for text in self.texts(name) if "/" in text}
        if texts:  # digiKam writes these fields too, but only a last level in the flat ones
            texts -= {*self.texts("digiKam:TagsList"), *self._known_whole}
            texts -= {path[0] for path in map(levels, self.texts(LIGHTROOM_TREE)) if path}
        return {t for t in texts if any(len(p) > 2 and not p.isdigit() for p in levels(t, "/"))}

    @cached_property
    def _known_whole(self) -> set[str]:
        """What tagkin has marked so, and the levels of a hierarchy."""
        paths = (levels(text) for text in self.texts(LIGHTROOM_TREE))
        return {*self.texts(WHOLE), *(level for path in paths if len(path) > 1 for level in path)}

    def entries(self, name: str) -> list[tuple[str, KeywordPath]]:
        """Each item of a hierarchical field, and the path that it spells."""
        texts = self.split(self.texts(name))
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
    found = [*islice(texts, _MAX_ENTRIES + 1)]
    if len(found) > _MAX_ENTRIES:
        raise PhotoError(f"it has more than {_MAX_ENTRIES:,} entries in one list")
    return found
