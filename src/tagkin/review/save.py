"""Drafts into files and into the library, and back again.

A save is one batch of the undo log, tagged with its folder. Its payload holds the photos' `drafts`
before the save and, for those that the library had already, the words that they had `rejected`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from filelock import FileLock

from tagkin.database import BUSY_TIMEOUT
from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.ingest.confirm import confirm
from tagkin.progress import OnProgress
from tagkin.records import Failure
from tagkin.review.draft import Draft
from tagkin.review.edits import Edits
from tagkin.review.folder import Folder
from tagkin.review.photos import ReviewPhoto
from tagkin.store import StoredPhoto
from tagkin.workspace.purge import is_private, note_removal
from tagkin.workspace.refresh import refresh
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.results import Written
from tagkin.writeback.undo import undo
from tagkin.writeback.undo_log import last_batch, set_payload
from tagkin.writeback.write import write


@dataclass(frozen=True)
class SaveReport:
    """What a save, or undoing one, has done."""

    photos: int = 0
    failures: list[Failure] = field(default_factory=list)
    notes: list[Failure] = field(default_factory=list)  # done, with something to know


def save(workspace: Workspace, folder: Folder, edits: Edits, progress: OnProgress) -> SaveReport:
    """The photos count as unsaved until the library has them too, so a crash loses nothing."""
    with _one_at_a_time(workspace):
        edits.catch_up()
        folder.analyse([photo for photo in folder.photos if photo.draft.touched])
        unsaved = [photo for photo in folder.photos if photo.unsaved]
        failures = [Failure(photo.name, photo.problem) for photo in unsaved if not photo.analysed]
        if not (photos := [photo for photo in unsaved if photo.analysed]):
            return SaveReport(0, failures)
        edits.reset(photos, lambda photo: replace(photo.draft, saving=True))
        drafts = {photo: photo.draft for photo in photos}
        before = {p.file: replace(draft, saving=False).as_json() for p, draft in drafts.items()}
        rejected = {file: photo.rejected for file, photo in _stored(workspace, before).items()}
        payload = {"drafts": before, "rejected": rejected}

        changes = [(photo.file, draft.edit(photo.saved)) for photo, draft in drafts.items()]
        batch = write(workspace, changes, "auto", False, False, folder.path, payload, progress)
        results = dict(zip(photos, batch, strict=True))
        written = {p: r for p, r in results.items() if isinstance(r, Written)}
        failures += [Failure(p.name, r.cause) for p, r in results.items() if isinstance(r, Failure)]
        if len(written) < len(photos):
            _keep_in_payload(workspace, batch.id, payload, [photo.file for photo in written])

        folder.analyse([*written], rewritten=True)
        # The keywords are the file's now, so that removing one elsewhere removes its vote too.
        verdicts = [(p.analysed, _rejecting(drafts[p].rejected)) for p in written if p.analysed]
        if verdicts:
            confirm(workspace, verdicts)
            refresh(workspace, progress)

        def left(photo: ReviewPhoto) -> Draft:
            """A photo that was edited during the save stays unsaved."""
            if photo in written and photo.draft == drafts[photo]:
                return photo.draft.after_save(photo.saved)
            return replace(photo.draft, saving=False)

        edits.reset(photos, left)
        notes = [Failure(photo.name, r.note) for photo, r in written.items() if r.note]
        return SaveReport(len(written), failures, notes)


def undo_save(
    workspace: Workspace, folder: Folder, edits: Edits, progress: OnProgress
) -> SaveReport:
    with _one_at_a_time(workspace):
        if not (batch := last_batch(workspace.path, folder.path)):
            raise TagkinError("There is no save to undo.")
        if batch.files and batch.superseded:
            raise TagkinError(
                "Keywords have been written elsewhere since this save. "
                "Take those back first, with `tagkin undo`."
            )
        drafts, rejected = batch.payload["drafts"], batch.payload["rejected"]
        photos = [folder.by_file[file] for file in drafts if file in folder.by_file]
        folder.analyse(photos)
        # Before the files lose them, so that at every moment the ticks are somewhere.
        edits.reset(photos, lambda photo: Draft(**drafts[photo.file]).then(photo.draft))
        results = undo(workspace, batch.id, False, progress)
        failures = [result for result in results if isinstance(result, Failure)]
        undone = drafts.keys() - {failure.file for failure in failures}

        stored = _stored(workspace, undone)
        if joined := [photo for file, photo in stored.items() if file not in rejected]:
            with workspace.writing() as transaction:
                for photo in joined:
                    transaction.delete(photo.id)
                note_removal(transaction, len(joined), private=any(map(is_private, joined)))
        verdicts = [
            (p.analysed, _rejecting(rejected[p.file], stored[p.file].rejected))
            for p in photos
            if p.analysed and p.file in stored and p.file in rejected
        ]
        if verdicts:
            confirm(workspace, verdicts)
        refresh(workspace, progress)
        folder.analyse([photo for photo in photos if photo.file in undone], rewritten=True)

        # What failed stays for another try, unless the undo log has given it up as deleted.
        left = last_batch(workspace.path, folder.path)
        _keep_in_payload(workspace, batch.id, batch.payload, left.files if left else ())
        notes = [Failure(r.file, r.note) for r in results if isinstance(r, Written) and r.note]
        return SaveReport(len(undone), failures, notes)


@contextmanager
def _one_at_a_time(workspace: Workspace) -> Iterator[None]:
    """Saves and undos of one library take turns, whichever review they are from."""
    lock = FileLock(workspace.path / "review.lock", timeout=BUSY_TIMEOUT)
    try:
        lock.acquire()
    except OSError as error:
        cause = error.strerror or "another review is still saving"
        raise TagkinError(f"Cannot lock {lock.lock_file}: {cause}.") from error
    try:
        yield
    finally:
        lock.release()


def _keep_in_payload(
    workspace: Workspace, batch: int | None, payload: dict[str, Any], files: Sequence[str]
) -> None:
    drafts = {file: payload["drafts"][file] for file in files if file in payload["drafts"]}
    set_payload(workspace.path, batch, payload | {"drafts": drafts} if drafts else None)


def _stored(workspace: Workspace, files: Iterable[str]) -> dict[str, StoredPhoto]:
    with workspace.store.reading() as reader:
        return reader.photos([*files])


def _rejecting(words: Sequence[str], withdrawn: Sequence[str] = ()) -> Feedback:
    return Feedback(dict.fromkeys(words, 0.0), withdrawn=tuple(withdrawn))
