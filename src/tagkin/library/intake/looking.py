"""From records to vectors and metadata, doing no work that the library has done before."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from tagkin.encoders import Encoder
from tagkin.errors import PhotoError
from tagkin.library.batches import in_batches
from tagkin.library.intake.seeing import Eyes, LocalEyes, Seeable, Sight
from tagkin.metadata import read_metadata
from tagkin.records import Failure, Floats, Metadata, Record
from tagkin.store import Store

if TYPE_CHECKING:
    from PIL.Image import Image

_LOOKUP = 256  # records checked against the library at once, and the most that wait in line
_MOST_THREADS = 4096  # one waits for each task on a cluster; they start only as needed


@dataclass(slots=True)
class Look:
    """What looking at a record found. A field is None where the library's value still holds."""

    record: Record
    metadata: Metadata | None = None  # from the file and its sidecars
    vector: Floats | None = None
    pixels: bytes | None = None
    size: int = 0
    encoded: bool = False
    damage: str | None = None  # why the metadata could not be read


class Looker:
    def __init__(self, store: Store, encoder: Encoder) -> None:
        self._store = store
        self._encoder = encoder
        self._eyes = LocalEyes(encoder, self._recall)

    def look_at_all(
        self, records: Iterable[Record | Failure], ray: str | None = None
    ) -> Generator[Look | Failure]:
        """Look at records in order, here or on the Ray cluster with this address."""
        with ExitStack() as stack:
            pool, eyes = self._crew(stack, ray)
            line: deque[Future[list[Look | Failure]] | Look | Failure] = deque()
            running = 0
            for job in self._jobs(records, eyes.batch_size):
                if isinstance(job, list):
                    line.append(pool.submit(self._look_at_batch, job, eyes))
                    running += 1
                elif line:
                    line.append(job)
                else:
                    yield job
                while line and (
                    not isinstance(line[0], Future)
                    or running > eyes.read_ahead
                    or len(line) > _LOOKUP + running
                ):
                    running -= isinstance(line[0], Future)
                    yield from _results(line.popleft())
            while line:
                yield from _results(line.popleft())

    def look_at_picture(self, picture: bytes | Image) -> Look:
        """Look at a photo that has no file."""
        look = Look(Record("", ""), Metadata())
        (sight,) = self._eyes.see([picture])
        if isinstance(sight, PhotoError):
            raise sight
        return _filled_in(look, picture, sight)

    def checked(self, vector: ArrayLike) -> Floats:
        """A vector from outside, refused unless it could be this encoder's."""
        try:
            numbers = np.asarray(vector, np.float32)
        except (TypeError, ValueError):
            raise PhotoError("expected a path, bytes, a PIL image or a vector") from None
        if numbers.ndim > 1:
            raise PhotoError(f"expected one vector, but got an array of shape {numbers.shape}")
        if numbers.shape != (self._encoder.dimensions,):
            raise PhotoError(
                f"its vector has {numbers.size} numbers where {self._encoder.name} gives "
                f"{self._encoder.dimensions}; vectors of another model need a library of their "
                f"own, made with --encoder vectors:{numbers.size}"
            )
        # The first test is quicker, but the squares of sound numbers may overflow or vanish.
        if not (0 < np.vdot(numbers, numbers) < np.inf or 0 < np.abs(numbers).max() < np.inf):
            raise PhotoError("its vector is all zeros, or holds something that is not a number")
        return numbers

    def _crew(self, stack: ExitStack, ray: str | None) -> tuple[ThreadPoolExecutor, Eyes]:
        """Threads that read ahead, so that reading and decoding overlap with inference."""
        threads = self._encoder.streams + 1 if ray is None else _MOST_THREADS
        pool = ThreadPoolExecutor(threads, "tagkin-look")
        stack.callback(pool.shutdown, cancel_futures=True)
        if ray is None:
            return pool, self._eyes
        from tagkin.library.intake.cluster import cluster_eyes

        return pool, stack.enter_context(cluster_eyes(ray, self._encoder))

    def _jobs(
        self, records: Iterable[Record | Failure], batch_size: int
    ) -> Iterator[list[Look] | Look | Failure]:
        """Finished looks where nothing has to be read, and batches of unfinished ones."""
        for some in in_batches(records, _LOOKUP):
            files = [
                r.file for r in some if isinstance(r, Record) and (r.stamp or r.vector is None)
            ]
            with self._store.reading() as reader:
                stamps = reader.stamps(files)
            batch: list[Look] = []
            for record in some:
                look = record if isinstance(record, Failure) else self._glance(record, stamps)
                unread = isinstance(look, Look) and look.metadata is not None
                if batch and (not unread or len(batch) == batch_size):
                    yield batch
                    batch = []
                if isinstance(look, Look) and unread:
                    batch.append(look)
                else:
                    yield look
            if batch:
                yield batch

    def _glance(self, record: Record, stamps: dict[str, str]) -> Look | Failure:
        """Decide without opening the file. Blank metadata marks a look that has to read it."""
        try:
            vector = None if record.vector is None else self.checked(record.vector)
        except PhotoError as error:
            return Failure(record.name, str(error))
        stored = stamps.get(record.file)
        changed = record.stamp and record.stamp != stored
        if changed or (stored is None and vector is None):
            return Look(record, Metadata(), vector)
        return Look(record, None, vector)

    def _look_at_batch(self, batch: list[Look], eyes: Eyes) -> list[Look | Failure]:
        sources = [*map(_source, batch)]
        unseen = {
            at: source
            for at, (look, source) in enumerate(zip(batch, sources, strict=True))
            if look.vector is None and not isinstance(source, PhotoError)
        }
        sights = dict(zip(unseen, eyes.see([*unseen.values()]), strict=True)) if unseen else {}
        results: list[Look | Failure] = []
        for at, (look, source) in enumerate(zip(batch, sources, strict=True)):
            sight = sights.get(at)
            if isinstance(source, PhotoError):
                results.append(Failure(look.record.name, str(source)))
            elif isinstance(sight, PhotoError):
                results.append(Failure(look.record.name, str(sight)))
            else:
                results.append(_filled_in(look, source, sight))
        return results

    def _recall(self, pixels: bytes) -> Floats | None:
        with self._store.reading() as reader:
            same = reader.photos_with_pixels(pixels, limit=1)
            return reader.vector(same[0].id) if same else None


def _source(look: Look) -> Path | bytes | PhotoError:
    try:
        return look.record.fetch() if look.record.fetch else Path(look.record.file)
    except PhotoError as error:
        return error


def _filled_in(look: Look, source: Seeable, sight: Sight | None) -> Look:
    if sight:
        look.pixels, look.vector, look.encoded = sight.pixels, sight.vector, sight.encoded
    if isinstance(source, Path | bytes):
        try:
            look.metadata = read_metadata(source)
            look.size = len(source) if isinstance(source, bytes) else os.path.getsize(source)
        except (PhotoError, OSError) as error:
            look.metadata, look.damage = None, str(error)
    return look


def _results(entry: Future[list[Look | Failure]] | Look | Failure) -> list[Look | Failure]:
    return entry.result() if isinstance(entry, Future) else [entry]
