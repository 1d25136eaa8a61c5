"""Manifests with one JSON object a line."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from tagkin.errors import TagkinError
from tagkin.sources.manifests.table import (
    MAX_COLUMNS,
    SAMPLE_ROWS,
    TOO_LONG,
    TOO_WIDE,
    Row,
    numbered_lines,
)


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
