"""A library at one moment, in the shapes that ranking needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tagkin.database import among
from tagkin.records import Flags, Floats, Ints
from tagkin.store.columns import PRESENT, VOTING, read_carried
from tagkin.store.damage import decoding
from tagkin.store.index.postings import Part
from tagkin.store.index.view import IndexView
from tagkin.store.keywords import StoredKeyword, blob_matrix
from tagkin.store.nearest import Search
from tagkin.store.photos import file_name
from tagkin.store.reader import Arrays
from tagkin.store.store import Store
from tagkin.store.timeline import Timeline, read_timeline
from tagkin.store.vectors import gather, products, read_ahead, unit, unpack

# A handful of photos has no useful mean, so the usual centre counts as this many more.
_CENTRE_WEIGHT = 20
_FEW = 10_000  # photos that a search which is used once compares one by one


@dataclass(frozen=True)
class PhotoRows:
    """Some photos, column by column. Unknown times and places are NaN."""

    ids: Ints
    files: list[str]
    pixel_digest: list[bytes | None]
    owners: list[str]
    taken: np.ndarray
    places: np.ndarray  # latitude, longitude
    borrowed: Flags
    keywords: csr_array  # photos x keywords, 1 where the photo carries the keyword

    def take(self, positions: Ints) -> "PhotoRows":
        listed = positions.tolist()
        columns: Iterator[Any] = (
            [column[position] for position in listed]
            if isinstance(column, list)
            else column[positions]
            for column in vars(self).values()
        )
        return PhotoRows(*columns)


class Snapshot:
    """Opening one reads only counts. Keywords and photos are fetched as queries touch them."""

    def __init__(self, store: Store, usual_centre: Floats) -> None:
        self._store = store
        self.folder = store.folder
        with store.reading() as reader:
            self.generation: int = reader.meta("generation", 0)
            self.changes: int = reader.meta("changes", 0)
            self.photos: int = reader.meta("photos", 0)
            self.voters: int = reader.meta("voters", 0)
            self.keyword_counts = reader.keyword_counts()
            self._packed = reader.packed_vectors()
            total = np.asarray(reader.meta("voter_sum", 0.0)) + _CENTRE_WEIGHT * usual_centre
        self.centre: Floats = (total / (self.voters + _CENTRE_WEIGHT)).astype(np.float32)

    def centred(self, vectors: Floats) -> Floats:
        """Directions from the library's mean, where what all its photos share no longer counts."""
        return unit(vectors - self.centre)

    def vectors(self, ids: Ints) -> Floats:
        if not len(ids):
            return np.empty((0, len(self.centre)), np.float32)
        return unpack(gather(self._packed, ids))

    def cosines(self, ids: Ints, vector: Floats) -> Floats:
        """`vectors(ids) @ vector`, without holding them all."""
        if not len(ids):
            return np.empty(0, np.float32)
        blocks = np.array_split(ids, len(ids) // 2048 + 1)
        found: Floats = np.concatenate(
            [products(gather(self._packed, some), vector[None])[0] for some in blocks]
        )
        return found

    def nearest_voters(self, vector: Floats, k: int) -> tuple[Ints, Floats]:
        """The `k` keyworded photos most like this one, with their centred cosines."""
        return self._voter_search.nearest(self.centred(vector), k)

    def nearest_voters_of_all(self, vectors: Floats, k: int) -> list[Ints]:
        """The ids that `nearest_voters` gives for each of these. An exact search is far quicker."""
        read_ahead(self._packed, len(vectors) * k)
        return [ids for ids, _ in self._voter_search.nearest_all(self.centred(vectors), k)]

    def nearest_photos(self, vector: Floats, k: int) -> tuple[Ints, Floats]:
        """The `k` photos, keyworded or not, closest to a photo or a text, with plain cosines."""
        return self._photo_search.nearest(vector, k)

    def nearest_among(self, photos: Flags, vector: Floats, k: int) -> tuple[Ints, Floats]:
        """Like `nearest_photos`, for those that are flagged by id."""
        if np.count_nonzero(photos) == self.photos:
            return self.nearest_photos(vector, k)
        return self._index.search(photos, np.zeros_like(self.centre), _FEW).nearest(vector, k)

    def carriers(self, keywords: Ints) -> Flags:
        """By id, the photos that have any of these keywords, and not as a guess."""
        found = np.zeros(len(self._packed), bool)
        for part in self.keyword_parts if len(keywords) else ():
            positions = np.concatenate(part.carriers(keywords))
            found[part.ids_at(positions[~np.isin(positions, part.outdated)])] = True
        return found

    @cached_property
    def present(self) -> Flags:
        """By id, whether the library has that photo."""
        present: Flags = self._index.states >= PRESENT
        return present

    def rows(self, ids: Ints) -> PhotoRows:
        """These photos in this order, less any that have been removed since."""
        columns = "id, file, pixels, owner, taken, latitude, longitude, borrowed, keywords"
        query, wanted = f"SELECT {columns} FROM photos WHERE id IN", ids.tolist()
        with self._store.reading() as reader:
            found = {row[0]: row for row in among(reader.database, query, wanted)}
        rows = [found[photo_id] for photo_id in wanted if photo_id in found]
        with decoding("a photo's record"):
            numbers = np.array([row[4:8] for row in rows], np.float64).reshape(-1, 4)
            return PhotoRows(
                ids=np.array([row[0] for row in rows], np.int64),
                files=[file_name(row[1]) for row in rows],
                pixel_digest=[row[2] for row in rows],
                owners=[row[3] for row in rows],
                taken=numbers[:, 0],
                places=numbers[:, 1:3],
                borrowed=numbers[:, 3] > 0,
                keywords=blob_matrix([row[8] for row in rows], len(self.keyword_counts)),
            )

    def derived(self, name: str) -> Arrays | None:
        with self._store.reading() as reader:
            return reader.derived(name)

    def keywords_from(self, start: int) -> list[StoredKeyword]:
        with self._store.reading() as reader:
            return reader.keywords(start, len(self.keyword_counts))

    def keywords_by_id(self, ids: Ints) -> list[StoredKeyword]:
        with self._store.reading() as reader:
            return reader.keywords_by_id(ids)

    @cached_property
    def keywords(self) -> list[StoredKeyword]:
        return self.keywords_from(0)

    @cached_property
    def voter_ids(self) -> Ints:
        return np.flatnonzero(self._index.states == VOTING)

    @cached_property
    def timeline(self) -> Timeline:
        return read_timeline(self._store)

    @property
    def is_indexed(self) -> bool:
        return bool(self._index.mapped)

    @cached_property
    def keyword_parts(self) -> list[Part]:
        return self._index.parts(self.keyword_counts, self.voters)

    @cached_property
    def photo_keywords(self) -> csr_array:
        """Photo ids x keywords, which reads the whole library. Rows of removed photos are empty."""
        return read_carried(self._store, np.arange(len(self._packed)), len(self.keyword_counts))

    @cached_property
    def list_keywords(self) -> csr_array:
        """Lists x keywords for the keyword lists that came without photos."""
        with self._store.reading() as reader:
            rows = reader.database.execute("SELECT keywords FROM keyword_lists").fetchall()
        return blob_matrix([links for (links,) in rows], len(self.keyword_counts))

    @cached_property
    def _index(self) -> IndexView:
        return IndexView(self._store, self._packed)

    @cached_property
    def _voter_search(self) -> Search:
        return self._index.search(self._index.states == VOTING, self.centre)

    @cached_property
    def _photo_search(self) -> Search:
        return self._index.search(self.present, np.zeros_like(self.centre))
