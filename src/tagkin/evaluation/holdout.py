"""Taking photos out of a library, together with everything that would give their words away."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from tempfile import TemporaryDirectory

import numpy as np

from tagkin.encoders.classic import CLASSIC_ENCODER
from tagkin.library import Library, Photo
from tagkin.records import Ints, Record

MOST_HELD = 0.2  # of the photos, at any one time
# Centred cosines. Crops, smaller copies and black-and-white versions lie above the first two.
NEAR_DUPLICATE = 0.8
CLASSIC_NEAR_DUPLICATE = 0.7
BURST = 0.6
BURST_SECONDS = 10
_DAY = 86_400


class Pool:
    """Some photos of a library, known here by their positions."""

    def __init__(self, library: Library, ids: Ints) -> None:
        self._library = library
        classic = library.encoder.name == CLASSIC_ENCODER
        self._near = CLASSIC_NEAR_DUPLICATE if classic else NEAR_DUPLICATE
        snapshot = library.workspace.collection().snapshot
        with library.store.reading() as reader:
            self.photos = [photo for _, photo in sorted(reader.photos_by_id(ids.tolist()).items())]
        self._ids = np.array([photo.id for photo in self.photos], np.int64)
        self._vectors = snapshot.vectors(self._ids)
        self._directions = snapshot.centred(self._vectors)
        taken = np.array([photo.metadata.taken for photo in self.photos], np.float64)
        self._taken = np.where(taken % _DAY == 0, np.nan, taken)  # a date alone shows no burst
        self._stems: dict[str, list[int]] = {}
        for position, photo in enumerate(self.photos):
            self._stems.setdefault(_stem(photo.file), []).append(position)

    def __len__(self) -> int:
        return len(self.photos)

    def photo(self, position: int) -> Photo:
        stored = self.photos[position]
        return Photo(self._vectors[position], stored.metadata, stored.file, stored.file)

    def tie(self, ids: list[int]) -> None:
        """Make these photos twins of the first, whatever they look like."""
        positions = np.searchsorted(self._ids, ids).tolist()
        self._stems[_stem(self.photos[positions[0]].file)] += positions

    def twins(self, position: int) -> set[int]:
        """The photo, its near-duplicates, its burst, and the other half of a RAW and JPEG pair."""
        similarity = self._directions @ self._directions[position]
        soon = np.abs(self._taken - self._taken[position]) <= BURST_SECONDS
        (alike,) = np.nonzero((similarity >= self._near) | (soon & (similarity >= BURST)))
        return {*alike.tolist(), *self._stems[_stem(self.photos[position].file)]}

    @contextmanager
    def library_of(self, positions: Iterable[int]) -> Iterator[Library]:
        """A scratch library. Its counts, spellings and fit come from these photos alone."""
        original = self._library
        records = (
            Record(photo.file, photo.file, listed=photo.metadata, vector=photo.vector)
            for photo in map(self.photo, positions)
        )
        with (
            TemporaryDirectory(prefix="tagkin-", ignore_cleanup_errors=True) as folder,
            Library(folder, encoder=original.encoder.name, progress=original.progress) as scratch,
        ):
            scratch.configure(**asdict(original.settings))
            scratch.add(records)
            yield scratch


@dataclass
class Held:
    """Photos that leave the pool together."""

    positions: set[int] = field(default_factory=set)
    asked: list[int] = field(default_factory=list)  # those of them that become queries


def hold_out(pool: Pool, candidates: Iterable[int], most: int | None) -> list[Held]:
    """Share queries out over as few turns as leave most of the pool in place at each.

    With `most`, that many are chosen, and only one of any set of twins, so that a burst does not
    count many times. Without it, every candidate is asked.
    """
    turns: list[Held] = []
    chosen = 0
    for position in candidates:
        turn = next((turn for turn in turns if position in turn.positions), None)
        if chosen == most:
            break
        if turn and most:
            continue
        if turn is None:
            if not turns or len(turns[-1].positions) >= MOST_HELD * len(pool):
                turns.append(Held())
            turn = turns[-1]
        turn.positions |= pool.twins(position)
        turn.asked.append(position)
        chosen += 1
    return turns


def _stem(file: str) -> str:
    """A name less its extension. The dot in a URL or in "1.5" starts none."""
    stem, extension = os.path.splitext(file)
    return stem if extension[1:].isalnum() and not extension[1:].isdigit() else file
