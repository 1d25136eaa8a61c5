"""Writing a dump, and reading one back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from tagkin.atomic_write import atomic_write
from tagkin.errors import TagkinError
from tagkin.records import Failure, Record
from tagkin.sources.dumps.rows import (
    MARK,
    VERSION,
    DumpedPhoto,
    KeywordList,
    KeywordsInUse,
    KeywordTable,
    Row,
    read_header,
    read_row,
)
from tagkin.sources.files import Locator, Rerooting

_KINDS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json_lines"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}


class Dump:
    """`add` takes its `contents`. To any other command it is a list of photos."""

    def __init__(self, path: str, reroot: Mapping[str, str] | None = None) -> None:
        self.path = path
        self._rerooting = Rerooting(reroot)
        first = next(self._rows(), None) or {}
        self.version = first.get(MARK)
        if isinstance(self.version, int) and self.version > VERSION:
            raise TagkinError(f"{path}: a newer tagkin made this dump. Upgrade tagkin to read it.")
        try:
            self.header = read_header(first)
        except ValueError as error:
            raise TagkinError(f"{path}: the dump's first row is damaged: {error}") from None

    def contents(self) -> Iterator[KeywordsInUse | DumpedPhoto | KeywordList | Failure]:
        locator, rows, end, number = Locator(), self._rows(), None, 1
        next(rows, None)
        for number, row in enumerate(rows, 2):
            try:
                if row is None:
                    raise ValueError("not a JSON object")
                if "end" in row:
                    end = row["end"]
                    continue
                item = read_row(row, self.header.encoder.dimensions)
            except ValueError as error:
                yield Failure(self.path, f"row {number}: {error}")
                continue
            if isinstance(item, DumpedPhoto) and (file := self._rerooting.apply(item.photo.file)):
                item = replace(item, photo=replace(item.photo, file=locator.locate(file)[0]))
            yield item
        if end != number:
            yield Failure(self.path, "the dump is cut short, or has lost rows")

    def records(self) -> Iterator[Record | Failure]:
        for item in self.contents():
            if isinstance(item, DumpedPhoto):
                file = item.photo.file
                yield Record(file, file, "", item.photo.metadata, item.vector)
            elif isinstance(item, Failure):
                yield item

    def count(self) -> int:
        return self.header.photos

    def _rows(self) -> Iterator[Row | None]:
        try:
            with open(self.path, "rb") as file:
                yield from _kind(self.path).read(file)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise TagkinError(f"{self.path}: the dump cannot be read: {cause}") from error


def is_dump(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return bool(_kind(path).is_dump(file))
    return False


def write_dump(path: Path, rows: Iterable[Row], keywords: KeywordTable) -> None:
    """Whole or not at all, and in the place of no file but an earlier dump."""
    if path.suffix.lower() not in _KINDS:
        raise TagkinError(f"{path}: a dump's name ends in .jsonl or .parquet.")
    try:
        if path.exists() and path.stat().st_size and not is_dump(str(path)):
            raise TagkinError(f"{path} is not a dump, so it was left alone. Choose another name.")
        with atomic_write(path.resolve()) as temporary, temporary.open("wb") as file:
            _kind(str(path)).write(file, _ended(rows), keywords)
    except OSError as error:
        raise TagkinError(f"Cannot write {path}: {error.strerror or error}.") from error


def _ended(rows: Iterable[Row]) -> Iterator[Row]:
    count = 0
    for row in rows:
        count += 1
        yield row
    yield {"end": count + 1}


def _kind(path: str) -> Any:
    """The module for this kind of file. That for Parquet is slow to import."""
    return import_module(f"{__package__}.{_KINDS.get(Path(path).suffix.lower(), 'json_lines')}")
