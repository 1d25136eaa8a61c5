"""Writing all that cannot be worked out again to one file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from tagkin.batches import in_batches
from tagkin.collector import collector_paused
from tagkin.maintenance.report import Outcome
from tagkin.progress import OnProgress, Progress
from tagkin.records import PathLike
from tagkin.sources.dumps import write_dump
from tagkin.sources.dumps.rows import Header, Row, header_row, list_row, photo_row, words_row
from tagkin.store.lists import lists_after
from tagkin.store.repair.rows import are_sound, read_rows
from tagkin.store.repair.unused import all_keywords, needed_keywords
from tagkin.store.vectors import row_type
from tagkin.workspace.encoder import record_of
from tagkin.workspace.workspace import Workspace

_NO_VECTOR = "dumped without its vector, which is lost; run `tagkin check`"


@dataclass
class DumpReport(Outcome):
    photos: int = 0
    keyword_lists: int = 0


@collector_paused()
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
        yield words_row(entry.keyword for entry in keywords)

    last = -1
    while True:
        with store.reading() as reader:
            photos = reader.photos_after(last)
            ids = np.array([photo.id for photo in photos], np.int64)
            packed = read_rows(reader.vector_file, row_type(encoder.dimensions), ids)
        if not photos:
            break
        for photo, codes, sound in zip(photos, packed["codes"], are_sound(packed), strict=True):
            if not sound:
                report.fail(photo.file, _NO_VECTOR)
            yield photo_row(photo, codes if sound else None)
        last, report.photos = photos[-1].id, report.photos + len(photos)
        progress(Progress("photos", report.photos, max(total, report.photos)))

    digest = b""
    while True:
        with store.reading() as reader:
            lists = lists_after(reader, digest)
        if not lists:
            break
        yield from (list_row(*stored) for stored in lists)
        digest, report.keyword_lists = lists[-1][0], report.keyword_lists + len(lists)
