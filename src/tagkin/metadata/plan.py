"""Which of a photo's files an edit changes, and how. Nothing here writes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from tagkin.errors import PhotoError
from tagkin.metadata.changes import FileChange, OpenFile, Reversal, open_file
from tagkin.metadata.containers import UNKNOWN, Blocks
from tagkin.metadata.containers.base import NEVER_MODIFIED, SIGNED
from tagkin.metadata.containers.tiff import Tiff
from tagkin.metadata.content import CannotEmbed
from tagkin.metadata.edits import TEXTS, Conflict, Edit
from tagkin.metadata.fields import DESCRIPTION, FileMetadata
from tagkin.metadata.managers import DARKTABLE, LIGHTROOM, UNKNOWN_MANAGER, Manager
from tagkin.metadata.outside import with_outside_facts
from tagkin.metadata.read import combine
from tagkin.metadata.replace import check_unprotected
from tagkin.metadata.resolved_edit import ResolvedEdit, resolve
from tagkin.metadata.rewrite import Rewriter
from tagkin.metadata.sidecar_content import first_content, rewrite_sidecar
from tagkin.metadata.sidecars import (
    EMBEDDING,
    MEDIA,
    duplicates_sidecars,
    extension,
    find_sidecars,
    naming_sidecar,
    new_sidecar,
    read_sidecar,
)
from tagkin.metadata.text import fold
from tagkin.records import Metadata
from tagkin.takeout import read_takeout

Placement = Literal["auto", "embed", "sidecar"]
_REMOTE_CREDENTIALS = re.compile(r"(?i)https?://.*(c2pa|manifest)")


@dataclass(frozen=True)
class WritePlan:
    before: Metadata
    after: Metadata
    changes: tuple[FileChange, ...]  # none if the photo is already as asked
    note: str = ""  # why a sidecar takes the change, or why the photo's manager will not see it
    conflicts: tuple[Conflict, ...] = ()


def plan_write(
    photo: Path,
    edit: Edit,
    placement: Placement = "auto",
    manager: Manager = UNKNOWN_MANAGER,
    listed: Metadata | None = None,
    *,
    is_undo: bool = False,
) -> WritePlan:
    """Work out an edit, and check that the files would read back as asked.

    Sidecars that exist are always updated. With "auto", a JPEG, TIFF, PNG or WebP takes the edit
    itself, as does a DNG whose `manager` is Lightroom. Any other photo, or one that is full, signed
    or protected, gets a sidecar. With "embed" those are an error, and with "sidecar" the photo is
    never modified.

    `listed` is what a catalogue or manifest says of the photo. A new sidecar takes that too. So
    does any file of Lightroom's, which puts what it reads there in place of what it had.
    Only an undo may put a guessed text in the place of a person's.
    """
    edit = edit.sparing(listed) if listed else edit
    plan_with = partial(_plan, photo, edit, placement, manager, is_undo)
    plan = plan_with(Metadata())
    if listed and any(change.status is None for change in plan.changes):
        return plan_with(listed)
    if listed and listed.catalogue == LIGHTROOM:
        on_listed = edit.resolved(listed.keywords)
        if plan.changes or any(on_listed.removes(keyword.path) for keyword in listed.keywords):
            own: dict[str, Any] = {name: "" for name in TEXTS if getattr(plan.before, name)}
            return plan_with(replace(listed, **own))
    return plan


def plan_restore(reversal: Reversal) -> tuple[FileChange | None, bool]:
    """The change that puts back the fields that are as a write left them, and whether all are."""
    with open_file(reversal.path, missing_ok=True) as file, suppress(CannotEmbed):
        held = FileMetadata(file.container.blocks)
        rewriter = Rewriter(held)
        untouched = {name: old for name, old, new in reversal.fields if held.value(name) == new}
        for name, old in untouched.items() if file.status else ():
            rewriter.set_value(name, old)
        return _change(file, rewriter)[0], 0 < len(untouched) == len(reversal.fields)
    return None, False


def _plan(
    photo: Path, edit: Edit, placement: Placement, manager: Manager, is_undo: bool, listed: Metadata
) -> WritePlan:
    changes: list[FileChange | None] = []
    notes = []
    with open_file(photo) as original:
        _check_is_photo(original)
        held = {path: read_sidecar(path) for path in find_sidecars(photo)}
        embedded = FileMetadata(Blocks() if photo in held else original.container.blocks)
        before = _read(photo, [*held.values()], embedded)
        edit = edit if is_undo else edit.sparing(before)
        edit.check(before.keywords)
        change = resolve(edit, before, listed, [*held.values(), embedded])
        suffix = extension(photo)
        is_usual = suffix in EMBEDDING or (suffix == "dng" and manager.name == LIGHTROOM)
        embeds = placement == "embed" or (placement == "auto" and is_usual)
        if embeds:
            try:
                made, embedded = _embed(original, embedded, change)
                changes.append(made)
            except CannotEmbed as obstacle:
                if placement == "embed":
                    raise
                embeds = False
                notes.append(f"its sidecar takes the change, because {obstacle}")
    paths = [*held]
    if photo not in held and not change.is_met_by(before):
        paths = _with_new_sidecar(photo, paths, embeds, manager)
    sidecars = []
    for path in paths:
        with naming_sidecar(path), open_file(path, missing_ok=True) as sidecar:
            if is_new := sidecar.status is None:
                owner = photo.suffix[1:] * (path.stem == photo.stem)
                content = first_content([*held.values(), embedded], owner)
            else:
                content = FileMetadata(sidecar.container.blocks)
            rewriter = rewrite_sidecar(content, embedded, change, is_new)
            _clear_outside(rewriter, photo, change)
            made, written = _change(sidecar, rewriter)
            changes.append(made)
            sidecars.append(written)
    after = _read(photo, sidecars, embedded)
    if not change.is_met_by(after):
        raise PhotoError("its metadata would not read back as written, so it was left alone")
    if not (embeds or photo in held):
        notes.append(manager.blind_spot(photo, paths))
    changes += _in_duplicates(photo, change)
    note = "; ".join(filter(None, notes)) if any(changes) else ""
    return WritePlan(before, after, tuple(filter(None, changes)), note, edit.conflicts(before))


def _read(photo: Path, sidecars: list[FileMetadata], embedded: FileMetadata) -> Metadata:
    """With a description from outside the files, but with no keyword hidden or marked."""
    found = combine(sidecars, embedded)
    outside = with_outside_facts(photo, replace(found, keywords=()), sidecars, embedded)
    return replace(found, description=outside.description)


def _clear_outside(rewriter: Rewriter, photo: Path, change: ResolvedEdit) -> None:
    """Takeout's JSON is never changed, so its caption needs a mark to stay cleared."""
    text = change.edit.description
    if text is not None and (facts := read_takeout(str(photo))) and facts.description:
        rewriter.mark_cleared(DESCRIPTION, not text.strip())


