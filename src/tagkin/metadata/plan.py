"""Which of a photo's files an edit changes, and how. Nothing here writes."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tagkin.errors import PhotoError
from tagkin.metadata.changes import FileChange, OpenFile, open_file
from tagkin.metadata.containers import UNKNOWN, Blocks
from tagkin.metadata.containers.base import NEVER_MODIFIED, SIGNED
from tagkin.metadata.content import CannotEmbed
from tagkin.metadata.edits import Edit
from tagkin.metadata.fields import CLEARED, DESCRIPTION, GUESSES, SUPERSEDED, TITLE, FileMetadata
from tagkin.metadata.hierarchy import path_key
from tagkin.metadata.read import caption, combine
from tagkin.metadata.replace import check_unprotected
from tagkin.metadata.rewrite import Rewriter
from tagkin.metadata.sidecars import (
    EMBEDDING,
    OWNER,
    PICTURES,
    Naming,
    extension,
    find_sidecars,
    naming_sidecar,
    new_sidecar,
    read_sidecar,
)
from tagkin.metadata.text import fold
from tagkin.records import VIDEO_SUFFIXES, Keyword, Metadata, Origin

Placement = Literal["auto", "embed", "sidecar"]
_REMOTE_CREDENTIALS = re.compile(r"(?i)https?://.*(c2pa|manifest)")


@dataclass(frozen=True)
class WritePlan:
    before: Metadata
    after: Metadata
    changes: tuple[FileChange, ...]  # none if the photo is already as asked
    note: str = ""  # why keywords that belong in the photo go to a sidecar


def plan_write(
    photo: Path, edit: Edit, placement: Placement = "auto", naming: Naming = "lightroom"
) -> WritePlan:
    """Work out an edit, and check that the files would read back as asked.

    Sidecars that exist are always updated. With "auto", a JPEG, TIFF, PNG or WebP takes the edit
    itself, and any other photo, or one that is full, signed or protected, gets a sidecar. With
    "embed" those are an error, and with "sidecar" the photo is never modified.
    """
    changes: list[FileChange | None] = []
    note = ""
    with open_file(photo) as original:
        _check_is_photo(original)
        paths = find_sidecars(photo)
        sidecars = [read_sidecar(path) for path in paths]
        embedded = FileMetadata(Blocks() if photo in paths else original.container.blocks)
        before = combine(sidecars, embedded)
        edit.check(before.keywords)
        edit = edit.resolved(before.keywords)
        embeds = placement == "embed" or (placement == "auto" and extension(photo) in EMBEDDING)
        if embeds:
            try:
                change, embedded = _embed(original, embedded, sidecars, edit, before)
                changes.append(change)
            except CannotEmbed as obstacle:
                if placement == "embed":
                    raise
                embeds, note = False, f"its sidecar takes the change, because {obstacle}"
    if not (embeds or paths or _satisfies(before, edit, before)):
        paths, sidecars = [new_sidecar(photo, naming)], [FileMetadata(Blocks())]
    for n, path in enumerate(paths):
        with naming_sidecar(path), open_file(path, missing_ok=True) as sidecar:
            rewriter = _rewrite_sidecar(
                FileMetadata(sidecar.container.blocks), embedded, edit, before
            )
            if sidecar.status is None and path.stem == photo.stem:
                rewriter.set_text(OWNER, photo.suffix[1:])
            change, sidecars[n] = _change(sidecar, rewriter)
            changes.append(change)
    after = combine(sidecars, embedded)
    if not _satisfies(after, edit, before):
        raise PhotoError("its metadata would not read back as written, so it was left alone")
    return WritePlan(before, after, tuple(filter(None, changes)), note if any(changes) else "")


def _check_is_photo(original: OpenFile) -> None:
    suffix = extension(original.path)
    if suffix == "xmp":
        return
    if not len(original.content):
        raise PhotoError("it is empty")
    if original.container is UNKNOWN and (
        suffix in EMBEDDING or suffix not in PICTURES | VIDEO_SUFFIXES
    ):
        raise PhotoError("it is not a photo in a format that tagkin knows")


def _embed(
    original: OpenFile,
    held: FileMetadata,
    sidecars: list[FileMetadata],
    edit: Edit,
    before: Metadata,
) -> tuple[FileChange | None, FileMetadata]:
    if extension(original.path) not in EMBEDDING:
        raise CannotEmbed(NEVER_MODIFIED)
    rewriter = Rewriter(held)
    rewriter.apply(edit, _guesses(edit, before))
    change, written = _change(original, rewriter)
    if change:
        if _REMOTE_CREDENTIALS.match(held.text("dcterms:provenance")):
            raise CannotEmbed(SIGNED)
        check_unprotected(original.path)
    return change, written


def _change(file: OpenFile, rewriter: Rewriter) -> tuple[FileChange | None, FileMetadata]:
    """The change that makes a file hold the new metadata, and what it would then read as."""
    blocks = rewriter.blocks()
    if blocks == file.container.blocks:
        return None, FileMetadata(blocks)
    change, written = file.change(file.container.splices(blocks))
    return change, FileMetadata(written)


def _rewrite_sidecar(
    held: FileMetadata, embedded: FileMetadata, edit: Edit, before: Metadata
) -> Rewriter:
    """A sidecar takes the edit, and overrules whatever the photo itself still says against it."""
    wanted = edit.applied_to(keyword.path for keyword in before.keywords)
    guesses = _guesses(edit, before)
    keys = {key for path in wanted for key in (path_key(path), path_key(path[-1:]))}
    superseded = held.words(SUPERSEDED) - {fold(keyword.text) for keyword in edit.keywords}
    superseded |= {fold(path[-1]) for path in embedded.paths if path_key(path) not in keys}
    superseded |= (embedded.words(GUESSES) - guesses) & {key[-1] for key in keys}
    # Other programs read a sidecar's keywords instead of the photo's, so a new list is whole.
    own = [path for path in held.paths if not edit.removes(path)]
    carried = [Keyword(path) for path in wanted if not own or fold(path[-1]) in superseded]
    if edit.add or edit.remove:
        edit = replace(edit, add=[*edit.add, *carried] if own else carried)
    rewriter = Rewriter(held)
    rewriter.apply(edit, guesses)
    rewriter.set_list(SUPERSEDED, sorted(superseded))
    cleared = set(held.texts(CLEARED))
    for field, text in ((TITLE, edit.title), (DESCRIPTION, edit.description)):
        if text is not None:
            cleared.discard(field.xmp)
            if not text.strip() and caption([embedded], field):
                cleared.add(field.xmp)
    rewriter.set_list(CLEARED, sorted(cleared))
    return rewriter


def _guesses(edit: Edit, before: Metadata) -> set[str]:
    origins = {fold(k.text): k.origin for k in (*before.keywords, *edit.keywords)}
    return {word for word, origin in origins.items() if origin == Origin.GUESS}


def _satisfies(found: Metadata, edit: Edit, before: Metadata) -> bool:
    """Whether a photo that reads as `found` has taken the edit and lost nothing."""
    guesses = _guesses(edit, before)
    paths = edit.applied_to(keyword.path for keyword in before.keywords)
    wanted = [(path, fold(path[-1]) in guesses) for path in paths]
    got = [(keyword.path, keyword.origin == Origin.GUESS) for keyword in found.keywords]
    if edit.replace:
        listed = got == wanted
    else:
        want, have = ({(path_key(p), guess) for p, guess in side} for side in (wanted, got))
        listed = want <= have and not any(edit.removes(key) for key, _ in have - want)
    return listed and all(
        text == (old if new is None else new.strip())
        for text, old, new in (
            (found.title, before.title, edit.title),
            (found.description, before.description, edit.description),
        )
    )
