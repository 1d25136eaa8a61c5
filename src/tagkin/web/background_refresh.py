"""The slow work that follows a change of the library, done after the request has its answer."""

import logging
import threading

from tagkin.errors import TagkinError
from tagkin.library import Library, Progress
from tagkin.progress import OnProgress

_GRACE = 5  # seconds that a stopping server gives it to finish, and again to break off

log = logging.getLogger("tagkin")


class BackgroundRefresh:
    """Takes over `Library.settle` while it is open as a context.

    A photo votes as soon as it is stored. Until this has run, its new words have no text score,
    and the blend keeps its last fit. What is broken off is picked up after the next change.
    """

    def __init__(self, library: Library) -> None:
        self._library = library
        self._refresh = library.refresh
        self._due: OnProgress | None = None  # the progress of the latest change that waits for it
        self._running = False
        self._stopping = False
        self._state = threading.Condition()

    def __enter__(self) -> None:
        self._library.refresh = self._ask  # type: ignore[method-assign]

    def __exit__(self, *error: object) -> None:
        self._library.refresh = self._refresh  # type: ignore[method-assign]
        self.wait(_GRACE)
        self._stopping = True
        self.wait(_GRACE)

    def wait(self, seconds: float | None = None) -> None:
        with self._state:
            self._state.wait_for(lambda: not self._running, seconds)

    def _ask(self, progress: OnProgress) -> None:
        with self._state:
            self._due = progress
            if not self._running:
                self._running = True
                threading.Thread(target=self._work, daemon=True, name="tagkin-settle").start()

    def _work(self) -> None:
        while progress := self._next():
            try:
                self._run(progress)
            except TagkinError as error:
                log.warning("The library's upkeep waits for its next change. %s", error)
            except Exception:
                log.exception("The library's upkeep failed.")

    def _next(self) -> OnProgress | None:
        with self._state:
            due, self._due = None if self._stopping else self._due, None
            self._running = due is not None
            self._state.notify_all()
            return due

    def _run(self, progress: OnProgress) -> None:
        def report(step: Progress) -> None:
            if self._stopping:
                raise TagkinError("tagkin was stopped.")
            progress(step)

        self._refresh(report)
