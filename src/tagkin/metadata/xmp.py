"""XMP packets, parsed as leniently as by Adobe's toolkit and kept as XML, unknown parts and all."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from lxml import etree

from tagkin.errors import PhotoError
from tagkin.metadata.text import valid_utf8

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "acdsee-rs": "http://ns.acdsee.com/regions/",
    "GettyImagesGIFT": "http://xmp.gettyimages.com/gift/1.0/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "tagkin": "urn:tagkin:xmp/1.0/",
}
_PEOPLE = ("mediapro:People", "expressionmedia:People", "GettyImagesGIFT:Personality")
DEFAULT_LANGUAGE = "x-default"
_NODE = f"{{{NAMESPACES['rdf']}}}nodeID"

Element: TypeAlias = etree._Element


class Occurrence(NamedTuple):
    """Where a packet states a property."""

    description: Element
    element: Element | None  # None if it is an attribute of the description


@cache
def qualified(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


@cache
def spellings(name: str) -> tuple[str, str]:
    """Windows has written its namespace both with and without the last slash."""
    return qualified(name), qualified(name).replace("/}", "}")


class Xmp:
    def __init__(self, packet: bytes) -> None:
        self.packet = _as_utf8(packet)
        self.root = parse(self.packet)
        self.descriptions = [
            description
            for rdf in _outermost(self.root, qualified("rdf:RDF"))
            for description in rdf.iterchildren(etree.Element)
        ]
        self._nodes = {node.get(_NODE): node for node in self.descriptions if node.get(_NODE)}
        self._places: dict[str, list[Occurrence]] = {}
        for parent in self.descriptions:
            for name in parent.attrib:
                self._places.setdefault(name, []).append(Occurrence(parent, None))
            for child in parent.iterchildren(etree.Element):
                self._places.setdefault(str(child.tag), []).append(Occurrence(parent, child))

    def occurrences(self, name: str) -> list[Occurrence]:
        usual, other = spellings(name)
        return self._places.get(usual, []) + self._places.get(other, [])

    def node(self, element: Element) -> Element:
        """What holds a property's value: F-Spot refers to a list that stands elsewhere."""
        return self._nodes.get(element.get(_NODE), element)

    def items(self, name: str) -> list[Element]:
        holders = (
            self.node(element) for _, element in self.occurrences(name) if element is not None
        )
        return [item for holder in dict.fromkeys(holders) for item in _items(holder)]

    def texts(self, name: str) -> list[str]:
        """The items of a list, or a plain value as a list of one. The default language leads."""
        if not self.occurrences(name):
            return []
        parents = (parent for parent, element in self.occurrences(name) if element is None)
        found = [parent.get(tag, "") for parent in parents for tag in spellings(name)]
        found += map(item_text, self.items(name))
        return [text.strip() for text in found if text.strip()]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def people(self) -> list[str]:
        """The names in every standard's lists of people and of face regions."""
        names = [
            name for field in ("Iptc4xmpExt:PersonInImage", *_PEOPLE) for name in self.texts(field)
        ]
        for field in ("Iptc4xmpExt:PersonInImage", "Iptc4xmpExt:PersonName"):  # inside structures
            holders = _outermost(self.root, qualified(field))
            names += (item_text(item) for holder in holders for item in _items(holder))
        for prefix in ("mwg-rs", "acdsee-rs"):
            for regions in _outermost(self.root, qualified(f"{prefix}:RegionList")):
                for region in regions.iter(qualified("rdf:li"), qualified("rdf:Description")):
                    kind = "".join(values(region, f"{prefix}:Type")).strip().lower()
                    names += values(region, f"{prefix}:Name") if kind in ("", "face") else ()
        for regions in _outermost(self.root, "{*}RegionInfo"):
            for region in regions.iter(qualified("rdf:li"), qualified("rdf:Description")):
                names += values(region, "MPReg:PersonDisplayName")
        return [*dict.fromkeys(filter(None, map(str.strip, names)))]


