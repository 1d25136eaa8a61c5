"""Two records of one photo, as one."""

from dataclasses import fields, replace

from tagkin.ingest.merge import BLANK
from tagkin.records import Metadata, Origin
from tagkin.store import UNREAD, StoredPhoto
from tagkin.vocabulary import identity

_FACTS = [field.name for field in fields(Metadata) if field.name not in ("keywords", "borrowed")]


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
    unstated = [name for name in _FACTS if getattr(own, name) == getattr(BLANK, name)]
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
