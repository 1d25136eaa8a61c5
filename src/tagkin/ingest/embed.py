"""From a photo's file or bytes to its vector. This machine and a cluster's workers both run it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from tagkin.encoders import Encoder
from tagkin.errors import PhotoError
from tagkin.fingerprints import sketch_of
from tagkin.photos import load_frames
from tagkin.photos.appearance import appearance_of
from tagkin.records import Appearance, Floats, Regions
from tagkin.store.vectors import as_stored, pack_regions

if TYPE_CHECKING:
    from PIL.Image import Image

PhotoInput: TypeAlias = "Path | bytes | Image"


@dataclass(slots=True)
class Embedding:
    pixel_digest: bytes  # a digest of what the encoder sees
    vector: Floats | None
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
    """`cached` gives the vector of a pixel digest, if it knows one, which spares the encoder.

    With `regions`, a photo that is encoded gets those too, and its appearance.
    """

    def __init__(
        self,
        encoder: Encoder,
        cached: Callable[[bytes], Floats | None] = lambda pixels: None,
        regions: bool = False,
    ) -> None:
        self._encoder, self._cached, self._regions = encoder, cached, regions
        self.read_ahead = 2 * (encoder.streams + 1)

    @property
    def batch_size(self) -> int:
        return self._encoder.batch_size

    def embed(self, photos: Sequence[PhotoInput]) -> list[Embedding | PhotoError]:
        encoder = self._encoder
        embeddings: list[Embedding | PhotoError] = []
        new = []
        for photo in photos:
            try:
                images = [*load_frames(photo, encoder.side)]
                frames = [*map(encoder.prepare, images)]
            except PhotoError as error:
                embeddings.append(error)
                continue
            digest = pixel_digest(frames)
            embeddings.append(embedding := Embedding(digest, self._cached(digest)))
            embedding.sketch = sketch_of(images[0])
            if embedding.vector is None and self._regions:
                wholes, parts = zip(*map(encoder.encode_with_regions, frames), strict=True)
                directions, areas = map(np.concatenate, zip(*parts, strict=True))
                embedding.regions = pack_regions(Regions(directions, areas / len(frames)))
                embedding.appearance = appearance_of(images[0])
                embedding.vector, embedding.encoded = as_stored(np.mean(wholes, axis=0)), True
            elif embedding.vector is None:
                new.append((embedding, frames))
        if new:
            vectors = encoder.encode_photos([frame for _, frames in new for frame in frames])
            for embedding, frames in new:  # a video's vector is the mean of its frames'
                own, vectors = vectors[: len(frames)], vectors[len(frames) :]
                embedding.vector, embedding.encoded = as_stored(own.mean(axis=0)), True
        return embeddings


def pixel_digest(frames: Sequence[Any]) -> bytes:
    """Of a photo, or a video's frames, as `Encoder.prepare` gives them."""
    return hashlib.sha256(b"".join(frame.tobytes() for frame in frames)).digest()[:16]
