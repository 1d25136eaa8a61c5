"""Everything that a photo and its sidecars say, as one `Metadata`."""

import logging
from collections.abc import Iterable, Sequence
from functools import lru_cache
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
from tagkin.metadata.filler import is_camera_filler, is_known_filler
from tagkin.metadata.hierarchy import KeywordPath, merge_paths
from tagkin.metadata.outside import with_outside_facts
from tagkin.metadata.sidecars import find_sidecars, read_sidecar
from tagkin.metadata.text import fold
from tagkin.records import Keyword, Metadata, Origin, is_machine_guess

T = TypeVar("T")


def read_metadata(source: Path | bytes) -> Metadata:
    """Read a photo's metadata and, given a path, that of its sidecars.

    A format that holds no metadata gives an empty result. Damage that might hide keywords raises
    `PhotoError`.
    """
    if isinstance(source, bytes):
        return combine([], FileMetadata(open_container(source).blocks))
    files = read_files(source)
    found, embedded = combine(*files), files[1]
    texts = ((TITLE, found.title), (DESCRIPTION, found.description))
    if embedded.unsure_keywords or any(embedded.is_unsure(*text) for text in texts if text[1]):
        _say_guessed(source.parent, embedded.iptc.code_page.name)
    return with_outside_facts(source, found, *files)


@lru_cache(maxsize=256)
def _say_guessed(folder: Path, code_page: str) -> None:
    logging.getLogger("tagkin").warning(
        "%s: IPTC or EXIF text that is not UTF-8 was read as %s, which is a guess. "
        "If its letters are wrong, give --encoding.",
        folder,
        code_page,
    )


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
    tree = {path for file in sidecars for path in file.tree}
    tree |= {path for path in embedded.tree if fold(path[-1]) not in superseded}
    paths = _with_taggers_words(paths, tree)
    guesses = {word for file in sidecars for word in file.words(GUESSES)}
    guesses |= embedded.words(GUESSES) - superseded
    private = {word for file in files for word in file.words(PRIVATE)}
    names = [name for file in files for packet in file.packets for name in packet.people()]
    people = {fold(name): name for name in names}
    keywords = tuple(
        Keyword(
            path,
            Origin.GUESS if fold(path[-1]) in guesses or is_machine_guess(path) else Origin.FILE,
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


def _with_taggers_words(paths: list[KeywordPath], tree: set[KeywordPath]) -> list[KeywordPath]:
    """A tagger's branch is no keyword, and its word gives way to the same one from a person."""
    branches = {path[:1] for path in paths if is_machine_guess(path)}
    if not branches:
        return paths
    own = {fold(p[-1]) for p in (*paths, *tree) if not is_machine_guess(p) and p not in branches}
    return [
        path[-1:] if is_machine_guess(path) and fold(path[-1]) in own else path
        for path in paths
        if path not in branches or path in tree
    ]


def _is_filler(text: str, file: FileMetadata, embedded: FileMetadata) -> bool:
    """Programs copy a camera's description from EXIF into other fields, and into sidecars."""
    if text != embedded.exif(DESCRIPTION.exif):
        return is_known_filler(text)
    gear = " ".join(embedded.blocks.exif.get(tag, "") for tag in ("Make", "Model"))
    copies = (file.reconciled(field.xmp, field.iptc) for field in (TITLE, DESCRIPTION))
    return is_camera_filler(text, gear, only_in_exif=not any(text in texts for texts in copies))


def caption(files: Sequence[FileMetadata], field: TextField) -> str:
    """The text of the first file that has one in this field, camera filler aside.

    The last file is the photo itself.
    """
    for file in files:
        mirrored = file.texts(field.mirror) if field.mirror else []
        for text in (*file.reconciled(field.xmp, field.iptc), file.exif(field.exif), *mirrored):
            if text and not (field.mirror and _is_filler(text, file, files[-1])):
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
