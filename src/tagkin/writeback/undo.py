"""Taking back a batch of writes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from tagkin.errors import PhotoError
from tagkin.ingest.drives import has_files
from tagkin.metadata import Placement, read_metadata
from tagkin.metadata.changes import FileChange, exact_undo, is_as_before
from tagkin.metadata.edits import inverse
from tagkin.metadata.managers import UNKNOWN_MANAGER
from tagkin.metadata.plan import plan_restore, plan_write
from tagkin.metadata.replace import make_changes, sync_folders
from tagkin.metadata.sidecars import duplicates_sidecars, extension, find_sidecars
from tagkin.progress import OnProgress, Progress
from tagkin.records import Failure, Metadata
from tagkin.workspace.refresh import refresh
from tagkin.workspace.settings import Settings
from tagkin.workspace.workspace import Workspace
from tagkin.writeback import record_changes
from tagkin.writeback.library_update import LibraryUpdate
from tagkin.writeback.moved_photos import find_moved, is_in_place
from tagkin.writeback.results import Batch, Written, groups, in_parallel
from tagkin.writeback.undo_entry import UndoEntry
from tagkin.writeback.undo_log import UndoLog, open_undo_log

_NO_FOLDER = "its folder is not there; plug its drive in, or run `tagkin relocate` if it has moved"
_MISSING = (
    "the photo that was written to is no longer there; undo goes on without it, and takes it back"
    " once it has this name again or `tagkin relocate` has given the new one"
)


def undo(
    workspace: Workspace, batch: Batch | int | None, give_up: bool, progress: OnProgress
) -> Batch:
    """Take back a batch, or the latest, and return what became of each photo that it still held.

    A photo is known by its picture, under whatever name. A file that nobody has touched since
    comes back byte for byte. In any other, only what the batch changed is changed back. A photo
    that fails stays in its batch, unless `give_up` is set.
    """
    results = Batch()
    if not workspace.path.exists():
        return results
    with open_undo_log(workspace.path) as undo_log:
        given = batch.id if isinstance(batch, Batch) else batch
        results.id = undo_log.latest(is_in_place) if batch is None else given
        names, moved = _locate(workspace, undo_log, results.id)
        in_library = [n for n in undo_log.entry_numbers(results.id) if n not in names]
        files = [str(e.photo) if (e := moved.get(n)) else name for n, name in names.items()]
        update = LibraryUpdate(workspace, files, progress)
        update.catch_up()
        work = partial(_undo_entry, workspace.settings, undo_log.token)
        numbered = ((number, moved.get(number) or undo_log.entry(number)) for number in names)
        for group in groups(numbered, lambda pair: pair[1].paths):
            found = {n: entry for n, entry in group if moved.get(n, entry)}
            undo_log.mark_pending(n for n, _ in group)
            outcomes = dict(zip(found, in_parallel(work, [*found.values()]), strict=True))
            sync_folders(path for entry in found.values() for path in entry.paths)
            done = [n for n in found if isinstance(outcomes[n], Written)]
            update.after_undo([found[n] for n in done])
            missing = [n for n, entry in group if n not in found and has_files(entry.photo.parent)]
            undo_log.finish([n for n, _ in group] if give_up else done, missing)
            for number, _ in group:
                outcome = outcomes.get(number, _MISSING if number in missing else _NO_FOLDER)
                results.append(_result(names[number], outcome))
            progress(Progress("photos", len(results), len(names)))
        restored: list[Written] = []
        for number in in_library:
            photos, notes = record_changes.undo(workspace, undo_log.entry(number).records or {})
            restored[:0], results.notes = photos, [*notes, *results.notes]
            undo_log.finish([number])
    update.finish()
    if in_library:
        refresh(workspace, progress)
    results.reverse()
    return record_changes.with_results(results, restored)


def _locate(
    workspace: Workspace, undo_log: UndoLog, batch: int | None
) -> tuple[dict[int, str], dict[int, UndoEntry | None]]:
    """Each entry's logged name, last first, and what applies now for those not in place."""
    names, lost = {}, {}
    for number in undo_log.entry_numbers(batch):
        if (entry := undo_log.entry(number)).records:
            continue
        names[number] = str(entry.photo)
        if not is_in_place(entry):
            lost[number] = entry
    if not lost:
        return names, {}
    taken = {names[number] for number in names.keys() - lost.keys()}
    inodes = {*filter(None, map(undo_log.inode, lost))}
    found = find_moved(lost, inodes, _library_names(workspace, lost.values()), taken)
    moves = {
        (lost[number].photo, entry.fingerprint.digest): str(entry.photo)
        for number, entry in found.items()
        if entry.fingerprint and entry.photo != lost[number].photo
    }

    def new_name(other: int, entry: UndoEntry) -> str | None:
        """Undoing replaces a file, after which other batches could take it for a copy."""
        is_embedded = entry.photo in entry.paths[1:] and other != batch
        return moves.get((entry.photo, entry.fingerprint.digest)) if is_embedded else None

    if moves:
        undo_log.follow(new_name)
    return names, {number: found.get(number) for number in lost}


