"""Writing all that cannot be worked out again to one file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from operator import attrgetter
from pathlib import Path

import numpy as np

from tagkin.batches import in_batches
from tagkin.gc_pause import gc_paused
from tagkin.maintenance.report import JobReport
from tagkin.progress import OnProgress, Progress
from tagkin.records import PathLike
from tagkin.sources.dumps import write_dump
from tagkin.sources.dumps.rows import Header, Row, header_row, keywords_row, list_row, photo_row
from tagkin.store import Reader
from tagkin.store.repair.unused import all_keywords, needed_keywords
from tagkin.store.vectors import are_sound, read_rows, row_type, whole_numbers
from tagkin.workspace.encoder import record_of
from tagkin.workspace.workspace import Workspace

_NO_VECTOR = "dumped without its vector, which is lost; run `tagkin check`"


@dataclass
class DumpReport(JobReport):
    photos: int = 0
    keyword_lists: int = 0


@gc_paused()
def dump(workspace: Workspace, file: PathLike, progress: OnProgress) -> DumpReport:
    """Back the library up to a .jsonl or .parquet file, which `add` reads back whole.

    Other programs may go on writing. What they change meanwhile may or may not be in the dump.
    """
    workspace.require_stored()
    report = DumpReport()
    write_dump(Path(os.path.expanduser(file)), _rows(workspace, report, progress))
    return report


def _rows(workspace: Workspace, report: DumpReport, progress: OnProgress) -> Iterator[Row]:
    store, encoder = workspace.store, record_of(workspace.encoder)
    with store.reading() as reader:
        drives, total = tuple(sorted(reader.drives())), reader.meta("photos", 0)
    yield header_row(Header(encoder, asdict(workspace.settings), drives, total))
    for keywords in in_batches(all_keywords(store, needed_keywords(store)), 200):
        yield keywords_row(entry.keyword for entry in keywords)

    for photos in store.pages(Reader.photos_after, attrgetter("id"), -1):
        ids = np.array([photo.id for photo in photos], np.int64)
        with store.reading() as reader:
            packed = read_rows(reader.vector_file, row_type(encoder.dimensions), ids)
        numbers = whole_numbers(packed, np.int16)
        for photo, codes, sound in zip(photos, numbers, are_sound(packed), strict=True):
            if not sound:
                report.fail(photo.file, _NO_VECTOR)
            yield photo_row(photo, codes if sound else None)
        report.photos += len(photos)
        progress(Progress("photos", report.photos, max(total, report.photos)))

    for lists in store.pages(Reader.lists_after, lambda row: row[0], b""):
        yield from (list_row(*stored) for stored in lists)
        report.keyword_lists += len(lists)
