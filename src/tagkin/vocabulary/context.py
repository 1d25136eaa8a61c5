"""Keywords that a photo's looks cannot establish."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

from tagkin.vocabulary.builtin import builtin_by_key
from tagkin.vocabulary.keys import branch_key, list_key, listed, words_of
from tagkin.vocabulary.place_names import place_named

_DATE = re.compile(
    r"""(?<!\d)(?<!\dx)(?:18[4-9]|19\d|20\d)\d  # a year, but no decade, size or distance
        (?: (?![\d×]|['’]?s\b|x\d|\s?(?:m|km|mm|ft|px)\b)
          | [01]\d[0-3]\d(?!\d) )
      | (?<![\d.])\d\d?([-./])\d\d?\1\d\d(?![\d.])""",
    re.VERBOSE | re.IGNORECASE,
)
_DAY_OF_MONTH = re.compile(r"^\d\d?(?:st|nd|rd|th)?(?:of)?|\d\d?(?:st|nd|rd|th)?$")


def needs_context(text: str, path: Sequence[str] = ()) -> Literal["time", "place"] | None:
    """What a photo must share with those that carry this keyword before it may have it too.

    `path` is the keyword's place in its hierarchy, ending with the keyword itself. None means
    that the text and the branch give no reason to doubt the photo's looks.
    """
    key = list_key(text)
    if not key.isalpha() and _is_date(text, key):
        return "time"
    branches = set(map(branch_key, path[:-1]))
    if branches & listed("branches", "clients"):
        return "time"
    in_places = is_under_places(path)
    if in_places and key in listed("places", "also ordinary words"):
        return "place"
    if key in builtin_by_key() or key in listed("places", "landmarks"):
        return None
    if key in listed("dates", "months") or key in listed("dates", "days"):
        return "time"
    places = listed("places", "places")
    if key in places or ("," in text and list_key(text.rpartition(",")[2]) in places):
        return "place"
    if place_named(text):
        return "place"
    if branches & listed("branches", "events"):
        return "time"
    return "place" if in_places or _names_a_site(text) else None


def is_under_places(path: Sequence[str]) -> bool:
    return any(branch_key(name) in listed("branches", "places") for name in path[:-1])


def is_landmark(text: str) -> bool:
    word = builtin_by_key().get(key := list_key(text))
    return (word is not None and word.group == "landmarks") or key in listed("places", "landmarks")


def is_made_of_common_words(text: str) -> bool:
    """Whether the built-in keywords have all of its words, as they do those of "night shot"."""
    return _common_words().issuperset(map(list_key, words_of(text)))


def portable_path(path: tuple[str, ...]) -> tuple[str, ...]:
    """The path that holds wherever its keyword does.

    Köln is always in Germany, but a beach is not always `Places|France|Nice|beach`.
    """
    levels = range(1, len(path))
    if not any(needs_context(path[depth - 1], path[:depth]) for depth in levels):
        return path
    return path if needs_context(path[-1], path) or is_landmark(path[-1]) else path[-1:]


def _names_a_site(text: str) -> bool:
    """Whether it is a kind of site with a name, as "Brevard Zoo" is and "petting zoo" is not."""
    words, sites = words_of(text), listed("places", "sites")
    if len(words) < 2 or sites.isdisjoint((list_key(words[0]), list_key(words[-1]))):
        return False
    from tagkin.vocabulary.taxonomy import taxonomy  # NumPy is slow to import

    rest = [key for word in words if len(word) > 2 and (key := list_key(word)) not in sites]
    rest = [key for key in rest if key not in listed("captions", "small words")]
    rest = [key for key in rest if not key.endswith(("ed", "ing"))]  # "deserted beach"
    return not taxonomy().find(text) and not _common_words().issuperset(rest)


@cache
def _common_words() -> frozenset[str]:
    """The words that the built-in keywords are made of, names aside."""
    from tagkin.vocabulary.taxonomy import KINDS, taxonomy

    known = taxonomy()
    (rows,) = (known.kind < KINDS.index("landmark")).nonzero()
    words = " ".join(known.texts[row] + " " + known.phrases[row] for row in rows.tolist()).split()
    return frozenset(list_key(word) for word in {*words} if word.islower())


def _is_date(text: str, key: str) -> bool:
    return bool(_DATE.search(text)) or _DAY_OF_MONTH.sub("", key) in listed("dates", "months")
