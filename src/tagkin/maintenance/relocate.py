"""Following photos that the user has moved to another folder, drive or system."""

from __future__ import annotations

import os
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import chain

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.ingest.drives import Drives, folder_spellings
from tagkin.ingest.identify import PictureSignature, is_same_record, is_set_aside
from tagkin.ingest.merge import joined
from tagkin.maintenance.report import JobReport
from tagkin.progress import OnProgress, Progress
from tagkin.records import PathLike
from tagkin.review.draft_store import REVIEWS, DraftStore
from tagkin.sources.files import Locator
from tagkin.store import Transaction
from tagkin.store.photos import file_key, file_name
from tagkin.workspace.refresh import refresh
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.undo_log import UNDO_LOG, open_undo_log


@dataclass
class RelocateReport(JobReport):
    moved: int = 0
    merged: int = 0  # with their copies, which the library had at the new place already
    pending: int = 0  # entries of the undo journal, unsaved reviews and past saves


class _PlannedMoves:
    """New names for many photos, kept on disk until they can all be given at once."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # a temporary file
        self._database.execute("CREATE TABLE moves (old BLOB, new BLOB)")

    def add(self, old: str, new: str) -> None:
        self._database.execute("INSERT INTO moves VALUES (?, ?)", (file_key(old), file_key(new)))

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Where one folder is inside the other, a name is given up before it is wanted."""
        order = "CASE WHEN length(new) > length(old) THEN -1 ELSE 1 END * length(old), rowid"
        for old, new in self._database.execute(f"SELECT old, new FROM moves ORDER BY {order}"):
            yield file_name(old), file_name(new)

    def close(self) -> None:
        self._database.close()


class _Move:
    """What becomes of each name. The old ones may be in another system's spelling."""

    def __init__(self, old: str, new: str) -> None:
        self.prefixes = folder_spellings(old)
        self.refused: set[str] = set()  # since another picture has their new name
        self._new = os.path.abspath(new)
        self._locator = Locator()

    def target(self, file: str) -> tuple[str, bool] | None:
        """The new name, and whether something is there. None if the move does not concern it."""
        for prefix in self.prefixes:
            if (file + prefix[-1]).startswith(prefix):
                rest = file[len(prefix) :].replace(prefix[-1], os.sep)
                # Copying between macOS and other systems may compose accents, or take them apart.
                forms = (rest, *(unicodedata.normalize(form, rest) for form in ("NFC", "NFD")))
                paths = [
                    os.path.join(self._new, f) if f else self._new for f in dict.fromkeys(forms)
                ]
                there = next(filter(os.path.exists, paths), None)
                if there and os.path.isdir(there):
                    return os.path.realpath(there), True
                return self._locator.locate(there or paths[0])[0], bool(there)
        return None

    def found(self, file: str) -> str | None:
        new, there = self.target(file) or (file, False)
        return new if there and new != file and file not in self.refused else None


def relocate(
    workspace: Workspace, old: PathLike, new: PathLike, progress: OnProgress
) -> RelocateReport:
    """Tell the library that a folder or a photo is now somewhere else. No file is touched.

    A photo whose file is not at the new place keeps its old name, and is among the failures.
    """
    old, new = os.path.expanduser(old), os.path.expanduser(new)
    if not (old and new):
        raise TagkinError("An empty name is no folder, so nothing was relocated.")
    workspace.require_stored(UNDO_LOG, REVIEWS)
    move, report = _Move(old, new), RelocateReport()
    with (
        closing(_PlannedMoves()) as moves,
        closing(DraftStore(workspace.path)) as drafts,
        workspace.store.explained("relocate"),
    ):
        drafts.migrate()  # it may have saves to move to the undo log
        mounts, concerned = _plan(workspace, move, moves, report, progress)
        if report.failed and report.failed == concerned:
            first = report.failures[0]
            raise TagkinError(f"No photo of {old} is in {new}. {first.file}: {first.cause}.")
        journalled = (workspace.path / UNDO_LOG).exists()
        with (
            open_undo_log(workspace.path) if journalled else nullcontext() as journal,
            workspace.store.locked(),
        ):
            for batch in in_batches(moves):
                with workspace.writing() as transaction:
                    transaction.put_drives(mounts)
                    move.refused.update(
                        names[0] for names in batch if not _carry_out(transaction, *names, report)
                    )
                progress(Progress("photos moved", report.moved + report.merged, concerned))
            # Before the commit, after which a second run would find nothing to do.
            report.pending += journal.relocate(move.found) if journal else 0
            report.pending += drafts.relocate(move.found)
    if not (concerned or report.pending):
        raise TagkinError(f"{old}: the library has no photo there.{_hint(workspace)}")
    refresh(workspace, progress)
    return report


def _plan(
    workspace: Workspace,
    move: _Move,
    moves: _PlannedMoves,
    report: RelocateReport,
    progress: OnProgress,
) -> tuple[set[str], int]:
    """The drives that the photos are on now, and how many photos were at the old place."""
    drives, mounts, concerned = Drives(()), set(), 0
    with workspace.store.reading() as reader:
        single = reader.photos([prefix[:-1] for prefix in move.prefixes]).values()
    for concerned, photo in enumerate(chain(single, *map(workspace.photos, move.prefixes)), 1):
        file, there = move.target(photo.file) or (photo.file, True)
        if photo.stamp and not (there or is_set_aside(photo.file)):
            report.fail(photo.file, f"there is no {file}")
        elif there and os.path.isdir(file):
            report.fail(photo.file, f"{file} is a folder, and not the photo's new name")
        elif file != photo.file:
            moves.add(photo.file, file)
            if photo.stamp:
                mounts.add(drives.mount_of(os.path.dirname(file)))
        progress(Progress("photos", concerned, None))
    return mounts, concerned


def _carry_out(transaction: Transaction, old: str, new: str, report: RelocateReport) -> bool:
    if transaction.rename(old, new):
        report.moved += 1
    elif len(photos := transaction.photos([old, new])) == 2:
        kept = photos[new]
        seen = PictureSignature(kept.fingerprint, kept.pixel_digest, transaction.vector(kept.id))
        if is_same_record(transaction, photos[old], seen):
            transaction.delete(photos[old].id)
            transaction.put(joined(kept, photos[old]))
            report.merged += 1
        else:
            report.fail(old, f"the library has another picture as {new}; remove one of the two")
            return False
    return True


def _hint(workspace: Workspace) -> str:
    photo = next(workspace.photos(), None)
    return f" Its names are like {photo.file}" if photo else ""
