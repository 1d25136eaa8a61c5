"""From records to vectors and metadata, doing no work that the library has done before."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from tagkin.batches import in_batches
from tagkin.encoders import Encoder
from tagkin.errors import PhotoError
from tagkin.ingest.embed import Embedder, Embedding, LocalEmbedder
from tagkin.ingest.read import FileFacts, read_facts
from tagkin.ingest.workers import Workers, map_here
from tagkin.records import Appearance, Failure, Fingerprint, Floats, Metadata, Record
from tagkin.store import Store
from tagkin.textfiles import declared_encoding

if TYPE_CHECKING:
    from PIL.Image import Image

T = TypeVar("T")

_LOOKUP = 256  # records checked against the library at once, and the most that wait in the queue
_MOST_THREADS = 4096  # one waits for each task on a cluster; they start only as needed

# Which photos get regions: none, those that have to be encoded anyway, or all that have a file.
WithRegions = Literal["none", "new", "all"]


@dataclass(slots=True)
class ScanResult:
    """What scanning a record found. A field is None where the library's value still holds."""

    record: Record
    metadata: Metadata | None = None  # from the file and its sidecars
    vector: Floats | None = None
    pixel_digest: bytes | None = None
    size: int = 0
    regions: bytes | None = None
    appearance: Appearance | None = None
    encoded: bool = False
    damage: str | None = None  # why the metadata could not be read
    fingerprint: Fingerprint | None = None
    catching_up: bool = False  # an unchanged file, read for what format 1 did not store


