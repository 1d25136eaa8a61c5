import csv
import json
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagkin.errors import TagkinError
from tagkin.records import Failure, Keyword, Metadata, Origin, Record
from tagkin.sources import KeywordLists, Source, open_source

NOON = datetime(2024, 3, 25, 12, tzinfo=UTC).timestamp()


@pytest.fixture
def read(tmp_path):
    def read(content, name="list.csv", **options):
        path = tmp_path / name
        if name.endswith("parquet"):
            pq.write_table(pa.Table.from_pylist(content), path)
        elif isinstance(content, list):
            path.write_text("\n".join(map(json.dumps, content)))
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        source = open_source(path, **options)
        items = list(source.records())
        assert source.count() in (len(items), None)
        return items

    return read


def words(items):
    return [
        item.cause
        if isinstance(item, Failure)
        else (item.name, *(k.text for k in item.listed.keywords))
        for item in items
    ]


CLEAN = 'file,keywords\na.jpg,"Köln, 007"\nb.jpg,sea\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        "file\tkeywords\na.jpg\tKöln, 007\nb.jpg\tsea".encode("utf-16"),
        "File;KEYWORDS\na.jpg;Köln, 007\nb.jpg;sea",
        "sep=;\nfile;keywords\na.jpg;Köln, 007\nb.jpg;sea",
        "file|keywords\na.jpg|Köln; 007\nb.jpg|sea",
        "Keywords\nMy photos, 2024\n\n" + CLEAN,
        "Photo,\n,\n" + CLEAN + ",\n\nTotal,2",
        f"```csv\n{CLEAN}```\n",
        ' File name , Tags \n a.jpg , "Köln, 007" \nb.jpg, sea',
        "file,keywords\na.jpg,Köln, 007\nb.jpg,sea",
        "file,keywords,,\na.jpg,Köln,007,\nb.jpg,sea,,",
        ',file,keywords\n,a.jpg,"Köln\n007"\n,b.jpg,sea',
        'file,keyword 1,keyword 2\na.jpg,Köln,="007"\nb.jpg,sea',
        "file,keyword\na.jpg,Köln\na.jpg,007\nb.jpg,sea",
        'SourceFile,FileName,XMP-dc:Subject\na.jpg,x,"Köln, 007"\nb.jpg,y,sea',
        'Dateiname;Stichwörter\na.jpg;"Köln; 007"\nb.jpg;sea',
        "file,keywords\na.jpg,\"['Köln', '007']\"\nfile,keywords\nb.jpg,['sea']",
        '{"File": "a.jpg", "Tags": "Köln, 007"}\n\n{"file": "b.jpg", "keywords": ["sea"]}\n',
    ],
)
def test_a_manifest_as_people_save_it(read, content):
    assert words(read(content)) == [("a.jpg", "Köln", "007"), ("b.jpg", "sea")]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Washington, D.C.; AC/DC; 2024", ["Washington, D.C.", "AC/DC", "2024"]),
        (["Paris, Texas", "007", 2024, None, " "], ["Paris, Texas", "007", "2024"]),
        ("Washington, D.C., flag", ["Washington, D.C.", "flag"]),
        ('"Paris, Texas", road', ["Paris, Texas", "road"]),
        ('12" record, none, nan,, ', ['12" record', "none", "nan"]),
        ("sea, sky\0\0", ["sea", "sky"]),
        ("海，山", ["海", "山"]),
        (None, []),
    ],
)
def test_keywords_come_through_whole(read, cell, expected):
    assert words(read([{"file": "a", "keywords": cell}], "a.jsonl")) == [("a", *expected)]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.csv"])
