"""Manifests that are far too large in some way, or that make no sense at all."""

import json
import subprocess
import sys
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagkin import Library, TagkinError
from tagkin.records import MAX_KEYWORDS, Failure
from tagkin.sources import KeywordLists, open_source
from tagkin.sources.manifests import delimited
from tagkin.sources.values import parse_place, parse_time
from tagkin.store import StoredPhoto
from tagkin.store.photos import to_row


def causes(path):
    try:
        return [item.cause for item in open_source(path).records() if isinstance(item, Failure)]
    except TagkinError as error:
        return [str(error)]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "file" + ",a" * 10_000, "more than 10,000 columns"),
        ("a.csv", "file\n" + "a/" * 2049, "longer than 4,096"),
        ("a.jsonl", json.dumps(dict.fromkeys(range(10_001))), "more than 10,000 columns"),
        ("a.jsonl", '{"file": ' + "[" * 300 + "]" * 300 + "}", "recursion limit"),
        ("a.jsonl", json.dumps({"file": "a", "title": "x" * 10**6}), "longer than 1,000,000"),
    ],
    ids=range(5),
)
def test_text_past_a_limit(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    (found,) = causes(tmp_path / name)
    assert cause in found


def test_no_line_is_read_often_however_many_quotes_stray():
    reads = []

    class Line(str):
        def __len__(self):
            reads.append(self)
            return super().__len__()

    lines = enumerate((Line('a","b\n') for _ in range(5000)), 1)
    rows = [*delimited._split_rows(lines, ",")]
    assert [number for number, _ in rows] == [*range(1, 5001)]
    assert len(reads) < 12 * 5000


def test_a_cell_of_two_lines_outlasts_stray_quotes(tmp_path):
    (tmp_path / "a.csv").write_text('file,keywords\na,"x\nb,"y\nc,"sea\nsky"\n')
    *_, last = open_source(tmp_path / "a.csv").records()
    assert [keyword.text for keyword in last.listed.keywords] == ["sea", "sky"]


@pytest.mark.parametrize("column", ["keyword", "keywords"])
def test_rows_of_one_photo_cannot_add_up_past_the_limit(tmp_path, column):
    words = (";".join(f"w{row}x{n}" for n in range(400)) for row in range(3))
    lines = (json.dumps({"file": "a", column: text, "vector": [1, 2]}) for text in words)
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    with Library(tmp_path / "library", encoder="vectors:2") as library:
        (failure,) = library.add(tmp_path / "a.jsonl").failures
        assert "the limit is 1,000" in failure.cause
        assert all(len(photo.metadata.keywords) <= MAX_KEYWORDS for photo in library.photos())


def test_keyword_lists_have_a_photos_limits(tmp_path, caplog):
    rows = [[f"w{n}" for n in range(1001)], ["x" * 501], ["sea"]]
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"keywords": row}) for row in rows))
    assert [*open_source(tmp_path / "a.jsonl").lists()] == [("sea",)]
    assert "1,001 keywords" in caplog.text and "longer than the limit" in caplog.text


def repeated(text, times):
    return pa.DictionaryArray.from_arrays(np.zeros(times, np.int8), [text])


def after_empty_rows(values):
    return pa.ListArray.from_arrays([0] * 999 + [len(values)], values)


BOMBS = {
    "rows": lambda: {"file": repeated("a" * 4000, 10**6)},
    "title": lambda: {"file": repeated("a", 5000), "title": repeated("x" * 900_000, 5000)},
    "list": lambda: {"file": ["a"] * 999, "tags": after_empty_rows(repeated("x" * 10**5, 10**5))},
}


@pytest.mark.parametrize("kind", BOMBS)
def test_a_parquet_bomb_is_refused_before_it_unpacks(tmp_path, kind):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table(BOMBS[kind]()), path, compression="zstd", store_schema=False)
    script = (
        "import sys, pyarrow, tagkin, tagkin.sources\n"
        "try: tagkin.sources.open_source(sys.argv[1])\n"
        "except tagkin.TagkinError as error: print(error)\n"
        "assert pyarrow.default_memory_pool().max_memory() < 10**8"
    )
    assert b"1,000 times its size" in subprocess.check_output([sys.executable, "-c", script, path])


def test_a_parquet_file_that_repeats_itself_is_no_bomb(tmp_path):
    count = 20_000
    columns = {"file": [f"{n}.jpg" for n in range(count)], "licence": ["Some terms. " * 50] * count}
    columns["keywords"] = [[f"word {n}" for n in range(50)]] * count
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", compression="zstd")
    assert open_source(tmp_path / "a.parquet").count() == count


NAMES = ["keywords", "keyword", "title", "taken", "lat", "lon", "people", "borrowed", "vector"]
PIECES = [*",;\"'\n\r\t\0|[]{}:/-+=.\\ TZ°a1٣²", "12", "2024", "9" * 20, "['", "']", "\\ud800"]
TEXTS = st.lists(st.sampled_from([*PIECES, "nan", "1e999", "May"]), max_size=8).map("".join)
FIELDS = st.sampled_from(["path", "keyword", "origin", "synonyms", "person", "accepted"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=5,
)
ROWS = st.lists(st.dictionaries(st.sampled_from([*NAMES, "file"]), VALUES, max_size=3), max_size=3)


def assert_read_or_refused(path):
    """Whatever is read must be fit to be stored."""
    with suppress(TagkinError):
        source = open_source(path)
        if isinstance(source, KeywordLists):
            assert all("".join(words).encode() for words in source.lists())
            return
        items = [*source.records()]
        assert source.count() in (len(items), None)
        for item in items:
            if not isinstance(item, Failure) and item.listed:
                to_row(StoredPhoto(item.file, item.listed), 0, True, b"", 0)
                assert all("".join(word.path).encode() for word in item.listed.keywords)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(ROWS, st.booleans())
def test_any_values_in_json_or_parquet(tmp_path_factory, rows, named):
    rows = [{"file": "a", **row} if named else row for row in rows]
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    assert_read_or_refused(path)
    try:
        pq.write_table(pa.Table.from_pylist(rows), path.with_suffix(".parquet"))
    except (pa.ArrowException, OverflowError):  # its columns have one type each
        return
    assert_read_or_refused(path.with_suffix(".parquet"))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(TEXTS | st.sampled_from([*NAMES, "file", ",", "\n", "sep="]), max_size=12))
def test_any_text_as_a_table(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    for header in "", "file,keywords,taken\n":
        path.write_text(header + "".join(pieces), encoding="utf-8-sig")
        assert_read_or_refused(path)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=3))
def test_any_damage_to_a_parquet_file(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "damaged.parquet"
    row = {"file": "a", "keywords": ["sea", "sky"], "taken": date(2024, 1, 1), "vector": [1.0, 2.0]}
    pq.write_table(pa.Table.from_pylist([row] * 3), path, compression="none", store_schema=False)
    content = bytearray(path.read_bytes())
    for place, byte in changes:
        content[place % len(content)] = byte
    path.write_bytes(content)
    assert_read_or_refused(path)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(VALUES | st.datetimes() | st.dates() | st.binary(max_size=4))
def test_any_value_as_a_time_or_a_place(value):
    with suppress(ValueError):
        assert abs(parse_time(value) or 0) < 1e12
    with suppress(ValueError):
        assert all(abs(angle) <= 90 for angle in parse_place(value, value) or ())