class Scanner:
    def __init__(self, store: Store, encoder: Encoder, regions: WithRegions = "none") -> None:
        self._store = store
        self._encoder = encoder
        self._regions = regions != "none" and encoder.reads_words
        self._encodes_all = self._regions and regions == "all"  # the library stores no regions

    def scan_all(
        self, records: Iterable[Record | Failure], ray: str | None = None
    ) -> Generator[ScanResult | Failure]:
        """Scan records in order, here or on the Ray cluster with this address."""
        with ExitStack() as stack:
            # Threads read ahead, so that reading and decoding overlap with inference.
            threads = self._encoder.streams + 1
            workers = stack.enter_context(closing(Workers(threads)))
            pool = ThreadPoolExecutor(threads if ray is None else _MOST_THREADS, "tagkin-scan")
            stack.callback(pool.shutdown, cancel_futures=True)
            embedder = self._local(workers) if ray is None else self._on_cluster(stack, ray)
            queue: deque[Future[list[ScanResult | Failure]] | ScanResult | Failure] = deque()
            running = 0
            for job in self._jobs(records, embedder):
                if isinstance(job, list):
                    queue.append(pool.submit(_scan_batch, job, embedder, workers))
                    running += 1
                elif queue:
                    queue.append(job)
                else:
                    yield job
                while queue and (
                    not isinstance(queue[0], Future)
                    or running > embedder.read_ahead
                    or len(queue) > _LOOKUP + running
                ):
                    running -= isinstance(queue[0], Future)
                    yield from _results(queue.popleft())
            while queue:
                yield from _results(queue.popleft())

    def scan_picture(self, picture: bytes | Image) -> ScanResult:
        """Scan a photo that has no file."""
        (embedding,) = self._local().embed([picture])
        if isinstance(embedding, PhotoError):
            raise embedding
        facts = read_facts(picture) if isinstance(picture, bytes) else FileFacts(None, Metadata())
        return _finish(ScanResult(Record("", "")), embedding, facts)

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

    def _local(self, workers: Workers | None = None) -> Embedder:
        return LocalEmbedder(self._encoder, self._stored_vectors, self._regions, workers)

    def _on_cluster(self, stack: ExitStack, address: str) -> Embedder:
        from tagkin.ingest.cluster import cluster_embedder

        return stack.enter_context(cluster_embedder(address, self._encoder))

    def _jobs(
        self, records: Iterable[Record | Failure], embedder: Embedder
    ) -> Iterator[list[ScanResult] | ScanResult | Failure]:
        """Results where nothing has to be read, and batches of scans whose files have to be."""
        for some in in_batches(records, _LOOKUP):
            files = [
                r.file for r in some if isinstance(r, Record) and (r.stamp or r.vector is None)
            ]
            with self._store.reading() as reader:
                stamps = reader.stamps(files)
            begun = [self._begin(record, stamps) for record in some]
            left = sum(map(_is_unread, begun)) if len(some) < _LOOKUP else sys.maxsize
            for unread, run in groupby(begun, _is_unread):
                scans: Iterator[Any] = run
                while unread and (batch := [*islice(scans, self._size(embedder, left))]):
                    left -= len(batch)
                    yield batch
                yield from scans

    def _size(self, embedder: Embedder, left: int) -> int:
        """Batches shrink towards the end of a job, so that every core works until then."""
        most = embedder.batch_size
        return min(max(left // (2 * self._encoder.streams), most // 4, 1), most)

    def _begin(
        self, record: Record | Failure, stamps: dict[str, tuple[str, bool]]
    ) -> ScanResult | Failure:
        """Decide without opening the file. Blank metadata marks a scan that has to read it."""
        if isinstance(record, Failure):
            return record
        try:
            vector = None if record.vector is None else self.checked(record.vector)
        except PhotoError as error:
            return Failure(record.name, str(error))
        if self._encodes_all and record.stamp and vector is None:
            return ScanResult(record, Metadata())
        stored, identified = stamps.get(record.file) or (None, False)
        if (record.stamp and record.stamp != stored) or (stored is None and vector is None):
            return ScanResult(record, Metadata(), vector)
        if record.stamp and (not identified or declared_encoding()):  # its text may read otherwise
            return ScanResult(record, Metadata(), vector, catching_up=True)
        return ScanResult(record, None, vector)

    def _stored_vectors(self, pixel_digests: list[bytes]) -> dict[bytes, Floats]:
        if self._encodes_all:
            return {}
        with self._store.reading() as reader:
            return reader.vectors_with_digests(pixel_digests)


def _is_unread(scan: ScanResult | Failure) -> bool:
    return isinstance(scan, ScanResult) and scan.metadata is not None


def _needs_decoding(scan: ScanResult) -> bool:
    return scan.vector is None and not scan.catching_up


def _scan_batch(
    batch: list[ScanResult], embedder: Embedder, workers: Workers
) -> list[ScanResult | Failure]:
    """A photo that fails at one step is left out of the next."""
    failures: dict[int, Failure] = {}

    def passed(numbers: Iterable[int], results: Iterable[T | PhotoError]) -> dict[int, T]:
        found = {}
        for number, result in zip(numbers, results, strict=True):
            if isinstance(result, PhotoError):
                failures[number] = Failure(batch[number].record.name, str(result))
            else:
                found[number] = result
        return found

    sources = passed(range(len(batch)), map_here(_source, batch))
    due = {number: source for number, source in sources.items() if _needs_decoding(batch[number])}
    embeddings = passed(due, embedder.embed([*due.values()]) if due else ())
    sources = {number: source for number, source in sources.items() if number not in failures}
    for number, facts in passed(sources, workers.map(read_facts, [*sources.values()])).items():
        _finish(batch[number], embeddings.get(number), facts)
    return [failures.get(number, scan) for number, scan in enumerate(batch)]


def _source(scan: ScanResult) -> Path | bytes:
    return scan.record.fetch() if scan.record.fetch else Path(scan.record.file)


def _finish(scan: ScanResult, embedding: Embedding | None, facts: FileFacts) -> ScanResult:
    if embedding:
        scan.pixel_digest, scan.vector = embedding.pixel_digest, embedding.vector
        scan.encoded, scan.regions = embedding.encoded, embedding.regions
        scan.appearance = embedding.appearance
    if facts.fingerprint:
        scan.fingerprint = Fingerprint(facts.fingerprint + (embedding.sketch if embedding else b""))
    scan.metadata, scan.size, scan.damage = facts.metadata, facts.size, facts.damage
    return scan


def _results(
    entry: Future[list[ScanResult | Failure]] | ScanResult | Failure,
) -> list[ScanResult | Failure]:
    return entry.result() if isinstance(entry, Future) else [entry]
