"""Long work that goes on after its request, and whatever happens to the page."""

import threading
from collections.abc import Callable

from starlette.exceptions import HTTPException

from tagkin.errors import TagkinError
from tagkin.library import Progress, SaveReport
from tagkin.progress import OnProgress
from tagkin.web.api.review_schemas import JobState, Kind
from tagkin.web.api.schemas import LeftOut

Work = Callable[[OnProgress], SaveReport]


class Jobs:
    """A folder may be added during a save, but saves and undos take turns."""

    def __init__(self) -> None:
        self.latest: dict[bool, JobState] = {}  # by whether it is an add
        self._threads: list[threading.Thread] = []
        self._cancelling = False

    def start(self, kind: Kind, work: Work, folder: str = "") -> JobState:
        """Call it from the event loop. The report names files by their paths from `folder`."""
        if (last := self.latest.get(kind == "add")) and last.running:
            raise HTTPException(409, f"Wait until the last {last.kind} has finished.")
        self._cancelling &= kind != "add"
        self.latest[kind == "add"] = job = JobState(number=len(self._threads) + 1, kind=kind)
        thread = threading.Thread(None, self._run, f"tagkin-{kind}", (job, work, folder))
        self._threads.append(thread)
        thread.start()
        return job

    def cancel_add(self) -> None:
        self._cancelling = True

    def stop(self) -> None:
        """An add is cut short, since it can be run again. A save is finished."""
        self.cancel_add()
        for thread in self._threads:
            thread.join()

    def _run(self, job: JobState, work: Work, folder: str) -> None:
        def update(**fields: object) -> None:
            self.latest[job.kind == "add"] = job.model_validate(vars(job) | fields)

        def progress(step: Progress) -> None:
            # The library's refresh reports from the background too, even after the job.
            if threading.current_thread() is own:
                update(**vars(step))
                if self._cancelling and job.kind == "add":
                    raise _Cancelled

        own = threading.current_thread()
        try:
            report = work(progress)
        except _Cancelled:
            update(running=False, cancelled=True)
        except TagkinError as error:
            update(running=False, error=str(error))
        except BaseException:
            update(running=False, error="Something went wrong. The terminal has the details.")
            raise
        else:
            failures, notes = (LeftOut.all_of(f, folder) for f in (report.failures, report.notes))
            update(running=False, photos=report.photos, failures=failures, notes=notes)


class _Cancelled(KeyboardInterrupt):
    """Like Ctrl+C, after which an add keeps the photos that it has encoded."""
