"""From an XMP packet's bytes to XML, as leniently as Adobe's toolkit and within limits."""

from __future__ import annotations

import re

from lxml import etree

from tagkin.errors import PhotoError
from tagkin.metadata.text import mended

_MAX_NODES = 2_000_000  # Photoshop's list of a file's ancestors can run to 100,000s
# XML forbids control characters, but cameras write them and Adobe's toolkit reads them as spaces.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CONTROL_REFERENCE = re.compile(rb"(?i)&#(?:x0?[0-8bcef]|x1[0-9a-f]|[0-8]|1[124-9]|2\d|3[01]);")
_DECLARATION = re.compile(
    rb"""\s*<\?xml\s[^>]{0,80}encoding\s*=\s*["'](?!(?i:utf))([\w.-]{1,40})"""
)
_SINGLE_BYTE = re.compile(r"(?i)(us-)?ascii|latin-?1|iso-8859-\d+|windows-125\d")


def narrowed(packet: bytes) -> bytes:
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
        text = mended(text) if encoding == "utf-8" else text.decode(encoding).encode()
        return etree.fromstring(_CONTROL_REFERENCE.sub(b"&#32;", text).strip(), parser)
    except (LookupError, UnicodeError):
        raise PhotoError(f"its XMP is damaged: it is not in {encoding}") from None
    except etree.XMLSyntaxError as error:
        if "XML_PARSE_HUGE" in error.msg:  # libxml2's own limits
            problem = "is nested more than 256 levels deep, or has a text of more than 10 MB"
        else:
            problem = f"is damaged: {error.msg}"
        raise PhotoError(f"its XMP {problem}") from None
