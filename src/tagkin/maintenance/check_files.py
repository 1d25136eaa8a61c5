"""The part of `check` that looks at whole files: the databases, and what lies beside them."""

from __future__ import annotations

import sqlite3
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from tagkin.arrayfiles import load_arrays
from tagkin.atomic_write import TEMPORARY_FILES
from tagkin.errors import TagkinError
from tagkin.maintenance.report import JobReport
from tagkin.progress import OnProgress, Progress
from tagkin.review.draft_store import REVIEWS, drop_garbled_drafts
from tagkin.store import Damaged, Reader, Transaction
from tagkin.store.damage import RESTORE
from tagkin.store.index.segments import forget_index
from tagkin.store.repair.salvage import is_whole, lost_keys, salvage
from tagkin.store.store import DATABASE, VECTORS
from tagkin.store.vectors import are_sound, read_rows, row_type
from tagkin.workspace.encoder import record_of
from tagkin.workspace.purge import NETWORKS, purge_derived
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.undo_log import UNDO_LOG, drop_garbled_entries

ADD_AGAIN = "add it again from its folder, its manifest or a dump"
_ABANDONED = 3600  # seconds after which nobody is still writing a temporary file


@dataclass
class CheckReport(JobReport):
    """The failures are what could not be repaired."""

    photos: int = 0
    found: list[str] = field(default_factory=list)  # each kind of damage
    encoded: int = 0  # photos whose vectors were made again
    tidied: int = 0  # files left by a job that was cut short, which are no damage


def check_database(workspace: Workspace, report: CheckReport, progress: OnProgress) -> None:
    file = workspace.path / DATABASE
    try:
        with workspace.store.reading() as reader:
            nameless = reader.meta("rows", 0) and not reader.encoder()
        if not workspace.store.exists() or (not nameless and _is_whole(file, progress)):
            return
    except Damaged:
        if not (file.exists() and file.stat().st_size):
            raise
    workspace.close()
    kept = salvage(file, partial(_review_salvaged, workspace, report))
    report.found.append(f"{DATABASE} is damaged; it is kept as {kept.name}")
    workspace.reopen(workspace.asked_encoder)


def check_other_files(workspace: Workspace, report: CheckReport, progress: OnProgress) -> None:
    folder = workspace.path
    for file in (folder / name for name in (UNDO_LOG, REVIEWS, "snippets.sqlite")):
        if file.exists() and not _is_whole(file, progress):
            report.found.append(f"{file.name} is damaged; it is kept as {salvage(file).name}")
            report.fail(str(file), "what could be read is saved, but some of it may be lost")
    for name, drop in (UNDO_LOG, drop_garbled_entries), (REVIEWS, drop_garbled_drafts):
        if (folder / name).exists() and (dropped := drop(folder)):
            report.found.append(f"unreadable entries of {name}: {dropped:,}")
            report.fail(str(folder / name), "its unreadable entries are lost")
    for file in folder.glob(NETWORKS):
        if load_arrays(file) is None:
            report.found.append(f"{file.name} is unreadable; it is made again when it is needed")
            file.unlink()
    for temporary in (
        *folder.glob(f"{NETWORKS}.{TEMPORARY_FILES}"),
        *folder.glob(f"*.sqlite.{TEMPORARY_FILES}"),
    ):
        with suppress(OSError):
            if temporary.stat().st_mtime < time.time() - _ABANDONED:
                temporary.unlink()
                report.tidied += 1


def _is_whole(file: Path, progress: OnProgress) -> bool:
    steps = count()
    return is_whole(file, lambda: progress(Progress("checks", next(steps), None)))


def _review_salvaged(workspace: Workspace, report: CheckReport, new: sqlite3.Connection) -> None:
    """Name what the salvaged copy lacks. It is of no use without the encoder's name."""
    file, vectors = workspace.path / DATABASE, workspace.path / VECTORS
    copy = Transaction(new, vectors, Reader(new, vectors).codec)
    encoder = stated = None
    with suppress(Damaged):
        encoder, stated = copy.encoder(), copy.meta("photos")
    if not (encoder or workspace.asked_encoder):
        raise TagkinError(
            f"{file} has lost the name of its encoder, and was left alone. {RESTORE} "
            "To save what is left of it, give that name with --encoder."
        )
    lost_meta = {*lost_keys(new, "facts", "name")}
    if "settings" in lost_meta or not (encoder or lost_meta or _has_settings(new)):
        copy.put_meta("settings", None)  # which the audit then reports as lost
    if not encoder:
        _require_fit(workspace, copy)
        copy.put_meta("encoder", asdict(record_of(workspace.encoder)))
    forget_index(copy)
    purge_derived(workspace, copy)
    for name in lost_keys(new, "photos", "file"):
        report.fail(name, f"its record is lost; {ADD_AGAIN}")
    (held,) = new.execute("SELECT count(*) FROM main.photos").fetchone()
    if not isinstance(stated, int):
        report.fail(str(file), "photos may be lost; add a dump or their folders again")
    elif (unnamed := stated - held - report.failed) > 0:
        report.fail(str(file), f"{unnamed:,} photos are lost; add a dump or their folders again")


def _require_fit(workspace: Workspace, copy: Reader) -> None:
    """Read at the wrong width, every vector would seem garbled, and be blanked."""
    first = copy.database.execute("SELECT id FROM main.photos ORDER BY id LIMIT 1000")
    ids = np.array([photo_id for (photo_id,) in first], np.int64)
    rows = read_rows(copy.vector_file, row_type(workspace.encoder.dimensions), ids)
    if rows["codes"].any() and not are_sound(rows).any():
        raise TagkinError(
            f"{workspace.encoder.name} did not make {copy.vector_file}, so the library was left "
            "alone. Name its encoder, or move that file away to have every photo encoded again."
        )


def _has_settings(new: sqlite3.Connection) -> bool:
    return bool(new.execute("SELECT 1 FROM main.facts WHERE name = 'settings'").fetchone())
