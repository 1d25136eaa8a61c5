"""The rows of a dump. Each kind of file holds the same ones, in this order:

a header; `words`, which lists the keywords in use; a row for each photo; a row for each keyword
list; and an end, which gives its own number.

On their way to the file, rows hold their `keywords` as the library does: as links. A keyword is on
many photos, so each kind of file converts it once, from a `KeywordTable`.
"""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from tagkin.records import Fingerprint, Floats, Keyword, Metadata, Origin
from tagkin.store import EncoderRecord, StoredPhoto
from tagkin.store.keywords import ORIGINS
from tagkin.store.photos import Fields

T = TypeVar("T")
Row = dict[str, Any]

MARK, VERSION = "tagkin_dump", 2
TEXTS = ("title", "description", "owner", "credit", "licence", "camera", "lens", "catalogue")
_FLAGS = ("person", "private", "synonyms")
ORIGIN_NAMES = [origin.name.lower() for origin in Origin]
_LISTABLE = {*Metadata.__slots__} - {"keywords"}


@dataclass(frozen=True)
class Header:
    encoder: EncoderRecord
    settings: dict[str, Any]
    drives: tuple[str, ...]
    photos: int  # when the dump began


@dataclass(frozen=True)
class KeywordsInUse:
    """They carry the order that settles ties, and the private names that hide other keywords."""

    keywords: tuple[Keyword, ...]


@dataclass(frozen=True)
class DumpedPhoto:
    photo: StoredPhoto
    vector: Floats | None  # None if it was lost


@dataclass(frozen=True)
class KeywordList:
    digest: bytes
    keywords: tuple[Keyword, ...]