def test_every_column_in_every_format(read, tmp_path, name):
    row = {"file": "gone/a.jpg", "keywords": ["Places|Köln", "sea"], "owner": "Ann", "title": "T"}
    row |= {"description": "D", "taken": "2024-03-25T12:00:00+02:00", "credit": "C"}
    row |= {"latitude": 50.5, "longitude": -7.25, "licence": "CC0", "vector": [0.5, -1.0]}
    text = ",".join(row) + "\n" + ",".join(f'"{value}"' for value in row.values())
    (record,) = read(text if name == "a.csv" else [row], name)
    keywords = (Keyword(("Places", "Köln"), Origin.LISTING), Keyword(("sea",), Origin.LISTING))
    assert record.listed == Metadata(keywords, "T", "D", "Ann", NOON, (50.5, -7.25), (), "C", "CC0")
    assert (record.file, record.name, record.stamp) == (
        str(tmp_path / "gone/a.jpg"),
        row["file"],
        "",
    )
    assert record.vector.dtype == np.float32 and record.vector.tolist() == [0.5, -1]


def test_keywords_as_objects_keep_their_flags(read):
    ann = {"path": ["a|b", "Ann"], "origin": "tick", "person": True, "synonyms": ["Annie"]}
    keywords = [ann, {"keyword": "x", "private": True}, {"keyword": "y", "accepted": False}]
    url = "https://photos.example/1"
    row = {"file": url, "keywords": keywords, "people": ["Ann"], "borrowed": True, "vector": [1]}
    record, failure = read([row, {"file": url}], "a.jsonl")
    assert record.file == url and "no vector" in failure.cause
    assert (record.listed.people, record.listed.borrowed) == (("Ann",), True)
    assert record.listed.keywords == (
        Keyword(("a|b", "Ann"), Origin.TICK, person=True, synonyms=("Annie",)),
        Keyword(("x",), Origin.LISTING, private=True),
        Keyword(("y",), Origin.GUESS),
    )


@pytest.mark.parametrize("kind", [pa.list_(pa.float64()), pa.list_(pa.float16(), 3)])
def test_parquet_vectors_stay_with_their_rows(tmp_path, kind):
    rows = [[n + 1.0, 2.0, 3.0] for n in range(1500)]
    rows[1030] = [1.0, None, 3.0]
    if not pa.types.is_fixed_size_list(kind):
        rows[7] = None
    vectors = pa.array(rows).cast(kind)
    pq.write_table(pa.table({"file": range(1500), "vector": vectors}), tmp_path / "a.parquet")
    items = list(open_source(tmp_path / "a.parquet").records())
    assert items.pop(1030).cause.startswith("row 1031: the vector")
    del rows[1030]
    assert [None if item.vector is None else item.vector.tolist() for item in items] == rows


@pytest.mark.parametrize(
    "spelt",
    ["2024-03-25 12:00", "2024:03:25 12:00:00", "2024/3/25 12:00", "25.03.2024 12:00", "45376.5",
     "25/03/2024 12:00", "3/25/24 12:00 PM", "25 March 2024 12:00", "1711368000", "20240325120000"],
)  # fmt: skip
def test_dates(read, spelt):
    assert read(f"file,taken\na,{spelt}")[0].listed.taken == NOON


def test_an_ambiguous_date_follows_the_others_or_is_refused(read):
    first, _ = read("file,taken\na,01/03/2024\nb,25/03/2024")
    assert datetime.fromtimestamp(first.listed.taken, UTC).month == 3
    assert "line 2: '01/03/2024' could be" in read("file,taken\na,01/03/2024")[0].cause


@pytest.mark.parametrize("spelt", ["50,5;-7,25", "50.5 N;7.25° W", "50 deg 30' 0.00\" N;−7.25"])
def test_places(read, spelt):
    assert read(f"file;lat;lon\na;{spelt}")[0].listed.place == (50.5, -7.25)


def test_bad_rows_are_named_by_line_and_cost_no_others(read):
    rows = [
        'a,"sea,,',
        'b,"sun, sand",,',
        ",sea,,",
        "c,sea,91,0",
        "d,sea,1,2,3",
        "e," + "x" * 1_100_000,
    ]
    rows += ["f," + "x" * 200_000, "g,sky"]
    found = words(read("\n".join(["file,keywords,latitude,longitude", *rows])))
    assert (found.pop(), found.pop(1)) == (("g", "sky"), ("b", "sun", "sand"))
    causes = ["2: a quote", "4: no file", "5: the latitude", "6: 5 cells", "7: longer", "8: a cell"]
    assert all(a.startswith(f"line {b}") for a, b in zip(found, causes, strict=True))


