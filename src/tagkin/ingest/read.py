"""All that is read from one photo before the model runs. None of it needs the library."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tagkin.errors import PhotoError
from tagkin.fingerprints import fingerprint, sketch_of
from tagkin.metadata import read_metadata
from tagkin.photos import load_frames
from tagkin.photos.appearance import appearance_of
from tagkin.records import Appearance, Fingerprint, Metadata

if TYPE_CHECKING:
    from PIL.Image import Image

PhotoInput: TypeAlias = "Path | bytes | Image"


@dataclass(slots=True)
class Pixels:
    """A photo, or a video's frames, as `Encoder.prepare` gives them."""

    frames: list[Any]
    digest: bytes
    sketch: bytes  # for its fingerprint
    appearance: Appearance | None


@dataclass(slots=True)
class FileFacts:
    fingerprint: Fingerprint | None = None  # without a sketch
    metadata: Metadata | None = None
    size: int = 0
    damage: str | None = None  # why the metadata could not be read


def read_pixels(
    photo: PhotoInput, side: int, prepare: Callable[[Image], Any], appearance: bool = False
) -> Pixels:
    """Decode a photo for the encoder that has this `side` and `prepare`, or raise PhotoError."""
    images = load_frames(photo, side)
    frames, first = [*map(prepare, images)], images[0]
    looks = appearance_of(first) if appearance else None
    return Pixels(frames, pixel_digest(frames), sketch_of(first), looks)


def pixel_digest(frames: Sequence[Any]) -> bytes:
    return hashlib.sha256(b"".join(frame.tobytes() for frame in frames)).digest()[:16]


def read_facts(source: Path | bytes) -> FileFacts:
    """Whatever can be read of a file and its sidecars without decoding it."""
    facts = FileFacts()
    try:
        facts.fingerprint = fingerprint(source)
        size = len(source) if isinstance(source, bytes) else os.path.getsize(source)
        facts.metadata, facts.size = read_metadata(source), size
    except (PhotoError, OSError) as error:
        facts.damage = str(error)
    return facts
