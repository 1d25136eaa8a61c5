"""Everything that a photo and its sidecars say, as one `Metadata`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from tagkin.metadata.capture import capture_place, capture_time
from tagkin.metadata.containers import open_container
from tagkin.metadata.content import open_content
from tagkin.metadata.hierarchy import merge_paths
from tagkin.metadata.layer import (
    CLEARED,
    CREATOR,
    DESCRIPTION,
    GUESSES,
    SUPERSEDED,
    TITLE,
    Caption,
    Layer,
)
from tagkin.metadata.sidecars import find_sidecars, read_sidecar
from tagkin.metadata.text import fold
from tagkin.records import Keyword, Metadata, Origin

T = TypeVar("T")
# What cameras put in every photo's description, which must not reach an agency as its caption.
_CAMERA_FILLER = re.compile(
    r"[A-Z ]{1,20} (DIGITAL CAMERA|Digital Still Camera|DSC)|SAMSUNG CAMERA PICTURES|DCIM\\\S+"
)


def read_metadata(source: Path | bytes) -> Metadata:
    """Read a photo's metadata and, given a path, that of its sidecars.

    A format that holds no metadata gives an empty result. Damage that might hide keywords raises
    `PhotoError`.
    """
    if isinstance(source, bytes):
        return combine([], Layer(open_container(source).blocks))
    return combine(*read_layers(source))


def read_layers(photo: Path) -> tuple[list[Layer], Layer]:
    with open_content(photo) as content:
        embedded = Layer(open_container(content).blocks)
    return [read_sidecar(sidecar) for sidecar in find_sidecars(photo)], embedded


def combine(sidecars: Sequence[Layer], embedded: Layer) -> Metadata:
    """Keywords add up. For any other field the first sidecar that has it wins, then the photo."""
    layers = [*sidecars, embedded]
    void = {word for layer in sidecars for word in layer.words(SUPERSEDED)}
    paths = [path for layer in sidecars for path in layer.paths]
    paths += (path for path in embedded.paths if fold(path[-1]) not in void)
    guesses = {word for layer in sidecars for word in layer.words(GUESSES)}
    guesses |= embedded.words(GUESSES) - void
    names = [name for layer in layers for packet in layer.packets for name in packet.people()]
    people = {fold(name): name for name in names}
    keywords = tuple(
        Keyword(
            path,
            Origin.GUESS if fold(path[-1]) in guesses else Origin.FILE,
            person=fold(path[-1]) in people,
        )
        for path in merge_paths(paths)
    )
    return Metadata(
        keywords,
        title=caption(layers, TITLE),
        description=caption(layers, DESCRIPTION),
        owner=caption(layers, CREATOR),
        taken=_first(map(capture_time, layers)),
        place=_first(map(capture_place, layers)),
        people=tuple(people.values()),
    )


def caption(layers: Sequence[Layer], field: Caption) -> str:
    for layer in layers:
        for text in (*layer.reconciled(field.xmp, field.iptc), layer.blocks.exif.get(field.exif)):
            if text and not _CAMERA_FILLER.fullmatch(text):
                return text
        if field.xmp in layer.texts(CLEARED):
            break
    return ""


def _first(values: Iterable[T | None]) -> T | None:
    return next((value for value in values if value is not None), None)
