"""Analysing a review's photos in the background, starting from the photo on screen."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

from tagkin.encoders import GPU_BATCH, Encoder
from tagkin.errors import TagkinError
from tagkin.review.photos import ReviewPhoto

RETRY_SECONDS = 15.0  # the network may come back, or the model be copied into place
_ACTIVE_SECONDS = 15.0  # after a request in which half the cores stay free for the next
_LONGEST_PAUSE_SECONDS = 0.15  # so that a program which never stops asking halts nothing
_POLL_SECONDS = 0.05
_SOON = 6  # photos


class BackgroundAnalysis:
    """Calls `analyse` with a few of the waiting `photos` at a time. More may join them."""

    def __init__(
        self,
        encoder: Encoder,
        photos: Sequence[ReviewPhoto],
        analyse: Callable[[list[ReviewPhoto]], None],
    ) -> None:
        self.error = ""  # why no photo can be analysed
        self._encoder, self._photos, self._analyse = encoder, photos, analyse
        self._taken: set[ReviewPhoto] = set()
        self._on_screen = 0
        self._answering = 0  # requests under way
        self._last_request = time.monotonic()
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        for stream in range(len(self._threads), self._encoder.streams):
            thread = threading.Thread(None, self._work, "tagkin-review", [stream], daemon=True)
            self._threads.append(thread)
            thread.start()

    def continue_from(self, index: int) -> None:
        """The user is at this photo, so those after it come next."""
        self._on_screen, self._last_request = index, time.monotonic()

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Around work that the user is waiting for. Meanwhile, the background pauses."""
        with self._lock:
            self._answering += 1
        try:
            yield
        finally:
            with self._lock:
                self._answering -= 1

    def wait_for_answers(self) -> None:
        """Call it between steps. Their Python would hold up answers however many cores are free."""
        deadline = time.monotonic() + _LONGEST_PAUSE_SECONDS
        while self._answering and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def needed_soon(self) -> list[ReviewPhoto]:
        """The first waiting photo among the few that the user comes to next, if there is one."""
        return [p for p in self._photos[self._on_screen : self._on_screen + _SOON] if p.waiting][:1]

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(5)  # a first run may be downloading the model

    def _work(self, stream: int) -> None:
        gives_way = stream >= self._encoder.streams / 2
        size = 1  # the first photo should not wait for a batch
        while not self._stopping.is_set():
            self.wait_for_answers()
            if gives_way and time.monotonic() - self._last_request < _ACTIVE_SECONDS:
                self._stopping.wait(0.2)
            elif taken := self._take(size):
                self._try(taken)
                # On the CPU, a batch would keep the photo on screen waiting.
                size = GPU_BATCH if self._encoder.batch_size == GPU_BATCH and not self.error else 1
            elif stream:
                return  # the first thread is enough for photos that turn up later
            else:
                self._stopping.wait(0.5)

    def _try(self, photos: list[ReviewPhoto]) -> None:
        try:
            self._analyse(photos)
            self.error = ""
        except TagkinError as error:
            self.error = str(error)
        except Exception:
            self.error = "The terminal has the details."
            raise
        with self._lock:
            self._taken.difference_update(photos)
        if self.error:
            self._stopping.wait(RETRY_SECONDS)

    def _take(self, size: int) -> list[ReviewPhoto]:
        with self._lock:
            onwards = chain(self._photos[self._on_screen :], self._photos[: self._on_screen])
            taken = [*islice((p for p in onwards if p.waiting and p not in self._taken), size)]
            self._taken.update(taken)
        return taken
