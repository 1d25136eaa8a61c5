"""A stored photo, and its row in the database."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any

from tagkin.records import Metadata
from tagkin.store.keywords import KeywordCodec

UNREAD = "unread"  # matches no real stamp, so the next `add` reads the file
INSERT = f"INSERT INTO photos VALUES ({','.join('?' * 13)})"  # takes what `to_row` gives
# SQLite stores NaN as NULL. Python binds it, a bytearray and an int several times as fast as
# None, bytes and a bool.
_NULL = float("nan")
_TEXT_DETAILS = ("title", "description", "credit", "licence")
_DETAILS = (*_TEXT_DETAILS, "people", "listed", "rejected")
_stated = attrgetter(*_TEXT_DETAILS, "people")


@dataclass(frozen=True, slots=True)
class StoredPhoto:
    """All that the library knows of a photo, but its vector."""

    file: str
    metadata: Metadata
    stamp: str = ""  # of the file when it was last read; empty if there never was a file
    size: int = 0
    pixel_digest: bytes | None = None  # of what the encoder saw; None if the vector was given
    listed: tuple[str, ...] = ()  # the fields of `metadata` that came from a listing
    rejected: tuple[str, ...] = ()
    id: int = -1


def file_key(file: str) -> bytes:
    return file.encode("utf-8", "surrogatepass")


def file_name(key: bytes) -> str:
    return key.decode("utf-8", "surrogatepass")


def to_row(photo: StoredPhoto, photo_id: int, votes: bool, links: bytes) -> tuple[object, ...]:
    metadata = photo.metadata
    return (
        photo_id,
        bytearray(file_key(photo.file)),
        photo.stamp,
        photo.size,
        photo.pixel_digest or _NULL,
        int(votes),
        bytearray(links),
        metadata.owner.encode("utf-8", "replace").decode(),
        _NULL if metadata.taken is None else metadata.taken,
        *(metadata.place or (_NULL, _NULL)),
        int(metadata.borrowed),
        _details(*_stated(metadata), photo.listed, photo.rejected) or _NULL,
    )


@lru_cache(maxsize=16)  # the same for most photos of an import
def _details(*values: object) -> str | None:
    details = {name: value for name, value in zip(_DETAILS, values, strict=True) if value}
    return json.dumps(details, separators=(",", ":")) if details else None


def from_row(row: Sequence[Any], codec: KeywordCodec) -> StoredPhoto:
    photo_id, file, stamp, size, pixel_digest, _, links, owner, taken, *place, borrowed, extra = row
    details = json.loads(extra) if extra else {}
    metadata = Metadata(
        codec.keywords(links),
        owner=owner,
        taken=taken,
        place=None if place[0] is None else (place[0], place[1]),
        people=tuple(details.get("people", ())),
        borrowed=bool(borrowed),
        **{name: details.get(name, "") for name in _TEXT_DETAILS},
    )
    listed, rejected = tuple(details.get("listed", ())), tuple(details.get("rejected", ()))
    return StoredPhoto(
        file_name(file), metadata, stamp, size, pixel_digest, listed, rejected, photo_id
    )
