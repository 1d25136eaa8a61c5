"""Saving keywords to photos and their sidecars, as one batch that can be undone."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from tagkin.errors import PhotoError, TagkinError
from tagkin.metadata import Edit, Placement
from tagkin.metadata.plan import WritePlan, plan_write
from tagkin.metadata.replace import PartlyWritten, check_replaceable, make_changes, sync_folders
from tagkin.metadata.sidecars import Naming
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure, Record
from tagkin.sources.base import FolderSource
from tagkin.sources.files import Locator
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.results import Batch, LibraryUpdate, Written, groups, in_parallel
from tagkin.writeback.undo_log import UndoEntry, UndoLog, open_undo_log

Target = str | os.PathLike[str] | Record


class _Job(NamedTuple):
    record: Record | Failure
    edit: Edit


def write(
    workspace: Workspace,
    edits: Mapping[Any, Edit] | Iterable[tuple[Target, Edit]],
    placement: Placement,
    dry_run: bool,
    keep_mtime: bool,
    tag: str | None,
    payload: Any,
    progress: OnProgress,
) -> Batch:
    """Make each photo's edit, and return what became of each, in order.

    `edits` pairs a photo or a folder with an `Edit`. `placement` is "auto", "embed" or "sidecar",
    as the library's settings allow. A photo that fails is left as it was, and the rest go on.
    """
    settings = workspace.settings
    if placement not in ("auto", "embed", "sidecar"):
        raise TagkinError(f"placement must be auto, embed or sidecar, not {placement!r}.")
    if settings.originals == "never":
        if placement == "embed":
            raise TagkinError("This library is set never to modify originals, so it cannot embed.")
        placement = "sidecar"
    jobs = list(_jobs(edits.items() if isinstance(edits, Mapping) else edits))
    results = Batch()
    update = LibraryUpdate(workspace)
    if tag is None and payload is not None:
        raise TagkinError("A payload needs a tag, by which it is found again.")
    logged = not dry_run and (jobs or tag is not None)
    with open_undo_log(workspace.path) if logged else nullcontext() as undo_log:
        results.id = undo_log.new_batch(tag, payload) if undo_log else None
        for group in groups(jobs, lambda job: job.record.file):
            plans = [_plan(job, placement, settings.sidecars) for job in group]
            if undo_log and results.id:
                update.expect([job.record.file for job in group])
                plans = _make_changes(undo_log, results.id, group, plans, keep_mtime)
                done = zip(group, plans, strict=True)
                update.end_verdicts(
                    (job.record.file, job.edit) for job, plan in done if isinstance(plan, WritePlan)
                )
            results += map(_result, group, plans)
            progress(Progress("photos", len(results), len(jobs)))
    update.finish(progress)
    return results


def _jobs(edits: Iterable[tuple[Target, Edit]]) -> Iterator[_Job]:
    locator = Locator()
    for target, edit in edits:
        if isinstance(target, Record):
            yield _Job(Record(locator.locate(target.file)[0], target.name), edit)
        elif os.path.isdir(name := os.fspath(target)):
            yield from (_Job(record, edit) for record in FolderSource(name).records())
        else:
            yield _Job(Record(locator.locate(name)[0], name), edit)


def _plan(job: _Job, placement: Placement, naming: Naming) -> WritePlan | PhotoError:
    if isinstance(job.record, Failure):
        return PhotoError(job.record.cause)
    try:
        plan = plan_write(Path(job.record.file), job.edit, placement, naming)
        check_replaceable(plan.changes)
    except PhotoError as error:
        return error
    return plan


def _make_changes(
    undo_log: UndoLog,
    batch: int,
    group: list[_Job],
    plans: list[WritePlan | PhotoError],
    keep_mtime: bool,
) -> list[WritePlan | PhotoError]:
    due = {n: plan for n, plan in enumerate(plans) if isinstance(plan, WritePlan) and plan.changes}
    entries = [
        UndoEntry(
            Path(group[n].record.file),
            plan.before,
            plan.after,
            tuple(change.reversal for change in plan.changes),
            keep_mtime,
        )
        for n, plan in due.items()
    ]
    numbers = undo_log.add_pending(batch, entries)
    errors = in_parallel(
        lambda plan: make_changes(plan.changes, undo_log.token, keep_mtime=keep_mtime),
        [*due.values()],
    )
    sync_folders(file.path for entry in entries for file in entry.files)
    failed = {n: error for n, error in zip(due, errors, strict=True) if error}
    undo_log.finish(
        number
        for number, error in zip(numbers, errors, strict=True)
        if error and not isinstance(error, PartlyWritten)
    )
    return [failed.get(n, plan) for n, plan in enumerate(plans)]


def _result(job: _Job, plan: WritePlan | PhotoError) -> Written | Failure:
    name = job.record.name if isinstance(job.record, Record) else job.record.file
    if isinstance(plan, PhotoError):
        return Failure(name, str(plan))
    changed = tuple(change.path for change in plan.changes)
    return Written(name, plan.before, plan.after, changed, plan.note)
