import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from catalogue_samples import XMP, build, digikam, lightroom
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tagkin.errors import TagkinError
from tagkin.records import Failure, Keyword, Metadata, Origin
from tagkin.sources import locate, open_source
from tagkin.sources.catalogues.program import MAX_DEPTH

NOON = datetime(2024, 3, 25, 12, tzinfo=UTC).timestamp()


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "my photos"
    (folder / "trip").mkdir(parents=True)
    (folder / "trip/a.NEF").touch()
    (folder / "007.jpg").touch()
    return folder


def read(path, **options):
    source = open_source(path, **options)
    items = list(source.records())
    assert source.count() == len(items)
    return items


def found(items, photos):
    expected = [locate(photos / "007.jpg"), locate(photos / "trip/a.NEF")]
    return [(item.file, item.stamp) for item in items] == expected


@pytest.mark.parametrize("xmp", [XMP, len(XMP).to_bytes(4) + zlib.compress(XMP.encode())], ids=type)
def test_lightroom(tmp_path, photos, xmp):
    plain, full = items = read(lightroom(tmp_path / "50% #1?.lrcat", photos, xmp=xmp))
    assert found(items, photos)
    assert plain.listed == Metadata((Keyword(("2024",), Origin.LISTING),), catalogue="lightroom")
    keywords = (
        Keyword(("WHERE", "Köln"), Origin.LISTING, synonyms=("Cologne",)),
        Keyword(("Ann",), Origin.LISTING, person=True),
        Keyword(("to do",), Origin.LISTING, private=True),  # from the virtual copy
    )
    assert full.listed == Metadata(
        keywords,
        "Sun & sea",
        "By the river",
        "Bo",
        NOON,
        (50.5, 7),
        ("Ann",),
        "© Bo",
        catalogue="lightroom",
    )


def test_moved_folders(tmp_path, photos):
    catalogue = lightroom(tmp_path / "a.lrcat", "Q:/Old")
    (failure,) = read(catalogue)
    assert failure.file == "Q:/Old/" and "2 of" in failure.cause and "reroot" in failure.cause
    assert found(read(catalogue, reroot={"Q:\\Old": str(photos), "Q:": "wrong"}), photos)
    assert len(read(catalogue, reroot={"Q:/Ol": str(photos)})) == 1
    assert found(read(lightroom(tmp_path / "b.lrcat", "Q:/Old", "my photos/")), photos)


def test_digikam(tmp_path, photos):
    plain, full = read(digikam(tmp_path / "digikam4.db", f"volumeid:?path={photos}", "/"))
    keywords = (
        Keyword(("Leute", "Ann"), Origin.LISTING, person=True),
        Keyword(("AC/DC",), Origin.LISTING),
        Keyword(("auto", "dog"), Origin.GUESS),
    )
    assert plain.listed == Metadata(catalogue="digikam")
    assert full.listed == Metadata(
        keywords, "Sun", "By the river", "Bo", NOON, (50.5, 7), ("Ann",), catalogue="digikam"
    )


def test_digikam_collections_are_found(tmp_path, photos):
    share = f"networkshareid:?mountpath=/gone&mountpath={quote(str(photos), '')}&fileuuid=1"
    roots = [(share, "/"), ("volumeid:?uuid=1", str(photos)), ("volumeid:?uuid=1", "/my photos")]
    for number, root in enumerate(roots):
        assert found(read(digikam(tmp_path / f"{number}.db", *root)), photos)
    away = digikam(tmp_path / "away.db", "volumeid:?uuid=1", "/Unplugged")
    assert "reroot" in read(away)[0].cause
    assert found(read(away, reroot={"/Unplugged": str(photos)}), photos)


