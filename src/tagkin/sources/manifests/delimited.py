"""CSV and TSV manifests, as spreadsheets save them and as people type them."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from tagkin.errors import TagkinError
from tagkin.photos import is_photo
from tagkin.sources.manifests.columns import find_columns
from tagkin.sources.manifests.table import (
    MAX_COLUMNS,
    MAX_LINE_LENGTH,
    SAMPLE_ROWS,
    TOO_LONG,
    TOO_WIDE,
    Row,
    numbered_lines,
)

_MAX_LINES_IN_A_ROW = 2000
# The tab is first so that it wins a tie: a lone column is then not split at its commas.
_SEPARATORS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
# How a spreadsheet is told that a cell is text: ="007", or an apostrophe before a formula sign.
_AS_TEXT = re.compile(r"""="(.*)"|'([=+@-].*)""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Header:
    line: int
    separator: str
    cells: list[str]


class DelimitedTable:
    unit = "line"

    def __init__(self, path: str) -> None:
        self.path = path
        self._header = _find_header(path)
        names: dict[str, None] = {}
        for position, name in enumerate(self._header.cells, 1):
            names[f"{name} {position}" if not name or name in names else name] = None
        self.names = tuple(names)

    def rows(self) -> Iterator[Row]:
        header, width = self._header, len(self.names)
        keywords_last = self.names[-1] in find_columns(self.names).keywords
        lines = islice(numbered_lines(self.path), header.line, None)
        for number, cells in _split_rows(lines, header.separator):
            if isinstance(cells, str):
                yield number, cells
            elif len(cells) > width and not keywords_last:
                yield number, f"{len(cells)} cells under {width} columns; are quotes missing?"
            elif cells and not self._is_header_or_total(cells):
                if len(cells) > width:  # keywords typed without quotes, or one in each cell
                    cells[width - 1 :] = [header.separator.join(cells[width - 1 :])]
                cells += [""] * (width - len(cells))
                yield number, dict(zip(self.names, cells, strict=True))

    def count(self) -> int:
        return sum(1 for _ in self.rows())

    def _is_header_or_total(self, cells: list[str]) -> bool:
        """Whether a row is the header again, as in joined files, or a spreadsheet's totals."""
        file = find_columns(self.names).named.get("file")
        return cells == self._header.cells or (
            file == self.names[0] and cells[0].lower() in ("total", "totals", "grand total")
        )


def _find_header(path: str) -> _Header:
    """The first line that names the most columns we need, and the separator that makes it so."""
    head = islice(numbered_lines(path), SAMPLE_ROWS)
    lines = [(number, line) for number, line in head if line and line.strip()]
    separators = _SEPARATORS
    if lines and (stated := _SEPARATOR_LINE.fullmatch(lines[0][1])) and stated[1] not in '" ':
        separators = stated[1]
        del lines[0]
    if not lines:
        raise TagkinError(f"{path}: there is no header row; the file is empty or not a table")

    def headers(among: list[tuple[int, str]]) -> Iterator[_Header]:
        for (number, line), separator in product(among, separators):
            if line.count(separator) < MAX_COLUMNS:
                yield _Header(number, separator, _split_line(line, separator))

    if any(lines[0][1].count(separator) >= MAX_COLUMNS for separator in separators):
        raise TagkinError(f"{path}: its first row has {TOO_WIDE}")
    best = max(headers(lines), key=_merit)
    if _merit(best)[0]:
        return best
    if all(is_photo(line.strip().strip('"')) for _, line in lines):
        return _Header(0, "\t", ["file"])  # a bare list of photos
    return max(headers(lines[:1]), key=lambda header: len(header.cells))


def _merit(header: _Header) -> tuple[int, bool, int]:
    if any(map(is_photo, header.cells)):
        return 0, False, 0
    columns = find_columns(tuple(header.cells))
    needed = ("file" in columns.named) + bool(columns.keywords)
    # A title that is one word, such as "Keywords", must lose to a real header below it.
    return needed, needed > 0 and len(header.cells) > 1, len(columns.used)


def _split_rows(
    lines: Iterator[tuple[int, str | None]], separator: str
) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's cells. A stray quote spoils its own line only: those it ran over are reread.

    Lines that two stray quotes have run over are then each a row, so that none is read often.
    """
    again: deque[tuple[int, str | None]] = deque()
    taken: list[tuple[int, str | None]] = []
    run_over = run_over_twice = 0  # up to these line numbers

    def feed() -> Iterator[str]:
        length = 0
        while item := again.popleft() if again else next(lines, None):
            number, line = item
            length = (length if taken else 0) + len(line or "")
            running_on = bool(taken) and (length > MAX_LINE_LENGTH or number <= run_over_twice)
            taken.append(item)
            if line is None or running_on or len(taken) > _MAX_LINES_IN_A_ROW:
                raise csv.Error
            yield line

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=True, strict=True
            ):
                yield taken[0][0], _tidy(cells)
                taken.clear()
            return
        except csv.Error:
            (number, line), *rest = taken
            run_over_twice = max(run_over_twice, min(run_over, taken[-1][0]))
            run_over = max(run_over, taken[-1][0])
            again.extendleft(reversed(rest))
            taken.clear()
            yield number, _rescue(line, separator)


def _rescue(line: str | None, separator: str) -> list[str] | str:
    if line is None:
        return TOO_LONG
    if line.count('"') % 2:
        return "a quote is not closed"
    return _split_line(line, separator) or f"a cell is over {csv.field_size_limit():,} characters"


def _split_line(line: str, separator: str) -> list[str]:
    try:
        return _tidy(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return []


def _tidy(cells: list[str]) -> list[str]:
    cells = [cell.strip().lstrip("\ufeff") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return [_unwrap(cell) if cell.startswith(("=", "'")) else cell for cell in cells]


def _unwrap(cell: str) -> str:
    match = _AS_TEXT.fullmatch(cell)
    return (match[1] or match[2] or "") if match else cell
