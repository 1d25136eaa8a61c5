"""Fields into which some programs copy the keywords. tagkin neither reads them nor adds to them,
but a removed word must go from these too, or those programs would bring it back."""

from __future__ import annotations

from collections.abc import Callable

from lxml import etree

from tagkin.errors import PhotoError
from tagkin.metadata.packets import parse

IsGone = Callable[[str], bool]


def without_words(text: str, separator: str, is_gone: IsGone) -> str:
    return separator.join(word for word in text.split(separator) if not is_gone(word)).strip()


def _prune_list(text: str, is_gone: IsGone) -> str:
    return without_words(text, ";" if ";" in text else ",", is_gone)


def _prune_categories(text: str, is_gone: IsGone) -> str:
    """ACDSee's tree, which digiKam writes too: XML kept as a text inside the XMP."""
    try:
        root = parse(text.encode())
    except PhotoError:
        return text
    pruned = False
    for node in reversed(list(root.iter("Category"))):
        path = [step.text or "" for step in (node, *node.iterancestors("Category"))]
        if node.get("Assigned") == "1" and (is_gone(path[0]) or is_gone("|".join(path[::-1]))):
            node.set("Assigned", "0")
            pruned = True
        if (
            node.get("Assigned") == "0"
            and not len(node)
            and (parent := node.getparent()) is not None
        ):
            parent.remove(node)
    return etree.tostring(root, encoding="unicode") if pruned else text


MIRRORS = {"pdf:Keywords": _prune_list, "acdsee:categories": _prune_categories}