def _with_new_sidecar(photo: Path, paths: list[Path], embeds: bool, manager: Manager) -> list[Path]:
    """The photo's sidecars, with a new one if it has none that its manager reads."""
    if not (embeds or paths):
        return [new_sidecar(photo, manager.naming)]
    # Once darktable has imported a photo, it no longer looks inside.
    is_needed = manager.name == DARKTABLE if embeds else bool(manager.name)
    in_full = [path.stem != photo.stem for path in paths]
    if (
        is_needed
        and manager.reads_sidecar_of(photo)
        and (manager.naming == "darktable") not in in_full
    ):
        new = new_sidecar(photo, manager.naming)
        if not os.path.lexists(new):
            return [*paths, new] if new.stem == photo.stem else [new, *paths]
    return paths


def _in_duplicates(photo: Path, change: ResolvedEdit) -> Iterator[FileChange | None]:
    """darktable's other versions of a photo have keywords of their own. They lose what the photo
    loses, and take its respellings."""
    edit, old = change.edit, [keyword.path for keyword in change.before.keywords]
    if not (edit.remove or edit.replace):
        return
    wanted = {*change.wanted}
    remove = [*edit.remove, *("|".join(path) for path in old if path not in wanted)]
    for path in duplicates_sidecars(photo):
        with naming_sidecar(path), open_file(path) as sidecar:
            held = FileMetadata(sidecar.container.blocks, strict=True)
            words = {fold(path[-1]) for path in held.paths}
            own = Edit([k for k in edit.keywords if fold(k.text) in words], remove)
            rewriter = Rewriter(held)
            if any(map(own.removes, held.paths)):
                rewriter.apply(resolve(own, combine([], held), Metadata(), [held]))
            yield _change(sidecar, rewriter)[0]


def _check_is_photo(original: OpenFile) -> None:
    suffix = extension(original.path)
    if suffix == "xmp":
        return
    if not len(original.content):
        raise PhotoError("it is empty")
    if original.container is UNKNOWN and (suffix in EMBEDDING or suffix not in MEDIA):
        raise PhotoError("it is not a photo in a format that tagkin knows")


def _embed(
    original: OpenFile, held: FileMetadata, edit: ResolvedEdit
) -> tuple[FileChange | None, FileMetadata]:
    suffix, container = extension(original.path), original.container
    if isinstance(container, Tiff) and container.is_raw():
        may_change = suffix == "dng" and container.is_dng()
    else:
        may_change = suffix in EMBEDDING
    if not may_change:
        raise CannotEmbed(NEVER_MODIFIED)
    rewriter = Rewriter(held)
    rewriter.apply(edit)
    _clear_outside(rewriter, original.path, edit)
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
    reversal = replace(change.reversal, fields=rewriter.changed_fields(written))
    return replace(change, reversal=reversal), written
