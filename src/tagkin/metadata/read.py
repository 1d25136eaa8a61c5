"""Everything that a photo and its sidecars say, as one `Metadata`."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from tagkin.metadata.capture import camera, capture_place, capture_time, lens, rating
from tagkin.metadata.containers import open_container
from tagkin.metadata.content import open_content
from tagkin.metadata.fields import (
    CLEARED,
    CONFIRMED,
    CREATOR,
    DESCRIPTION,
    DRAFTS,
    GUESSES,
    PRIVATE,
    SUPERSEDED,
    TITLE,
    FileMetadata,
    TextField,
    draft_mark,
)
from tagkin.metadata.hierarchy import merge_paths
from tagkin.metadata.outside import with_outside_facts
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
        return combine([], FileMetadata(open_container(source).blocks))
    files = read_files(source)
    return with_outside_facts(source, combine(*files), *files)


def read_files(photo: Path) -> tuple[list[FileMetadata], FileMetadata]:
    """What each of a photo's sidecars says, and what the photo itself does."""
    with open_content(photo) as content:
        embedded = FileMetadata(open_container(content).blocks)
    return [read_sidecar(sidecar) for sidecar in find_sidecars(photo)], embedded


def combine(sidecars: Sequence[FileMetadata], embedded: FileMetadata) -> Metadata:
    """Keywords add up. For any other field the first sidecar that has it wins, then the photo."""
    files = [*sidecars, embedded]
    superseded = {word for file in sidecars for word in file.words(SUPERSEDED)}
    paths = [path for file in sidecars for path in file.paths]
    paths += (path for path in embedded.paths if fold(path[-1]) not in superseded)
    guesses = {word for file in sidecars for word in file.words(GUESSES)}
    guesses |= embedded.words(GUESSES) - superseded
    private = {word for file in files for word in file.words(PRIVATE)}
    names = [name for file in files for packet in file.packets for name in packet.people()]
    people = {fold(name): name for name in names}
    keywords = tuple(
        Keyword(
            path,
            Origin.GUESS if fold(path[-1]) in guesses else Origin.FILE,
            person=fold(path[-1]) in people,
            private=fold(path[-1]) in private,
        )
        for path in merge_paths(paths)
    )
    texts = {"title": caption(files, TITLE), "description": caption(files, DESCRIPTION)}
    drafts = embedded.words(DRAFTS).difference(*(file.words(CONFIRMED) for file in sidecars))
    drafts = drafts.union(*(file.words(DRAFTS) for file in sidecars))
    return Metadata(
        keywords,
        title=texts["title"],
        description=texts["description"],
        guessed=tuple(name for name in texts if drafts and draft_mark(name, texts[name]) in drafts),
        owner=caption(files, CREATOR),
        taken=_first(map(capture_time, files)),
        place=_first(map(capture_place, files)),
        people=tuple(people.values()),
        rating=_first(map(rating, files)) or 0,
        camera=_first(map(camera, files)) or "",
        lens=_first(map(lens, files)) or "",
    )


def caption(files: Sequence[FileMetadata], field: TextField) -> str:
    """The text of the first file that has one in this field, camera filler aside."""
    for file in files:
        for text in (*file.reconciled(field.xmp, field.iptc), file.blocks.exif.get(field.exif)):
            if text and not _CAMERA_FILLER.fullmatch(text):
                return text
        if field.xmp in file.texts(CLEARED):
            break
    return ""


def creators(files: Sequence[FileMetadata]) -> list[str]:
    """All the creators that the first file to name any does."""
    listed = (file.reconciled(CREATOR.xmp, CREATOR.iptc) for file in files)
    return next(filter(None, listed), None) or [*filter(None, [caption(files, CREATOR)])]


def _first(values: Iterable[T | None]) -> T | None:
    return next((value for value in values if value is not None), None)
