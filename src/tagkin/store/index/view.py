"""The index at one moment, completed by what the database says of the photos that it lacks."""

from __future__ import annotations

from functools import cached_property
from math import inf

import numpy as np

from tagkin.records import Flags, Floats, Ints
from tagkin.store.columns import ABSENT, read_carried, read_states
from tagkin.store.index import building
from tagkin.store.index.codes import Codes
from tagkin.store.index.postings import Part, invert
from tagkin.store.index.search import ProbingSearch
from tagkin.store.index.segments import Contents, read_contents
from tagkin.store.nearest import ExactSearch, JoinedSearch, Search
from tagkin.store.store import Store
from tagkin.store.vectors import Packed

_FEW = 0.25  # of the library; so few photos are searched exactly, if they would be by themselves


class IndexView:
    """Covers the photos that have a vector in `packed`. A small library has no segments."""

    def __init__(self, store: Store, packed: Packed) -> None:
        self._store, self._packed = store, packed
        contents = self._contents()
        if contents.lost:
            building.Builder(store).repair()
            contents = self._contents()
        rows = len(packed)
        self.mapped = [part for part in contents.mapped if part.segment.start < rows]
        gaps = [*(segment.ids for segment in contents.lost), np.arange(contents.end, rows)]
        self._unindexed = np.concatenate(gaps)
        self._unindexed = self._unindexed[self._unindexed < rows]
        self._edited = contents.edited[contents.edited < rows]
        self._recent: Ints = np.union1d(self._unindexed, self._edited)

    @cached_property
    def states(self) -> np.ndarray:
        """ABSENT, PRESENT or VOTING for each id."""
        states = np.full(len(self._packed), ABSENT, np.uint8)
        for part in self.mapped:
            own = states[part.segment.start : part.segment.end]
            own[:] = part.words["states"][: len(own)]
        states[self._recent] = read_states(self._store, self._recent)
        return states

    def search(self, wanted: Flags, centre: Floats, few: float = inf) -> Search:
        """A search among the photos that are `wanted`, by id. It is exact for up to a `few`."""
        few = min(few, building.MOST_UNINDEXED, _FEW * len(wanted))
        if not self.mapped or np.count_nonzero(wanted) <= few:
            return ExactSearch(self._packed, np.flatnonzero(wanted), centre)
        tail = self._unindexed[wanted[self._unindexed]]
        wanted = wanted.copy()
        wanted[tail] = False
        probing = ProbingSearch(self._packed, self._codes, wanted, centre)
        if not len(tail):
            return probing
        return JoinedSearch(probing, ExactSearch(self._packed, tail, centre))

    def parts(self, keyword_counts: Ints, voters: int) -> list[Part]:
        """Every photo's keywords, in exactly one of the parts."""
        parts = []
        for part in self.mapped:
            ids = range(part.segment.start, part.segment.end)
            later = np.arange(len(self._packed), ids.stop)  # added since this view's moment
            edited = self._edited[(ids.start <= self._edited) & (self._edited < ids.stop)]
            parts.append(Part(part.words, ids, np.concatenate([edited, later]) - ids.start))
        recent = read_carried(self._store, self._recent, len(keyword_counts))
        return [
            *parts,
            Part(invert(recent, keyword_counts, voters), self._recent, self._recent[:0]),
        ]

    @cached_property
    def _codes(self) -> list[Codes]:
        return [Codes(part.codes) for part in self.mapped]

    def _contents(self) -> Contents:
        with self._store.reading() as reader:
            return read_contents(reader, self._store.folder)
