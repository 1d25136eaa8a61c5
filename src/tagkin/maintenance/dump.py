"""Writing all that cannot be worked out again to one file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import starmap
from pathlib import Path

import numpy as np

from tagkin.batches import in_batches
from tagkin.gc_pause import gc_paused
from tagkin.maintenance.report import JobReport
from tagkin.progress import OnProgress, Progress
from tagkin.records import PathLike
from tagkin.sources.dumps import write_dump
from tagkin.sources.dumps.rows import (
    Header,
    KeywordTable,
    Row,
    header_row,
    keywords_row,
    list_row,
    photo_row,
)
from tagkin.store import Reader, Store
from tagkin.store.damage import decoding
from tagkin.store.keywords import LINK, ORIGINS
from tagkin.store.repair.unused import is_erased, needed_keywords
from tagkin.store.vectors import are_sound, read_rows, row_type, whole_numbers
from tagkin.workspace.encoder import record_of
from tagkin.workspace.workspace import Workspace

_CHUNK = 20_000  # keywords a read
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
    report, keywords = DumpReport(), KeywordTable()
    write_dump(
        Path(os.path.expanduser(file)), _rows(workspace, keywords, report, progress), keywords
    )
    return report


def _rows(
    workspace: Workspace, keywords: KeywordTable, report: DumpReport, progress: OnProgress
) -> Iterator[Row]:
    store, encoder = workspace.store, record_of(workspace.encoder)
    with store.reading() as reader:
        drives, total = tuple(sorted(reader.drives())), reader.meta("photos", 0)
    yield header_row(Header(encoder, asdict(workspace.settings), drives, total))
    needed = np.flatnonzero(needed_keywords(store)).tolist()
    _catch_up(keywords, store)
    words = (keywords[n] for n in needed if not is_erased(keywords[n]["path"], n))
    yield from map(keywords_row, in_batches(words, 200))

    def photos_after(reader: Reader, photo_id: int) -> list[tuple[int, Row]]:
        """In one read, so that a photo which is being removed is either whole or absent."""
        photos = reader.fields_after(photo_id)
        ids = np.array([number for number, _ in photos], np.int64)
        packed = read_rows(reader.vector_file, row_type(encoder.dimensions), ids)
        vectors = zip(whole_numbers(packed, np.int16), are_sound(packed).tolist(), strict=True)
        rows = []
        for (number, fields), (codes, sound) in zip(photos, vectors, strict=True):
            if not sound:
                report.fail(fields["file"], _NO_VECTOR)
            rows.append((number, photo_row(fields, codes if sound else None)))
        return rows

    for photos in store.pages(photos_after, lambda pair: pair[0], -1):
        yield from _resolvable([row for _, row in photos], keywords, store)
        report.photos += len(photos)
        progress(Progress("photos", report.photos, max(total, report.photos)))

    for lists in store.pages(Reader.lists_after, lambda pair: pair[0], b""):
        yield from _resolvable([*starmap(list_row, lists)], keywords, store)
        report.keyword_lists += len(lists)


def _catch_up(keywords: KeywordTable, store: Store) -> None:
    with store.reading() as reader:
        count = reader.keyword_count()
    for start in range(len(keywords), count, _CHUNK):
        with store.reading() as reader, decoding("a keyword"):
            for fields in reader.keyword_fields(start, min(start + _CHUNK, count)):
                keywords.add(*fields)


def _resolvable(rows: list[Row], keywords: KeywordTable, store: Store) -> list[Row]:
    """These rows, once `keywords` has all that they link to. A writer may have made new ones."""
    _catch_up(keywords, store)
    with decoding("a photo's record or a keyword list"):
        blobs = [row["keywords"] for row in rows]
        ids = np.frombuffer(b"".join(blobs), LINK) // ORIGINS
        if (ids >= len(keywords)).any() or any(len(blob) % LINK.itemsize for blob in blobs):
            raise ValueError("a link leads to no keyword")
    return rows
