"""A stored photo, and its row in the database."""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import Any
from zlib import crc32

from tagkin.records import Fingerprint, Metadata
from tagkin.store.keywords import KeywordCodec

Fields = dict[str, Any]

UNREAD = "unread"  # matches no real stamp, so the next `add` reads the file
INSERT = f"INSERT INTO photos VALUES ({','.join('?' * 22)})"  # takes what `to_row` gives
# The columns that cannot be worked out again, as `checksum` takes them.
CHECKED = (
    "file, keywords, fingerprint, taken, latitude, longitude, borrowed, rating,"
    " CAST(owner || camera || lens || ifnull(details, '') AS BLOB)"
)

# SQLite stores NaN as NULL. Python binds it, a bytearray and an int several times as fast as
# None, bytes and a bool.
_NULL = float("nan")
_NUMBERS = struct.Struct("<3d2q")
_TEXT_DETAILS = ("title", "description", "credit", "licence", "catalogue")
_DETAILS = (*_TEXT_DETAILS, "people", "guessed", "listed", "rejected", "overruled", "dismissed")
_stated = attrgetter("owner", "camera", "lens", *_TEXT_DETAILS, "people", "guessed")
_to_json = json.JSONEncoder(separators=(",", ":")).encode
_from_json = json.JSONDecoder().raw_decode  # half the time of `json.loads` for a short text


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
    id: int = -1  # of its vector, so a retouched photo gets a new one
    fingerprint: Fingerprint | None = None  # None until its file has been read
    overruled: tuple[str, ...] = ()  # what a listing says and a write or rename changed, as JSON
    stable_id: int = field(default=-1, compare=False)  # for as long as it is in this library
    dismissed: tuple[str, ...] = ()  # the words that an audit may not bring up again


def file_key(file: str) -> bytes:
    return file.encode("utf-8", "surrogatepass")


def file_name(key: bytes) -> str:
    return key.decode("utf-8", "surrogatepass")


def checksum(
    file: bytes,
    links: bytes,
    fingerprint: bytes | None,
    taken: float | None,
    latitude: float | None,
    longitude: float | None,
    borrowed: int,
    rating: int,
    texts: bytes,
) -> int:
    """Part of the format. The name's share is added, so that a rename need not read the row."""
    numbers = _NUMBERS.pack(taken or 0, latitude or 0, longitude or 0, borrowed, rating)
    return crc32(file) + crc32(links + (fingerprint or b"") + numbers + texts)


def searchable(title: str) -> str | None:
    """A title as the column `title` has it, and as a search has to spell it."""
    return title.casefold().encode("utf-8", "replace").decode() or None


def to_row(
    photo: StoredPhoto, photo_id: int, votes: bool, links: bytes, guesses: int
) -> tuple[object, ...]:
    metadata, file = photo.metadata, file_key(photo.file)
    owner, details, texts, searched = _columns(
        *_stated(metadata), photo.listed, photo.rejected, photo.overruled, photo.dismissed
    )
    taken, borrowed, rating = metadata.taken, int(metadata.borrowed), metadata.rating
    latitude, longitude = metadata.place or (None, None)
    if taken != taken or latitude != latitude or longitude != longitude:  # NaN, which is not stored
        taken, latitude, longitude = (n if n == n else None for n in (taken, latitude, longitude))
    row = (
        photo_id,
        bytearray(file),
        photo.stamp,
        photo.size,
        photo.pixel_digest or _NULL,
        int(votes),
        bytearray(links),
        owner,
        _NULL if taken is None else taken,
        _NULL if latitude is None else latitude,
        _NULL if longitude is None else longitude,
        borrowed,
        details,
        _NULL if photo.stable_id in (-1, photo_id) else photo.stable_id,
        photo.fingerprint or _NULL,
        checksum(
            file, links, photo.fingerprint, taken, latitude, longitude, borrowed, rating, texts
        ),
        rating,
        guesses,
    )
    return row + searched


@lru_cache(maxsize=16)  # the same for most photos of an import
def _columns(*values: Any) -> tuple[str, object, bytes, tuple[object, ...]]:
    """The owner and the details, the texts as they are checked, and the last columns."""
    owner, camera, lens = (text.encode("utf-8", "replace").decode() for text in values[:3])
    stated = {name: value for name, value in zip(_DETAILS, values[3:], strict=True) if value}
    details = _to_json(stated) if stated else ""
    title, is_guess = searchable(stated.get("title", "")), "title" in stated.get("guessed", ())
    texts = (owner + camera + lens + details).encode()
    return owner, details or _NULL, texts, (camera, lens, title or _NULL, int(is_guess))


def fields_of(row: Sequence[Any]) -> Fields:
    """A row by name, with the details that it has. Raises ValueError unless it is as written."""
    photo_id, file, stamp, size, pixel_digest, _, links, owner, taken, north, east = row[:11]
    borrowed, details, stable_id, fingerprint, stated, rating, _, camera, lens = row[11:20]
    texts = (owner + camera + lens + (details or "")).encode()
    found = checksum(file, links, fingerprint, taken, north, east, borrowed, rating, texts)
    if stated not in (found, None):
        raise ValueError("its checksum is wrong")
    fields = {
        "id": photo_id,
        "stable_id": photo_id if stable_id is None else stable_id,
        "file": file_name(file),
        "links": links,
        "stamp": stamp,
        "size": size,
        "pixels": pixel_digest,
        "fingerprint": fingerprint,
        "owner": owner,
        "taken": taken,
        "place": None if north is None else (north, east),
        "borrowed": bool(borrowed),
        "rating": rating,
        "camera": camera,
        "lens": lens,
    }
    if details:
        fields.update(_from_json(details)[0])
    return fields


def from_fields(fields: Fields, codec: KeywordCodec) -> StoredPhoto:
    metadata = Metadata(
        codec.keywords(fields["links"]),
        fields.get("title", ""),
        fields.get("description", ""),
        fields["owner"],
        fields["taken"],
        fields["place"],
        tuple(fields.get("people", ())),
        fields.get("credit", ""),
        fields.get("licence", ""),
        fields["borrowed"],
        fields["rating"],
        fields["camera"],
        fields["lens"],
        tuple(fields.get("guessed", ())),
        fields.get("catalogue", ""),
    )
    return StoredPhoto(
        fields["file"],
        metadata,
        fields["stamp"],
        fields["size"],
        fields["pixels"],
        tuple(fields.get("listed", ())),
        tuple(fields.get("rejected", ())),
        fields["id"],
        fields["fingerprint"] and Fingerprint(fields["fingerprint"]),
        tuple(fields.get("overruled", ())),
        fields["stable_id"],
        tuple(fields.get("dismissed", ())),
    )
