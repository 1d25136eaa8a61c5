"""A manifest's rows as records."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, groupby, islice
from typing import Any

from tagkin.errors import TagkinError
from tagkin.metadata.hierarchy import merge_paths, split_slashes
from tagkin.photos import is_photo
from tagkin.records import MAX_KEYWORDS, Failure, Keyword, Metadata, Record, is_machine_guess
from tagkin.sources.base import Source
from tagkin.sources.files import Locator, Rerooting
from tagkin.sources.manifests import cells
from tagkin.sources.manifests.columns import Columns, find_columns
from tagkin.sources.manifests.delimited import DelimitedTable
from tagkin.sources.manifests.table import SAMPLE_ROWS, JsonArrayTable, JsonLinesTable, Table
from tagkin.sources.values import (
    KeywordCache,
    check_limits,
    is_blank,
    listed_keywords,
    parse_place,
    parse_time,
    shows_day_first,
)
from tagkin.textfiles import open_text
from tagkin.vocabulary.controlled import lightroom_csv_start

_log = logging.getLogger(__name__)
_URL = re.compile(r"https?://", re.IGNORECASE)
_LONGEST_NAME = 4096
_TEXTS = ("title", "description", "owner", "credit", "licence")


class Manifest:
    """Photos named by a table, relative to the folder that it is in."""

    def __init__(self, table: Table, reroot: Mapping[str, str] | None = None) -> None:
        self._table = table
        self._folder = os.path.realpath(os.path.dirname(table.path))
        self._rerooting = Rerooting(reroot)
        self._merged = find_columns(table.names).one_keyword_a_row

    def records(self) -> Iterator[Record | Failure]:
        return _merge_repeats(self._records()) if self._merged else self._records()

    def count(self) -> int | None:
        return None if self._merged else self._table.count()

    def _records(self) -> Iterator[Record | Failure]:
        locator, spellings = Locator(self._folder), KeywordCache()
        for number, row in self._table.rows():
            try:
                if isinstance(row, str):
                    raise ValueError(row)
                yield self._record(row, locator, spellings)
            except ValueError as error:
                yield Failure(self._table.path, f"{self._table.unit} {number}: {error}")

    def _record(self, row: dict[str, Any], locator: Locator, spellings: KeywordCache) -> Record:
        # The drafts in the output of `suggest` must not outrank what the photo's file says.
        if isinstance(drafts := row.get("guessed"), list):
            row = {name: cell for name, cell in row.items() if name not in drafts}
        columns = find_columns(tuple(row))
        known = {role: row[name] for role, name in columns.named.items()}
        for role, other in columns.further:
            if role == "people":
                names = (*cells.read_names(known[role]), *cells.read_names(row[other]))
                known[role] = [*dict.fromkeys(names)]
            elif is_blank(known[role]):
                known[role] = row[other]
        name = cells.read_text(known.pop("file", None))
        if not name or "\0" in name:
            raise ValueError("no file is named")
        if len(name) > _LONGEST_NAME:
            raise ValueError(f"the file's name is longer than {_LONGEST_NAME:,} characters")
        vector = cells.read_vector(known.pop("vector")) if "vector" in known else None
        listed = None
        if known or columns.keywords:
            listed = self._metadata(known, _keywords(row, columns, spellings))
        covers = _covers(tuple(row))
        if _URL.match(name):
            if vector is None:
                raise ValueError(f"{name} is not a file here, and has no vector")
            return Record(name, name, "", listed, vector, None, covers)
        path = self._rerooting.apply(name) or name
        file, stamp = locator.locate(path)
        if not stamp and "\\" in name:  # written on Windows
            file, stamp = locator.locate(path.replace("\\", "/"))
        return Record(file, name, stamp, listed, vector, None, covers)

    def _metadata(self, known: dict[str, Any], keywords: tuple[Keyword, ...]) -> Metadata:
        if not known:
            return Metadata(keywords)
        fields: dict[str, Any] = {n: cells.read_text(known[n]) for n in _TEXTS if n in known}
        if "taken" in known:
            fields["taken"] = parse_time(known["taken"], lambda: self._day_first)
        if "latitude" in known or "longitude" in known:
            sides = known.get("north or south"), known.get("east or west")
            fields["place"] = parse_place(known.get("latitude"), known.get("longitude"), sides)
        if "people" in known:
            fields["people"] = cells.read_names(known["people"])
        if "borrowed" in known:
            fields["borrowed"] = cells.read_flag(known["borrowed"])
        return Metadata(keywords, **fields)

    @cached_property
    def _day_first(self) -> bool | None:
        """Which way round this manifest's dates are, if those that show it all agree."""
        name = find_columns(self._table.names).named.get("taken", "")
        rows = (row for _, row in self._table.rows() if isinstance(row, dict))
        shown = {shows_day_first(row.get(name)) for row in rows} - {None}
        return shown.pop() if len(shown) == 1 else None


