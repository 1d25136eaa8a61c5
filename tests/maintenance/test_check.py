import os
import shutil
import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kept_libraries import assert_sound, bytes_of, direction, knowledge, of_vectors
from scenes import record

from tagkin import Library, TagkinError
from tagkin.store.index.building import Builder
from tagkin.store.vectors import are_sound, pack

PAGE = 4096


def run_sql(library, script, name="library.sqlite"):
    library.close()
    with closing(sqlite3.connect(library.path / name)) as database:
        database.executescript(script)


def overwrite(file, at, data):
    with file.open("r+b") as opened:
        opened.seek(at)
        opened.write(data)


def pages_of(library, name):
    """Where the leaves of a table or index start, judged by a text that is in them."""
    library.close()
    data = (library.path / "library.sqlite").read_bytes()
    kind = {"table": 13, "index": 10}[name]
    starts = range(PAGE, len(data), PAGE)
    return [at for at in starts if data[at] == kind and b"/photos/" in data[at : at + PAGE]]


def answers(library):
    suggestions = library.suggest(direction(3), method="votes")
    return [(entry.keyword, round(entry.score, 4)) for entry in suggestions.keywords]


def test_a_sound_library_is_not_changed(files, tagkin):
    Builder(files.store).force()
    before = bytes_of(files.path)
    assert tagkin("check") == (0, "Checked 4 photos: no damage.\n", "")
    assert bytes_of(files.path) == before


def test_a_folder_without_a_library_is_not_called_sound(tagkin, tmp_path):
    status, _, said = tagkin("check")
    assert status == 2 and "no library" in said
    assert not (tmp_path / "library").exists()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE terms SET photos = photos + 3 WHERE id = 1",
        "UPDATE terms SET borrowed = 'x'",
        "UPDATE photos SET votes = 0 WHERE id = 3",
        "UPDATE facts SET value = '7' WHERE name IN ('photos', 'voters', 'rows')",
        "UPDATE facts SET value = '9999' WHERE name = 'rows'",
        "UPDATE facts SET value = '[0,0,0,0,0,0,0,1]' WHERE name = 'voter_sum'",
        "UPDATE facts SET value = '[0,' WHERE name IN ('voter_sum', 'changes')",
        "UPDATE facts SET value = '{' WHERE name = 'generation'",
        "UPDATE facts SET value = replace(value, ': 8', ': 9') WHERE name = 'encoder'",
        "UPDATE derived SET arrays = substr(arrays, 1, 100)",
    ],
)
def test_what_is_derived_is_rebuilt(vectors, tagkin, damage):
    before, expected = knowledge(vectors), answers(vectors)
    run_sql(vectors, damage)
    status, printed, _ = tagkin("check")
    assert status == 0 and printed.startswith("Found: ") and printed.endswith("all repaired.\n")
    assert (knowledge(vectors), answers(vectors)) == (before, expected)
    assert vectors.suggest(direction(3)).keywords and vectors.info()["photos"] == 40
    assert_sound(vectors)


@pytest.mark.parametrize(
    ("damage", "harmed"),
    [
        ("UPDATE photos SET keywords = CAST(keywords || x'00ff0000' AS BLOB) WHERE id = 3", 1),
        ("UPDATE photos SET keywords = CAST(keywords || x'00' AS BLOB) WHERE id = 3", 1),
        ("UPDATE photos SET details = '{\"title' WHERE id = 3", 1),
        ("UPDATE photos SET owner = CAST(x'ff' AS TEXT), taken = 'x' WHERE id = 3", 1),
        ("DELETE FROM terms WHERE keyword LIKE '%\"car\"%'", 16),
        ("UPDATE terms SET keyword = '[[' WHERE keyword LIKE '%\"car\"%'", 16),
    ],
)
def test_a_garbled_record_is_named_and_a_dump_mends_it(vectors, tagkin, tmp_path, damage, harmed):
    def contents():
        return [({*p.metadata.keywords}, p.metadata.title) for p in vectors.photos()]

    before = contents()
    vectors.dump(tmp_path / "backup.jsonl")
    run_sql(vectors, damage)
    status, _, said = tagkin("dump", tmp_path / "later.jsonl")
    assert status == 2 and "`tagkin check`" in said
    status, _, said = tagkin("check")
    assert status == 1 and "/photos/00003.jpg: " in said and len(said.splitlines()) == harmed
    assert_sound(vectors)
    vectors.add(tmp_path / "backup.jsonl")
    assert contents() == before


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE photos SET details = replace(details, 'No.', 'Mo.') WHERE id = 3",
        "UPDATE photos SET keywords = (SELECT keywords FROM photos WHERE id = 4) WHERE id = 3",
        "UPDATE photos SET taken = 1.5 WHERE id = 3",
        "UPDATE terms SET keyword = replace(keyword, 'car', 'cat')",
    ],
)
def test_a_change_that_leaves_a_row_readable_is_found(vectors, damage):
    run_sql(vectors, damage)
    assert "/photos/00003.jpg" in [failure.file for failure in vectors.check().failures]
    assert_sound(vectors)