def change(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute(statement, values)


def test_a_photo_with_a_keyword_in_a_loop_is_named(tmp_path, photos):
    catalogue = digikam(tmp_path / "digikam4.db", f"volumeid:?path={photos}", "/")
    change(catalogue, "INSERT INTO ImageTags VALUES (2, 9)")
    failure, full = read(catalogue)
    assert (failure.file, full.listed.title) == (str(photos / "007.jpg"), "Sun")
    assert "inside itself" in failure.cause


def test_a_keyword_that_lies_too_deep_never_loses_its_top(tmp_path, photos):
    catalogue = digikam(tmp_path / "digikam4.db", f"volumeid:?path={photos}", "/")
    with closing(sqlite3.connect(catalogue)) as database, database:
        chain = ((n, n - 1, "x" if n > 100 else "People") for n in range(100, 100_000))
        database.executemany("INSERT INTO Tags VALUES (?, ?, ?)", chain)
        links = (1, 99 + MAX_DEPTH), (2, 100 + MAX_DEPTH)
        database.executemany("INSERT INTO ImageTags VALUES (?, ?)", links)
    failure, deepest = read(catalogue)
    assert "levels deep" in failure.cause
    assert deepest.listed.keywords[-1].path == ("People", *"x" * (MAX_DEPTH - 1))


CELLS = st.one_of(
    st.none(),
    st.integers(0, 25),
    st.floats(),
    st.binary(max_size=6),
    st.text("a/\\.,:|é \0", max_size=6),
    st.sampled_from(["a\0/", "/\0", "volumeid:?path=/%00"]),
)


@pytest.mark.parametrize("program", ["lightroom", "digikam"])
def test_any_value_in_any_cell_gives_records_or_a_cause(tmp_path, photos, program):
    sound, damaged = tmp_path / "sound.db", tmp_path / "damaged.db"
    if program == "lightroom":
        lightroom(sound, photos)
    else:
        digikam(sound, f"volumeid:?path={photos}", "/")
    with closing(sqlite3.connect(sound)) as database:
        query = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
        columns = database.execute(query).fetchall()

    @settings(max_examples=200)
    @given(st.lists(st.tuples(st.sampled_from(columns), CELLS), min_size=1, max_size=3))
    def attempt(changes):
        shutil.copyfile(sound, damaged)
        for (table, column), value in changes:
            change(damaged, f"UPDATE {table} SET {column} = ?", value)
        try:
            items = read(damaged)
        except TagkinError as error:
            assert "cannot be read as a catalogue" in str(error)
        else:
            records = [item for item in items if not isinstance(item, Failure)]
            assert all(all(k.path) for record in records for k in record.listed.keywords)

    attempt()


HOLDER = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.executescript(sys.argv[2])
print(flush=True)
input()
"""
RENAME = "UPDATE AgLibraryKeyword SET name = 'new' WHERE id_local = 25;"
SPILL = "PRAGMA cache_size = 1; INSERT INTO AgLibraryIPTC VALUES (0, zeroblob(900000), '');"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"PRAGMA journal_mode = WAL; {RENAME}", "new"),
        (f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; {RENAME}", "new"),
        (f"BEGIN EXCLUSIVE; {RENAME} {SPILL}", "2024"),
    ],
    ids=["wal", "locked", "uncommitted"],
)
def test_a_catalogue_that_its_program_has_open(tmp_path, photos, script, expected):
    catalogue = lightroom(tmp_path / "a.lrcat", photos)
    command = [sys.executable, "-c", HOLDER, catalogue, script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        before = contents(tmp_path)
        assert read(catalogue)[0].listed.keywords[0].text == expected
        assert contents(tmp_path) == before
        program.communicate(b"\n")


def test_a_closed_wal_catalogue_gets_no_files_beside_it(tmp_path, photos):
    catalogue = lightroom(tmp_path / "a.lrcat", photos)
    with closing(sqlite3.connect(catalogue)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    before = contents(tmp_path), tmp_path.stat().st_mtime_ns
    assert found(read(catalogue), photos)
    assert (contents(tmp_path), tmp_path.stat().st_mtime_ns) == before


def test_databases_of_no_use(tmp_path, photos):
    build(tmp_path / "thumbnails-digikam.db", {"Thumbnails(id)": []})
    build(tmp_path / "odd.lrcat", {"Adobe_images(id_local)": []})
    shutil.copy(lightroom(tmp_path / "a.lrcat", photos), tmp_path / "cut.lrcat")
    with open(tmp_path / "cut.lrcat", "r+b") as cut:
        cut.truncate(9000)
    causes = {
        "thumbnails-digikam.db": "neither",
        "odd.lrcat": "no such table",
        "cut.lrcat": "malformed",
    }
    for name, cause in causes.items():
        with pytest.raises(TagkinError, match=cause):
            open_source(tmp_path / name)


@pytest.mark.parametrize("specific", ["/", "/my photos"])
def test_an_unplugged_collection_is_not_matched_by_names_alone(photos, specific):
    catalogue = digikam(photos / "digikam4.db", "volumeid:?uuid=1", specific, size=5000)
    (failure,) = read(catalogue)
    assert "connect its drive" in failure.cause
    (exif := Image.Exif()).get_ifd(0x8769)[0x9003] = "2024:03:25 12:00:00"
    Image.new("RGB", (8, 8)).save(photos / "trip/a.NEF", "JPEG", exif=exif)
    assert found(read(catalogue), photos)


def test_a_tag_that_names_a_face_is_a_person_whatever_its_branch(tmp_path, photos):
    first = digikam(tmp_path / "digikam4.db", f"volumeid:?path={photos}", "/")
    change(first, "INSERT INTO ImageTagProperties VALUES (1, 6, 'tagRegion')")
    assert read(first)[1].listed.people == ("Ann", "AC/DC")
    second = build(lightroom(tmp_path / "a.lrcat", photos), {
        "AgLibraryFace(id_local, image)": [(1, 9), (2, 9)],
        "AgLibraryKeywordFace(face, tag, userPick, userReject)": [(1, 24, 1, None), (2, 23, 0, 1)],
    })  # fmt: skip
    assert read(second)[0].listed.people == ("to do",)


def test_a_whole_list_stored_as_one_tag_is_taken_apart(tmp_path, photos):
    catalogue = lightroom(tmp_path / "a.lrcat", photos)
    change(catalogue, "UPDATE AgLibraryKeyword SET name = 'sea; sand' WHERE id_local = 25")
    assert [keyword.text for keyword in read(catalogue)[0].listed.keywords] == ["sea", "sand"]
