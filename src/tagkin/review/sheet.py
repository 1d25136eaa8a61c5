"""The keywords of a selection of photos, as they would be saved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tagkin.export.library_photos import private_words
from tagkin.records import Keyword
from tagkin.review.photos import ReviewPhoto
from tagkin.vocabulary import identity
from tagkin.workspace.workspace import Workspace


@dataclass(frozen=True)
class SheetKeyword:
    keyword: str
    path: tuple[str, ...]
    photos: int  # how many of the selection have it
    private: bool  # it is saved, but never exported


@dataclass(frozen=True)
class Sheet:
    """The keywords are all the photos', and the rest is the first photo's."""

    keywords: list[SheetKeyword]
    own: int  # how many of the keywords, from the first, are the first photo's
    rejected: list[str]
    without: list[str]  # the files of neighbours that were struck out
    title: str
    description: str


def sheet_of(workspace: Workspace, photos: Sequence[ReviewPhoto]) -> Sheet:
    draft, saved = photos[0].draft, photos[0].saved
    counts: Counter[str] = Counter()
    keywords: dict[str, Keyword] = {}
    for photo in photos:
        for keyword in photo.keywords:
            counts[key := identity(keyword.text)] += 1
            keywords.setdefault(key, keyword)
    known = replace(saved, keywords=(*saved.keywords, *keywords.values()))
    public = {*private_words(workspace).leaving(keywords.values(), known)}
    listed = [
        SheetKeyword(k.text, k.path, counts[key], k not in public) for key, k in keywords.items()
    ]
    own = len(draft.keywords(saved))
    return Sheet(listed, own, [*draft.rejected], [*draft.without], *draft.captions(saved))
