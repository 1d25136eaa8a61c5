"""Parquet manifests, read a batch at a time with their vectors left as arrays."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tagkin.errors import TagkinError
from tagkin.sources.manifests.columns import find_columns
from tagkin.sources.manifests.table import Row

_BATCH_ROWS = 1024
_BATCH_BYTES = 2**26
MAX_EXPANSION = 1000  # times a row group's size in the file
ALWAYS_ALLOWED = 250_000_000  # bytes, in all
_BYTES_A_VALUE = 64  # what Python makes of one
_PROBED_ROWS = 256


class ParquetTable:
    unit = "row"

    def __init__(self, path: str) -> None:
        self.path = path
        with self._open() as file:
            self.names: tuple[str, ...] = tuple(file.schema_arrow.names)
            self._count: int = file.metadata.num_rows
            columns = find_columns(self.names)
            self._read = columns.used if "file" in columns.named else list(self.names)
            widest = bytes_a_row(path, file.metadata, self._read)
            self._batch = min(_BATCH_BYTES // widest + 1, _BATCH_ROWS)

    def rows(self) -> Iterator[Row]:
        names, vector = self._read, find_columns(self.names).named.get("vector")
        number = 0
        with self._open() as file, ThreadPoolExecutor(1) as ahead:
            batches = file.iter_batches(self._batch, columns=names, use_threads=False)
            coming = ahead.submit(next, batches, None)
            while (batch := coming.result()) is not None:
                coming = ahead.submit(next, batches, None)
                cells = [(_vectors if name == vector else _values)(batch[name]) for name in names]
                for row in zip(*cells, strict=True):
                    number += 1
                    yield number, dict(zip(names, row, strict=True))
            if number != self._count:
                raise ValueError(f"{number:,} rows where {self._count:,} are stated")

    def count(self) -> int:
        return self._count

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:
            # Buffered, or a whole row group's vectors would be in memory at once.
            with open(self.path, "rb") as stream:
                yield pq.ParquetFile(stream, buffer_size=2**23, pre_buffer=False)
        except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
            raise TagkinError(f"{self.path}: not a readable Parquet file: {error}") from error


def _values(column: Any) -> list[Any]:
    if pa.types.is_timestamp(column.type):  # Python's times stop at microseconds
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    values: list[Any] = column.to_pylist()
    return values


def _vectors(column: Any) -> list[Any]:
    kind = getattr(column.type, "value_type", None)
    if (
        kind is None
        or not len(column)
        or not (pa.types.is_floating(kind) or pa.types.is_integer(kind))
    ):
        return _values(column)
    with np.errstate(over="ignore"):
        numbers = column.flatten().to_numpy(zero_copy_only=False).astype(np.float32, copy=False)
    lengths = np.nan_to_num(column.value_lengths().to_numpy(zero_copy_only=False)).astype(int)
    if not lengths.all() or np.ptp(lengths):
        return [part.tolist() for part in np.split(numbers, lengths.cumsum()[:-1])]
    # An array vouches for its numbers. A doubtful row goes as a list, to be checked and explained.
    rows = numbers.reshape(len(column), -1)
    squares = np.einsum("ij,ij->i", rows, rows)
    sound = (np.isfinite(squares) & (squares > 0)).tolist()
    return [row if good else row.tolist() for row, good in zip(rows, sound, strict=True)]


def bytes_a_row(path: str, metadata: Any, names: Collection[str]) -> int:
    """The most that rows of these columns take on average in any row group. Refuses a bomb."""
    widest, spare = 1, ALWAYS_ALLOWED
    for number in range(metadata.num_row_groups):
        group = metadata.row_group(number)
        chunks = [group.column(at) for at in range(group.num_columns)]
        allowed = spare + MAX_EXPANSION * sum(chunk.total_compressed_size for chunk in chunks)
        starts = tuple(f"{name}." for name in names)
        read = [chunk for chunk in chunks if f"{chunk.path_in_schema}.".startswith(starts)]
        size = sum(c.total_uncompressed_size + _BYTES_A_VALUE * c.num_values for c in read)
        for chunk in read:
            if size <= allowed and chunk.physical_type == "BYTE_ARRAY":
                size += chunk.num_values * _longest_entry(path, metadata, number, chunk)
        if size > allowed:
            raise TagkinError(
                f"{path}: it could unpack to over {MAX_EXPANSION:,} times its size. If it is "
                "sound, save it again with neither compression nor dictionaries."
            )
        spare = min(spare, allowed - size)
        widest = max(widest, size // max(group.num_rows, 1))
    return widest


def _longest_entry(path: str, metadata: Any, group: int, chunk: Any) -> int:
    """A text in a column's dictionary is stored once, however often it occurs."""
    if not (chunk.num_values and any("DICTIONARY" in name for name in chunk.encodings)):
        return 0
    leaf = [chunk.path_in_schema]
    with open(path, "rb") as stream:
        file = pq.ParquetFile(stream, metadata=metadata, read_dictionary=leaf, pre_buffer=False)
        for batch in file.iter_batches(_PROBED_ROWS, [group], leaf, use_threads=False):
            column = batch.column(0)
            while column.type.num_fields:
                column = column.field(0) if pa.types.is_struct(column.type) else column.values
            if not pa.types.is_dictionary(column.type):
                break
            if len(column.dictionary):  # the first text brings all of it
                return int(pc.max(pc.binary_length(column.dictionary)).as_py())
    return 0
