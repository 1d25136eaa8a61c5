"""The keywords of a selection of photos, as they would be saved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tagkin.privacy import EXPLANATIONS, Policy
from tagkin.records import Keyword
from tagkin.review.photos import ReviewPhoto
from tagkin.vocabulary import identity


@dataclass(frozen=True)
class SheetKeyword:
    keyword: str
    path: tuple[str, ...]
    photos: int  # how many of the selection have it
    private: bool  # it is saved, but never exported
    why: str  # why it is private, or that it looks like a name; else empty


@dataclass(frozen=True)
class Sheet:
    """The keywords are all the photos', and the rest is the first photo's."""

    keywords: list[SheetKeyword]
    own: int  # how many of the keywords, from the first, are the first photo's
    rejected: list[str]
    without: list[str]  # the files of neighbours that were struck out
    title: str
    description: str


def sheet_of(policy: Policy, photos: Sequence[ReviewPhoto]) -> Sheet:
    draft, saved = photos[0].draft, photos[0].saved
    counts: Counter[str] = Counter()
    keywords: dict[str, Keyword] = {}
    for photo in photos:
        for keyword in photo.keywords:
            counts[key := identity(keyword.text)] += 1
            keywords.setdefault(key, keyword)
    known = replace(saved, keywords=(*saved.keywords, *keywords.values()))
    verdicts = policy.screen(known)
    listed = []
    for key, keyword in keywords.items():
        reason = verdicts.get(keyword, "")
        private, why = reason not in ("", "possible name"), EXPLANATIONS.get(reason, "")
        listed.append(SheetKeyword(keyword.text, keyword.path, counts[key], private, why))
    own = len(draft.keywords(saved))
    return Sheet(listed, own, [*draft.rejected], [*draft.without], *draft.captions(saved))
