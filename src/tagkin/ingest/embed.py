"""From a photo's file or bytes to its vector. This machine and a cluster's workers both run it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Protocol

import numpy as np

from tagkin.encoders import GPU_BATCH, Encoder
from tagkin.errors import PhotoError
from tagkin.ingest.read import PhotoInput, Pixels, read_pixels
from tagkin.ingest.workers import Workers, map_here
from tagkin.records import Appearance, Floats, Regions
from tagkin.store.vectors import as_stored, pack_regions

_AHEAD_ON_A_GPU = 8  # calls for each thread, which last it through a commit


@dataclass(slots=True)
class Embedding:
    pixel_digest: bytes  # a digest of what the encoder sees
    vector: Floats
    encoded: bool = False
    sketch: bytes = b""  # for its fingerprint
    regions: bytes | None = None  # packed
    appearance: Appearance | None = None


class Embedder(Protocol):
    @property
    def batch_size(self) -> int:
        """How many photos a call of `embed` should bring. It may grow."""

    @property
    def read_ahead(self) -> int:
        """How many calls should be under way or waiting, to keep every processor busy."""

    def embed(self, photos: Sequence[PhotoInput]) -> list[Embedding | PhotoError]: ...


class LocalEmbedder:
    """`cached` gives the vectors that it knows for some pixel digests, which spares the encoder.

    With `regions`, a photo that is encoded gets those too, and its appearance.
    """

    def __init__(
        self,
        encoder: Encoder,
        cached: Callable[[list[bytes]], Mapping[bytes, Floats]] = lambda digests: {},
        regions: bool = False,
        workers: Workers | None = None,
    ) -> None:
        self._encoder, self._cached, self._regions = encoder, cached, regions
        self._map = workers.map if workers else map_here

    @property
    def batch_size(self) -> int:
        return self._encoder.batch_size

    @property
    def read_ahead(self) -> int:
        each = _AHEAD_ON_A_GPU if self.batch_size == GPU_BATCH and not self._regions else 2
        return each * (self._encoder.streams + 1)

    def embed(self, photos: Sequence[PhotoInput]) -> list[Embedding | PhotoError]:
        side, prepare = self._encoder.side, self._encoder.prepare
        read = partial(read_pixels, side=side, prepare=prepare, appearance=self._regions)
        results = self._map(read, photos)
        sound = [pixels for pixels in results if isinstance(pixels, Pixels)]
        cached = self._cached([pixels.digest for pixels in sound])
        new = [pixels for pixels in sound if pixels.digest not in cached]
        encoded = iter(self._encode(new) if new else ())

        def embedding(pixels: Pixels) -> Embedding:
            if pixels.digest in cached:
                return Embedding(pixels.digest, cached[pixels.digest], sketch=pixels.sketch)
            vector, regions = next(encoded)
            return Embedding(pixels.digest, vector, True, pixels.sketch, regions, pixels.appearance)

        return [embedding(one) if isinstance(one, Pixels) else one for one in results]

    def _encode(self, photos: list[Pixels]) -> list[tuple[Floats, bytes | None]]:
        """Each one's vector and packed regions. A video has the mean and all of its frames'."""
        frames = [frame for photo in photos for frame in photo.frames]
        counts = [len(photo.frames) for photo in photos]
        regions: list[bytes | None] = [None] * len(photos)
        if self._regions:
            vectors, of_frames = self._encoder.encode_all_with_regions(frames)
            left = iter(of_frames)
            regions = [_joined([*islice(left, count)]) for count in counts]
        else:
            vectors = self._encoder.encode_photos(frames)
        sums = np.add.reduceat(vectors, np.cumsum([0, *counts[:-1]]))  # only the direction is kept
        return [*zip(as_stored(sums), regions, strict=True)]


def _joined(of_frames: list[Regions]) -> bytes:
    directions, areas = map(np.concatenate, zip(*of_frames, strict=True))
    return pack_regions(Regions(directions, areas / len(of_frames)))
