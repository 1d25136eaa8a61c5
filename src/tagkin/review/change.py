"""One edit as a user asks for it, and the keywords in a text that they type or paste."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from tagkin.errors import TagkinError
from tagkin.export import find_profile
from tagkin.records import LIST_COMMA, MAX_KEYWORD_LENGTH, MAX_KEYWORDS, Failure, levels

_SEPARATORS = ",;\t\n\r\v\f\x1c-\x1f\x85\u2028\u2029，；、"
_INNER_COMMA = rf"(?<=\d),(?=000\b)|(?!{LIST_COMMA.pattern}),"  # 1,000 and Washington, D.C.
_BARE = f"(?:[^{_SEPARATORS}]++|{_INNER_COMMA})*+"
# Quotes count only around a whole item, so an inch mark stays. Two inside stand for one.
_ITEM = re.compile(
    rf"""[ \xa0]*+(?:["“„]((?:[^"“”\n]|"")*+)["”“][ \xa0]*+|({_BARE}))"""
    rf"(?:[{_SEPARATORS}]+|\Z)"
)
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")  # from web pages
# What starts each item of a list from a chat, a word processor or a social network.
_MARKER = re.compile(r"(?m)^[ \t]*+(?:[-*•–]|\d{1,3}[.)])[ \t]+|(?<!\S)#(?=[^\W\d])")
_ARRAY = re.compile(r"""\s*+\[\s*+(["'].*["'])[\s,]*+\]\s*+""", re.DOTALL)  # JSON's or Python's
_BREAKS = re.compile("[\t\v\f\x1c-\x1f\x85]")


@dataclass(frozen=True)
class Change:
    """A bar in a keyword parts levels, and None changes nothing."""

    accept: Sequence[str] = ()
    text: str = ""  # a typed or pasted list of more keywords to accept
    reject: Sequence[str] = ()  # taken off the photos, and never suggested for them
    remove: Sequence[str] = ()  # taken off the photos, and no longer rejected
    order: Sequence[str] | None = None
    title: str | None = None
    description: str | None = None
    strike: Sequence[str] = ()  # the files of photos that may no longer vote
    restore: Sequence[str] = ()  # and of those that may again
    done: bool | None = None
    settle: Literal["mine", "theirs"] | None = None  # which side of a conflict stays
    discard: bool = False  # first forget the unsaved edits
    categories: Mapping[str, Sequence[str]] | None = None  # by agency; none leaves it to tagkin
    editorial: bool | None = None
    releases: Sequence[str] | None = None  # their names at the agency

    def cleaned(self) -> tuple[Self, list[Failure]]:
        """The change as files can hold it, and the items of `text` that had to be skipped."""
        if self.settle not in ("mine", "theirs", None):
            raise TagkinError(f"settle must be mine or theirs, not {self.settle!r}.")
        typed, skipped = keywords_in(self.text)
        change = replace(
            self,
            accept=(*_checked(self.accept), *typed),
            text="",
            reject=_checked(self.reject),
            remove=_checked(self.remove),
            order=self.order and _checked(self.order),
            strike=tuple(self.strike),
            restore=tuple(self.restore),
            title=self.title and _printable(self.title),
            description=self.description and _printable(self.description),
            categories=self.categories and _known_categories(self.categories),
            releases=None if self.releases is None else _names(self.releases),
        )
        return change, skipped


def keywords_in(text: str) -> tuple[list[str], list[Failure]]:
    """The items of a list from a spreadsheet, a web page or another program, and those left out."""
    text = _without_list_marks(_INVISIBLE.sub("", text))
    items = (quoted.replace('""', '"') or bare for quoted, bare in _ITEM.findall(text))
    keywords: list[str] = []
    skipped: list[Failure] = []
    for keyword in dict.fromkeys(filter(None, map(_tidy, items))):
        if len(keywords) == MAX_KEYWORDS:
            cause = f"it and the rest come after {MAX_KEYWORDS:,} keywords, the most for a photo"
            return keywords, [*skipped[:MAX_KEYWORDS], Failure(keyword[:40], cause)]
        if len(keyword) > MAX_KEYWORD_LENGTH:
            cause = f"a keyword can have at most {MAX_KEYWORD_LENGTH} characters"
            skipped.append(Failure(f"{keyword[:40]}…", cause))
        else:
            keywords.append(keyword)
    return keywords, skipped[:MAX_KEYWORDS]


def _without_list_marks(text: str) -> str:
    if array := _ARRAY.fullmatch(text):
        items = array[1]
        return re.sub(r"(?<![^\s,])'|'(?![^\s,])", '"', items) if items[0] == "'" else items
    unmarked, count = _MARKER.subn("\n", text)
    return unmarked if count > 1 else text  # alone, "1. Mai" is a keyword


def _known_categories(chosen: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Under the names, and in the spellings, of the agencies' profiles."""
    known = {}
    for agency, names in chosen.items():
        profile = find_profile(agency)
        spellings = {category.name.casefold(): category.name for category in profile.categories}
        given = [*dict.fromkeys(map(str.casefold, [names] if isinstance(names, str) else names))]
        for name in (name for name in given if name not in spellings):
            raise TagkinError(f"{profile.title} has no category {name!r}.")
        if 0 < profile.max_categories < len(given):
            raise TagkinError(
                f"{profile.title} takes no more categories than {profile.max_categories}."
            )
        known[profile.name] = [spellings[name] for name in given]
    return known


def _names(given: Sequence[str]) -> tuple[str, ...]:
    """A comma parts them, as it will in a CSV."""
    text = _printable(given if isinstance(given, str) else ",".join(given))
    return tuple(dict.fromkeys(filter(None, (" ".join(n.split()) for n in text.split(",")))))


def _checked(words: Sequence[str]) -> tuple[str, ...]:
    tidy = tuple(map(_tidy, [words] if isinstance(words, str) else words))
    if not all(0 < len(word) <= MAX_KEYWORD_LENGTH for word in tidy):
        raise TagkinError(f"A keyword must have from 1 to {MAX_KEYWORD_LENGTH} characters.")
    return tidy


def _tidy(word: str) -> str:
    return "|".join(levels(" ".join(_printable(word).split())))


def _printable(text: str) -> str:
    return _BREAKS.sub(" ", _UNPRINTABLE.sub("", text))