class KeywordTable(list[Row]):
    """A library's keywords by id, as `words` has them. It grows if the library does."""

    def add(self, path: list[str], person: bool, private: bool, synonyms: list[str]) -> None:
        row: Row = {"path": tuple(path), "origin": ORIGIN_NAMES[Origin.FILE]}
        if person or private or synonyms:
            flags = bool(person), bool(private), synonyms
            row.update(compress(zip(_FLAGS, flags, strict=True), flags))
        self.append(row)

    def linked(self, link: int) -> Row:
        return self[link // ORIGINS] | {"origin": ORIGIN_NAMES[link % ORIGINS]}


def header_row(header: Header) -> Row:
    return {MARK: VERSION, **asdict(header)}


def keywords_row(keywords: list[Row]) -> Row:
    return {"words": keywords}


def list_row(digest: bytes, links: bytes) -> Row:
    return {"list": digest.hex(), "keywords": links}


def photo_row(fields: Fields, codes: np.ndarray | None) -> Row:
    """The `fields` become the row. `codes` is the vector as it is stored, in whole numbers."""
    for name in "pixels", "fingerprint":
        if name in fields:
            fields[name] = fields[name].hex()
    fields["vector"] = codes  # last, which `json_lines` relies on
    return fields


def read_header(row: Row) -> Header:
    """This and `read_row` raise ValueError for what no dump holds."""
    encoder: Row = _get(row, "encoder", {})
    name, identity = _get(encoder, "name", ""), _get(encoder, "identity", "")
    record = EncoderRecord(name, identity, _get(encoder, "dimensions", 0))
    if not (name and identity):
        raise ValueError("it names no encoder")
    return Header(record, _get(row, "settings", {}), _texts(row, "drives"), _get(row, "photos", 0))


def read_row(row: Row, dimensions: int) -> KeywordsInUse | DumpedPhoto | KeywordList:
    if "words" in row:
        return KeywordsInUse(_keywords(row, "words"))
    if "list" in row:
        return KeywordList(bytes.fromhex(_get(row, "list", "")), _keywords(row, "keywords"))
    return DumpedPhoto(_photo(row), _vector(row.get("vector"), dimensions))


def _photo(row: Row) -> StoredPhoto:
    latitude, longitude = _number(row, "latitude"), _number(row, "longitude")
    texts: Row = {name: _get(row, name, "") for name in TEXTS}
    metadata = Metadata(
        _keywords(row, "keywords"),
        taken=_number(row, "taken"),
        place=None if latitude is None or longitude is None else (latitude, longitude),
        people=_texts(row, "people"),
        borrowed=_get(row, "borrowed", False),
        rating=_get(row, "rating", 0),
        guessed=_texts(row, "guessed"),
        **texts,
    )
    file, stamp, size = _get(row, "file", ""), _get(row, "stamp", ""), _get(row, "size", 0)
    listed = _texts(row, "listed")
    if not file or "\0" in file:
        raise ValueError("no file is named")
    if not (stamp.isascii() and 0 <= size < 2**63 and _LISTABLE.issuperset(listed)):
        raise ValueError("its stamp, size or listed is not as a dump has it")
    pixel_digest = bytes.fromhex(_get(row, "pixels", "")) or None
    fingerprint = Fingerprint.fromhex(_get(row, "fingerprint", ""))
    if len(fingerprint.sketch) not in (0, 128) or not -1 <= metadata.rating <= 5:
        raise ValueError("its fingerprint or rating is not as a dump has it")
    return StoredPhoto(
        *(file, metadata, stamp, size, pixel_digest, listed, _texts(row, "rejected")),
        fingerprint=fingerprint or None,
        overruled=tuple(map(_claim, _texts(row, "overruled"))),
        dismissed=_texts(row, "dismissed"),
    )


def _claim(text: str) -> str:
    with suppress(ValueError, RecursionError):
        match json.loads(text):
            case ["keywords", list(path), _, _, list(synonyms)] if path:
                if all(isinstance(part, str) for part in path + synonyms):
                    return text
            case ["file" | "title" | "description", str()]:
                return text
    raise ValueError("its overruled is not as a dump has it")


def _vector(numbers: object, dimensions: int) -> Floats | None:
    if numbers is None:
        return None
    vector = np.asarray(numbers)
    if vector.shape != (dimensions,) or vector.dtype.kind != "i" or not vector.any():
        raise ValueError(f"its vector is not {dimensions} whole numbers")
    return vector.astype(np.float32)


def _keywords(row: Row, name: str) -> tuple[Keyword, ...]:
    return tuple(map(_keyword, _get(row, name, [])))


def _keyword(fields: Any) -> Keyword:
    try:
        path, synonyms = fields["path"], fields.get("synonyms") or []
        if type(path) is type(synonyms) is list:
            flags = fields.get("person") or False, fields.get("private") or False
            return _checked_keyword(tuple(path), fields["origin"], *flags, tuple(synonyms))
    except (TypeError, KeyError, AttributeError):
        pass
    raise ValueError("a keyword is not as a dump has it")


@lru_cache(maxsize=1 << 16)
def _checked_keyword(
    path: tuple[str, ...], origin: str, person: bool, private: bool, synonyms: tuple[str, ...]
) -> Keyword:
    if not path or {*map(type, (*path, *synonyms))} != {str} or {person, private} - {True, False}:
        raise TypeError
    return Keyword(path, Origin[origin.upper()], bool(person), bool(private), synonyms)


def _texts(row: Row, name: str) -> tuple[str, ...]:
    texts: list[Any] = _get(row, name, [])
    if not all(type(text) is str for text in texts):
        raise ValueError(f"its {name} holds something other than text")
    return tuple(texts)


def _number(row: Row, name: str) -> float | None:
    value = row.get(name)
    if value is not None and not (type(value) in (int, float) and abs(value) < 1e300):
        raise ValueError(f"its {name} is not a number")
    return None if value is None else float(value)


def _get(row: Row, name: str, default: T) -> T:
    """A field that has the type of its default."""
    value: T | None = row.get(name)
    if value is not None and type(value) is not type(default):
        raise ValueError(f"its {name} is of the wrong kind")
    return default if value is None else value
