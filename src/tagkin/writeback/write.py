"""Saving keywords to photos and their sidecars, as one batch that can be undone."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from tagkin.errors import PhotoError, TagkinError
from tagkin.fingerprints import find_photos, sketched
from tagkin.metadata import Edit, Placement, read_metadata
from tagkin.metadata.edits import confirming
from tagkin.metadata.managers import Manager, manager_of
from tagkin.metadata.plan import WritePlan, plan_write
from tagkin.metadata.replace import PartlyWritten, check_replaceable, make_changes, sync_folders
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure, Fingerprint, Record
from tagkin.sources.base import FolderSource
from tagkin.sources.files import Locator
from tagkin.store import StoredPhoto
from tagkin.workspace.settings import Sidecars
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.library_update import LibraryUpdate, listing_of, overruled_by
from tagkin.writeback.moved_photos import inode_of
from tagkin.writeback.results import Batch, Written, groups, in_parallel
from tagkin.writeback.undo_entry import Overruled, UndoEntry
from tagkin.writeback.undo_log import UndoLog, open_undo_log

Target = str | os.PathLike[str] | Record | Failure


class _Job(NamedTuple):
    record: Record | Failure
    edit: Edit


class _Planned(NamedTuple):
    plan: WritePlan
    entry: UndoEntry


def write(
    workspace: Workspace,
    edits: Mapping[Any, Edit] | Iterable[tuple[Target, Edit]],
    progress: OnProgress,
    placement: Placement = "auto",
    dry_run: bool = False,
    keep_mtime: bool = False,
    *,
    tag: str | None = None,
    payload: Any = None,
    batch: int | None = None,
) -> Batch:
    """Make each photo's edit, and return what became of each, in order.

    `edits` pairs a photo or a folder with an `Edit`. `placement` is "auto", "embed" or "sidecar",
    as the library's settings allow. A photo that fails is left as it was, and the rest go on.
    A batch with a `tag` is logged even if no file changes, with any JSON value as its `payload`.
    The changes join an existing `batch` if one is given.
    """
    settings = workspace.settings
    if placement not in ("auto", "embed", "sidecar"):
        raise TagkinError(f"placement must be auto, embed or sidecar, not {placement!r}.")
    if settings.originals == "never":
        if placement == "embed":
            raise TagkinError("This library is set never to modify originals, so it cannot embed.")
        placement = "sidecar"
    if tag is None and payload is not None:
        raise TagkinError("A payload needs a tag, by which it is found again.")
    jobs = list(_jobs(edits.items() if isinstance(edits, Mapping) else edits))
    results, managers = Batch(), cache(manager_of)
    logged = not dry_run and (jobs or tag is not None)
    with open_undo_log(workspace.path) if logged else nullcontext() as undo_log:
        update = LibraryUpdate(workspace, [job.record.file for job in jobs], progress)
        if undo_log:
            results.id = batch or undo_log.new_batch(tag, payload)
            update.catch_up()
        planner = partial(_plan, placement, settings.sidecars, managers, keep_mtime, update)
        for group in groups(jobs, lambda job: [job.record.file]):
            photos = update.photos(job.record.file for job in group)
            plans = [planner(job, photos.get(job.record.file)) for job in group]
            if undo_log and results.id:
                plans = _carry_out(undo_log, results.id, update, plans)
            results.extend(map(_result, group, plans))
            progress(Progress("photos", len(results), len(jobs)))
    if logged:
        update.finish()
    return results


def confirmations(photos: Iterable[Target]) -> Iterator[tuple[Target, Edit]]:
    """For `write`: the edit that confirms the guesses of each of these photos and folders."""
    for record, nothing in _jobs((photo, Edit()) for photo in photos):
        if isinstance(record, Failure):
            yield record, nothing
            continue
        try:
            yield record, confirming(read_metadata(Path(record.file)))
        except PhotoError as error:
            yield Failure(record.name, str(error)), nothing


def _jobs(edits: Iterable[tuple[Target, Edit]]) -> Iterator[_Job]:
    locator = Locator()
    for target, edit in edits:
        if isinstance(target, Failure):
            yield _Job(target, edit)
        elif isinstance(target, Record):
            yield _Job(Record(locator.locate(target.file)[0], target.name), edit)
        elif os.path.isdir(name := os.fspath(target)):
            yield from (_Job(record, edit) for record in FolderSource(name).records())
        else:
            yield _Job(Record(locator.locate(name)[0], name), edit)


def _plan(
    placement: Placement,
    naming: Sidecars,
    managers: Callable[[Path], Manager],
    keep_mtime: bool,
    update: LibraryUpdate,
    job: _Job,
    stored: StoredPhoto | None,
) -> _Planned | PhotoError:
    if isinstance(job.record, Failure):
        return PhotoError(job.record.cause)
    photo, edit = Path(job.record.file), job.edit
    listed = listing_of(stored) if stored else None
    try:
        manager = managers(photo.parent).with_catalogue(listed.catalogue if listed else "")
        plan = plan_write(photo, edit, placement, manager.with_naming(naming), listed)
        check_replaceable(plan.changes)
    except PhotoError as error:
        return error
    if edit.fingerprint and not find_photos({0: (job.record.file, edit.fingerprint)}, []):
        return PhotoError("another picture has this name now, so it was left alone")
    overruled = overruled_by(edit.without(plan.conflicts), stored) if stored else Overruled()
    picture = update.fingerprint(job.record.file)
    for known in (edit.fingerprint, stored and stored.fingerprint):
        if known and known.digest == picture.digest and not picture.sketch:
            picture = Fingerprint(picture + known.sketch)
    files = tuple(change.reversal for change in plan.changes)
    if picture and not picture.moment and any(file.path == photo for file in files):
        picture = sketched(job.record.file, picture)  # nothing else knows it after a retouch
    entry = UndoEntry(photo, plan.before, plan.after, files, keep_mtime, picture, overruled)
    return _Planned(plan, replace(entry, known_keywords=update.known_keywords))


def _carry_out(
    undo_log: UndoLog, batch: int, update: LibraryUpdate, plans: list[_Planned | PhotoError]
) -> list[_Planned | PhotoError]:
    """Log a group's changes and make them. Returns the plans, with its error for any that fails."""
    due = {
        n: one
        for n, one in enumerate(plans)
        if isinstance(one, _Planned) and (one.plan.changes or any(one.entry.overruled))
    }
    numbers = dict(
        zip(due, undo_log.add_pending(batch, [o.entry for o in due.values()]), strict=True)
    )

    def make(one: _Planned) -> None:
        make_changes(one.plan.changes, undo_log.token, keep_mtime=one.entry.keep_mtime)

    errors = in_parallel(make, [*due.values()])
    failed = {n: error for n, error in zip(due, errors, strict=True) if error}
    sync_folders(file.path for one in due.values() for file in one.entry.files)
    update.after_write([one.entry for n, one in due.items() if n not in failed])
    undo_log.finish(
        drop=(numbers[n] for n in failed if not isinstance(failed[n], PartlyWritten)),
        inodes={numbers[n]: inode_of(one.entry.photo) for n, one in due.items()},
    )
    return [failed.get(n, plan) for n, plan in enumerate(plans)]


def _result(job: _Job, planned: _Planned | PhotoError) -> Written | Failure:
    name = job.record.name if isinstance(job.record, Record) else job.record.file
    if isinstance(planned, PhotoError):
        return Failure(name, str(planned))
    plan = planned.plan
    changed = tuple(change.path for change in plan.changes)
    before = plan.before if changed else planned.entry.overruled.restored_to(plan.before)
    result = Written(name, before, plan.after, changed, plan.note, plan.conflicts)
    return replace(result, in_library=not changed and bool(result.removed))
