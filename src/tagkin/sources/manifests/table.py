"""What the three kinds of manifest have in common."""

from collections.abc import Iterator
from typing import Any, Protocol, TypeAlias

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
