"""Watching one folder for as long as the server runs."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Literal

from fastapi import APIRouter
from pydantic import Field
from starlette.exceptions import HTTPException

from tagkin.errors import TagkinError
from tagkin.library import Library
from tagkin.records import Failure
from tagkin.watch import Arrival, Watcher, last_watched, review_queue
from tagkin.web.api.library_routes import source_under
from tagkin.web.api.review_routes import typed_path
from tagkin.web.api.schemas import Location, ResponseBody, Shown
from tagkin.web.api.service import Service
from tagkin.web.names import shown_name

_REMEMBERED = 100  # arrivals
_SUGGESTED = 10


class WatchRequest(Location):
    precision: float | None = Field(default=None, ge=0.5, lt=1)
    """Write guesses that are right at least this often. Only the library's page can."""


class Arrived(ResponseBody):
    number: int
    """It counts up from 1."""
    id: int | None = None
    """The photo's number in the library."""
    name: Shown
    state: Literal["new", "changed", "renamed", "failed"]
    keywords: Sequence[Shown] = ()
    """The best suggestions that were not written."""
    guessed: Sequence[Shown] = ()
    queued: bool = False
    note: Shown = ""


class WatchState(ResponseBody):
    path: Shown | None
    """The folder as it was given, while one is watched."""
    precision: float | None
    summary: Shown
    """How the guesses are chosen, or why the watching has ended. Empty while it is starting."""
    arrivals: list[Arrived]
    """The latest, newest first."""
    queued: int
    """Photos of any folder that was ever watched, with neither keywords nor guesses."""
    query: Shown
    """On the library's page, the search that finds those."""
    last_path: Shown
    """On the library's page, the folder in which a new photo last arrived."""


class BackgroundWatch:
    """A `Watcher` on a thread of its own."""

    def __init__(self, library: Library) -> None:
        self.request: WatchRequest | None = None
        self.arrivals = deque[Arrived](maxlen=_REMEMBERED)
        self._library, self._error = library, ""
        self._running: tuple[Watcher, threading.Thread] | None = None

    @property
    def summary(self) -> str:
        running = self._running
        return running[0].threshold.summary if running and running[0].is_ready else self._error

    def start(self, request: WatchRequest, watcher: Watcher) -> None:
        self.stop()
        thread = threading.Thread(None, self._run, "tagkin-watch", (watcher,), daemon=True)
        self.request, self._running = request, (watcher, thread)
        thread.start()

    def stop(self) -> None:
        """The photos in hand are finished first, but a threshold being chosen is not waited for."""
        if running := self._running:
            running[0].stop()
            if running[0].is_ready:
                running[1].join()
        self.request, self._running, self._error = None, None, ""

    def _run(self, watcher: Watcher) -> None:
        error = "Something went wrong. The terminal has the details."
        try:
            for result in watcher:
                self.arrivals.appendleft(self._shown(result))
            error = ""
        except TagkinError as refusal:
            error = str(refusal)
        finally:
            if (running := self._running) and running[0] is watcher:
                self.request, self._running, self._error = None, None, error

    def _shown(self, result: Arrival | Failure) -> Arrived:
        number = self.arrivals[0].number + 1 if self.arrivals else 1
        stored = self._library.photo(result.file)
        metadata = stored.metadata if stored else None
        name = self._library.policy().masked(shown_name(result.file), metadata)
        if isinstance(result, Failure):
            return Arrived(number=number, name=name, state="failed", note=result.cause)
        others = [one.keyword for one in result.keywords if one.keyword not in result.guessed]
        shown = {"keywords": others[:_SUGGESTED], "id": stored and stored.id, "name": name}
        return Arrived.model_validate(vars(result) | shown | {"number": number})


def watch_routes(service: Service, watch: BackgroundWatch, is_owners: bool) -> APIRouter:
    router = APIRouter(prefix="/library/watch", tags=["Watching a folder"])
    library = service.library

    def state() -> WatchState:
        request, query = watch.request, review_queue(library)
        return WatchState(
            path=request.path if request else None,
            precision=request.precision if request else None,
            summary=watch.summary,
            arrivals=[*watch.arrivals.copy()],
            queued=library.search(query, n=1).total if query else 0,
            query=query * is_owners,
            last_path=last_watched(library) * is_owners,
        )

    def folder_of(request: WatchRequest) -> tuple[str, Callable[[str], bool] | None]:
        if not is_owners:
            if request.precision is not None:
                raise HTTPException(403, "This server changes no photo files. Use `tagkin watch`.")
            source = source_under(service.roots, request.path)
            return source.source.location, source.admits
        if not os.path.isabs(folder := typed_path(request)):
            raise TagkinError("Give the folder's whole path.")
        return folder, None

    @router.get("")
    async def watch_state() -> WatchState:
        """What is being watched, and what has arrived."""
        return await service.questions.run(state)

    @router.put("")
    async def start_watching(request: WatchRequest) -> WatchState:
        """Take in a folder's photos as they arrive, in place of the folder before.

        With `tagkin serve`, it must lie under a `--root`.
        """

        def start() -> WatchState:
            folder, only = folder_of(request)
            watch.start(request, Watcher(library, folder, precision=request.precision, only=only))
            return state()

        return await service.long_jobs.run(start)

    @router.delete("", status_code=204)
    async def stop_watching() -> None:
        """Answers once the photos in hand are finished."""
        await service.long_jobs.run(watch.stop)

    return router
