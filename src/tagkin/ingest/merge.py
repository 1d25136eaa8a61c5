"""Merging what is said of a photo by its file, by a manifest or catalogue, and by ticks.

Each replaces only what it said before, so that scanning a folder never wipes the keywords that a
catalogue gave, and neither wipes a tick. A write overrules a listing, until that listing changes.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import fields, replace
from itertools import compress
from operator import attrgetter, ne
from typing import Any

from tagkin.errors import PhotoError
from tagkin.records import Keyword, Metadata, Origin, Record
from tagkin.sources.values import check_limits
from tagkin.store import UNREAD, StoredPhoto
from tagkin.vocabulary import identity

BLANK = Metadata()
LISTED_AS = '["file", '  # how the claim starts that has a renamed photo's name in its listing
_FIELDS = tuple(field.name for field in fields(Metadata) if field.name != "keywords")
_values_of = attrgetter(*_FIELDS)
_WRITTEN = {"title", "description"}  # the fields that a write can set
_UNSTATED = _values_of(BLANK)


def with_file(photo: StoredPhoto, read: Metadata) -> StoredPhoto:
    """Take in what the file says now. A listing's title or time outranks the file's."""
    keywords = _replacing(photo.metadata.keywords, {Origin.FILE, Origin.GUESS}, read.keywords)
    listed = {name: getattr(photo.metadata, name) for name in photo.listed}
    return replace(photo, metadata=_with_fields(read, keywords, listed))


def newly_listed(file: str, listed: Metadata, pixel_digest: bytes | None) -> StoredPhoto:
    """A photo of which nothing else is known. There may be millions."""
    _check(listed.keywords)
    return StoredPhoto(file, listed, "", 0, pixel_digest, _stated(listed))


def with_listing(photo: StoredPhoto, record: Record, *, again: bool) -> StoredPhoto:
    """Take in what a listing says. If it names the photo `again`, its rows add up.

    A field that it has emptied is left blank and no longer `listed`, for `with_file` to fill.
    """
    listed = record.listed or BLANK
    stated = {name: getattr(listed, name) for name in _stated(listed)}
    covered = () if again else record.covers
    new, overruled = listed.keywords, photo.overruled
    if overruled:
        says = {_claim(name, stated[name]) for name in stated.keys() & _WRITTEN}
        says |= {_claim("keywords", keyword.path) for keyword in new}
        changed = tuple(f'["{name}",' for name in ("file", *covered, *stated))
        overruled = tuple(c for c in overruled if _bare(c) in says or not c.startswith(changed))
        standing = {*map(_bare, overruled)}
        new = tuple(k for k in new if _claim("keywords", k.path) not in standing)
        stated = {name: text for name, text in stated.items() if _claim(name, text) not in standing}
    outdated = {Origin.LISTING} if "keywords" in covered else set()
    keywords = _replacing(photo.metadata.keywords, outdated, new)
    if again:
        _check(keywords)
    emptied = {n: getattr(BLANK, n) for n in photo.listed if n in covered and n not in stated}
    metadata = _with_fields(photo.metadata, keywords, stated | emptied)
    names = tuple(name for name in dict.fromkeys((*photo.listed, *stated)) if name not in emptied)
    return replace(photo, metadata=metadata, listed=names, overruled=overruled)


def with_write(
    photo: StoredPhoto, removed: Collection[tuple[str, ...]], texts: Iterable[str]
) -> StoredPhoto:
    """Let a write overrule the listed keywords with these paths, and these listed text fields."""
    metadata = photo.metadata
    gone = [k for k in metadata.keywords if k.origin == Origin.LISTING and k.path in removed]
    names = [name for name in texts if name in photo.listed]
    claims = (
        *(json.dumps(["keywords", k.path, k.person, k.private, k.synonyms]) for k in gone),
        *(_claim(name, getattr(metadata, name)) for name in names),
    )
    return replace(
        photo,
        metadata=replace(metadata, keywords=tuple(k for k in metadata.keywords if k not in gone)),
        listed=tuple(name for name in photo.listed if name not in names),
        overruled=(*photo.overruled, *claims),
    )


def without_write(
    photo: StoredPhoto, paths: Collection[tuple[str, ...]], texts: Collection[str]
) -> StoredPhoto:
    """The inverse of `with_write`, for those keywords and texts that the listing still has."""
    keywords, stated, overruled = [], {}, []
    for claim in photo.overruled:
        match json.loads(claim):
            case ["keywords", path, person, private, synonyms] if tuple(path) in paths:
                keywords.append(Keyword(tuple(path), Origin.LISTING, person, private, (*synonyms,)))
            case [name, text] if name in texts:
                stated[name] = text
            case _:
                overruled.append(claim)
    if len(overruled) == len(photo.overruled):
        return photo
    merged = _replacing(photo.metadata.keywords, set(), tuple(keywords))
    metadata = _with_fields(photo.metadata, merged, stated)
    listed = tuple(dict.fromkeys((*photo.listed, *stated)))
    return replace(photo, metadata=metadata, listed=listed, overruled=tuple(overruled))


def leaving(photo: StoredPhoto, name: str) -> StoredPhoto:
    """Record that the photo no longer has the `name` that its listing knows it by."""
    if not is_listed(photo) or was_renamed(photo):
        return photo
    return replace(photo, overruled=(*photo.overruled, _claim("file", name)))


def was_renamed(photo: StoredPhoto) -> bool:
    """Whether the photo has been renamed since a manifest or catalogue last listed it."""
    return any(claim.startswith(LISTED_AS) for claim in photo.overruled)


def is_listed(photo: StoredPhoto) -> bool:
    origins = (keyword.origin for keyword in photo.metadata.keywords)
    return bool(photo.listed or photo.overruled) or Origin.LISTING in origins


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
    overruled = [json.loads(claim) for claim in kept.overruled]
    paths = {tuple(claim[1]) for claim in overruled if claim[0] == "keywords"}
    other = with_write(other, paths, (claim[0] for claim in overruled))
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
    unstated = [name for name in _FIELDS if name not in (*_stated(own), "borrowed")]
    values = {name: getattr(theirs, name) for name in (*unstated, *listed)}
    # What came from a file stands only until the next `add` has asked the file.
    from_file = any(word.origin in (Origin.FILE, Origin.GUESS) for word in gained)
    return replace(
        kept,
        metadata=replace(own, keywords=(*own.keywords, *gained), **values),
        stamp=UNREAD if from_file and kept.stamp else kept.stamp,
        listed=(*kept.listed, *listed),
        rejected=(*kept.rejected, *rejected),
        dismissed=tuple(dict.fromkeys((*kept.dismissed, *other.dismissed))),
    )


def _with_fields(old: Metadata, keywords: tuple[Keyword, ...], values: dict[str, Any]) -> Metadata:
    """A text that a listing puts in the place of a draft is no guess."""
    if old.guessed:
        kept = (n for n in old.guessed if n not in values or values[n] == getattr(old, n))
        values = {"guessed": tuple(kept)} | values
    return replace(old, keywords=keywords, **values)


def _claim(name: str, value: object) -> str:
    """One thing that a listing says, as `StoredPhoto.overruled` has it."""
    return json.dumps([name, value])


def _bare(claim: str) -> str:
    """Without a keyword's flags."""
    return json.dumps(json.loads(claim)[:2])


def _stated(listed: Metadata) -> tuple[str, ...]:
    return tuple(compress(_FIELDS, map(ne, _values_of(listed), _UNSTATED)))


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