def values(parent: Element, name: str) -> list[str]:
    """A field of a structure, which may be an attribute or a child."""
    found = [parent.attrib[tag] for tag in spellings(name) if tag in parent.attrib]
    return found + [child.text or "" for child in parent.iterchildren(*spellings(name))]


def item_text(item: Element) -> str:
    """An item with qualifiers keeps its text in `rdf:value`."""
    if len(item) or item.attrib:
        for inner in item.iter(etree.Element):
            if found := values(inner, "rdf:value"):
                return found[0]
    return "".join(item.itertext())


def language(item: Element) -> str:
    return item.get(qualified("xml:lang"), DEFAULT_LANGUAGE)


def _items(holder: Element) -> list[Element]:
    tag = qualified("rdf:li")
    items = holder.findall(f"*/{tag}") or holder.findall(tag) or [holder]
    return sorted(items, key=lambda item: language(item) != DEFAULT_LANGUAGE)


def _outermost(root: Element, tag: str) -> Iterator[Element]:
    return (found for found in root.iter(tag) if next(found.iterancestors(tag), None) is None)


_MAX_NODES = 2_000_000  # Photoshop's list of a file's ancestors can run to 100,000s
# XML forbids control characters, but cameras write them and Adobe's toolkit reads them as spaces.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CONTROL_REFERENCE = re.compile(rb"(?i)&#(?:x0?[0-8bcef]|x1[0-9a-f]|[0-8]|1[124-9]|2\d|3[01]);")
_DECLARATION = re.compile(
    rb"""\s*<\?xml\s[^>]{0,80}encoding\s*=\s*["'](?!(?i:utf))([\w.-]{1,40})"""
)
_SINGLE_BYTE = re.compile(r"(?i)(us-)?ascii|latin-?1|iso-8859-\d+|windows-125\d")


def _as_utf8(packet: bytes) -> bytes:
    """XMP may also be UTF-16 or UTF-32, which shows in how its first bracket is spelt."""
    for encoding in ("utf-32-be", "utf-32-le", "utf-16-be", "utf-16-le"):
        if packet.startswith(("<".encode(encoding), "\ufeff".encode(encoding))):
            text = packet.decode(encoding, "replace")
            return re.sub(r"^\ufeff?(<\?xml [^>]*>)?", "", text).encode()
    return packet


def encoding_of(packet: bytes) -> str:
    """XMP must be Unicode, but some sidecars declare a code page."""
    declared = _DECLARATION.match(packet)
    name = declared[1].decode() if declared else "utf-8"
    if declared and not _SINGLE_BYTE.fullmatch(name):
        raise PhotoError(f"its XMP is in {name}, which XMP forbids")
    return name


def markup_of(packet: bytes) -> bytes:
    """The part to parse, with every byte in its place."""
    return packet.partition(b"<?xpacket end")[0].translate(_CONTROLS_TO_SPACES)


def parse(packet: bytes) -> etree._Element:
    text, encoding = markup_of(packet), encoding_of(packet)
    if b"<!DOCTYPE" in text:
        raise PhotoError("its XMP has a DOCTYPE, which XMP forbids")
    if text.count(b"<") + text.count(b"=") > _MAX_NODES:
        raise PhotoError(f"its XMP has more than {_MAX_NODES:,} tags and attributes")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        text = valid_utf8(text) if encoding == "utf-8" else text.decode(encoding).encode()
        return etree.fromstring(_CONTROL_REFERENCE.sub(b"&#32;", text).strip(), parser)
    except (LookupError, UnicodeError):
        raise PhotoError(f"its XMP is damaged: it is not in {encoding}") from None
    except etree.XMLSyntaxError as error:
        if "XML_PARSE_HUGE" in error.msg:  # libxml2's own limits
            problem = "is nested more than 256 levels deep, or has a text of more than 10 MB"
        else:
            problem = f"is damaged: {error.msg}"
        raise PhotoError(f"its XMP {problem}") from None
