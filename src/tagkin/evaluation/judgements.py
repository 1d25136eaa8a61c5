"""The file of graded judgements: a table with the columns file, keyword and grade."""

import csv
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import nan
from pathlib import Path

from tagkin.atomic_write import atomic_write
from tagkin.errors import TagkinError
from tagkin.evaluation.truth import Graded, Query
from tagkin.records import PathLike
from tagkin.sources.files import Locator
from tagkin.sources.manifests.columns import find_columns
from tagkin.sources.manifests.delimited import DelimitedTable
from tagkin.sources.values import is_blank
from tagkin.textfiles import as_text

Judgements = dict[Query, Graded]


def read_judgements(paths: Iterable[PathLike], queries: Sequence[Query]) -> Judgements:
    """Rows name a photo as its manifest does, or by a path from the file's own folder."""
    named = defaultdict(list)
    for query in queries:
        for name in {query.name, query.file}:
            named[name].append(query)
    judgements: Judgements = {}
    for path in map(str, paths):
        locator = Locator(os.path.dirname(path))
        used = False
        for name, keyword, grade in _rows(path):
            for query in named[name] or named[locator.locate(name)[0]]:
                judgements.setdefault(query, []).append((keyword, grade))
                used = True
        if not used:
            raise TagkinError(f"{path} has no grade for any of the photos that are evaluated.")
    return judgements


def write_unjudged(path: PathLike, pairs: Iterable[tuple[str, str]]) -> None:
    """A judgements file with empty grades. One that exists may hold grades, so it is kept."""
    if os.path.lexists(path):
        raise TagkinError(f"{os.fspath(path)} exists, and may hold grades. Name another file.")
    try:
        with (
            atomic_write(Path(path)) as draft,
            # Excel needs the byte order mark to read UTF-8.
            draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(["file", "keyword", "grade"])
            writer.writerows([as_text(name), as_text(keyword), ""] for name, keyword in pairs)
    except OSError as error:
        raise TagkinError(f"Cannot write {os.fspath(path)}: {error.strerror}.") from error


def _rows(path: str) -> Iterator[tuple[str, str, float]]:
    table = DelimitedTable(path)
    columns = find_columns(table.names)
    grades = [name for name in table.names if name.casefold() in ("grade", "relevance")]
    if not ("file" in columns.named and columns.keywords and grades):
        raise TagkinError(
            f"{path} needs the columns file, keyword and grade, and has: {', '.join(table.names)}."
        )
    for number, row in table.rows():
        if isinstance(row, str):
            raise TagkinError(f"{path}, line {number}: {row}")
        if not is_blank(cell := row[grades[0]]):
            try:
                grade = float(cell.replace(",", "."))
            except ValueError:
                grade = nan
            if not 0 <= grade <= 1:
                raise TagkinError(
                    f"{path}, line {number}: a grade is a number from 0 to 1, not {cell!r}."
                )
            name, keyword = row[columns.named["file"]], row[columns.keywords[0]]
            if not (name and keyword):
                raise TagkinError(f"{path}, line {number}: a grade needs a file and a keyword.")
            yield name, keyword, grade
