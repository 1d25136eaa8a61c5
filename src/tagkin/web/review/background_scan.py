"""Encoding a shoot in the background, starting from the photo on screen."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

import numpy as np

from tagkin.encoders import Encoder
from tagkin.errors import TagkinError

_ATTENTION = 15.0  # seconds after a request in which half the cores stay free for the next
_RETRY = 15.0  # seconds; the network may come back, or the model be copied into place


class Encoding:
    """`look` encodes the photos of some indexes."""

    def __init__(self, encoder: Encoder, photos: int, look: Callable[[list[int]], None]) -> None:
        self.error = ""  # why it is getting nowhere
        self._encoder = encoder
        self._look = look
        self._untaken = np.ones(photos, bool)
        self._on_screen = 0
        self._attended = time.monotonic()
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._work, args=(stream,), daemon=True, name="tagkin-shoot")
            for stream in range(encoder.streams if photos else 0)
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def attend(self, index: int) -> None:
        """The user is at this photo, so those after it come next."""
        self._on_screen, self._attended = index, time.monotonic()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(5)  # a first run may be downloading the model

    def _work(self, stream: int) -> None:
        gives_way = stream >= len(self._threads) / 2
        size = 1  # the first photo should not wait for a batch
        while self._untaken.any() and not self._stopping.is_set():
            if gives_way and time.monotonic() - self._attended < _ATTENTION:
                self._stopping.wait(0.2)
                continue
            taken = self._take(size)
            try:
                self._look(taken)
            except TagkinError as error:
                self.error = str(error)
                with self._lock:
                    self._untaken[taken] = True
                self._stopping.wait(_RETRY)
            except Exception:
                self.error = "The terminal has the details."
                raise
            else:
                self.error, size = "", self._encoder.batch_size

    def _take(self, size: int) -> list[int]:
        with self._lock:
            (untaken,) = np.nonzero(self._untaken)
            taken = np.roll(untaken, -int(np.searchsorted(untaken, self._on_screen)))[:size]
            self._untaken[taken] = False
        return [*map(int, taken)]
