"""Taking back a batch of writes."""

import os
from functools import partial
from pathlib import Path

from tagkin.errors import PhotoError
from tagkin.ingest.drives import has_files
from tagkin.metadata import Edit, Placement, read_metadata
from tagkin.metadata.changes import exact_undo, is_as_before
from tagkin.metadata.edits import inverse
from tagkin.metadata.plan import plan_write
from tagkin.metadata.replace import make_changes, sync_folders
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure, Metadata
from tagkin.workspace.settings import Settings
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.results import Batch, LibraryUpdate, Written, batch_id, groups, in_parallel
from tagkin.writeback.undo_log import UndoEntry, open_undo_log


def undo(
    workspace: Workspace, batch: Batch | int | None, give_up: bool, progress: OnProgress
) -> Batch:
    """Take back a batch, or the latest, and return what became of each photo that it still held.

    A file that nobody has touched since comes back byte for byte. In any other, only the words and
    texts that the batch changed are changed back. A photo that fails stays in its batch for the
    next call, unless it has been deleted or `give_up` is set.
    """
    results = Batch()
    if not workspace.path.exists():
        return results
    settings, update = workspace.settings, LibraryUpdate(workspace)
    with open_undo_log(workspace.path) as undo_log:
        results.id = undo_log.latest() if batch is None else batch_id(batch)
        numbers = undo_log.entry_numbers(results.id)
        numbered = ((number, undo_log.entry(number)) for number in numbers)
        for group in groups(numbered, lambda pair: pair[1].photo):
            entries = [entry for _, entry in group]
            update.expect([str(entry.photo) for entry in entries])
            undo_log.mark_pending(number for number, _ in group)
            outcomes = in_parallel(partial(_undo_entry, settings, undo_log.token), entries)
            sync_folders(path for entry in entries for path in entry.paths)
            ended, edits = [], []
            for (number, entry), outcome in zip(group, outcomes, strict=True):
                if isinstance(outcome, Written):
                    edits.append((str(entry.photo), Edit(remove=_added_words(entry))))
                if isinstance(outcome, Written) or give_up or _is_deleted(entry.photo):
                    ended.append(number)
                results.append(
                    Failure(str(entry.photo), str(outcome))
                    if isinstance(outcome, PhotoError)
                    else outcome
                )
            update.end_verdicts(edits)
            undo_log.finish(ended)
            progress(Progress("photos", len(results), len(numbers)))
    update.finish(progress)
    results.reverse()
    return results


def _undo_entry(settings: Settings, token: str, entry: UndoEntry) -> Written:
    now = read_metadata(entry.photo)
    exact = {file.path: exact_undo(file) for file in entry.files if not is_as_before(file)}
    if (
        settings.originals == "never"
        and entry.photo in exact
        and entry.photo.suffix.lower() != ".xmp"
    ):
        raise PhotoError("the library is now set never to modify originals")
    make_changes([*filter(None, exact.values())], token, keep_mtime=entry.keep_mtime)
    changed = [path for path, change in exact.items() if change]
    edited = exact.keys() - changed
    after = read_metadata(entry.photo)
    # A sidecar made since, as darktable does on import, holds a copy of the batch's words.
    if edited or (exact and _words(after) != _words(entry.before)):
        placement: Placement = "auto" if entry.photo in edited else "sidecar"
        edit = inverse(entry.before, entry.after, now)
        plan = plan_write(entry.photo, edit, placement, settings.sidecars)
        make_changes(plan.changes, token, keep_mtime=entry.keep_mtime)
        changed += (change.path for change in plan.changes if change.path not in changed)
        after = plan.after
    note = "another program has changed it since, and its changes stay" if edited else ""
    return Written(str(entry.photo), now, after, tuple(changed), note)


def _added_words(entry: UndoEntry) -> list[str]:
    """The words that a write added or confirmed."""
    old = {(keyword.text, keyword.origin) for keyword in entry.before.keywords}
    return [k.text for k in entry.after.keywords if (k.text, k.origin) not in old]


def _words(metadata: Metadata) -> object:
    return [(k.path, k.origin) for k in metadata.keywords], metadata.title, metadata.description


def _is_deleted(photo: Path) -> bool:
    return has_files(photo.parent) and not os.path.lexists(photo)
