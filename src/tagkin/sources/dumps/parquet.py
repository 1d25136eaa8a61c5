"""Dumps as Parquet. A row that the columns cannot hold is JSON, in the column `json`."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from tagkin.batches import consume_in_thread, in_batches
from tagkin.sources.dumps.json_lines import from_json, to_json
from tagkin.sources.dumps.rows import MARK, ORIGIN_NAMES, TEXTS, KeywordTable, Row
from tagkin.store.keywords import LINK, ORIGINS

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


def write(file: BinaryIO, rows: Iterable[Row], keywords: KeywordTable) -> None:
    batches = map(_Converter(keywords).batch, in_batches(rows, _BATCH))
    with pq.ParquetWriter(file, _SCHEMA, compression="zstd", write_page_checksum=True) as writer:
        groups = map(pa.Table.from_batches, in_batches(batches, _BATCHES_A_GROUP))
        consume_in_thread(writer.write_table, groups)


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


class _Converter:
    """Turns rows into columns."""

    def __init__(self, keywords: KeywordTable) -> None:
        self._keywords = keywords
        self._converted = pa.array([], _KEYWORD)  # null for a keyword that is not valid Unicode

    def batch(self, rows: list[Row]) -> Any:
        if new := self._keywords[len(self._converted) :]:
            self._converted = pa.concat_arrays([self._converted, _keyword_array(new)])
        rows = [row if row.keys() <= _COLUMNS else self._as_json(row) for row in rows]
        try:
            return self._columns(rows)
        except UnicodeError:
            return self._columns(
                [r if _is_unicode(self._whole(r)) else self._as_json(r) for r in rows]
            )

    def _columns(self, rows: list[Row]) -> Any:
        """Arrow would look up every field in every row."""
        used = set[str]().union(*rows)
        columns = [
            self._column([row.get(name) for row in rows], field)
            if name in used
            else pa.nulls(len(rows), field.type)
            for name, field in zip(_SCHEMA.names, _SCHEMA, strict=True)
        ]
        return pa.record_batch(columns, _SCHEMA)

    def _column(self, cells: list[Any], field: Any) -> Any:
        filled = [cell for cell in cells if cell is not None]
        if filled and field.name == "vector":
            values, unit = pa.array(np.concatenate(filled), field.type.value_type), 1
        elif field.name == "keywords":
            values, unit = self._linked(np.frombuffer(b"".join(filled), LINK)), LINK.itemsize
        else:
            return pa.array(cells, field.type)
        sizes = (0 if cell is None else len(cell) // unit for cell in cells)
        ends, absent = np.cumsum([0, *sizes], dtype=np.int32), [cell is None for cell in cells]
        return pa.ListArray.from_arrays(ends, values, mask=pa.array(absent))

    def _linked(self, links: np.ndarray) -> Any:
        if (keywords := self._converted.take(links // ORIGINS)).null_count:
            raise UnicodeError
        path, _, *flags = keywords.flatten()
        origin = pa.array(ORIGIN_NAMES).take(links % ORIGINS)
        return pa.StructArray.from_arrays([path, origin, *flags], fields=_KEYWORD)

    def _whole(self, row: Row) -> Row:
        """With keywords in place of links, and without the vector."""
        whole = {name: value for name, value in row.items() if name != "vector"}
        if "keywords" in row:
            links = np.frombuffer(row["keywords"], LINK).tolist()
            whole["keywords"] = [*map(self._keywords.linked, links)]
        return whole

    def _as_json(self, row: Row) -> Row:
        return {"json": to_json(self._whole(row)), "vector": row.get("vector")}


def _keyword_array(keywords: list[Row]) -> Any:
    try:
        return pa.array(keywords, _KEYWORD)
    except UnicodeError:
        return pa.array([row if _is_unicode(row) else None for row in keywords], _KEYWORD)


def _is_unicode(row: Row) -> bool:
    try:
        orjson.dumps(row)
    except orjson.JSONEncodeError:
        return False
    return True
