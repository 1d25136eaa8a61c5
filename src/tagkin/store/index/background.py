"""Indexing on a thread of its own, while the caller goes on importing or pooling words."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait

from tagkin.store.index import building
from tagkin.store.index.segments import read_segments
from tagkin.store.store import Store

_REPORT_SECONDS = 0.2


class Indexer:
    """Leaving its `with` block abandons unfinished work, which costs nothing but its time."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._builder = building.Builder(store, self._advance)
        self._thread = ThreadPoolExecutor(1, "tagkin-index")
        self._job: Future[None] | None = None
        self._done = 0
        self._abandoned = False

    def keep_up(self, to_come: float, *, slow: bool) -> None:
        """In a long import, start on a segment once one is full.

        Few large ones are searched fastest, and a quick import fills the largest within minutes.
        A `slow` one, whose library is in use meanwhile, gets segments that grow with the library.
        Once half of the last segment is there, its photos are coded as they come.
        """
        if self._job and not self._job.done():
            return
        self._wait(lambda done: None)
        with self._store.reading() as reader:
            indexed, rows = sum(map(len, read_segments(reader))), reader.meta("rows", 0)
        size = building.LARGEST_SEGMENT
        if slow:
            size = min(max(indexed // 2, building.FULL_SEGMENT), size)
        if (waiting := rows - indexed) >= size:
            self._job = self._thread.submit(_leaving_a_core, self._builder.add_full_segments, size)
        elif to_come <= waiting and building.FULL_SEGMENT <= waiting + to_come <= size and not slow:
            ahead = self._builder.code_ahead
            self._job = self._thread.submit(_leaving_a_core, ahead, indexed, int(to_come))

    def update(self, slack: int) -> None:
        if self._builder.is_due(slack):
            self._job = self._thread.submit(self._builder.update, slack)

    def finish(self, report: Callable[[int], None]) -> None:
        """Wait for the work under way. `report` is told how many photos have been indexed."""
        self._wait(report)
        if self._builder.is_ahead:  # the codes are in this builder's memory alone
            self.update(1)
            self._wait(report)

    def _wait(self, report: Callable[[int], None]) -> None:
        job, self._job = self._job, None
        if job:
            while wait([job], _REPORT_SECONDS).not_done:
                report(self._done)
            job.result()

    def __enter__(self) -> Indexer:
        return self

    def __exit__(self, *error: object) -> None:
        self._abandoned = True
        self._thread.shutdown()

    def _advance(self, photos: int) -> None:
        if self._abandoned:
            raise CancelledError
        self._done += photos


def _leaving_a_core(work: Callable[..., None], *arguments: int) -> None:
    import faiss

    threads = faiss.omp_get_max_threads()  # a setting of this thread alone
    faiss.omp_set_num_threads(max(threads - 1, 1))
    try:
        work(*arguments)
    finally:
        faiss.omp_set_num_threads(threads)
