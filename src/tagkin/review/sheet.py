"""The keywords of a selection of photos, as they would be saved."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tagkin.privacy import EXPLANATIONS, Policy
from tagkin.records import Failure, Keyword
from tagkin.review.draft import CAPTIONS
from tagkin.review.photos import ReviewPhoto
from tagkin.vocabulary import identity, word_key

_DETAILS = ("categories", "editorial", "releases")
_EXPORTED = ("", "possible name")  # verdicts of the privacy policy


@dataclass(frozen=True)
class SheetKeyword:
    keyword: str
    path: tuple[str, ...]
    photos: int  # how many of the selection have it
    private: bool  # it is saved, but never exported
    why: str  # why it is private, or that it looks like a name; else empty
    repeats: bool  # an export merges it with an earlier one, as "trees" with "tree"


@dataclass(frozen=True)
class Conflict:
    photo: str  # its id
    name: str
    field: str  # "title" or "description"
    mine: str
    theirs: str  # what another program has put in the file


@dataclass(frozen=True)
class Sheet:
    """The keywords and the conflicts are all the photos', and the rest is the first photo's."""

    keywords: list[SheetKeyword]
    own: int  # how many of the keywords, from the first, are the first photo's
    rejected: list[str]
    without: list[str]  # the files of photos that were struck out
    title: str
    description: str
    categories: Mapping[str, Sequence[str]]  # those that the user chose, by agency
    editorial: bool
    releases: Sequence[str]
    mixed: list[str]  # the names of those of the last five in which the photos differ
    conflicts: list[Conflict]
    skipped: Sequence[Failure] = ()  # what the edit that gave this sheet could not take


def sheet_of(policy: Policy, photos: Sequence[ReviewPhoto]) -> Sheet:
    first = photos[0]
    counts: Counter[str] = Counter()
    by_word: dict[str, dict[Keyword, None]] = {}
    for photo in photos:
        keywords = [(identity(keyword.text), keyword) for keyword in photo.keywords]
        counts.update({key for key, _ in keywords})
        for key, keyword in keywords:
            by_word.setdefault(key, {})[keyword] = None
    every = [keyword for keywords in by_word.values() for keyword in keywords]
    known = replace(first.saved.metadata, keywords=(*first.saved.metadata.keywords, *every))
    verdicts = policy.screen(known)
    listed, exported = [], set()
    for key, paths in by_word.items():
        # Of a word's paths, the one that keeps it from being exported is shown.
        keyword = min(paths, key=lambda path: verdicts.get(path, "") in _EXPORTED)
        reason = verdicts.get(keyword, "")
        private, why = reason not in _EXPORTED, EXPLANATIONS.get(reason, "")
        repeats = not private and word_key(keyword.text) in exported
        listed.append(SheetKeyword(keyword.text, keyword.path, counts[key], private, why, repeats))
        if not private:
            exported.add(word_key(keyword.text))
    return Sheet(
        keywords=listed,
        own=first.keyword_count,
        rejected=first.draft.rejections(first.saved),
        without=[*first.draft.without],
        title=first.title,
        description=first.description,
        **vars(first.draft.details),
        mixed=[
            *(name for name in CAPTIONS if len({getattr(p, name) for p in photos}) > 1),
            *(name for name in _DETAILS if len({getattr(p.draft, name) for p in photos}) > 1),
        ],
        conflicts=[
            Conflict(p.id, p.name, name, getattr(p, name), getattr(p.saved.in_file, name))
            for photo in photos
            for p in photo.files
            for name in p.draft.conflicts(p.saved)
        ],
    )
