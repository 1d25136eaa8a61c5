"""Reading photos in other processes, since one interpreter cannot keep a GPU fed.

A pool from `multiprocessing` would run the caller's own script again, and its workers outlive a
parent that is killed. These end with their pipe.
"""

from __future__ import annotations

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from logging.handlers import QueueHandler
from queue import LifoQueue, SimpleQueue
from typing import Any, TypeVar

from tagkin.encoders import GPU_BATCH
from tagkin.errors import PhotoError
from tagkin.photos.limits import SHARED_BYTES, OverBudget, set_budget

Given = TypeVar("Given")
Result = TypeVar("Result")

BATCHES_IN_THREADS = 16  # a shorter job is over before processes have started
_MOST_PROCESSES = 32  # more would only wait for the thread that stores
_PIPE_BYTES = 2**19  # each read of a pipe waits its turn at the interpreter
_READY = b"tagkin is ready\n"  # answers follow it; a site's own start-up code may print before it
_FAILED = "One of the processes that read photos has failed, which costs only time"

_log = logging.getLogger("tagkin")


def map_here(
    function: Callable[[Given], Result], items: Sequence[Given]
) -> list[Result | PhotoError]:
    """What `function` gives for each item, or the PhotoError that it raises."""
    results: list[Result | PhotoError] = []
    for item in items:
        try:
            results.append(function(item))
        except PhotoError as error:
            results.append(error)
    return results


class Workers:
    """Up to `count` processes, which start as they are needed. Threads may share them."""

    def __init__(self, count: int) -> None:
        self._count = min(count, _MOST_PROCESSES)
        self._idle: LifoQueue[subprocess.Popen[bytes] | None] = LifoQueue()
        for _ in range(self._count):
            self._idle.put(None)
        self._batches = 0
        self._said: set[str] = set()

    def map(
        self, function: Callable[[Given], Result], items: Sequence[Given]
    ) -> list[Result | PhotoError]:
        """Like `map_here`. A long run of batches as large as a GPU takes goes to the processes."""
        is_large = len(items) > GPU_BATCH // 2
        self._batches += is_large
        if not is_large or self._batches <= BATCHES_IN_THREADS:
            return map_here(function, items)
        try:
            answers, warnings = self._ask(function, items)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            cause = getattr(error, "strerror", None) or "it stopped"
            answers, warnings = [[]] * len(items), [f"{_FAILED}: {cause}."]
        for warning in warnings:
            if warning not in self._said:  # each process says it once
                self._said.add(warning)
                _log.warning(warning)
        return [
            (answer or map_here(function, [item]))[0]
            for item, answer in zip(items, answers, strict=True)
        ]

    def close(self) -> None:
        """End the processes, once each has answered."""
        for worker in filter(None, [self._idle.get() for _ in range(self._count)]):
            worker.kill()
            with suppress(OSError):  # a request that a dead one never read
                worker.communicate()

    def _ask(self, *request: object) -> tuple[list[Any], list[str]]:
        worker = self._idle.get()
        try:
            worker = worker or self._start()
            assert worker.stdin and worker.stdout
            pickle.dump(request, worker.stdin, pickle.HIGHEST_PROTOCOL)
            worker.stdin.flush()
            return pickle.load(worker.stdout), pickle.load(worker.stdout)
        finally:
            self._idle.put(worker)

    def _start(self) -> subprocess.Popen[bytes]:
        path = os.pathsep.join(map(str, sys.path))
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(SHARED_BYTES // self._count)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,
            pipesize=_PIPE_BYTES,
            env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C is for the parent alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert worker.stdout
        next((line for line in worker.stdout if line.endswith(_READY)), None)
        return worker


def _serve(budget: int) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a decoder prints stays out of the answers
    set_budget(budget)
    messages: SimpleQueue[logging.LogRecord] = SimpleQueue()
    _log.addHandler(QueueHandler(messages))
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), answers:
        answers.write(_READY)
        while True:
            answers.flush()
            function, items = pickle.load(sys.stdin.buffer)
            results = [_attempt(function, item) for item in items]
            warnings = [messages.get().getMessage() for _ in range(messages.qsize())]
            for part in results, warnings:
                pickle.dump(part, answers, pickle.HIGHEST_PROTOCOL)


def _attempt(function: Callable[[Any], object], item: object) -> list[object]:
    """Its result, or nothing to leave it to the parent.

    There, all threads take turns at the memory for large photos, and errors reach the caller.
    """
    try:
        return map_here(function, [item])
    except (OverBudget, Exception):
        return []


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
