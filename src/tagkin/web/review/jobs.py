"""Long work that goes on after its request, and whatever happens to the page."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from starlette.exceptions import HTTPException

from tagkin.errors import TagkinError
from tagkin.library import Progress
from tagkin.progress import OnProgress
from tagkin.records import Failure

Kind = Literal["add", "save", "undo"]


@dataclass(frozen=True)
class Outcome:
    photos: int = 0
    failures: list[Failure] = field(default_factory=list)
    notes: list[Failure] = field(default_factory=list)  # done, with something to know
    error: str = ""  # why it stopped


@dataclass
class Job:
    number: int
    kind: Kind
    progress: Progress | None = None
    outcome: Outcome | None = None


class Jobs:
    """A folder may be added during a save, but saves and undos take turns."""

    def __init__(self) -> None:
        self._latest: dict[bool, tuple[Job, threading.Thread]] = {}
        self._started = 0
        self._stopping = False

    @property
    def latest(self) -> list[Job]:
        return [job for job, _ in [*self._latest.values()]]

    def start(self, kind: Kind, work: Callable[[OnProgress], Outcome]) -> Job:
        """Call it from the event loop."""
        adding = kind == "add"
        if adding in self._latest and not (running := self._latest[adding][0]).outcome:
            raise HTTPException(409, f"Wait until the last {running.kind} has finished.")
        self._started += 1
        job = Job(self._started, kind)
        thread = threading.Thread(target=self._run, args=(job, work), name=f"tagkin-{kind}")
        self._latest[adding] = job, thread
        thread.start()
        return job

    def stop(self) -> None:
        """An add is cut short, since it can be run again. A save is finished."""
        self._stopping = True
        for _, thread in self._latest.values():
            thread.join()

    def _run(self, job: Job, work: Callable[[OnProgress], Outcome]) -> None:
        def report(progress: Progress) -> None:
            job.progress = progress
            if self._stopping and job.kind == "add":
                raise TagkinError("tagkin was stopped.")

        outcome = Outcome(error="Something went wrong. The terminal has the details.")
        try:
            outcome = work(report)
        except TagkinError as error:
            outcome = Outcome(error=str(error))
        finally:
            job.outcome = outcome