class KeywordLists:
    """Keywords that were used together, with no photos: material for word statistics."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def lists(self) -> Iterator[tuple[str, ...]]:
        """The keywords of each row that has any. A bad row is logged and passed over."""
        spellings = KeywordCache()
        for number, row in self._table.rows():
            try:
                if isinstance(row, str):
                    raise ValueError(row)
                keywords = _keywords(row, find_columns(tuple(row)), spellings)
                check_limits(keywords)
            except ValueError as error:
                _log.warning("%s: %s %d: %s", self._table.path, self._table.unit, number, error)
                continue
            if keywords:
                yield tuple(keyword.text for keyword in keywords)


def open_manifest(path: str, reroot: Mapping[str, str] | None = None) -> Source | KeywordLists:
    """The photos of a table, or its keyword lists if it names no files."""
    table = _open_table(path)
    columns = find_columns(table.names)
    if "file" in columns.named:
        if not columns.keywords and len(columns.used) < len(table.names):
            _log.warning("%s: no column is named keywords; found %s", path, _found(table))
        return Manifest(table, reroot)
    if columns.keywords and "vector" not in columns.named and not _names_photos(table, columns):
        return KeywordLists(table)
    raise TagkinError(
        f"{path}: a manifest needs a column named file, and usually one named keywords; "
        f"found {_found(table)}"
    )


def _open_table(path: str) -> Table:
    if path.lower().endswith((".parquet", ".pq")):
        from tagkin.sources.manifests.parquet import ParquetTable

        return ParquetTable(path)
    with open_text(path) as text:
        start = re.sub(r"^\s*(```\w*\s*)?", "", text.read(1000))
    is_json = path.lower().endswith((".jsonl", ".ndjson", ".json"))
    if re.match(r"\[\s*\{", start) or (path.lower().endswith(".json") and start.startswith("[")):
        return JsonArrayTable(path)
    if lightroom_csv_start(start):
        raise TagkinError(f"{path}: this is Lightroom's list of keywords; give it to --vocabulary")
    return JsonLinesTable(path) if is_json or start.startswith('{"') else DelimitedTable(path)


@lru_cache(maxsize=64)
def _covers(names: tuple[str, ...]) -> tuple[str, ...]:
    """The fields of `Metadata` that a row with these columns speaks of."""
    columns = find_columns(names)
    fields = ["place" if role == "latitude" else role for role in columns.named]
    return (*fields, "keywords") if columns.keywords else tuple(fields)


def _keywords(
    row: dict[str, Any], columns: Columns, spellings: KeywordCache
) -> tuple[Keyword, ...]:
    if len(columns.keywords) == 1 and not columns.slashed:
        return cells.read_keywords(row[columns.keywords[0]], spellings)
    found = {name: cells.read_keywords(row[name], spellings) for name in columns.keywords}
    slashed = ["|".join(keyword.path) for name in columns.slashed for keyword in found.pop(name)]
    keywords = [*chain.from_iterable(found.values())]
    paths = split_slashes(slashed, [keyword.path for keyword in keywords])
    keywords += listed_keywords(map("|".join, paths), spellings.__getitem__)
    # Programs write a path's last level a second time as a flat keyword, and a tagger's top too.
    kept = {*merge_paths(keyword.path for keyword in keywords)}
    kept -= {keyword.path[:1] for keyword in keywords if is_machine_guess(keyword.path)}
    return tuple(dict.fromkeys(k for k in keywords if k.path in kept or k.person or k.private))


def _merge_repeats(items: Iterator[Record | Failure]) -> Iterator[Record | Failure]:
    """Join each run of rows that give one photo its keywords one by one."""
    for _, run in groupby(items, lambda item: item.file if isinstance(item, Record) else object()):
        first = next(run)
        if isinstance(first, Record) and first.listed:
            keywords = dict.fromkeys(first.listed.keywords)
            for item in run:  # one keyword past the limit is enough to be refused
                if isinstance(item, Record) and item.listed and len(keywords) <= MAX_KEYWORDS:
                    keywords.update(dict.fromkeys(item.listed.keywords))
            first = replace(first, listed=replace(first.listed, keywords=tuple(keywords)))
        yield first


def _names_photos(table: Table, columns: Columns) -> bool:
    """Whether a column of an unknown name holds files, which must not be dropped in silence."""
    rows = (row for _, row in islice(table.rows(), SAMPLE_ROWS) if isinstance(row, dict))
    others = (cell for row in rows for name, cell in row.items() if name not in columns.used)
    return any(isinstance(cell, str) and is_photo(cell) for cell in others)


def _found(table: Table) -> str:
    return ", ".join(repr(name[:40]) for name in table.names[:30]) or "none"
