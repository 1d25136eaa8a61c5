"""Headings of a keyword hierarchy, which Lightroom writes into files as keywords of their own."""

from collections.abc import Sequence
from functools import cache

from tagkin.vocabulary.keys import key_of_words
from tagkin.vocabulary.taxonomy import taxonomy
from tagkin.vocabulary.wordlists import sections

_LONGEST = 4  # words


def is_heading(words: Sequence[str]) -> bool:
    """Whether a keyword's words name a class of keywords, and so nothing in a photo.

    Either its last word does, as in `scene descriptors`, or all its words are about filing, as in
    `subject matter` and `02 where`. Whatever tagkin can recognise in a photo is no heading.
    """
    if words[-1] not in _list("classes") and words[-1] not in _list("filing"):
        return False
    named = [word for word in words if not word.isdigit() and word not in _list("joining")]
    is_filing = _list("filing").issuperset(named)
    if len(words) > _LONGEST or not (is_filing or words[-1] in _list("classes")):
        return False
    return not taxonomy().find(key_of_words(words)) and [*words] not in (["matter"], ["type"])


@cache
def _list(section: str) -> frozenset[str]:
    return frozenset(entry.casefold() for entry in sections("lists/filing")[section])