def test_bad_json_lines(read):
    bad = ["{", "[1]", "[" * 100_000, '{"file": ["a"]}', '{"file": "a", "keywords": ["\\ud800"]}']
    bad += [
        f'{{"file": "a", "vector": {v}}}'
        for v in ("[0, 0]", "[NaN]", "[[1]]", '"x"', "{}", "[1e99]")
    ]
    *failures, last = read("\n".join([*bad, '{"file": "z"}']), "a.jsonl")
    assert [f.cause.split(":")[0] for f in failures] == [f"line {n + 1}" for n in range(len(bad))]
    assert last.name == "z"


def test_windows_paths_and_moved_folders(read, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jpg").touch()
    records = read("file\nin\\a.jpg\nd:\\Old\\a.jpg", reroot={"D:\\Old\\": str(tmp_path / "in")})
    assert [record.file for record in records] == [str(tmp_path / "in/a.jpg")] * 2
    assert all(record.stamp for record in records)


@pytest.mark.parametrize("header", ["", "file\n"])
def test_a_list_of_photos_says_nothing_about_them(read, header, caplog):
    records = read(header + "a, b.jpg\nc.png\n", "list.txt")
    assert [(r.name, r.listed) for r in records] == [("a, b.jpg", None), ("c.png", None)]
    assert not caplog.text


def test_an_unknown_column_in_place_of_keywords_is_pointed_out(read, caplog):
    read("file,stuff\na.jpg,sea")
    assert "no column is named keywords; found 'file', 'stuff'" in caplog.text


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("foo;bar\n1;2", "a.csv", "found 'foo', 'bar'"),
        ("bild,keywords\na.jpg,sea", "a.csv", "found 'bild', 'keywords'"),
        ("a.jpg,tag\nb.jpg,sea", "a.csv", "needs a column named file"),
        ("\n\n", "a.csv", "empty"),
        ('{\n"file": "a"\n}', "a.json", "neither JSON Lines nor"),
        ("Include On Export,Keywords,B,C,\nY,Y,Y,N,dog", "a.csv", "give it to --vocabulary"),
        ([{"x": 1}], "a.parquet", "found 'x'"),
        ("PAR1 cut short", "a.pq", "not a readable Parquet"),
    ],
)
def test_a_manifest_of_no_use(read, content, name, cause):
    with pytest.raises(TagkinError, match=cause):
        read(content, name)


def test_keywords_without_files(tmp_path, caplog):
    (tmp_path / "a.jsonl").write_text('{"keywords": ["a|b", "c"]}\n{"keywords": []}\n{\n')
    (tmp_path / "a.csv").write_text("Keywords\nb, c\n")
    for path in tmp_path.iterdir():
        lists = open_source(path)
        assert isinstance(lists, KeywordLists) and not isinstance(lists, Source)
        assert list(lists.lists()) == [("b", "c")]
    assert "line 3" in caplog.text


WORD = st.text("ab ,\"'é/0", min_size=1, max_size=6).map(lambda word: f"x{word}x")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(WORD, min_size=2, unique=True), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, lists, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8-sig") as stream:
        rows = [["keywords", "file"], *([";".join(keywords), "a"] for keywords in lists)]
        csv.writer(stream, delimiter=separator).writerows(rows)
    assert words(open_source(path).records()) == [("a", *keywords) for keywords in lists]


PIECES = [*",,;\"\n\n\0|[]{}:/-=.\\'", "a", "1", "99999999999999999999", "['", "°", "nan", "1e999"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12),
    st.sampled_from(["keywords", "taken", "lat", "vector"]),
)
def test_no_text_causes_a_crash(tmp_path_factory, pieces, column):
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_text(f"file,{column}\na," + "".join(pieces), encoding="utf-8-sig")
    assert all(isinstance(item, Record | Failure) for item in open_source(path).records())


