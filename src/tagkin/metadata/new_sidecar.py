"""What a new sidecar starts with.

Lightroom and digiKam read a sidecar in place of the photo's own metadata, and drop from their
catalogues what it lacks. So it first takes over all that a person may have entered.
"""

from copy import deepcopy

from lxml import etree

from tagkin.metadata.containers import Blocks
from tagkin.metadata.fields import COPYRIGHT, CREATOR, DESCRIPTION, FLAT, OWNER, TITLE, FileMetadata
from tagkin.metadata.hierarchy import TREE_FIELDS
from tagkin.metadata.markup import BLANK, with_caption, with_list, with_text
from tagkin.metadata.read import caption, creators
from tagkin.metadata.xmp import NAMESPACES, Xmp, qualified

_WHOLE = ("dc", "xmpRights", "Iptc4xmpCore", "Iptc4xmpExt", "plus", "mwg-rs", "MP")
_SINGLE = {
    "xmp": "Rating Label",
    "digiKam": "ColorLabel PickLabel",
    "photoshop": "AuthorsPosition CaptionWriter Category City Country Credit Headline Instructions"
    " Source State SupplementalCategories TransmissionReference Urgency",
}
_NAMES = {qualified(f"{prefix}:{name}") for prefix in _SINGLE for name in _SINGLE[prefix].split()}
_KEYWORDS = set(map(qualified, (FLAT, *TREE_FIELDS)))  # these come with the edit


def first_content(embedded: FileMetadata, owner: str) -> FileMetadata:
    """A sidecar with the photo's own rating, label, texts, rights, places and faces.

    `owner` is the extension to name in it, if its own name does not tell whose it is.
    """
    xmp = _descriptive_part(embedded)
    for field in (TITLE, DESCRIPTION, COPYRIGHT):
        if (text := caption([embedded], field)) != xmp.text(field.xmp):
            xmp = with_caption(xmp, field.xmp, text)
    if (names := creators([embedded])) != xmp.texts(CREATOR.xmp):
        xmp = with_list(xmp, CREATOR.xmp, names)
    if (rating := embedded.blocks.exif.get("Rating")) and not xmp.text("xmp:Rating"):
        xmp = with_text(xmp, "xmp:Rating", rating)
    return FileMetadata(Blocks((with_text(xmp, OWNER, owner).packet,)))


def _descriptive_part(embedded: FileMetadata) -> Xmp:
    whole = tuple(f"{{{NAMESPACES[prefix]}}}" for prefix in _WHOLE)
    taken = set(_KEYWORDS)

    def is_wanted(tag: str) -> bool:
        wanted = tag not in taken and (tag in _NAMES or tag.startswith(whole))
        taken.add(tag)
        return wanted

    root = etree.Element(qualified("rdf:Description"), {qualified("rdf:about"): ""}, NAMESPACES)
    for description in (found for packet in embedded.packets for found in packet.descriptions):
        root.attrib.update({tag: text for tag, text in description.items() if is_wanted(tag)})
        children = description.iterchildren(etree.Element)
        root.extend(deepcopy(child) for child in children if is_wanted(str(child.tag)))
    if not len(root) and len(root.attrib) == 1:
        return Xmp(BLANK)
    etree.cleanup_namespaces(root)
    markup = etree.tostring(root, encoding="unicode").encode()
    return Xmp(BLANK.replace(b"</rdf:RDF>", b" " + markup + b"\n </rdf:RDF>"))
