"""Merging what is said of a photo by its file, by a manifest or catalogue, and by ticks.

Each replaces only what it said before, so that scanning a folder never wipes the keywords that a
catalogue gave, and neither wipes a tick.
"""

from dataclasses import fields, replace
from itertools import compress
from operator import attrgetter, ne

from tagkin.errors import PhotoError
from tagkin.records import Keyword, Metadata, Origin
from tagkin.sources.values import check_limits
from tagkin.store import UNREAD, StoredPhoto
from tagkin.vocabulary import identity

BLANK = Metadata()
_FACTS = tuple(field.name for field in fields(Metadata) if field.name != "keywords")
_facts_of = attrgetter(*_FACTS)
_UNSTATED = _facts_of(BLANK)


def with_file(photo: StoredPhoto, read: Metadata) -> StoredPhoto:
    """Take in what the file says now. A listing's title or time outranks the file's."""
    keywords = _replacing(photo.metadata.keywords, {Origin.FILE, Origin.GUESS}, read.keywords)
    listed = {name: getattr(photo.metadata, name) for name in photo.listed}
    return replace(photo, metadata=replace(read, keywords=keywords, **listed))


def newly_listed(file: str, listed: Metadata, pixel_digest: bytes | None) -> StoredPhoto:
    """A photo of which nothing else is known. There may be millions."""
    _check(listed.keywords)
    return StoredPhoto(file, listed, "", 0, pixel_digest, _stated(listed))


def with_listing(photo: StoredPhoto, listed: Metadata, *, again: bool) -> StoredPhoto:
    """Take in what a listing says. If it names the photo `again`, its rows add up."""
    facts = {name: getattr(listed, name) for name in _stated(listed)}
    outdated = set() if again else {Origin.LISTING}
    keywords = _replacing(photo.metadata.keywords, outdated, listed.keywords)
    if again:
        _check(keywords)
    metadata = replace(photo.metadata, keywords=keywords, **facts)
    return replace(photo, metadata=metadata, listed=tuple(dict.fromkeys((*photo.listed, *facts))))


def with_ticks(
    photo: StoredPhoto, accepted: list[Keyword], rejected: list[str], forgotten: list[str]
) -> StoredPhoto:
    """Take in a review. A judged word stops being a guess; a forgotten one is unjudged again."""
    judged = {identity(text) for text in (*(word.text for word in accepted), *rejected)}
    undone = judged | set(map(identity, forgotten))
    ended = {Origin.TICK: undone, Origin.GUESS: judged}
    kept = tuple(
        keyword
        for keyword in photo.metadata.keywords
        if identity(keyword.text) not in ended.get(keyword.origin, ())
    )
    keywords = _replacing(kept, set(), tuple(accepted))
    still_rejected = (text for text in photo.rejected if identity(text) not in undone)
    metadata = replace(photo.metadata, keywords=keywords)
    return replace(photo, metadata=metadata, rejected=(*still_rejected, *rejected))


def joined(kept: StoredPhoto, other: StoredPhoto) -> StoredPhoto:
    """`kept` with all that only `other` knows. Where their verdicts differ, its own stand."""
    own, theirs = kept.metadata, other.metadata
    refused = {*map(identity, kept.rejected)}
    ticked = {identity(word.text) for word in own.keywords if word.origin == Origin.TICK}
    gained = [
        word
        for word in theirs.keywords
        if word not in own.keywords
        and not (word.origin in (Origin.TICK, Origin.GUESS) and identity(word.text) in refused)
    ]
    rejected = [text for text in other.rejected if identity(text) not in refused | ticked]
    listed = [name for name in other.listed if name not in kept.listed]
    unstated = [name for name in _FACTS if name not in (*_stated(own), "borrowed")]
    facts = {name: getattr(theirs, name) for name in (*unstated, *listed)}
    # What came from a file stands only until the next `add` has asked the file.
    from_file = any(word.origin in (Origin.FILE, Origin.GUESS) for word in gained)
    return replace(
        kept,
        metadata=replace(own, keywords=(*own.keywords, *gained), **facts),
        stamp=UNREAD if from_file and kept.stamp else kept.stamp,
        listed=(*kept.listed, *listed),
        rejected=(*kept.rejected, *rejected),
    )


def _stated(listed: Metadata) -> tuple[str, ...]:
    return tuple(compress(_FACTS, map(ne, _facts_of(listed), _UNSTATED)))


def _replacing(
    old: tuple[Keyword, ...], outdated: set[Origin], new: tuple[Keyword, ...]
) -> tuple[Keyword, ...]:
    _check(new)
    if not old:
        return new
    kept = (keyword for keyword in old if keyword.origin not in outdated)
    return tuple(sorted(dict.fromkeys((*kept, *new)), key=lambda keyword: keyword.origin))


def _check(keywords: tuple[Keyword, ...]) -> None:
    try:
        check_limits(keywords)
    except ValueError as error:
        raise PhotoError(str(error)) from None
