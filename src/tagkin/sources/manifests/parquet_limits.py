"""How large a Parquet file may become in memory, judged before its rows are read."""

from collections.abc import Collection
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tagkin.errors import TagkinError

MAX_EXPANSION = 1000  # times a row group's size in the file
ALWAYS_ALLOWED = 250_000_000  # bytes, in all
_BYTES_A_VALUE = 64  # what Python makes of one
_PROBED_ROWS = 256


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
