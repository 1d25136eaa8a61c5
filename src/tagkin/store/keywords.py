"""Each distinct keyword is stored once, in the table `terms`. Photos link to it by its id."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from tagkin.database import among
from tagkin.privacy import why_withheld
from tagkin.records import Ints, Keyword, Origin

LINK = np.dtype("<u4")
ORIGINS = 4  # a link is keyword id * ORIGINS + origin
_GUESS = int(Origin.GUESS)
_origin_of = attrgetter("origin")


class StoredKeyword(NamedTuple):
    id: int
    keyword: Keyword
    photos: int  # that carry it, guesses aside
    borrowed: int  # of those photos, how many come from public collections
    withheld: str | None  # why it is not suggested
    spelling: str  # the library's best spelling of the same word


def read_keywords(
    database: sqlite3.Connection, condition: str, values: Sequence[int | str] = ()
) -> list[StoredKeyword]:
    columns = "id, keyword, photos, borrowed, withheld, spelling"
    rows = database.execute(
        f"SELECT {columns} FROM terms WHERE {condition} ORDER BY id", values
    ).fetchall()
    keywords = map(_keyword, json.loads(f"[{','.join(row[1] for row in rows)}]"))
    return [
        StoredKeyword(keyword_id, keyword, photos, borrowed, withheld, spelling or keyword.text)
        for (keyword_id, _, photos, borrowed, withheld, spelling), keyword in zip(
            rows, keywords, strict=True
        )
    ]


def _stored(key: object, keyword: Keyword) -> str:
    if isinstance(key, str):  # the same text, several times as fast
        return f"[[{json.dumps(key)}], false, false, []]"
    return json.dumps((keyword.path, keyword.person, keyword.private, keyword.synonyms))


def _keyword(fields: list[list[str]], origin: Origin = Origin.FILE) -> Keyword:
    path, person, private, synonyms = fields
    return Keyword(tuple(path), origin, bool(person), bool(private), tuple(synonyms))


class KeywordCodec:
    """Turns a photo's keywords into links and back, with a cache of both."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._first_links: dict[object, int] = {}
        self._by_object: dict[int, int] = {}  # links by the `id` of a Keyword
        self._objects: list[Keyword] = []  # kept, so that no other object gets their `id`
        self._keywords: dict[int, Keyword] = {}
        self._withheld: set[int] = set()

    def links(self, keywords: Sequence[Keyword]) -> np.ndarray:
        """Link to these keywords, storing the new ones. Needs a write transaction."""
        # A source hands out one object for each spelling, which is then not even looked at.
        links = np.fromiter(map(self._by_object.get, map(id, keywords), repeat(-1)), np.int64)
        if len(unknown := np.flatnonzero(links < 0)):
            if len(self._objects) > 2 * len(self._first_links):
                self._by_object, self._objects = {}, []
            some = [keywords[at] for at in unknown.tolist()]
            links[unknown] = found = self._by_value(some)
            self._by_object.update(zip(map(id, some), found.tolist(), strict=True))
            self._objects += some
        return links.astype(LINK)

    def _by_value(self, keywords: Sequence[Keyword]) -> np.ndarray:
        keys = [
            (word.path, word.person, word.private, word.synonyms)
            if word.person or word.private or word.synonyms or len(word.path) != 1
            else word.path[0]
            for word in keywords
        ]
        firsts = np.fromiter(map(self._first_links.get, keys, repeat(-1)), np.int64, len(keys))
        if uncached := np.flatnonzero(firsts < 0).tolist():
            self._intern({keys[at]: keywords[at] for at in uncached})
            firsts[uncached] = [self._first_links[keys[at]] for at in uncached]
        return firsts.astype(LINK) + np.frombuffer(bytes(map(_origin_of, keywords)), np.uint8)

    def keywords(self, links: bytes) -> tuple[Keyword, ...]:
        known, numbers = self._keywords.get, np.frombuffer(links, LINK).tolist()
        return tuple([known(link) or self._look_up(link) for link in numbers])

    def votes(self, links: Iterable[int]) -> bool:
        """Whether a photo with these links has a word to suggest."""
        for link in links:
            if link % ORIGINS != _GUESS and link // ORIGINS not in self._withheld:
                return True
        return False

    def _intern(self, keywords: dict[object, Keyword]) -> None:
        stored = [_stored(key, keyword) for key, keyword in keywords.items()]
        (count,) = self._database.execute("SELECT coalesce(max(id) + 1, 0) FROM terms").fetchone()
        maybe_stored = stored if len(self._first_links) < count else []  # in a first import, none
        query = "SELECT keyword, id, withheld FROM terms WHERE keyword IN"
        found = {row[0]: row[1:] for row in among(self._database, query, maybe_stored)}
        new: list[tuple[int, str, str, int]] = []
        for (key, keyword), text in zip(keywords.items(), stored, strict=True):
            keyword_id, withheld = found.get(text) or (count + len(new), why_withheld(keyword))
            if text not in found:
                new.append((keyword_id, withheld or "", text, crc32(text.encode())))
            if withheld:
                self._withheld.add(keyword_id)
            self._first_links[key] = keyword_id * ORIGINS
        self._database.executemany(
            "INSERT INTO terms (id, withheld, keyword, checksum) VALUES (?, nullif(?, ''), ?, ?)",
            new,
        )

    def _look_up(self, link: int) -> Keyword:
        keyword_id, origin = divmod(link, ORIGINS)
        (stored,) = self._database.execute(
            "SELECT keyword FROM terms WHERE id = ?", (keyword_id,)
        ).fetchone()
        keyword = self._keywords[link] = _keyword(json.loads(stored), Origin(origin))
        return keyword


def integers(joined: str | None) -> Ints:
    """The numbers in what SQLite's `group_concat` gave."""
    return np.fromstring(joined, np.int64, sep=",") if joined else np.empty(0, np.int64)


def link_matrix(
    links: np.ndarray, sizes: Ints, keywords: int, *, guesses: bool = False
) -> csr_array:
    """Photos x the first `keywords` keywords, from all their links and how many each photo has.

    It holds 1 where the photo carries the keyword: as a guess if `guesses`, and otherwise not.
    """
    starts = np.concatenate([[0], np.cumsum(sizes)])
    counted = ((links % ORIGINS == _GUESS) == guesses) & (links < keywords * ORIGINS)
    if not counted.all():
        starts -= np.searchsorted(np.flatnonzero(~counted), starts)
        links = links[counted]
    kind = np.int32 if len(links) < 2**31 else np.int64
    parts = np.ones(len(links), np.float32), (links // ORIGINS).astype(kind), starts.astype(kind)
    return _once_each(csr_array(parts, (len(sizes), keywords)))


def blob_matrix(blobs: Sequence[bytes], keywords: int) -> csr_array:
    """Like `link_matrix`, from each photo's links as they are stored."""
    sizes = np.fromiter(map(len, blobs), np.int64, len(blobs)) // LINK.itemsize
    return link_matrix(np.frombuffer(b"".join(blobs), LINK), sizes, keywords)


def pooled(
    photos: Ints, keywords: Ints, word_of_keyword: Ints, shape: tuple[int, int]
) -> csr_array:
    """Photos x words from pairs of a photo and a keyword. A keyword's word may be -1 for none."""
    known = keywords < len(word_of_keyword)  # a writer may have made more since
    photos, words = photos[known], word_of_keyword[keywords[known]]
    photos, words = photos[words >= 0], words[words >= 0]
    return _once_each(csr_array((np.ones(len(words), np.float32), (photos, words)), shape))


def _once_each(matrix: csr_array) -> csr_array:
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix
