"""A stored photo, and its row in the database."""

import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import Any
from zlib import crc32

import orjson

from tagkin.records import Fingerprint, Metadata
from tagkin.store.keywords import KeywordCodec

Fields = dict[str, Any]

UNREAD = "unread"  # matches no real stamp, so the next `add` reads the file
INSERT = f"INSERT INTO photos VALUES ({','.join('?' * 22)})"  # takes what `to_row` gives
SELECT = (  # gives what `fields_of` and `from_row` take
    "SELECT id, stable_id, checksum, file, keywords, fingerprint, taken, latitude, longitude,"
    " borrowed, rating, owner, camera, lens, details, stamp, size, pixels FROM photos"
)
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


def parse_details(text: str) -> Any:
    """orjson is several times as quick, but refuses a name that is not valid Unicode."""
    return json.loads(text) if "\\ud" in text else orjson.loads(text)


def fields_of(row: Sequence[Any]) -> Fields:
    """A photo's columns and details by name, less its ids and the empty ones.

    `row` has the columns of `SELECT`. Raises ValueError unless it is as it was written.
    """
    _, _, stated, file, links, fingerprint, taken, north, east, borrowed, rating = row[:11]
    owner, camera, lens, details, stamp, size, pixels = row[11:]
    texts = (owner + camera + lens + (details or "")).encode()
    found = checksum(file, links, fingerprint, taken, north, east, borrowed, rating, texts)
    if stated not in (found, None):
        raise ValueError("its checksum is wrong")
    fields: Fields = {"file": file_name(file), "keywords": links}
    if details:
        fields.update(parse_details(details))
    if owner:  # spelt out, since a loop makes this function a third slower
        fields["owner"] = owner
    if camera:
        fields["camera"] = camera
    if lens:
        fields["lens"] = lens
    if borrowed:
        fields["borrowed"] = True
    if rating:
        fields["rating"] = rating
    if stamp:
        fields["stamp"] = stamp
    if size:
        fields["size"] = size
    if pixels:
        fields["pixels"] = pixels
    if fingerprint:
        fields["fingerprint"] = fingerprint
    if taken is not None:
        fields["taken"] = taken
    if north is not None:
        fields["latitude"], fields["longitude"] = north, east
    return fields


def from_row(row: Sequence[Any], codec: KeywordCodec) -> StoredPhoto:
    photo_id, stable_id, fields = row[0], row[1], fields_of(row)
    get = fields.get
    metadata = Metadata(
        codec.keywords(fields["keywords"]),
        get("title", ""),
        get("description", ""),
        get("owner", ""),
        get("taken"),
        (fields["latitude"], fields["longitude"]) if "latitude" in fields else None,
        tuple(get("people", ())),
        get("credit", ""),
        get("licence", ""),
        get("borrowed", False),
        get("rating", 0),
        get("camera", ""),
        get("lens", ""),
        tuple(get("guessed", ())),
        get("catalogue", ""),
    )
    return StoredPhoto(
        fields["file"],
        metadata,
        get("stamp", ""),
        get("size", 0),
        get("pixels"),
        tuple(get("listed", ())),
        tuple(get("rejected", ())),
        photo_id,
        Fingerprint(fields["fingerprint"]) if "fingerprint" in fields else None,
        tuple(get("overruled", ())),
        photo_id if stable_id is None else stable_id,
        tuple(get("dismissed", ())),
    )
