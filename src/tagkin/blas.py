"""Keeping small matrix work on one thread.

BLAS threads spin while they wait for each other. Beside the encoder, or any other busy program,
that makes a suggestion several times slower, and on an idle machine they gain next to nothing.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so the first thread in sets it and the last one out lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_inside = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _inside
    with _lock:
        if not _inside:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _inside += 1
    try:
        yield
    finally:
        with _lock:
            _inside -= 1
            if not _inside:
                _limit.close()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
