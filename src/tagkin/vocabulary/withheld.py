"""Keywords that are never suggested or exported."""

import re
from collections.abc import Iterable, Iterator

from tagkin.records import Keyword, Origin
from tagkin.vocabulary.branches import why_branch_withholds
from tagkin.vocabulary.builtin import builtin_by_key
from tagkin.vocabulary.junk import why_junk
from tagkin.vocabulary.keys import key_of_words, list_key, unaccented, words_of

PRIVATE_REASONS = frozenset({"person", "private"})
_LONGEST_NAME = 5  # words
_LEVEL_MARKS = re.compile("[/>]")
_POSSESSIVE = re.compile(r"['’]s\b", re.IGNORECASE)


def why_withheld(keyword: Keyword) -> str | None:
    """Why a keyword may not be suggested, or None if it may.

    The reasons are "person", "private", "housekeeping", "camera", "award" and "machine".
    """
    if keyword.person:
        return "person"
    if keyword.private:
        return "private"
    if len(keyword.path) > 1:
        return why_branch_withholds(keyword.path) or why_junk(keyword.text)
    # Some programs put a whole path in the flat list: "People/Family/Anna".
    levels = [*filter(None, map(str.strip, _LEVEL_MARKS.split(keyword.text)))]
    if len(levels) > 1 and (reason := why_branch_withholds(levels)) in PRIVATE_REASONS:
        return reason
    return why_junk(keyword.text)


def exportable(keywords: Iterable[Keyword], people: Iterable[str]) -> list[Keyword]:
    """Those of one photo's keywords that may leave the machine, given the people named in it.

    Programs write a hierarchy a second time as flat keywords, so `People|Smiths|Anna` takes the
    flat `Anna` and `Smiths` with it. So goes any keyword that holds a name: `Anna's birthday`.
    """
    names = set(map(list_key, people))
    flat_copies = set()
    allowed = []
    for keyword in keywords:
        reason = why_withheld(keyword)
        if reason is None:
            if keyword.origin != Origin.GUESS:
                allowed.append(keyword)
            continue
        own = set(map(list_key, (keyword.text, *keyword.synonyms)))
        flat_copies |= own
        if reason == "person":
            names |= own
        flat_copies.update(map(list_key, withheld_ancestors(keyword)))
    return [
        keyword
        for keyword in allowed
        if not (names and any(mentions(level, names) for level in keyword.path))
        and not (len(keyword.path) == 1 and list_key(keyword.text) in flat_copies)
    ]


def private_names(keywords: Iterable[Keyword]) -> set[str]:
    """The `list_key` of each private name among these keywords, less everyday words like "rose"."""
    texts = {
        text
        for keyword in keywords
        if why_withheld(keyword) in PRIVATE_REASONS
        for text in (keyword.text, *keyword.synonyms, *withheld_ancestors(keyword))
    }
    return {list_key(text) for text in texts if not why_junk(text)} - builtin_by_key().keys()


def withheld_ancestors(keyword: Keyword) -> Iterator[str]:
    path = keyword.path
    return (path[depth - 1] for depth in range(1, len(path)) if why_withheld(Keyword(path[:depth])))


def mentions(text: str, names: set[str]) -> bool:
    """Whether a text is or holds a name. `names` has the `list_key` of each."""
    words = words_of(_POSSESSIVE.sub("", text))
    return list_key(text) in names or any(
        unaccented(key_of_words(words[start : start + length])) in names
        for start in range(len(words))
        for length in range(1, min(_LONGEST_NAME, len(words) - start) + 1)
    )
