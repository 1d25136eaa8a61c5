"""Analysing a review's photos in the background, starting from the photo on screen."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

import numpy as np

from tagkin.encoders import Encoder
from tagkin.errors import TagkinError

_ACTIVE_SECONDS = 15.0  # after a request in which half the cores stay free for the next
RETRY_SECONDS = 15.0  # the network may come back, or the model be copied into place


class BackgroundAnalysis:
    """Calls `analyse` with the indexes of a few photos at a time, until all have had their turn."""

    def __init__(self, encoder: Encoder, photos: int, analyse: Callable[[list[int]], None]) -> None:
        self.error = ""  # why no photo can be analysed
        self._encoder = encoder
        self._analyse = analyse
        self._waiting = np.ones(photos, bool)
        self._on_screen = 0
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

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(5)  # a first run may be downloading the model

    def _work(self, stream: int) -> None:
        gives_way = stream >= self._encoder.streams / 2
        size = 1  # the first photo should not wait for a batch
        while self._waiting.any() and not self._stopping.is_set():
            if gives_way and time.monotonic() - self._last_request < _ACTIVE_SECONDS:
                self._stopping.wait(0.2)
                continue
            taken = self._take(size)
            try:
                self._analyse(taken)
            except TagkinError as error:
                self.error = str(error)
                with self._lock:
                    self._waiting[taken] = True
                self._stopping.wait(RETRY_SECONDS)
            except Exception:
                self.error = "The terminal has the details."
                raise
            else:
                self.error, size = "", self._encoder.batch_size

    def _take(self, size: int) -> list[int]:
        with self._lock:
            (waiting,) = np.nonzero(self._waiting)
            taken = np.roll(waiting, -int(np.searchsorted(waiting, self._on_screen)))[:size]
            self._waiting[taken] = False
        return [*map(int, taken)]
