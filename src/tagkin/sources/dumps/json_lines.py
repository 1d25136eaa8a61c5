"""Dumps as JSON Lines."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
import orjson

from tagkin.sources.dumps.rows import MARK, Row

_LINE = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
_LONGEST_LINE = 2**26  # bytes; the most keywords, all of the longest, take a fifth of that


def is_dump(file: BinaryIO) -> bool:
    return file.read(100).removeprefix(BOM_UTF8).startswith(f'{{"{MARK}"'.encode())


def write(file: BinaryIO, rows: Iterable[Row]) -> None:
    for row in rows:
        try:
            file.write(orjson.dumps(row, option=_LINE))
        except orjson.JSONEncodeError:
            file.write(to_json(row).encode() + b"\n")


def read(file: BinaryIO) -> Iterator[Row | None]:
    while line := file.readline(_LONGEST_LINE):
        if not line.isspace():
            yield from_json(line)


def to_json(row: Row) -> str:
    """Slow, but its escapes also carry the names that are not valid Unicode."""
    return json.dumps(row, separators=(",", ":"), default=np.ndarray.tolist)


def from_json(text: str | bytes) -> Row | None:
    try:
        row = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
