"""A manifest as a table of rows, and the simplest kinds: JSON Lines and a JSON array."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, Protocol, TypeAlias

from tagkin.errors import TagkinError
from tagkin.textfiles import open_text

MAX_LINE_LENGTH = 1_000_000
TOO_LONG = f"longer than {MAX_LINE_LENGTH:,} characters"
MAX_COLUMNS = 10_000  # ExifTool's table of every tag has a few thousand
TOO_WIDE = f"more than {MAX_COLUMNS:,} columns"
SAMPLE_ROWS = 100  # how far into a file its columns are looked for
# So arrays that were joined end to end are one, and one pasted from Markdown may keep its fence.
_BETWEEN_ITEMS = re.compile(r"(?:[\s,\[\]\ufeff]+|```\w*)*+")

# A row's number with its cells by column name, or with the reason that it cannot be read.
Row: TypeAlias = tuple[int, dict[str, Any] | str]


class Table(Protocol):
    path: str
    unit: str  # what a row's number counts, for messages
    names: tuple[str, ...]

    def rows(self) -> Iterator[Row]:
        """Every row that is not empty."""

    def count(self) -> int:
        """How many items `rows` yields."""


def numbered_lines(path: str) -> Iterator[tuple[int, str | None]]:
    """The lines of a text file, with None for one that is too long to hold."""
    with open_text(path) as text:
        number = 0
        while line := text.readline(MAX_LINE_LENGTH + 1):
            number += 1
            if line.startswith("```"):  # pasted from Markdown, fence and all
                line = "\n"
            if len(line) <= MAX_LINE_LENGTH or line.endswith("\n"):
                yield number, line
                continue
            yield number, None
            while line and not line.endswith("\n"):
                line = text.readline(MAX_LINE_LENGTH)


class JsonLinesTable:
    unit = "line"

    def __init__(self, path: str) -> None:
        self.path = path
        rows = islice(self.rows(), SAMPLE_ROWS)
        sample = [tuple(row) if isinstance(row, dict) else row for _, row in rows]
        objects = [names for names in sample if isinstance(names, tuple)]
        if sample and not objects:
            raise TagkinError(
                f"{path}: neither JSON Lines nor a JSON array of objects "
                'such as {"file": "a.jpg", "keywords": ["beach"]}'
                f"; the first is {sample[0]}"
            )
        self.names = tuple(dict.fromkeys(name for names in objects for name in names))

    def rows(self) -> Iterator[Row]:
        for number, line in self._lines():
            yield number, TOO_LONG if line is None else _parse(line)

    def count(self) -> int:
        return sum(1 for _ in self._lines())

    def _lines(self) -> Iterator[tuple[int, str | None]]:
        return (item for item in numbered_lines(self.path) if not (item[1] or "").isspace())


class JsonArrayTable(JsonLinesTable):
    """As `exiftool -json` writes it. It is read an item at a time, and ends at any damage."""

    unit = "item"

    def rows(self) -> Iterator[Row]:
        decoder, waiting, at, last = json.JSONDecoder(), "", 0, ""
        number = 1
        with open_text(self.path) as text:
            while True:
                if len(waiting) - at <= MAX_LINE_LENGTH and (more := text.read(MAX_LINE_LENGTH)):
                    waiting, at = waiting[at:] + more, 0
                elif (between := _BETWEEN_ITEMS.match(waiting, at)) and between[0]:
                    at, last = between.end(), between[0].strip().strip("`").strip()[-1:] or last
                elif at == len(waiting):
                    break
                else:
                    try:
                        item, at = decoder.raw_decode(waiting, at)
                    except (ValueError, RecursionError) as error:
                        cause = getattr(error, "msg", "it is nested too deeply")
                        yield number, f"not JSON, or {TOO_LONG} ({cause}); the rest is left out"
                        return
                    yield number, {"file": item} if isinstance(item, str) else _as_row(item)
                    number, last = number + 1, ""
        if last != "]":
            yield number, "the file is cut short here"

    def count(self) -> int:
        return sum(1 for _ in self.rows())


def _parse(line: str) -> dict[str, Any] | str:
    from pydantic_core import from_json  # several times as fast as `json` on vectors

    try:  # files joined end to end keep their BOMs
        row = from_json(line.lstrip("\ufeff").rstrip(), cache_strings="keys")
    except ValueError as error:
        return f"not JSON: {str(error).replace(' at line 1 ', ', at ')}"
    return _as_row(row)


def _as_row(row: object) -> dict[str, Any] | str:
    if not isinstance(row, dict):
        return "not a JSON object"
    return row if len(row) <= MAX_COLUMNS else f"an object with {TOO_WIDE}"