@pytest.mark.parametrize("damage", ["missing", "cut", "zeroed", "flipped"])
def test_lost_vectors_are_encoded_again(files, tagkin, damage):
    before, file = knowledge(files, but=["stamp"]), files.path / "vectors.i8"
    Builder(files.store).force()
    files.close()
    if damage in ("missing", "cut"):
        file.unlink() if damage == "missing" else os.truncate(file, 40)
        status, _, said = tagkin("info")
        assert status == 2 and "`tagkin check`" in said
    else:
        overwrite(
            file,
            40,
            bytes(30) if damage == "zeroed" else [b"\x05", b"\x04"][file.read_bytes()[40] == 5],
        )
    status, printed, _ = tagkin("check")
    assert status == 0 and "Encoded" in printed
    assert knowledge(files, but=["stamp"]) == before
    assert files.workspace.collection().snapshot.is_indexed
    assert_sound(files)


def test_a_lost_vector_waits_for_its_drive(files, pictures, tmp_path):
    before = knowledge(files)
    files.close()
    (files.path / "vectors.i8").unlink()
    pictures.rename(tmp_path / "unplugged")
    for _ in range(2):
        report = files.check()
        assert (report.failed, report.encoded) == (4, 0)
    assert files.suggest(direction(0, 24)).keywords
    (tmp_path / "unplugged").rename(pictures)
    assert files.add(pictures).encoded == 4
    assert knowledge(files) == before
    assert_sound(files)


@given(st.integers(0, 1000), st.sampled_from([8, 768, 4000]), st.data())
def test_a_changed_code_shows(seed, dimensions, data):
    packed = pack(direction(seed, dimensions)[None])
    assert are_sound(packed).all()
    at = data.draw(st.integers(0, dimensions - 1))
    old = int(packed["codes"][0, at])
    packed["codes"][0, at] ^= np.uint8(1 << data.draw(st.integers(0, 7))).view(np.int8)
    assert not are_sound(packed).any() or abs(old**2 - int(packed["codes"][0, at]) ** 2) < 3


