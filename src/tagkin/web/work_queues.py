"""Bounded queues. Each kind of work has its own, so that a tick never waits behind uploads."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from starlette.exceptions import HTTPException

from tagkin.web import limits

T = TypeVar("T")
Around = Callable[[], AbstractContextManager[None]]


class WorkQueue:
    """Use it from the event loop only. Each `run` is inside the context that `around` gives."""

    def __init__(self, name: str, workers: int, around: Around = nullcontext) -> None:
        self._name, self._around = name, around
        self._threads = ThreadPoolExecutor(workers, f"tagkin-{name}")
        self._admitted = 0

    async def run(self, work: Callable[[], T]) -> T:
        with self.place(), self._around():
            return await self.start(work)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place in the queue, or refuse the request."""
        if self._admitted >= limits.WAITING:
            raise HTTPException(503, f"Too many {self._name} are waiting.", {"Retry-After": "1"})
        self._admitted += 1
        try:
            yield
        except asyncio.CancelledError:  # only a server that has waited long enough to stop does so
            raise HTTPException(503, "The server is stopping.") from None
        finally:
            self._admitted -= 1

    def start(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """For a caller that holds a place."""
        return asyncio.wrap_future(self._threads.submit(work))
