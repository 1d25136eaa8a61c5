"""Dumps as JSON Lines."""

import json
import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, BinaryIO

import numpy as np
import orjson

from tagkin.batches import consume_in_thread, in_batches
from tagkin.sources.dumps.rows import MARK, KeywordTable, Row
from tagkin.store.keywords import LINK, ORIGINS
from tagkin.store.vectors import LARGEST_NUMBER

_BATCH = 500
_NO_NUMBER = LARGEST_NUMBER + 1  # fills up an odd length, and has an empty text
_TEXTS = 2 * _NO_NUMBER
_LONGEST_LINE = 2**26  # bytes; the most keywords, all of the longest, take a fifth of that


def is_dump(file: BinaryIO) -> bool:
    return file.read(100).removeprefix(BOM_UTF8).startswith(f'{{"{MARK}"'.encode())


def write(file: BinaryIO, rows: Iterable[Row], keywords: KeywordTable) -> None:
    """Vectors are most of the text. Another thread puts them in, and writes the lines."""
    texts = _KeywordTexts(keywords)
    batches = (_without_vectors(batch, texts) for batch in in_batches(rows, _BATCH))
    consume_in_thread(lambda batch: _append(file, _with_vectors(*batch)), batches)


def read(file: BinaryIO) -> Iterator[Row | None]:
    while line := file.readline(_LONGEST_LINE):
        if not line.isspace():
            yield from_json(line)


def to_json(value: object) -> str:
    """Slow, but its escapes also carry the names that are not valid Unicode."""
    return json.dumps(value, separators=(",", ":"), default=_parsed)


def from_json(text: str | bytes) -> Row | None:
    try:
        row = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def _append(file: BinaryIO, lines: bytes) -> None:
    file.write(lines)
    if sys.platform == "linux":  # filling the system's cache takes longer than the writing does
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _text(row: Row) -> bytes:
    try:
        return orjson.dumps(row)
    except orjson.JSONEncodeError:
        return to_json(row).encode()


def _parsed(fragment: orjson.Fragment) -> Any:
    return json.loads(orjson.dumps(fragment))


class _KeywordTexts:
    """The JSON of each keyword that is linked to, made when it is first met."""

    def __init__(self, keywords: KeywordTable) -> None:
        self._keywords = keywords
        self._texts, self._known = np.empty(0, object), np.empty(0, bool)  # by link

    def lists(self, blobs: list[bytes]) -> list[bytes]:
        """For each of these lists of links, what stands between the brackets."""
        for array in self._texts, self._known:
            array.resize(len(self._keywords) * ORIGINS, refcheck=False)
        links = np.frombuffer(b"".join(blobs), LINK)
        new = np.unique(links[~self._known[links]]).tolist()
        # A copy, since what orjson returns holds on to some kilobytes.
        self._texts[new] = [bytes(memoryview(_text(self._keywords.linked(n)))) for n in new]
        self._known[new] = True
        texts = self._texts[links].tolist()
        ends = accumulate((len(blob) // LINK.itemsize for blob in blobs), initial=0)
        return [b",".join(texts[start:end]) for start, end in pairwise(ends)]


def _without_vectors(rows: list[Row], texts: _KeywordTexts) -> tuple[list[bytes], list[Any]]:
    """Each row's line, which ends in `[]}` where a vector belongs, and the vectors."""
    vectors = [row.get("vector") for row in rows]
    linking = [row for row in rows if "keywords" in row]
    for row, text in zip(linking, texts.lists([row["keywords"] for row in linking]), strict=True):
        row["keywords"] = orjson.Fragment(b"[%b]" % text)
        if row.get("vector") is not None:
            row["vector"] = ()
    return [*map(_text, rows)], vectors


def _with_vectors(lines: list[bytes], vectors: list[Any]) -> bytes:
    numbers = _number_lists([vector for vector in vectors if vector is not None])
    parts: list[Any] = []
    for line, vector in zip(lines, vectors, strict=True):
        parts += (line, b"\n") if vector is None else (line[:-2], next(numbers), b"]}\n")
    return b"".join(parts)


def _number_lists(vectors: list[np.ndarray]) -> Iterator[memoryview]:
    """Looking the numbers up, two at a time, takes a third of the time of printing them."""
    numbers = np.array(vectors)
    if numbers.shape[1] % 2:
        numbers = np.pad(numbers, ((0, 0), (0, 1)), constant_values=_NO_NUMBER)
    numbers += LARGEST_NUMBER
    pairs = np.multiply(numbers[:, ::2], _TEXTS, dtype=np.int32)
    pairs += numbers[:, 1::2]
    _, offsets, characters = _pair_texts().take(pairs.ravel()).buffers()
    text = memoryview(characters)
    ends = np.frombuffer(offsets, np.int32)[: pairs.size + 1 : pairs.shape[1]].tolist()
    yield from (text[start : end - 1] for start, end in pairwise(ends))


@cache
def _pair_texts() -> Any:
    import pyarrow as pa  # slow to import, and not needed for reading
    import pyarrow.compute as pc

    texts = pa.array([*(f"{n}," for n in range(-LARGEST_NUMBER, LARGEST_NUMBER + 1)), ""])
    first, second = np.divmod(np.arange(_TEXTS**2), _TEXTS)
    return pc.binary_join_element_wise(texts.take(first), texts.take(second), "")
