"""Which photos are the queries, and how they and their duplicates are held out of the library."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from itertools import islice
from tempfile import TemporaryDirectory

import numpy as np

from tagkin.encoders.classic import CLASSIC_ENCODER
from tagkin.errors import TagkinError
from tagkin.evaluation.truth import Query
from tagkin.library import Library, Locations, Photo, Progress
from tagkin.records import Failure, Ints, Record

MOST_HELD = 0.2  # of the photos, at any one time
# Centred cosines. Crops, smaller copies and black-and-white versions lie above the first two.
NEAR_DUPLICATE = 0.8
CLASSIC_NEAR_DUPLICATE = 0.7
_SAME_PICTURE = 0.95
BURST = 0.6
BURST_SECONDS = 10
_DAY = 86_400
SAMPLE = 500
FEWEST_PHOTOS = 10
FEWEST_TIMED = 25  # photos, for a split by time
_PAUSE, _FEWEST_PAUSES = 600, 4  # seconds
SPLITS = ("auto", "time", "random")
MOST_PHOTOS = 50_000  # in a scratch library

Queries = Locations | Sequence[Photo]


class Pool:
    """Some photos of a library, known here by their positions."""

    def __init__(self, library: Library, ids: Ints) -> None:
        self._library = library
        classic = library.encoder.name == CLASSIC_ENCODER
        self._near = CLASSIC_NEAR_DUPLICATE if classic else NEAR_DUPLICATE
        keyworded = library.keyworded()
        self.photos = keyworded.photos(ids)
        self._ids = np.array([photo.id for photo in self.photos], np.int64)
        self._vectors = keyworded.vectors(self._ids)
        self._directions = keyworded.centred(self._vectors)
        taken = np.array([photo.metadata.taken for photo in self.photos], np.float64)
        self._taken = np.where(taken % _DAY == 0, np.nan, taken)  # a date alone shows no burst
        self.times = taken
        self._stems: dict[str, list[int]] = {}
        for position, photo in enumerate(self.photos):
            self._stems.setdefault(_stem(photo.file), []).append(position)

    def __len__(self) -> int:
        return len(self.photos)

    def photo(self, position: int) -> Photo:
        stored = self.photos[position]
        return Photo(self._vectors[position], stored.metadata, stored.file, stored.file)

    def tie(self, ids: list[int]) -> None:
        """Make these photos count as duplicates of the first, whatever they look like."""
        positions = np.searchsorted(self._ids, ids).tolist()
        self._stems[_stem(self.photos[positions[0]].file)] += positions

    def duplicates(self, position: int) -> set[int]:
        """The photo, its near-duplicates, its burst, and the other half of a RAW and JPEG pair."""
        similarity = self._directions @ self._directions[position]
        soon = np.abs(self._taken - self._taken[position]) <= BURST_SECONDS
        (alike,) = np.nonzero((similarity >= self._near) | (soon & (similarity >= BURST)))
        return {*alike.tolist(), *self._stems[_stem(self.photos[position].file)]}

    def copies(self, position: int) -> set[int]:
        """Those of its duplicates that are no earlier frame, taken on another occasion."""
        earlier = self.times < self.times[position] - _PAUSE
        same = self._directions @ self._directions[position] >= _SAME_PICTURE
        return {other for other in self.duplicates(position) if same[other] or not earlier[other]}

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
class Fold:
    """Photos that leave the pool together."""

    positions: set[int] = field(default_factory=set)
    asked: list[int] = field(default_factory=list)  # those of them that become queries


def hold_out(pool: Pool, candidates: Iterable[int], most: int | None) -> list[Fold]:
    """Divide the queries into as few folds as leave most of the pool in place in each.

    With `most`, that many are chosen, and only one of any set of duplicates, so that a burst does
    not count many times. Without it, every candidate is asked.
    """
    folds: list[Fold] = []
    chosen = 0
    for position in candidates:
        fold = next((fold for fold in folds if position in fold.positions), None)
        if chosen == most:
            break
        if fold and most:
            continue
        if fold is None:
            if not folds or len(folds[-1].positions) >= MOST_HELD * len(pool):
                folds.append(Fold())
            fold = folds[-1]
        fold.positions |= pool.duplicates(position)
        fold.asked.append(position)
        chosen += 1
    return folds


def later_photos(pool: Pool, own: Sequence[int]) -> list[list[int]] | None:
    """The last three fifths of these photos by time, or None if time cannot order them.

    A fifth ends where the camera was put down for a while, so that no burst is cut in two.
    """
    timed = sorted((at for at in own if not np.isnan(pool.times[at])), key=pool.times.__getitem__)
    if len(timed) < max(FEWEST_TIMED, 0.8 * len(own)):
        return None
    (pauses,) = np.nonzero(np.diff(pool.times[timed]) > _PAUSE)
    if len(pauses) < _FEWEST_PAUSES:
        return None
    wanted = len(timed) * np.arange(2, 5) // 5
    cuts = np.unique(pauses[np.abs(pauses[:, None] + 1 - wanted).argmin(axis=0)] + 1)
    earlier, *later = np.split(timed, cuts)
    return [part.tolist() for part in later] if len(earlier) >= FEWEST_PHOTOS else None


def _stem(file: str) -> str:
    """A name less its extension. The dot in a URL or in "1.5" starts none."""
    stem, extension = os.path.splitext(file)
    return stem if extension[1:].isalnum() and not extension[1:].isdigit() else file


@dataclass
class Trial:
    """Queries, each with a library that has never seen it."""

    library: Library
    cases: list[tuple[Library, Query]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # how it was set up, for the reader
    failures: list[Failure] = field(default_factory=list)

    @property
    def queries(self) -> list[Query]:
        return [query for _, query in self.cases]


@contextmanager
def open_trial(
    library: Library,
    queries: Queries | None = None,
    *,
    sample: int | None = None,
    seed: int = 0,
    split: str = "auto",
) -> Iterator[Trial]:
    """Ask about `sample` photos held out of the library, or the first `sample` of `queries`.

    `split` is "time" to keyword later photos from earlier ones, "random", or "auto" for the first
    where the photos have times.

    The library itself is not changed. Scratch libraries last until the block ends.
    """
    if sample is not None and sample < 1:
        raise TagkinError(f"The sample must be at least 1 photo, not {sample}.")
    if split not in SPLITS:
        raise TagkinError(f"The split must be auto, time or random, not {split!r}.")
    if queries is not None and split != "auto":
        raise TagkinError("A split is for holding photos out of the library: name no queries.")
    with ExitStack() as scratch:
        planner = _Planner(Trial(library), scratch, np.random.default_rng(abs(seed)))
        if queries is None:
            planner.hold_out_own(sample or SAMPLE, split)
        else:
            planner.take(islice(_photos(library, queries), sample))
        if not planner.trial.cases:
            causes = [f" {failure.file}: {failure.cause}" for failure in planner.trial.failures]
            raise TagkinError(
                "Found no photo with keywords to check against." + "".join(causes[:1])
            )
        yield planner.trial


def _photos(library: Library, queries: Queries) -> Iterable[Photo | Failure]:
    if isinstance(queries, Sequence) and queries and isinstance(queries[0], Photo):
        return [photo for photo in queries if isinstance(photo, Photo)]
    return library.look_all(queries)  # type: ignore[arg-type]


class _Planner:
    """Fills a trial, with a scratch library for each fold of queries that the library holds."""

    def __init__(self, trial: Trial, scratch: ExitStack, random: np.random.Generator) -> None:
        self.trial = trial
        self._scratch = scratch
        self._random = random
        self._library = trial.library
        self._keyworded = trial.library.keyworded()

    def hold_out_own(self, sample: int, split: str) -> None:
        if len(self._keyworded) < FEWEST_PHOTOS:
            raise TagkinError(
                f"Holding photos out needs at least {FEWEST_PHOTOS} with keywords, and the library "
                f"in {self._library.path} has {len(self._keyworded)}. Add more, or name queries."
            )
        pool = self._pool(np.empty(0, np.int64))
        order = self._random.permutation(len(pool)).tolist()
        own = [position for position in order if not pool.photos[position].metadata.borrowed]
        if split != "random" and (parts := later_photos(pool, own or order)):
            self._hold_later(pool, parts, own or order, sample)
            return
        if split == "time":
            raise TagkinError(
                f"A split by time needs capture times on {FEWEST_TIMED} of your keyworded photos "
                "and on four in five of them, from several occasions."
            )
        asked: dict[int, list[Query]] = {}

        def answerable() -> Iterator[int]:
            for position in own or order:
                if (query := Query.of(pool.photo(position), self._keyworded)).keywords:
                    asked[position] = [query]
                    yield position

        folds = self._hold(pool, answerable(), asked, sample)
        self.trial.notes.append(
            f"{len(self.trial.cases):,} of the library's {len(self._keyworded):,} keyworded "
            f"photos were held out{f' in {folds} turns' * (folds > 1)}, with their near-duplicates."
            " They were drawn at random, so a new shoot will do worse."
        )

    def _hold_later(self, pool: Pool, parts: list[list[int]], own: list[int], sample: int) -> None:
        """Each part is keyworded from the user's earlier photos, and from all borrowed ones."""
        later = {position for part in parts for position in part}
        queries = ((at, Query.of(pool.photo(at), self._keyworded)) for at in own if at in later)
        asked = dict(islice(((at, query) for at, query in queries if query.keywords), sample))
        for part in parts:
            if chosen := [position for position in part if position in asked]:
                # A copy of a query may have no time, or that of its export.
                hidden = later.union(*map(pool.copies, chosen))
                rest = (position for position in range(len(pool)) if position not in hidden)
                library = self._scratch.enter_context(pool.library_of(rest))
                self.trial.cases += [(library, asked[position]) for position in chosen]
            later.difference_update(part)
        self.trial.notes.append(
            f"{len(asked):,} of the library's {len(self._keyworded):,} keyworded photos were held "
            f"out by time: the later ones were keyworded from the earlier, in {len(parts)} "
            f"turn{'s' * (len(parts) > 1)}."
        )

    def take(self, photos: Iterable[Photo | Failure]) -> None:
        known: dict[int, list[Query]] = {}
        copies: list[list[int]] = []
        bare = 0
        for done, photo in enumerate(photos, 1):
            self._library.progress(Progress("photos", done, None))
            if isinstance(photo, Failure):
                self.trial.failures.append(photo)
            elif not (query := Query.of(photo, self._keyworded)).keywords:
                bare += 1
            elif ids := self._keyworded.copies_of(photo):
                known.setdefault(ids[0], []).append(query)
                copies.append(ids)
            else:
                self.trial.cases.append((self._library, query))
        if bare:
            self.trial.notes.append(f"Queries left out for having no keywords: {bare:,}.")
        if known:
            pool = self._pool(np.concatenate(copies))
            for ids in copies:
                pool.tie(ids)
            asked = {at: known[one.id] for at, one in enumerate(pool.photos) if one.id in known}
            self._hold(pool, self._random.permutation([*asked]).tolist(), asked, None)
            self.trial.notes.append(
                "Queries that are in the library too, and were held out of it with their "
                f"near-duplicates: {sum(map(len, known.values())):,}."
            )

    def _pool(self, including: Ints) -> Pool:
        ids = self._keyworded.ids
        if len(ids) > MOST_PHOTOS:
            self.trial.notes.append(
                f"Held-out photos were keyworded from a random {MOST_PHOTOS:,} of the library's "
                f"{len(ids):,}, so the whole library should do somewhat better."
            )
            ids = self._random.choice(ids, MOST_PHOTOS, replace=False)
        return Pool(self._library, np.union1d(ids, including))

    def _hold(
        self, pool: Pool, candidates: Iterable[int], asked: dict[int, list[Query]], most: int | None
    ) -> int:
        folds = hold_out(pool, candidates, most)
        for fold in folds:
            rest = (position for position in range(len(pool)) if position not in fold.positions)
            library = self._scratch.enter_context(pool.library_of(rest))
            self.trial.cases += [(library, query) for at in fold.asked for query in asked[at]]
        return len(folds)
