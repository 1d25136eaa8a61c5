"""A setting of the whole process that threads need for a while."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager


class ProcessSetting:
    """The first thread in enters `apply`, and the last one out leaves it."""

    def __init__(self, apply: Callable[[], AbstractContextManager[object]]) -> None:
        self._apply, self._applied = apply, ExitStack()
        self._lock, self._inside = threading.Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._inside:
                self._applied.enter_context(self._apply())
            self._inside += 1
        try:
            yield
        finally:
            with self._lock:
                self._inside -= 1
                if not self._inside:
                    self._applied.close()
