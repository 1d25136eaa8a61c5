"""An XMP packet, kept as XML so that whatever tagkin does not know stays as it is."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from lxml import etree

from tagkin.metadata.packets import narrowed, parse

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "tagkin": "urn:tagkin:xmp/1.0/",
}
DEFAULT_LANGUAGE = "x-default"
_NODE = f"{{{NAMESPACES['rdf']}}}nodeID"

Element: TypeAlias = etree._Element


class Place(NamedTuple):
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
        self.packet = narrowed(packet)
        self.root = parse(self.packet)
        self.descriptions = [
            description
            for rdf in _outermost(self.root, qualified("rdf:RDF"))
            for description in rdf.iterchildren(etree.Element)
        ]
        self._nodes = {node.get(_NODE): node for node in self.descriptions if node.get(_NODE)}
        self._places: dict[str, list[Place]] = {}
        for parent in self.descriptions:
            for name in parent.attrib:
                self._places.setdefault(name, []).append(Place(parent, None))
            for child in parent.iterchildren(etree.Element):
                self._places.setdefault(str(child.tag), []).append(Place(parent, child))

    def places(self, name: str) -> list[Place]:
        usual, other = spellings(name)
        return self._places.get(usual, []) + self._places.get(other, [])

    def node(self, element: Element) -> Element:
        """What holds a property's value: F-Spot refers to a list that stands elsewhere."""
        return self._nodes.get(element.get(_NODE), element)

    def items(self, name: str) -> list[Element]:
        holders = (self.node(element) for _, element in self.places(name) if element is not None)
        return [item for holder in dict.fromkeys(holders) for item in _items(holder)]

    def texts(self, name: str) -> list[str]:
        """The items of a list, or a plain value as a list of one. The default language leads."""
        if not self.places(name):
            return []
        parents = (parent for parent, element in self.places(name) if element is None)
        found = [parent.get(tag, "") for parent in parents for tag in spellings(name)]
        found += map(item_text, self.items(name))
        return [text.strip() for text in found if text.strip()]

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def people(self) -> list[str]:
        names = self.texts("Iptc4xmpExt:PersonInImage")
        for regions in _outermost(self.root, qualified("mwg-rs:RegionList")):
            for region in regions.iter(qualified("rdf:li"), qualified("rdf:Description")):
                if values(region, "mwg-rs:Type") in ([], ["Face"]):
                    names += values(region, "mwg-rs:Name")
        for regions in _outermost(self.root, "{*}RegionInfo"):
            for region in regions.iter(qualified("rdf:li"), qualified("rdf:Description")):
                names += values(region, "MPReg:PersonDisplayName")
        return [name.strip() for name in names if name.strip()]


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
