"""Which of a photo's files an edit changes, and how. Nothing here writes."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tagkin.errors import PhotoError
from tagkin.metadata.changes import FileChange, OpenFile, Reversal, open_file
from tagkin.metadata.containers import UNKNOWN, Blocks
from tagkin.metadata.containers.base import NEVER_MODIFIED, SIGNED
from tagkin.metadata.content import CannotEmbed
from tagkin.metadata.edits import TEXTS, Conflict, Edit
from tagkin.metadata.fields import (
    CLEARED,
    CONFIRMED,
    DESCRIPTION,
    DRAFTS,
    GUESSES,
    SUPERSEDED,
    TITLE,
    FileMetadata,
)
from tagkin.metadata.hierarchy import ancestors, merge_keywords, path_key
from tagkin.metadata.new_sidecar import first_content
from tagkin.metadata.read import caption, combine
from tagkin.metadata.replace import check_unprotected
from tagkin.metadata.rewrite import KeywordMarks, Rewriter
from tagkin.metadata.sidecars import (
    EMBEDDING,
    PICTURES,
    Naming,
    extension,
    find_sidecars,
    naming_sidecar,
    new_sidecar,
    read_sidecar,
)
from tagkin.metadata.text import UNWRITABLE, fold, xml_safe
from tagkin.records import VIDEO_SUFFIXES, Keyword, Metadata, Origin

Placement = Literal["auto", "embed", "sidecar"]
_REMOTE_CREDENTIALS = re.compile(r"(?i)https?://.*(c2pa|manifest)")


@dataclass(frozen=True)
class WritePlan:
    before: Metadata
    after: Metadata
    changes: tuple[FileChange, ...]  # none if the photo is already as asked
    note: str = ""  # why keywords that belong in the photo go to a sidecar
    conflicts: tuple[Conflict, ...] = ()


def plan_write(
    photo: Path,
    edit: Edit,
    placement: Placement = "auto",
    naming: Naming = "lightroom",
    listed: Metadata | None = None,
    *,
    is_undo: bool = False,
) -> WritePlan:
    """Work out an edit, and check that the files would read back as asked.

    Sidecars that exist are always updated. With "auto", a JPEG, TIFF, PNG or WebP takes the edit
    itself, and any other photo, or one that is full, signed or protected, gets a sidecar. With
    "embed" those are an error, and with "sidecar" the photo is never modified.

    `listed` is what a catalogue or manifest says of the photo. A new sidecar takes that too.
    Only an undo may put a guessed text in the place of a person's.
    """
    edit = edit.sparing(listed) if listed else edit
    plan = _plan(photo, edit, placement, naming, Metadata(), is_undo)
    if listed and any(change.status is None for change in plan.changes):
        return _plan(photo, edit, placement, naming, listed, is_undo)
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
    photo: Path, edit: Edit, placement: Placement, naming: Naming, listed: Metadata, is_undo: bool
) -> WritePlan:
    changes: list[FileChange | None] = []
    note = ""
    with open_file(photo) as original:
        _check_is_photo(original)
        paths = find_sidecars(photo)
        sidecars = [read_sidecar(path) for path in paths]
        embedded = FileMetadata(Blocks() if photo in paths else original.container.blocks)
        before = combine(sidecars, embedded)
        edit = edit if is_undo else edit.sparing(before)
        edit.check(before.keywords)
        conflicts = edit.conflicts(before)
        edit, marks = _resolved(edit, before, listed, [*sidecars, embedded])
        embeds = placement == "embed" or (placement == "auto" and extension(photo) in EMBEDDING)
        if embeds:
            try:
                change, embedded = _embed(original, embedded, edit, marks)
                changes.append(change)
            except CannotEmbed as obstacle:
                if placement == "embed":
                    raise
                embeds, note = False, f"its sidecar takes the change, because {obstacle}"
    if not (embeds or paths or _satisfies(before, edit, marks, before)):
        paths = [new_sidecar(photo, naming)]
    sidecars = []
    for path in paths:
        with naming_sidecar(path), open_file(path, missing_ok=True) as sidecar:
            is_new = sidecar.status is None
            if is_new:
                held = first_content(embedded, photo.suffix[1:] * (path.stem == photo.stem))
            else:
                held = FileMetadata(sidecar.container.blocks)
            rewriter = _rewrite_sidecar(held, embedded, edit, marks, before, is_new)
            change, written = _change(sidecar, rewriter)
            changes.append(change)
            sidecars.append(written)
    after = combine(sidecars, embedded)
    if not _satisfies(after, edit, marks, before):
        raise PhotoError("its metadata would not read back as written, so it was left alone")
    made = tuple(filter(None, changes))
    return WritePlan(before, after, made, note if made else "", conflicts)


def _resolved(
    edit: Edit, before: Metadata, listed: Metadata, files: list[FileMetadata]
) -> tuple[Edit, KeywordMarks]:
    """The edit as each of the photo's files can take it, with what only `listed` has as well."""
    writable = (k for k in listed.keywords if not UNWRITABLE.search("".join(k.path)))
    present = merge_keywords([*before.keywords, *writable])
    top_level = {path_key(path) for file in files for path in file.tree}
    flat = (path_key(keyword.path) for keyword in before.keywords if len(keyword.path) == 1)
    copies = {key[0] for key in flat if key not in top_level} & ancestors(k.path for k in present)
    texts = {name: getattr(edit, name) for name in TEXTS}
    guessed = [name for name in edit.guessed if texts.get(name) is not None]
    for name in [name for name in TEXTS if texts[name] is None]:
        texts[name] = xml_safe(getattr(listed, name)) or None
        guessed += [name] * (name in before.guessed and texts[name] == getattr(before, name))
    texts |= {conflict.field: None for conflict in edit.conflicts(before)}
    edit = edit.resolved(present, copies)
    held = set(before.keywords)
    carried = [k for k in present if not (k in held or edit.replace or edit.removes(k.path))]
    edit = replace(edit, add=[*carried, *edit.add], guessed=guessed, **texts)
    origins = {fold(k.text): k.origin for k in (*before.keywords, *edit.keywords)}
    guesses = {word for word, origin in origins.items() if origin == Origin.GUESS}
    private = {fold(k.text) for k in before.keywords if k.private}
    private |= {fold(k.text) for k in listed.keywords if k.private or k.person}
    return edit, KeywordMarks(guesses, private, copies)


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
    original: OpenFile, held: FileMetadata, edit: Edit, marks: KeywordMarks
) -> tuple[FileChange | None, FileMetadata]:
    if extension(original.path) not in EMBEDDING:
        raise CannotEmbed(NEVER_MODIFIED)
    rewriter = Rewriter(held)
    rewriter.apply(edit, marks)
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


