"""Upload copies. Their folder lists their digests, and only a listed file may be replaced."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagkin.errors import PhotoError, TagkinError
from tagkin.export.agency_limits import ExportRow, Problem, Severity
from tagkin.export.batch import Export
from tagkin.export.drawings import is_drawing
from tagkin.metadata.content import open_content, pieces
from tagkin.metadata.upload import write_upload_copy
from tagkin.photos import is_video
from tagkin.progress import OnProgress, Progress, silent

_COPY_LIST = ".tagkin-copies"


@dataclass(frozen=True)
class Copies:
    made: tuple[Path, ...]
    problems: tuple[Problem, ...]


def make_copies(export: Export, folder: Path, progress: OnProgress = silent) -> Copies:
    """Copy each photo into `folder` with only the exported words. A failure stops no other."""
    made, problems = [], []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        ours = _listed_copies(folder)
        for done, entry in enumerate(export.entries, 1):
            try:
                made.append(_copy(entry, folder / entry.name, ours))
            except PhotoError as error:
                severity: Severity = "note" if is_drawing(entry.name) else "refused"
                problems.append(Problem(entry.file, severity, f"it has no upload copy: {error}"))
            else:
                with (folder / _COPY_LIST).open("a", encoding="ascii") as listed:
                    listed.write(f"{_file_digest(made[-1])}\n")
            progress(Progress("copies", done, len(export.entries)))
    except OSError as error:
        raise TagkinError(f"Cannot make copies in {folder}: {error.strerror}.") from None
    return Copies(tuple(made), tuple(problems))


def copy_for_each(exports: Iterable[Export], folder: Path, progress: OnProgress) -> Copies:
    """Make copies in a subfolder for each agency. The problems include the photos left out."""
    made, problems = list[Path](), dict[Problem, None]()
    for export in exports:
        copies = make_copies(export, folder / export.profile.name, progress)
        made += copies.made
        omitted = (problem for problem in export.problems if problem.severity == "omitted")
        problems |= dict.fromkeys([*omitted, *copies.problems])
    return Copies(tuple(made), tuple(problems))


def upload_copies(files: Iterable[str]) -> set[str]:
    """Those of these files that `make_copies` made, and that are unchanged since."""
    copy_lists: dict[Path, set[str]] = {}
    found = set()
    for file in files:
        path = Path(file)
        if path.parent not in copy_lists:
            copy_lists[path.parent] = _listed_copies(path.parent)
        if copy_lists[path.parent] and _file_digest(path) in copy_lists[path.parent]:
            found.add(file)
    return found


def _copy(entry: ExportRow, target: Path, ours: set[str]) -> Path:
    if entry.needs_converting:
        raise PhotoError("tagkin does not convert photos")
    if is_drawing(entry.source):
        raise PhotoError("tagkin does not copy vector files, so upload the original")
    if is_video(entry.source):
        raise PhotoError("tagkin does not copy videos, and the original may hold a GPS position")
    if os.path.lexists(target) and (target.is_symlink() or _file_digest(target) not in ours):
        raise PhotoError(f"{target} is in the way, and only an earlier copy is ever replaced")
    write_upload_copy(Path(entry.source), target, entry.keywords, entry.title, entry.description)
    return target


def _listed_copies(folder: Path) -> set[str]:
    with suppress(PhotoError), open_content(folder / _COPY_LIST) as listed:
        return set(listed[:].decode("ascii", "ignore").split())
    return set()


def _file_digest(path: Path) -> str | None:
    digest = hashlib.sha256()
    with suppress(PhotoError), open_content(path) as content:
        for piece in pieces(content):
            digest.update(piece)
        return digest.hexdigest()
    return None
