"""A manifest as a table of rows, and the simplest kind: one JSON object a line."""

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
                f"{path}: not JSON Lines, in which each line is one object "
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


def _parse(line: str) -> dict[str, Any] | str:
    from pydantic_core import from_json  # several times as fast as `json` on vectors

    try:  # files joined end to end keep their BOMs
        row = from_json(line.lstrip("\ufeff").rstrip(), cache_strings="keys")
    except ValueError as error:
        return f"not JSON: {str(error).replace(' at line 1 ', ', at ')}"
    if not isinstance(row, dict):
        return "not a JSON object"
    return row if len(row) <= MAX_COLUMNS else f"an object with {TOO_WIDE}"