@pytest.mark.parametrize("damage", ["missing", "cut", "garbled"])
def test_the_index_is_built_again(vectors, damage):
    Builder(vectors.store).force()
    expected = answers(vectors)
    vectors.close()
    for file in [*(vectors.path / "index").glob("*.*")]:
        size = file.stat().st_size
        if damage == "garbled":
            overwrite(file, size // 2, b"garbled!")
        else:
            file.unlink() if damage == "missing" else os.truncate(file, size // 2)
    report = vectors.check()
    assert len(report.found) == 2 and not report.failed
    assert answers(vectors) == expected and vectors.workspace.collection().snapshot.is_indexed
    assert_sound(vectors)


def test_leftovers_are_no_damage_and_a_draft_in_use_stays(vectors):
    old, new = (vectors.path / f"text2vis.npz.{n}.part" for n in range(2))
    for draft in old, new, vectors.path / "notes.part":
        draft.write_bytes(b"PK")
    os.utime(old, (0, 0)), os.utime(vectors.path / "notes.part", (0, 0))
    report = vectors.check()
    assert (report.found, report.tidied) == ([], 1)
    assert {file.name for file in vectors.path.glob("*.part")} == {new.name, "notes.part"}


@pytest.mark.parametrize("damage", ["header", "index", "table", "cut"])
def test_a_damaged_database_is_salvaged(tmp_path, tagkin, damage):
    library = of_vectors(tmp_path / "library", 600)
    library.configure(blocked=["secret"])
    before, file = knowledge(library), library.path / "library.sqlite"
    library.dump(tmp_path / "backup.jsonl")
    at = 0 if damage == "header" else pages_of(library, damage.replace("cut", "table"))[-2]
    os.truncate(file, at) if damage == "cut" else overwrite(file, at, bytes(PAGE))
    damaged = file.read_bytes()
    status, _, said = tagkin("remove", "/photos")
    assert status == 2 and "`tagkin check`" in said

    with Library(library.path) as library:
        report = library.check()
        now = knowledge(library)
        assert [kept.read_bytes() for kept in library.path.glob("*.damaged")] == [damaged]
        assert now.items() <= before.items() and library.settings.blocked == ("secret",)
        if damage == "table":
            assert {failure.file for failure in report.failures} == before.keys() - now.keys()
        assert len(now) > 400 and bool(report.failed) == (now != before) == (
            damage in ("table", "cut")
        )
        assert_sound(library)
        library.add(tmp_path / "backup.jsonl")
        assert knowledge(library) == before


def test_a_lost_database_is_not_taken_for_a_new_library(vectors, tagkin):
    vectors.close()
    (vectors.path / "library.sqlite").write_bytes(b"")
    before = bytes_of(vectors.path)
    with pytest.raises(TagkinError, match="from a backup"):
        Library(vectors.path).add(record("/a.jpg", direction(0, 768), ["sea"]))
    with pytest.raises(TagkinError, match=r"^The library is damaged: [^ ]+ is missing"):
        Library(vectors.path).encoder.load()
    status, _, said = tagkin("check")
    assert status == 2 and "backup" in said and bytes_of(vectors.path) == before


@pytest.mark.parametrize("damage", ["UPDATE facts SET value = '{'", "DELETE FROM facts"])
def test_a_lost_encoder_is_asked_for_and_lost_settings_are_safe(vectors, tagkin, damage):
    before = knowledge(vectors)
    vectors.configure(blocked=["secret"])
    run_sql(vectors, f"{damage} WHERE name IN ('settings', 'encoder')")
    status, _, said = tagkin("check")
    assert status == 2 and "--encoder" in said
    status, _, said = tagkin("check", "--encoder", "vectors:8")
    assert status == 1 and "blocked words" in said
    assert knowledge(vectors) == before and vectors.settings.originals == "never"


def test_a_damaged_journal_does_not_block_writing_for_good(files, pictures, tagkin):
    run_sql(files, "UPDATE entries SET entry = x'00' WHERE id = 4", "undo.sqlite")
    assert "`tagkin check`" in tagkin("undo")[2]
    assert tagkin("check")[0] == 1
    assert len(files.undo()) == 3
    (files.path / "undo.sqlite").write_bytes(b"no database" * 100)
    assert "`tagkin check`" in tagkin("write", pictures / "0.jpg", "--keyword", "owl")[2]
    assert tagkin("check")[0] == 1
    assert tagkin("write", pictures / "0.jpg", "--keyword", "owl")[0] == 0


def test_the_users_own_files_in_the_folder_are_left_alone(vectors):
    """As with `--library .` beside the data that it was made from."""
    names = "embeddings.npz", "other.sqlite", "index/page.html", "reencoding-notes.txt"
    (vectors.path / "index").mkdir()
    for name in names:
        (vectors.path / name).write_text("mine " * 200)
    assert_sound(vectors)
    vectors.add(record("/a.jpg", direction(1), ["once only"]))
    vectors.remove("/a.jpg")
    Builder(vectors.store).force()
    vectors.reencode("classic", anyway=True)
    assert [(vectors.path / name).read_text() for name in names] == ["mine " * 200] * len(names)


def test_the_name_of_an_encoder_that_does_not_fit_the_vectors_is_refused(vectors, tagkin):
    run_sql(vectors, "DELETE FROM facts WHERE name = 'encoder'")
    before = bytes_of(vectors.path)
    status, _, said = tagkin("check", "--encoder", "vectors:12")
    assert bytes_of(vectors.path) == before
    assert status == 2 and "vectors:12" in said


def test_a_check_that_is_cut_short_after_salvaging_can_be_finished(vectors):
    def stop(progress):
        if progress.unit == "photos checked":
            raise KeyboardInterrupt

    Builder(vectors.store).force()
    expected = answers(vectors)
    overwrite(vectors.path / "library.sqlite", pages_of(vectors, "index")[0], bytes(PAGE))
    with pytest.raises(KeyboardInterrupt):
        Library(vectors.path, progress=stop).check()
    vectors.check()
    assert answers(vectors) == expected


def test_salvaging_does_not_undo_what_is_written_meanwhile(vectors, monkeypatch):
    def copy_then_write(*files):
        monkeypatch.setattr(shutil, "copyfile", copy)
        copy(*files)
        with Library(vectors.path) as other:
            other.configure(blocked=["secret"])

    overwrite(vectors.path / "library.sqlite", pages_of(vectors, "index")[0], bytes(PAGE))
    copy = shutil.copyfile
    monkeypatch.setattr(shutil, "copyfile", copy_then_write)
    with suppress(TagkinError):
        vectors.check()
    assert not vectors.check().failed and vectors.settings.blocked == ("secret",)
