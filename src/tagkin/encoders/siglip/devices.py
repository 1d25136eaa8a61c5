"""Choosing between the CPU and a GPU. A GPU has to earn its place, once, in a trial."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tagkin.encoders.base import DEVICE_VARIABLE
from tagkin.encoders.siglip.cache import CachedTower
from tagkin.encoders.siglip.sessions import Tower, gpu_providers, open_on_cpu, open_on_gpu
from tagkin.errors import TagkinError, missing_extra

if TYPE_CHECKING:
    from tagkin.encoders.siglip.towers import Variant

_AGREEMENT = 0.995  # cosine with float32 on the CPU
_PRECISIONS: tuple[Variant, ...] = ("float16", "float32")  # not every GPU has the first

_log = logging.getLogger(__name__)

Samples = Sequence[NDArray[Any]]


def best_tower(
    cached: Callable[[Variant], CachedTower], samples: Callable[[], Samples], cores: int
) -> Tower:
    """The CPU runs the tuned tower. Its short cuts would slow a GPU, which runs a plain one."""
    wish = os.getenv(DEVICE_VARIABLE, "").strip().lower() or "auto"
    if wish not in ("auto", "cpu", "gpu"):
        raise TagkinError(f"{DEVICE_VARIABLE} is {wish!r}, and can be auto, cpu or gpu.")
    tuned, trouble = cached("tuned"), ""
    for provider, precision in product([] if wish == "cpu" else gpu_providers(), _PRECISIONS):
        won, lost = (tuned.folder / f"{provider}-{precision}.{end}" for end in ("won", "lost"))
        if wish == "auto" and lost.exists():
            continue
        cpu = None if won.exists() else tuned.load(open_on_cpu)
        try:
            gpu = cached(precision).load(partial(open_on_gpu, provider))
            defeat = cpu and (
                _wrong(gpu, cached("float32").load(open_on_cpu), samples())
                or _slower(gpu, cpu, samples(), cores if wish == "auto" else 0)
            )
        except Exception as error:  # the runtime's errors have no closer base class
            defeat = str(error)
        if cpu and wish == "auto":
            with suppress(OSError):  # a cache that cannot be written costs a trial each time
                (lost if defeat else won).touch()
        if not defeat:
            return gpu
        with suppress(OSError):
            won.unlink()  # the next run holds a new trial
        trouble = f"The GPU is not used through {provider} in {precision}: {defeat}"
        _log.warning(trouble)
    for precision in _PRECISIONS if trouble else ():
        cached(precision).clear()
    if wish == "gpu":
        need = f"{DEVICE_VARIABLE}=gpu needs a GPU with its driver, and the gpu extra"
        raise TagkinError(trouble) if trouble else missing_extra("gpu", need)
    return tuned.load(open_on_cpu)


def _wrong(gpu: Tower, exact: Tower, samples: Samples) -> str:
    theirs, ours = gpu(samples)[0], exact(samples)[0]
    lengths = np.linalg.norm(theirs, axis=1) * np.linalg.norm(ours, axis=1)
    return (
        "" if np.all(np.vecdot(theirs, ours) >= _AGREEMENT * lengths) else "its results are wrong."
    )


def _slower(gpu: Tower, cpu: Tower, samples: Samples, cores: int) -> str:
    slower = cores and _seconds_each(gpu, samples[0]) * cores > _seconds_each(cpu, samples[0])
    return "it is slower than the CPU." if slower else ""


def _seconds_each(tower: Tower, sample: NDArray[Any]) -> float:
    batch = [sample] * tower.batch_size
    tower(batch)  # the first call compiles shaders
    started = time.perf_counter()
    tower(batch)
    return (time.perf_counter() - started) / len(batch)
