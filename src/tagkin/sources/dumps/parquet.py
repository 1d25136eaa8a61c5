"""Dumps as Parquet. A row that the columns cannot hold is JSON, in the column `json`."""

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tagkin.batches import in_batches
from tagkin.sources.dumps.json_lines import from_json, to_json
from tagkin.sources.dumps.rows import MARK, TEXTS, Row

_BATCH, _BATCHES_A_GROUP = 500, 40
_TEXT, _TEXT_LIST = pa.string(), pa.list_(pa.string())
_FLAGS = dict.fromkeys(("person", "private"), pa.bool_())
_KEYWORD = pa.struct({"path": _TEXT_LIST, "origin": _TEXT, **_FLAGS, "synonyms": _TEXT_LIST})
_SCHEMA = pa.schema(
    {
        "file": _TEXT,
        "keywords": pa.list_(_KEYWORD),
        **dict.fromkeys((*TEXTS, "stamp", "pixels", "fingerprint", "list", "json"), _TEXT),
        **dict.fromkeys(("people", "rejected", "listed", "overruled", "guessed"), _TEXT_LIST),
        "dismissed": _TEXT_LIST,
        **dict.fromkeys(("taken", "latitude", "longitude"), pa.float64()),
        "borrowed": pa.bool_(),
        "size": pa.int64(),
        "rating": pa.int8(),
        "vector": pa.list_(pa.int16()),
    },
    {MARK: ""},
)
_COLUMNS = frozenset(_SCHEMA.names)


def is_dump(file: BinaryIO) -> bool:
    try:
        return MARK.encode() in (pq.read_schema(file).metadata or ())
    except (pa.ArrowException, ValueError):
        return False


def write(file: BinaryIO, rows: Iterable[Row]) -> None:
    with (
        pq.ParquetWriter(file, _SCHEMA, compression="zstd", write_page_checksum=True) as writer,
        ThreadPoolExecutor(1) as pool,  # compresses one group while the next is read
    ):
        written = pool.submit(bool)
        for group in in_batches(map(_batch, in_batches(rows, _BATCH)), _BATCHES_A_GROUP):
            written.result()
            written = pool.submit(writer.write_table, pa.Table.from_batches(group))
        written.result()


def read(file: BinaryIO) -> Iterator[Row | None]:
    try:
        table = pq.ParquetFile(
            file, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        )
        for batch in table.iter_batches(_BATCH, use_threads=False):
            vectors = batch["vector"].to_numpy(zero_copy_only=False)
            for cells, vector in zip(
                batch.drop_columns("vector").to_pylist(), vectors, strict=True
            ):
                row = {name: cell for name, cell in cells.items() if cell is not None}
                found = from_json(row["json"]) if "json" in row else row
                yield found and found | {"vector": vector}
    except (pa.ArrowException, KeyError) as error:
        raise ValueError(error) from error


def _batch(rows: list[Row]) -> Any:
    rows = [row if row.keys() <= _COLUMNS else _as_json(row) for row in rows]
    try:
        return pa.record_batch(_columns(rows, _SCHEMA), _SCHEMA)
    except UnicodeEncodeError:
        return pa.record_batch(_columns([*map(_in_unicode, rows)], _SCHEMA), _SCHEMA)


def _columns(rows: list[Row], fields: Any) -> list[Any]:
    """Arrow would look up every field in every row, and convert vectors number by number."""
    used = set[str]().union(*rows)
    return [
        _column([row.get(field.name) for row in rows], field)
        if field.name in used
        else pa.nulls(len(rows), field.type)
        for field in fields
    ]


def _column(cells: list[Any], field: Any) -> Any:
    filled = [cell for cell in cells if cell is not None]
    if filled and field.name == "vector":
        values = pa.array(np.concatenate(filled), field.type.value_type)
    elif field.name == "keywords":
        parts = _columns([*chain.from_iterable(filled)], _KEYWORD)
        values = pa.StructArray.from_arrays(parts, fields=_KEYWORD)
    else:
        return pa.array(cells, field.type)
    ends = np.cumsum([0, *(0 if cell is None else len(cell) for cell in cells)], dtype=np.int32)
    return pa.ListArray.from_arrays(ends, values, mask=pa.array([cell is None for cell in cells]))


def _in_unicode(row: Row) -> Row:
    try:
        json.dumps(row, ensure_ascii=False, default=np.size).encode()
    except UnicodeEncodeError:
        return _as_json(row)
    return row


def _as_json(row: Row) -> Row:
    rest = {name: value for name, value in row.items() if name != "vector"}
    return {"json": to_json(rest), "vector": row.get("vector")}
