"""The classic descriptors behind the `Encoder` protocol."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, NoReturn

import numpy as np
from numpy.typing import NDArray

from tagkin.blas import one_blas_thread
from tagkin.calibration import UNMEASURED
from tagkin.encoders.classic import CLASSIC_ENCODER
from tagkin.encoders.classic.layout import DIMENSIONS
from tagkin.errors import TagkinError, missing_extra
from tagkin.records import Floats

if TYPE_CHECKING:
    from PIL.Image import Image

CODEBOOK = files("tagkin.encoders.classic") / "codebook.npy"
LONG_EDGE = 224
_SHORTEST_EDGE = 32  # a thinner strip would leave cells of the grid empty


class ClassicEncoder:
    name = CLASSIC_ENCODER
    dimensions = DIMENSIONS
    side = LONG_EDGE
    reads_words = False
    calibration = UNMEASURED
    batch_size = 8

    def __init__(self) -> None:
        with CODEBOOK.open("rb") as file:
            codebook = np.load(file)
        self.identity = f"classic-1@{hashlib.sha256(codebook.tobytes()).hexdigest()[:12]}"
        self.streams = os.cpu_count() or 1
        self._codebook: Floats = codebook.astype(np.float32)

    def load(self) -> None:
        try:
            import cv2  # noqa: F401
        except ImportError as error:
            raise missing_extra("classic", "The classic encoder needs OpenCV") from error

    def prepare(self, photo: Image) -> NDArray[np.uint8]:
        scale = LONG_EDGE / max(photo.size)
        width, height = (max(round(edge * scale), _SHORTEST_EDGE) for edge in photo.size)
        return np.asarray(photo.convert("RGB").resize((width, height)))

    @one_blas_thread()  # each core has a stream of its own
    def encode_photos(self, pixels: Sequence[NDArray[np.uint8]]) -> Floats:
        self.load()
        from tagkin.encoders.classic.descriptors import describe

        vectors = [describe(photo, self._codebook) for photo in pixels]
        return np.array(vectors, np.float32).reshape(-1, DIMENSIONS)

    def encode_all_with_regions(self, pixels: Sequence[NDArray[np.uint8]]) -> NoReturn:
        raise TagkinError("The classic encoder describes whole photos only.")

    def encode_words(self, texts: Sequence[str]) -> NoReturn:
        raise TagkinError("The classic encoder describes photos only, and cannot read words.")