def test_unix_times_may_be_in_smaller_units(read):
    rows = (f"{power}.jpg,{int(NOON) * 10**power}" for power in (3, 6, 9, 12))
    *good, bad = read("file,taken\n" + "\n".join(rows))
    assert [row.listed.taken for row in good] == [NOON] * 3
    assert "is not a time" in bad.cause


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("beach, sea,\nsand", ["beach", "sea", "sand"]),
        ("beach,\tsea,\tsand", ["beach", "sea", "sand"]),
        ("beach, sea\r\nsand, sun", ["beach", "sea", "sand", "sun"]),
        ("beach\nParis, Texas\nsand", ["beach", "Paris, Texas", "sand"]),
        ("Paris, Texas;\nRome, Ohio", ["Paris, Texas", "Rome, Ohio"]),
    ],
)
def test_a_list_with_commas_may_run_over_lines(read, cell, expected):
    (record,) = read(f'file,keywords\na.jpg,"{cell}"\n')
    assert [keyword.text for keyword in record.listed.keywords] == expected


def test_exiftools_columns_for_one_thing_are_merged(read):
    columns = {
        "SourceFile": "a.jpg",
        "XMP:Subject": "sea, gull, AC/DC, st, dog",
        "IPTC:Keywords": "Sea, sand",
        "XMP:HierarchicalSubject": "st|dog",
        "XMP:TagsList": "Birds/gull, Bands/AC/DC",
        "XMP:Label": "Red",
        "XMP:Title": "",
        "IPTC:ObjectName": "Dawn",
        "XMP:PersonInImage": "Ann",
        "XMP:RegionName": "Ann, Bo",
        "EXIF:GPSLatitude": "33.5",
        "EXIF:GPSLatitudeRef": "South",
        "EXIF:GPSLongitude": "70.5",
        "EXIF:GPSLongitudeRef": "W",
    }
    sheet = "\n".join("\t".join(cells) for cells in (columns, columns.values()))
    for (record,) in read(sheet), read(json.dumps([columns], indent=2), "a.json"):
        listed = record.listed
        assert {"|".join(keyword.path): keyword.origin for keyword in listed.keywords} == {
            **dict.fromkeys(["sea", "sand", "Birds|gull", "Bands|AC/DC"], Origin.LISTING),
            "st|dog": Origin.GUESS,
        }
        assert (listed.title, listed.people) == ("Dawn", ("Ann", "Bo"))
        assert listed.place == (-33.5, -70.5)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (["tiger, cat, zoo"], ("tiger", "cat", "zoo")),
        (["tiger; cat", "zoo"], ("tiger", "cat", "zoo")),
        (["a, b, c, d", "e"], tuple("abcde")),
        ("['tiger, cat, zoo']", ("tiger", "cat", "zoo")),
        ('"tiger, cat, zoo"', ("tiger", "cat", "zoo")),
        *(([text], (text,)) for text in ("Paris, France", "1,000,000", "red, white, and blue")),
        (["Rome, Lazio, Italy", "dome"], ("Rome, Lazio, Italy", "dome")),
    ],
)
def test_a_whole_list_stored_as_one_entry_is_taken_apart(read, cell, expected):
    assert words(read([{"file": "a", "keywords": cell}], "a.jsonl")) == [("a", *expected)]


def test_a_json_array_of_any_length_is_a_manifest(read):
    rows = [{"file": f"{n}.jpg", "keywords": ["sea", n], "x": "]" * 700_000} for n in range(5)]
    expected = [(f"{n}.jpg", "sea", str(n)) for n in range(5)]
    assert words(read(json.dumps(rows, indent=1), "a.json")) == expected
    assert [record.name for record in read('["a.jpg", "b.jpg"]', "a.json")] == ["a.jpg", "b.jpg"]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("", "cut short"),
        (', {"file": "b', "the rest is left out"),
        (", 5]", "not a JSON object"),
        (', {"x": ' + "[" * 9999, "nested too deeply"),
        (', {"x": "' + "a" * 3_000_000 + '"}]', "longer than 1,000,000"),
    ],
    ids=range(5),
)
def test_damage_in_a_json_array_is_named_and_the_rows_before_it_are_kept(read, ending, cause):
    first, failure = words(read('[{"file": "a", "keywords": "sea"}' + ending, "a.json"))
    assert first == ("a", "sea") and failure.startswith("item 2") and cause in failure