def _library_names(workspace: Workspace, entries: Iterable[UndoEntry]) -> list[str]:
    """Where the library has these pictures."""
    with workspace.store.reading() as reader:
        pictures = (entry.fingerprint for entry in entries if entry.fingerprint)
        return [photo.file for one in pictures for photo in reader.photos_with_fingerprint(one)]


def _undo_entry(settings: Settings, token: str, entry: UndoEntry) -> Written:
    photo, now = entry.photo, read_metadata(entry.photo)
    due = {file.path: file for file in entry.files if not is_as_before(file)}
    if settings.originals == "never" and photo in due and extension(photo) != "xmp":
        raise PhotoError("the library is now set never to modify originals")
    # Sidecars that the photo has left behind now say nothing of it, or are another photo's.
    others = {path for path in due if path.exists()} - {photo, *find_sidecars(photo)}
    is_attached = not others or others <= {*duplicates_sidecars(photo)}
    exact = {path: exact_undo(file) for path, file in due.items()}
    edited = {path: plan_restore(file) for path, file in due.items() if not exact[path]}
    is_partial = not all(is_whole for _, is_whole in edited.values())
    changed: list[Path] = []

    def make(changes: Iterable[FileChange | None]) -> Metadata:
        make_changes(made := [*filter(None, changes)], token, keep_mtime=entry.keep_mtime)
        changed.extend(change.path for change in made)
        return read_metadata(photo)

    after = make(exact[path] or edited[path][0] for path in due)
    # A sidecar made since, as darktable does on import, holds a copy of the batch's words.
    if is_partial or (due and is_attached and _words(after) != _words(entry.before)):
        edit = inverse(entry.before, entry.after, now)
        # A restored field may have held a keyword that someone has confirmed or added since.
        left = {keyword.path for keyword in after.keywords}
        kept = [k for k in now.keywords if k.path not in left and not edit.removes(k.path)]
        edit = replace(edit, add=[*edit.add, *kept])
        placement: Placement = "auto" if photo in edited else "sidecar"
        manager = UNKNOWN_MANAGER.with_naming(settings.sidecars)
        plan = plan_write(photo, edit, placement, manager, is_undo=True)
        if is_partial or _words(plan.after) != _words(after):
            after = make(plan.changes)
    note = "another program has changed it since, and its changes stay" if edited else ""
    after = after if entry.files else entry.overruled.restored_to(after)
    result = Written(str(photo), now, after, tuple(dict.fromkeys(changed)), note)
    return replace(result, in_library=not changed and bool(result.added))


def _result(name: str, outcome: Written | PhotoError | str) -> Written | Failure:
    if not isinstance(outcome, Written):
        return Failure(name, str(outcome))
    notes = (f"it was {name} when it was written" * (outcome.file != name), outcome.note)
    return replace(outcome, note="; ".join(filter(None, notes)))


def _words(metadata: Metadata) -> object:
    keywords = [(keyword.path, keyword.origin) for keyword in metadata.keywords]
    return keywords, metadata.title, metadata.description, metadata.guessed
