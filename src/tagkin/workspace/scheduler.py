"""Whether the refresh that follows a change runs in the caller's thread or in the background."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tagkin.errors import TagkinError
from tagkin.progress import OnProgress, Progress

Job = Callable[[OnProgress], None]

_GRACE = 5  # seconds that a closing block gives the job to finish, and again to break off

log = logging.getLogger("tagkin")


class Scheduler:
    """Runs a job at once or, inside `background`, on a thread where the latest request wins."""

    def __init__(self) -> None:
        self._deferring = self._running = self._stopping = False
        self._due: tuple[Job, OnProgress] | None = None
        self._state = threading.Condition()

    def run(self, job: Job, progress: OnProgress) -> None:
        if not self._deferring:
            job(progress)
            return
        with self._state:
            self._due = job, progress
            if not self._running:
                self._running = True
                threading.Thread(target=self._work, daemon=True, name="tagkin-refresh").start()

    @contextmanager
    def background(self) -> Iterator[None]:
        self._deferring, self._stopping = True, False
        try:
            yield
        finally:
            self._deferring = False
            self.wait(_GRACE)
            self._stopping = True
            self.wait(_GRACE)

    def wait(self, seconds: float | None = None) -> None:
        """Until no job is running or due, or for at most so long."""
        with self._state:
            self._state.wait_for(lambda: not self._running, seconds)

    def _work(self) -> None:
        while due := self._next():
            try:
                self._run(*due)
            except TagkinError as error:
                log.warning("The library's refresh waits for its next change. %s", error)
            except Exception:
                log.exception("The library's refresh failed.")

    def _next(self) -> tuple[Job, OnProgress] | None:
        with self._state:
            due, self._due = None if self._stopping else self._due, None
            self._running = due is not None
            self._state.notify_all()
            return due

    def _run(self, job: Job, progress: OnProgress) -> None:
        def report(step: Progress) -> None:
            if self._stopping:
                raise TagkinError("tagkin was stopped.")
            progress(step)

        job(report)
