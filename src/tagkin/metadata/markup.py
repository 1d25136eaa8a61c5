"""Changing XMP properties by splicing the packet's text, so that the rest stays byte for byte."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

from lxml import etree

from tagkin.metadata.content import CannotEmbed, Splice, Spliced
from tagkin.metadata.xmp import (
    DEFAULT_LANGUAGE,
    NAMESPACES,
    Element,
    Xmp,
    encoding_of,
    item_text,
    language,
    markup_of,
    qualified,
    spellings,
)

BLANK = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n'
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">\n'
    f' <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">\n </rdf:RDF>\n'
    '</x:xmpmeta>\n<?xpacket end="w"?>'
).encode()
_ORDERED = {"digiKam:TagsList", "dc:creator"}
# Exact only for XML that is well formed and has no DOCTYPE, as a parsed packet is.
_TOKEN = re.compile(
    rb"""<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<(/?)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""", re.DOTALL
)
_ATTRIBUTE = re.compile(rb"""(?<!\s)\s++([^\s=]++)\s*=\s*(?:"[^"]*"|'[^']*')""")


class ElementSpan(NamedTuple):
    start: int
    inside: int  # just after the start tag
    closing: int  # at the end tag
    end: int


def with_list(xmp: Xmp, name: str, texts: Sequence[str]) -> Xmp:
    """The packet with exactly these items in a list. An item that stays keeps its qualifiers."""
    rich = {
        item_text(item).strip(): item
        for item in xmp.items(name)
        if item.tag == qualified("rdf:li") and len(item)
    }
    items = [
        _source(rich[text]) if text in rich else f"<rdf:li>{_escaped(text)}</rdf:li>"
        for text in texts
    ]
    return _with_value(xmp, name, _array("Seq" if name in _ORDERED else "Bag", items))


def with_caption(xmp: Xmp, name: str, text: str) -> Xmp:
    """The packet with this text in the default language. Translations stay, unless it is empty."""
    old = xmp.text(name)
    texts = {DEFAULT_LANGUAGE: text}
    for item in xmp.items(name):
        # The language that the default stands for holds the same text, and follows it.
        words = item_text(item)
        texts.setdefault(language(item), text if words.strip() == old else words)
    return with_languages(xmp, name, texts if text else {})


def with_languages(xmp: Xmp, name: str, texts: Mapping[str, str]) -> Xmp:
    """The packet with exactly these texts, by language, in a property."""
    items = [f'<rdf:li xml:lang="{escape(c)}">{_escaped(t)}</rdf:li>' for c, t in texts.items()]
    return _with_value(xmp, name, _array("Alt", items))


def with_text(xmp: Xmp, name: str, text: str) -> Xmp:
    return _with_value(xmp, name, _escaped(text))


def with_copy(xmp: Xmp, name: str, source: Xmp) -> Xmp:
    """The packet with a property as another packet has it, whatever its shape."""
    element = source.occurrences(name)[0].element
    if element is None or not (len(element) or element.attrib):
        return with_text(xmp, name, source.text(name))
    return _with_element(xmp, name, _source(element))


def _escaped(text: str) -> str:
    return escape(text, quote=False).replace("\r", "&#xD;")


def _source(element: Element) -> str:
    """An element's markup, with the namespaces that it uses and no others."""
    alone = etree.fromstring(etree.tostring(element, with_tail=False))
    etree.cleanup_namespaces(alone)
    return etree.tostring(alone, encoding="unicode")


def _array(kind: str, items: list[str]) -> str:
    lines = "".join(f"\n     {item}" for item in items)
    return f"\n    <rdf:{kind}>{lines}\n    </rdf:{kind}>\n   " if items else ""


def _declarations(name: str, scope: Element) -> str:
    """Those of the property's and RDF's prefixes that are not bound as usual in `scope`."""
    return "".join(
        f' xmlns:{prefix}="{NAMESPACES[prefix]}"'
        for prefix in ("rdf", name.partition(":")[0])
        if scope.nsmap.get(prefix, "").rstrip("/") != NAMESPACES[prefix].rstrip("/")
    )


def _with_value(xmp: Xmp, name: str, value: str) -> Xmp:
    return _with_element(xmp, name, value and f"<{name}>{value}</{name}>")


def _with_element(xmp: Xmp, name: str, markup: str) -> Xmp:
    """Put `markup` where the property first stands, and take the property out elsewhere."""
    if not xmp.descriptions:
        if xmp.root.tag != qualified("rdf:RDF") and "adobe:ns:meta/" not in str(xmp.root.tag):
            raise CannotEmbed("its XMP is some other kind of XML")
        xmp = Xmp(BLANK)
    source = markup_of(xmp.packet)
    spans = _spans(xmp.root, source)
    edits: dict[tuple[int, int], str] = {}
    for description, element in xmp.occurrences(name):
        if element is None:
            edits[_attribute_span(source, description, spans[description], name)] = ""
            continue
        for node in (xmp.node(element), element):
            edits[spans[node].start, spans[node].end] = ""
        declared = f"<{name}{_declarations(name, description)}"
        edits[spans[element].start, spans[element].end] = markup.replace(f"<{name}", declared, 1)
        markup = ""
    if markup:
        position, markup = _insertion(xmp, spans, name, markup)
        edits[position, position] = markup
    encoding = encoding_of(xmp.packet)
    splices = (
        Splice(*at, text.encode(encoding, "xmlcharrefreplace")) for at, text in edits.items()
    )
    return Xmp(Spliced(xmp.packet, splices)[:])


def _insertion(
    xmp: Xmp, spans: dict[Element, ElementSpan], name: str, markup: str
) -> tuple[int, str]:
    """Where a new property goes: in a description that knows its namespace, or in a new one."""
    about = qualified("rdf:about")
    photos = [node for node in xmp.descriptions if qualified("rdf:nodeID") not in node.attrib]
    for description in photos:
        span = spans[description]
        if span.closing < span.end and not _declarations(name, description):
            return span.closing, f" {markup}\n  "
    rdf = next(
        rdf for rdf in xmp.root.iter(qualified("rdf:RDF")) if len(rdf) or not xmp.descriptions
    )
    # Adobe's toolkit refuses a packet whose descriptions are about different things.
    subject = next((node.get(about) or node.get("about", "") for node in photos), "")
    opening = f'<rdf:Description rdf:about="{escape(subject)}"{_declarations(name, rdf)}>'
    return spans[rdf].closing, f" {opening}\n   {markup}\n  </rdf:Description>\n "


def _spans(root: Element, source: bytes) -> dict[Element, ElementSpan]:
    """Where each element stands in the packet, which the parser does not tell."""
    elements = root.iter(etree.Element)
    spans: dict[Element, ElementSpan] = {}
    unclosed: list[tuple[Element, int, int]] = []
    for token in _TOKEN.finditer(source):
        if token[1] == b"/":
            element, start, inside = unclosed.pop()
            spans[element] = ElementSpan(start, inside, *token.span())
        elif token[1] is not None and token[0].endswith(b"/>"):
            spans[next(elements)] = ElementSpan(
                token.start(), token.end(), token.end(), token.end()
            )
        elif token[1] is not None:
            unclosed.append((next(elements), *token.span()))
        if spans and not unclosed:
            break
    return spans


def _attribute_span(
    source: bytes, description: Element, span: ElementSpan, name: str
) -> tuple[int, int]:
    written = _ATTRIBUTE.finditer(source, span.start, span.inside)
    plain = (found for found in written if found[1].partition(b":")[0] != b"xmlns")
    pairs = zip(description.attrib, plain, strict=True)
    return next(found.span() for tag, found in pairs if tag in spellings(name))
