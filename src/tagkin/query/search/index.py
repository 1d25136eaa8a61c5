"""What a search reads of one state of the library. Each part is read when it is first needed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from tagkin.gc_pause import gc_paused
from tagkin.privacy import PRIVATE_REASONS
from tagkin.query.search.text_column import BREAK, TextColumn
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.records import Flags, Ints
from tagkin.store import Store, columns
from tagkin.vocabulary import gazetteer

KeywordPath = tuple[str, ...]


class SearchIndex:
    """Flags and columns have a place for each photo id, whether or not a photo has it now."""

    def __init__(self, collection: Collection, store: Store) -> None:
        self.collection, self.store = collection, store
        self.cache: dict[Hashable, Any] = {}
        self.present = collection.snapshot.present
        self._ids = np.arange(len(self.present))
        self._keywords = len(collection.snapshot.keyword_counts)

    def flags(self, ids: Ints) -> Flags:
        found = np.zeros_like(self.present)
        found[ids[ids < len(found)]] = True
        return found

    @cached
    def numbers(self, column: str) -> np.ndarray:
        """NaN where a photo has none."""
        return columns.read_numbers(self.store, self._ids, column)

    @cached
    def texts(self, column: str) -> TextColumn:
        return TextColumn(columns.read_texts(self.store, self._ids, column))

    @cached_property
    def positions(self) -> gazetteer.Positions:
        return gazetteer.Positions(self.numbers("latitude"), self.numbers("longitude"))

    def keywords_with(self, *phrases: str) -> Ints:
        """The keywords that have one of these phrases in a level or a synonym."""
        return np.flatnonzero(self._keyword_texts.containing(phrases))

    def keywords_starting(self, typed: str) -> Ints:
        """Like `keywords_with`, for a phrase whose last word may be unfinished."""
        return np.flatnonzero(self._keyword_texts.containing([typed], whole=False))

    def keywords_where(self, phrase: str, test: Callable[[KeywordPath], bool]) -> Ints:
        """Those of `keywords_with` whose paths pass a test."""
        has_words = any(map(str.isalnum, phrase))
        ids = self.keywords_with(phrase) if has_words else np.arange(self._keywords)
        stored = self.collection.snapshot.keywords_by_id(ids)
        return np.array([entry.id for entry in stored if test(entry.keyword.path)], np.int64)

    def carriers(self, keywords: Ints) -> Flags:
        """The photos that have one of these keywords, and not as a guess."""
        return self.collection.snapshot.carriers(keywords)

    def guessers(self, keywords: Ints) -> Flags:
        """The photos that have one of these keywords as a guess."""
        return self.flags(self._guesses[:, keywords].indices)

    @cached_property
    def guess_counts(self) -> Ints:
        counts: Ints = np.diff(self._guesses.indptr)
        return counts

    @cached_property
    def keyworded(self) -> Flags:
        """Housekeeping tags, such as those that darktable gives every photo, do not count."""
        with self.store.reading() as reader:
            names = reader.keywords_withheld_as(PRIVATE_REASONS)
        return self.flags(self.collection.snapshot.voter_ids) | self.carriers(names)

    @cached_property
    def _guesses(self) -> csc_array:
        return columns.read_carried(self.store, self._ids, self._keywords, guesses=True).tocsc()

    @cached_property
    @gc_paused()
    def _keyword_texts(self) -> TextColumn:
        with self.store.reading() as reader:
            fields = reader.keyword_fields(0, self._keywords)
        return TextColumn([BREAK.join(path + synonyms) for path, _, _, synonyms in fields])


@cached
def search_index(collection: Collection, store: Store) -> SearchIndex:
    return SearchIndex(collection, store)