def _rewrite_sidecar(
    held: FileMetadata,
    embedded: FileMetadata,
    edit: Edit,
    marks: KeywordMarks,
    before: Metadata,
    is_new: bool,
) -> Rewriter:
    """A sidecar takes the edit, and overrules whatever the photo itself still says against it."""
    wanted = edit.applied_to(keyword.path for keyword in before.keywords)
    keys = {key for path in wanted for key in (path_key(path), path_key(path[-1:]))}
    superseded = held.words(SUPERSEDED) - {fold(keyword.text) for keyword in edit.keywords}
    superseded |= {fold(path[-1]) for path in embedded.paths if path_key(path) not in keys}
    superseded |= (embedded.words(GUESSES) - marks.guesses) & {key[-1] for key in keys}
    # Other programs read a sidecar's keywords instead of the photo's, so a new list is whole.
    own = [path for path in held.paths if not edit.removes(path)]
    whole = not own or edit.order
    carried = [Keyword(path) for path in wanted if whole or fold(path[-1]) in superseded]
    if edit.changes_keywords or is_new:
        edit = replace(edit, add=[*edit.add, *carried] if own else carried)
    rewriter = Rewriter(held)
    rewriter.apply(edit, marks)
    rewriter.set_list(SUPERSEDED, sorted(superseded))
    cleared = set(held.texts(CLEARED))
    for field, text in ((TITLE, edit.title), (DESCRIPTION, edit.description)):
        if text is not None:
            cleared.discard(field.xmp)
            if not text.strip() and caption([embedded], field):
                cleared.add(field.xmp)
    rewriter.set_list(CLEARED, sorted(cleared))
    written = tuple(name for name in TEXTS if getattr(edit, name) is not None)
    outdated = {mark for mark in embedded.texts(DRAFTS) if mark.startswith(written)}
    rewriter.set_list(CONFIRMED, sorted(outdated.union(held.texts(CONFIRMED))))
    return rewriter


def _satisfies(found: Metadata, edit: Edit, marks: KeywordMarks, before: Metadata) -> bool:
    """Whether a photo that reads as `found` has taken the edit and lost nothing."""
    paths = edit.applied_to(keyword.path for keyword in before.keywords)
    wanted = [(path, fold(path[-1]) in marks.guesses) for path in paths]
    got = [(keyword.path, keyword.origin == Origin.GUESS) for keyword in found.keywords]
    if edit.replace:
        listed = got == wanted
    else:
        want, have = ({(path_key(p), guess) for p, guess in side} for side in (wanted, got))
        listed = want <= have and not any(edit.removes(key) for key, _ in have - want)
        ranks = [edit.rank(keyword.text) for keyword in found.keywords]
        listed &= ranks == sorted(ranks)
    return listed and all(
        (getattr(found, name), name in found.guessed)
        == (
            (getattr(before, name), name in before.guessed)
            if (new := getattr(edit, name)) is None
            else (new.strip(), name in edit.guessed)
        )
        for name in TEXTS
    )
