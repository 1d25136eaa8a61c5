"""What a sidecar must hold, since Lightroom, digiKam and Immich let it override the photo.

They also drop from their catalogues what it lacks. So a new one first takes over all that a person
may have entered.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from tagkin.metadata import iptc
from tagkin.metadata.containers import Blocks
from tagkin.metadata.edits import TEXTS
from tagkin.metadata.fields import (
    CONFIRMED,
    COPYRIGHT,
    CREATOR,
    DESCRIPTION,
    DRAFTS,
    FLAT,
    GUESSES,
    OWNER,
    SUPERSEDED,
    TITLE,
    FileMetadata,
    TextField,
)
from tagkin.metadata.hierarchy import LIGHTROOM_TREE, TREE_FIELDS, KeywordPath, path_key
from tagkin.metadata.markup import BLANK, with_caption, with_list, with_text
from tagkin.metadata.read import caption, creators
from tagkin.metadata.resolved_edit import ResolvedEdit
from tagkin.metadata.rewrite import Rewriter
from tagkin.metadata.text import fold
from tagkin.metadata.xmp import DEFAULT_LANGUAGE, NAMESPACES, Xmp, qualified
from tagkin.records import Keyword

_WHOLE = ("dc", "xmpRights", "Iptc4xmpCore", "Iptc4xmpExt", "plus", "mwg-rs", "MP", "acdsee-rs")
_SINGLE = {
    "xmp": "Rating Label",
    "digiKam": "ColorLabel PickLabel",
    "photoshop": "AuthorsPosition CaptionWriter Category City Country Credit Headline Instructions"
    " Source State SupplementalCategories TransmissionReference Urgency",
}
_NAMES = {qualified(f"{prefix}:{name}") for prefix in _SINGLE for name in _SINGLE[prefix].split()}
_LEFT_OUT = set(map(qualified, (FLAT, *TREE_FIELDS, "dc:format")))  # keywords come with the edit


def rewrite_sidecar(
    held: FileMetadata, embedded: FileMetadata, change: ResolvedEdit, is_new: bool
) -> Rewriter:
    """A sidecar takes the edit, and overrules whatever the photo itself still says against it."""
    edit, wanted = change.edit, change.wanted
    keys = {key for path in wanted for key in (path_key(path), path_key(path[-1:]))}
    superseded = held.words(SUPERSEDED) - {fold(keyword.text) for keyword in edit.keywords}
    superseded |= {fold(path[-1]) for path in embedded.paths if path_key(path) not in keys}
    superseded |= (embedded.words(GUESSES) - change.guesses) & {key[-1] for key in keys}
    trees = _hiding_trees(embedded, wanted) if edit.changes_keywords else []
    # Other programs read a sidecar's keywords instead of the photo's, so a new list is whole.
    own = [path for path in held.paths if not edit.removes(path)]
    whole = not own or edit.order or not all(map(held.has, trees))
    sure = (path for path in wanted if fold(path[-1]) not in change.unsure)
    carried = [Keyword(path) for path in sure if whole or fold(path[-1]) in superseded]
    if edit.changes_keywords or is_new:
        edit = replace(edit, add=[*edit.add, *carried] if own else carried)
    rewriter = Rewriter(held)
    rewriter.apply(replace(change, edit=edit), trees)
    rewriter.set_list(SUPERSEDED, sorted(superseded))
    for field, text in ((TITLE, edit.title), (DESCRIPTION, edit.description)):
        if text is not None:
            _override(rewriter, embedded, field, text.strip())
    written = tuple(name for name in TEXTS if getattr(edit, name) is not None)
    outdated = {mark for mark in embedded.texts(DRAFTS) if mark.startswith(written)}
    rewriter.set_list(CONFIRMED, sorted(outdated.union(held.texts(CONFIRMED))))
    return rewriter


def _hiding_trees(embedded: FileMetadata, wanted: list[KeywordPath]) -> list[str]:
    """Immich and digiKam read the first hierarchical field that either file has. While the photo's
    own keywords are out of date, the sidecar needs each such field that the photo has."""
    if {*embedded.paths} == {*wanted}:
        return []
    has_iptc = any(tag == iptc.KEYWORDS for tag, _ in embedded.iptc.datasets)
    return [*filter(embedded.texts, TREE_FIELDS), *[LIGHTROOM_TREE] * has_iptc]


def _override(rewriter: Rewriter, embedded: FileMetadata, field: TextField, text: str) -> None:
    """Other programs take each field from the photo unless the sidecar has it, be it empty."""
    if text or caption([embedded], field):
        rewriter.mark_cleared(field, not text)
    if not text and embedded.text(field.xmp):
        rewriter.set_value(field.xmp, {DEFAULT_LANGUAGE: ""})
    preferred = {embedded.exif(field.exif), embedded.text(field.mirror)} - {"", text}
    if field is DESCRIPTION and preferred:
        rewriter.set_value(field.mirror, {DEFAULT_LANGUAGE: text})


def first_content(files: Sequence[FileMetadata], owner: str) -> FileMetadata:
    """A sidecar with the rating, label, texts, rights, places and faces of a photo's other files.

    `owner` is the extension to name in it, if its own name does not tell whose it is.
    """
    xmp, embedded = _descriptive_part(files), files[-1]
    for field in (TITLE, DESCRIPTION, COPYRIGHT):
        text = caption(files, field)
        if text != xmp.text(field.xmp) and not embedded.is_unsure(field, text):
            xmp = with_caption(xmp, field.xmp, text)
    names = [name for name in creators(files) if not embedded.is_unsure(CREATOR, name)]
    if names != xmp.texts(CREATOR.xmp):
        xmp = with_list(xmp, CREATOR.xmp, names)
    if (rating := embedded.blocks.exif.get("Rating")) and not xmp.text("xmp:Rating"):
        xmp = with_text(xmp, "xmp:Rating", rating)
    return FileMetadata(Blocks((with_text(xmp, OWNER, owner).packet,)))


def _descriptive_part(files: Sequence[FileMetadata]) -> Xmp:
    whole = tuple(f"{{{NAMESPACES[prefix]}}}" for prefix in _WHOLE)
    taken = set(_LEFT_OUT)

    def is_wanted(tag: str) -> bool:
        wanted = tag not in taken and (tag in _NAMES or tag.startswith(whole))
        taken.add(tag)
        return wanted

    root = etree.Element(qualified("rdf:Description"), {qualified("rdf:about"): ""}, NAMESPACES)
    packets = (packet for file in files for packet in file.packets)
    for description in (found for packet in packets for found in packet.descriptions):
        root.attrib.update({tag: text for tag, text in description.items() if is_wanted(tag)})
        children = description.iterchildren(etree.Element)
        root.extend(deepcopy(child) for child in children if is_wanted(str(child.tag)))
    if not len(root) and len(root.attrib) == 1:
        return Xmp(BLANK)
    etree.cleanup_namespaces(root)
    markup = etree.tostring(root, encoding="unicode").encode()
    return Xmp(BLANK.replace(b"</rdf:RDF>", b" " + markup + b"\n </rdf:RDF>"))
