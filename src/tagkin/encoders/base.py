"""What the rest of tagkin needs from an encoder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from tagkin.calibration import Calibration
from tagkin.records import Floats, Regions

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

DEVICE_VARIABLE = "TAGKIN_DEVICE"
CPU_BATCH = 4  # the model empties the processor's caches, so photos are read faster in a row
GPU_BATCH = 32  # over 6,000 tokens, which fill a large card and fit a small one


class Encoder(Protocol):
    """Turns photos, and perhaps words, into vectors. Every method may be called from any thread."""

    name: str  # what `open_encoder` takes to open it again
    identity: str  # weights and preprocessing; runtime and precision are no part of it
    dimensions: int
    side: int  # the shortest edge, in pixels, that decoding has to keep
    reads_words: bool
    calibration: Calibration
    streams: int  # how many simultaneous calls of `encode_photos` keep the processor busy

    @property
    def batch_size(self) -> int:
        """How many photos each of those calls should bring. It may grow when the model loads."""

    def load(self) -> None:
        """Get ready to encode photos. Calling it early only moves the wait."""

    @property
    def prepare(self) -> Callable[[Image], NDArray[np.uint8]]:
        """Reduce an upright sRGB photo to exactly the pixels that the encoder looks at.

        A reduced decode rounds its size up. `photo.info["box"]`, if present, is the part of it
        that the original covers, in fractions of a pixel.
        An encoder that uses a GPU gives a function that can be pickled, for other processes.
        """

    def encode_photos(self, pixels: Sequence[NDArray[np.uint8]]) -> Floats:
        """One unit vector for each prepared photo."""

    def encode_all_with_regions(
        self, pixels: Sequence[NDArray[np.uint8]]
    ) -> tuple[Floats, list[Regions]]:
        """What `encode_photos` gives, and the vectors of each one's parts. Needs `reads_words`."""

    def encode_words(self, texts: Sequence[str]) -> Floats:
        """One unit vector for each text, in the photos' space."""
