"""SigLIP behind the `Encoder` protocol."""

from __future__ import annotations

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tagkin.calibration import SIGLIP_2
from tagkin.encoders.siglip.checkpoint import DEFAULT_CHECKPOINT, Checkpoint
from tagkin.records import Floats, Regions

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

    from tagkin.encoders.siglip.sessions import Tower
    from tagkin.encoders.siglip.tokens import Tokeniser

Part = TypeVar("Part")

_log = logging.getLogger(__name__)


class _Lazy(Generic[Part]):
    """Makes a part once, when the first of any number of threads asks for it."""

    def __init__(self, make: Callable[[], Part]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._part: Part | None = None

    def __call__(self) -> Part:
        with self._lock:
            if self._part is None:
                self._part = self._make()
            return self._part


class SiglipEncoder:
    """Photos and words in one space. Each input is run alone, on one core."""

    reads_words = True
    calibration = SIGLIP_2
    batch_size = 1  # a photo's tokens fill a core; more photos at once are no faster

    def __init__(self, checkpoint: Checkpoint = DEFAULT_CHECKPOINT) -> None:
        self.name, self.identity = checkpoint.name, checkpoint.identity
        self.dimensions = checkpoint.photos.width
        # The model notices the aliasing of a JPEG decoded to little more than its input size.
        self.side = checkpoint.side * 3 // 2
        self.streams = _usable_cores()
        self._checkpoint = checkpoint
        self._photo_tower = _Lazy(partial(self._load_tower, "photo"))
        self._region_tower = _Lazy(self._load_region_tower)
        self._word_tower = _Lazy(partial(self._load_tower, "word"))
        self._tokeniser = _Lazy(self._load_tokeniser)

    def load(self) -> None:
        self._photo_tower()

    def prepare(self, photo: Image) -> NDArray[np.uint8]:
        import numpy as np

        size, box = (self._checkpoint.side,) * 2, photo.info.get("box")
        return np.asarray(photo.convert("RGB").resize(size, self._checkpoint.resampling, box))

    def encode_photos(self, pixels: Sequence[NDArray[np.uint8]]) -> Floats:
        return self._unit_rows(self._photo_tower()(photo)[0] for photo in pixels)

    def encode_with_regions(self, pixels: NDArray[np.uint8]) -> tuple[Floats, Regions]:
        vector, tokens, (areas,) = self._photo_tower()(pixels)
        regions = self._unit_rows(self._region_tower()(tokens)[0])
        return self._unit_rows(vector)[0], Regions(regions, areas)

    def encode_words(self, texts: Sequence[str]) -> Floats:
        if not texts:
            return self._unit_rows([])
        with ThreadPoolExecutor(self.streams) as pool:
            loading = pool.submit(self._tokeniser)
            tower, tokeniser = self._word_tower(), loading.result()
            return self._unit_rows(pool.map(lambda text: tower(tokeniser.embed(text))[0], texts))

    def _unit_rows(self, vectors: Iterable[Floats]) -> Floats:
        import numpy as np

        rows = np.array(list(vectors), np.float32).reshape(-1, self.dimensions)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def _load_tokeniser(self) -> Tokeniser:
        from tagkin.encoders.siglip.tokens import Tokeniser

        return Tokeniser(self._checkpoint)

    def _load_tower(self, kind: str) -> Tower:
        from tagkin.encoders.siglip.cache import CachedTower
        from tagkin.encoders.siglip.devices import best_tower

        tuned, plain = (
            CachedTower(name, self.identity, partial(self._write_tower, kind, name == kind))
            for name in (kind, f"plain-{kind}")
        )
        return best_tower(tuned, plain, partial(self._sample, kind), self.streams)

    def _load_region_tower(self) -> Tower:
        """It is too small for a GPU to pay."""
        from tagkin.encoders.siglip.cache import CachedTower
        from tagkin.encoders.siglip.sessions import open_on_cpu

        write = partial(self._write_tower, "region", True)
        return CachedTower("region", self.identity, write).load(open_on_cpu)

    def _write_tower(self, kind: str, tuned: bool, path: Path) -> None:
        from tagkin.encoders.siglip.towers import write_tower

        # This fetches every file of the model, so that no later command needs the network.
        self._tokeniser()
        _log.warning("Building the %s model. This happens once.", kind)
        write_tower(kind, self._checkpoint, path, tuned)

    def _sample(self, kind: str) -> NDArray[Any]:
        from PIL.Image import effect_mandelbrot

        if kind == "word":
            return self._tokeniser().embed("a photo of a beach.")
        return self.prepare(effect_mandelbrot((self.side, self.side), (-2, -1.5, 1, 1.5), 30))


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
