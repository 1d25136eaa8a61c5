"""SigLIP behind the `Encoder` protocol."""

from __future__ import annotations

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from tagkin.batches import in_batches
from tagkin.calibration import SIGLIP_2
from tagkin.encoders.base import CPU_BATCH
from tagkin.encoders.siglip.checkpoint import DEFAULT_CHECKPOINT, Checkpoint
from tagkin.records import Floats, Regions

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

    from tagkin.encoders.siglip.cache import CachedTower
    from tagkin.encoders.siglip.sessions import Tower
    from tagkin.encoders.siglip.tokens import Tokeniser
    from tagkin.encoders.siglip.towers import Variant

Part = TypeVar("Part")

_log = logging.getLogger(__name__)


class _Lazy(Generic[Part]):
    """Makes a part once, when the first of any number of threads asks for it."""

    def __init__(self, make: Callable[[], Part]) -> None:
        self._make, self._lock = make, threading.Lock()
        self.part: Part | None = None

    def __call__(self) -> Part:
        with self._lock:
            if self.part is None:
                self.part = self._make()
            return self.part


class SiglipEncoder:
    """Photos and words in one space. The CPU runs each input alone on a core; a GPU, batches."""

    reads_words = True
    calibration = SIGLIP_2

    def __init__(self, checkpoint: Checkpoint = DEFAULT_CHECKPOINT) -> None:
        self.name, self.identity = checkpoint.name, checkpoint.identity
        self.dimensions = checkpoint.photos.width
        # The model notices the aliasing of a JPEG decoded to little more than its input size.
        self.side = checkpoint.side * 3 // 2
        self.streams = _usable_cores()
        self.prepare = partial(_squeezed, side=checkpoint.side, resampling=checkpoint.resampling)
        self._checkpoint = checkpoint
        self._photo_tower = _Lazy(partial(self._load_tower, "photo"))
        self._region_tower = _Lazy(self._load_region_tower)
        self._word_tower = _Lazy(partial(self._load_tower, "word"))
        self._tokeniser = _Lazy(self._load_tokeniser)

    @property
    def batch_size(self) -> int:
        return max(self._photo_tower.part.batch_size if self._photo_tower.part else 1, CPU_BATCH)

    def load(self) -> None:
        self._photo_tower()

    def encode_photos(self, pixels: Sequence[NDArray[np.uint8]]) -> Floats:
        tower = self._photo_tower()
        batches = in_batches(pixels, tower.batch_size)
        return self._unit_rows(chain.from_iterable(tower(batch)[0] for batch in batches))

    def encode_with_regions(self, pixels: NDArray[np.uint8]) -> tuple[Floats, Regions]:
        """`encode_all_with_regions` for one photo."""
        (vector,), (regions,) = self.encode_all_with_regions([pixels])
        return vector, regions

    def encode_all_with_regions(
        self, pixels: Sequence[NDArray[np.uint8]]
    ) -> tuple[Floats, list[Regions]]:
        tower = self._photo_tower()
        vectors: list[Floats] = []
        regions: list[Regions] = []
        for batch in in_batches(pixels, tower.batch_size):
            wholes, tokens, (areas,) = tower(batch, outputs=3)  # alike for all of a batch
            parts = self._unit_rows(self._region_tower()([*tokens])[0])
            vectors += [*wholes]
            regions += (Regions(own, areas) for own in parts.reshape(tokens.shape))
        return self._unit_rows(vectors), regions

    def encode_words(self, texts: Sequence[str]) -> Floats:
        if not texts:
            return self._unit_rows([])
        with ThreadPoolExecutor(self.streams) as pool:
            loading = pool.submit(self._tokeniser)
            tower, tokeniser = self._word_tower(), loading.result()
            batches = in_batches(texts, tower.batch_size)
            vectors = pool.map(lambda batch: tower([*map(tokeniser.embed, batch)])[0], batches)
            return self._unit_rows(chain.from_iterable(vectors))

    def _unit_rows(self, vectors: Iterable[Floats]) -> Floats:
        import numpy as np

        rows = np.array(list(vectors), np.float32).reshape(-1, self.dimensions)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows

    def _load_tokeniser(self) -> Tokeniser:
        from tagkin.encoders.siglip.tokens import Tokeniser

        return Tokeniser(self._checkpoint)

    def _load_tower(self, kind: str) -> Tower:
        from tagkin.encoders.siglip.devices import best_tower

        return best_tower(partial(self._cached, kind), partial(self._samples, kind), self.streams)

    def _load_region_tower(self) -> Tower:
        """It is too small for a GPU to pay, unless it comes in a GPU's batches."""
        from tagkin.encoders.siglip.sessions import open_on_cpu

        if self._photo_tower().batch_size > 1:
            return self._load_tower("region")
        return self._cached("region", "tuned").load(open_on_cpu)

    def _cached(self, kind: str, variant: Variant) -> CachedTower:
        from tagkin.encoders.siglip.cache import CachedTower

        name = kind if variant == "tuned" else f"{variant}-{kind}"
        return CachedTower(name, self.identity, partial(self._write_tower, kind, variant))

    def _write_tower(self, kind: str, variant: Variant, path: Path) -> None:
        from tagkin.encoders.siglip.towers import write_tower

        # This fetches every file of the model, so that no later command needs the network.
        self._tokeniser()
        _log.warning("Building the %s model. This happens once.", kind)
        write_tower(kind, self._checkpoint, path, variant)

    def _samples(self, kind: str) -> list[NDArray[Any]]:
        """Two that differ, to show up a GPU that mixes the inputs of a batch."""
        from PIL.Image import effect_mandelbrot, radial_gradient

        if kind == "word":
            return [*map(self._tokeniser().embed, ["a photo of a beach.", "two red cars"])]
        fractal = effect_mandelbrot((self.side, self.side), (-2, -1.5, 1, 1.5), 30)
        photos = [*map(self.prepare, [fractal, radial_gradient("L")])]
        return photos if kind == "photo" else [*self._photo_tower()(photos, outputs=2)[1]]


def _squeezed(photo: Image, side: int, resampling: int) -> NDArray[np.uint8]:
    import numpy as np

    return np.asarray(photo.convert("RGB").resize((side, side), resampling, photo.info.get("box")))


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
