"""Choosing between the CPU and a GPU. A GPU has to earn its place, once, in a trial."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagkin.encoders.base import DEVICE_VARIABLE
from tagkin.encoders.siglip.cache import CachedTower
from tagkin.encoders.siglip.sessions import Tower, gpu_providers, open_on_cpu, open_on_gpu
from tagkin.errors import TagkinError, missing_extra
from tagkin.records import Floats

_AGREEMENT = 0.95  # cosine; the CPU's short cuts stay well above it, and a faulty driver far below

_log = logging.getLogger(__name__)


def best_tower(
    tuned: CachedTower, plain: CachedTower, sample: Callable[[], NDArray[Any]], cores: int
) -> Tower:
    """The CPU runs the `tuned` tower. Its short cuts would slow a GPU, which runs the `plain`."""
    wish = os.getenv(DEVICE_VARIABLE, "").strip().lower() or "auto"
    if wish not in ("auto", "cpu", "gpu"):
        raise TagkinError(f"{DEVICE_VARIABLE} is {wish!r}, and can be auto, cpu or gpu.")
    trouble = ""
    for provider in [] if wish == "cpu" else gpu_providers():
        won, lost = (tuned.folder / f"{provider}.{verdict}" for verdict in ("won", "lost"))
        if wish == "auto" and lost.exists():
            continue
        cpu = None if won.exists() else tuned.load(open_on_cpu)
        try:
            gpu = plain.load(partial(open_on_gpu, provider))
            defeat = cpu and _defeat(gpu, cpu, sample(), cores if wish == "auto" else 0)
        except Exception as error:  # the runtime's errors have no closer base class
            defeat = str(error)
        if cpu and wish == "auto":
            with suppress(OSError):  # a cache that cannot be written costs a trial each time
                (lost if defeat else won).touch()
        if not defeat:
            return gpu
        with suppress(OSError):
            won.unlink()  # the next run holds a new trial
        trouble = f"The GPU is not used through {provider}: {defeat}"
        _log.warning(trouble)
        plain.clear()
    if wish == "gpu":
        need = f"{DEVICE_VARIABLE}=gpu needs a GPU with its driver, and the gpu extra"
        raise TagkinError(trouble) if trouble else missing_extra("gpu", need)
    return tuned.load(open_on_cpu)


def _defeat(gpu: Tower, cpu: Tower, sample: NDArray[Any], cores: int) -> str:
    """Why the GPU is worse than that many cores, if it is."""
    (theirs, their_time), (ours, our_time) = _timed(gpu, sample), _timed(cpu, sample)
    if not np.vdot(theirs, ours) >= _AGREEMENT * np.linalg.norm(theirs) * np.linalg.norm(ours):
        return "its results are wrong."
    return "it is slower than the CPU." if their_time * cores > our_time else ""


def _timed(tower: Tower, sample: NDArray[Any]) -> tuple[Floats, float]:
    tower(sample)  # the first call compiles shaders
    started = time.perf_counter()
    return tower(sample)[0], time.perf_counter() - started
