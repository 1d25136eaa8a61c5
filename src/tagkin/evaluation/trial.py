"""Which photos are asked about, and of which library."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from tagkin.errors import TagkinError
from tagkin.evaluation.holdout import Pool, hold_out
from tagkin.evaluation.queries import Query
from tagkin.ingest.photo import same_photos
from tagkin.ingest.streams import Locations
from tagkin.library import Library, Photo, Progress
from tagkin.records import Failure, Ints

SAMPLE = 500
FEWEST_PHOTOS = 10
MOST_PHOTOS = 50_000  # in a scratch library
_SAME_PHOTO = 0.999  # centred cosine

Queries = Locations | Sequence[Photo]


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
    library: Library, queries: Queries | None = None, *, sample: int | None = None, seed: int = 0
) -> Iterator[Trial]:
    """Ask about `sample` photos held out of the library, or the first `sample` of `queries`.

    The library itself is not changed. Scratch libraries last until the block ends.
    """
    if sample is not None and sample < 1:
        raise TagkinError(f"The sample must be at least 1 photo, not {sample}.")
    with ExitStack() as scratch:
        planner = _Planner(Trial(library), scratch, np.random.default_rng(abs(seed)))
        if queries is None:
            planner.hold_out_own(sample or SAMPLE)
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
    def __init__(self, trial: Trial, scratch: ExitStack, random: np.random.Generator) -> None:
        self.trial = trial
        self._scratch = scratch
        self._random = random
        self._library = trial.library
        collection = trial.library.workspace.collection()
        self._snapshot, self._lexicon = collection.snapshot, collection.lexicon

    def hold_out_own(self, sample: int) -> None:
        if self._snapshot.voters < FEWEST_PHOTOS:
            raise TagkinError(
                f"Holding photos out needs at least {FEWEST_PHOTOS} with keywords, and the library "
                f"in {self._library.path} has {self._snapshot.voters}. Add more, or name queries."
            )
        pool = self._pool(np.empty(0, np.int64))
        order = self._random.permutation(len(pool)).tolist()
        own = [position for position in order if not pool.photos[position].metadata.borrowed]
        asked: dict[int, list[Query]] = {}

        def answerable() -> Iterator[int]:
            for position in own or order:
                if (query := Query.of(pool.photo(position), self._lexicon)).keywords:
                    asked[position] = [query]
                    yield position

        turns = self._hold(pool, answerable(), asked, sample)
        self.trial.notes.append(
            f"{len(self.trial.cases):,} of the library's {self._snapshot.voters:,} keyworded "
            f"photos were held out{f' in {turns} turns' * (turns > 1)}, with their near-duplicates."
        )

    def take(self, photos: Iterable[Photo | Failure]) -> None:
        known: dict[int, list[Query]] = {}
        copies: list[list[int]] = []
        bare = 0
        for done, photo in enumerate(photos, 1):
            self._library.progress(Progress("photos", done, None))
            if isinstance(photo, Failure):
                self.trial.failures.append(photo)
            elif not (query := Query.of(photo, self._lexicon)).keywords:
                bare += 1
            elif ids := self._entries(photo):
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

    def _entries(self, photo: Photo) -> list[int]:
        """The library's entries for this very photo, under any name."""
        ids, similarity = self._snapshot.nearest_voters(photo.vector, 1)
        with self._library.store.reading() as reader:
            same = same_photos(reader, self._snapshot, photo)
        voting = [other.id for other in same if other.metadata.keywords]
        return [*voting, *ids[similarity >= _SAME_PHOTO].tolist()]

    def _pool(self, including: Ints) -> Pool:
        ids = self._snapshot.voter_ids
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
        turns = hold_out(pool, candidates, most)
        for turn in turns:
            rest = (position for position in range(len(pool)) if position not in turn.positions)
            library = self._scratch.enter_context(pool.library_of(rest))
            self.trial.cases += [(library, query) for at in turn.asked for query in asked[at]]
        return len(turns)
