"""Writes and undos reach the picture that they are meant for, whatever its name has become."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from tagged_photos import contents, exiftool, keywords, photo

from tagkin import Library
from tagkin.fingerprints import fingerprint
from tagkin.metadata import Edit
from tagkin.records import Failure
from tagkin.sources.saved_suggestions import read_suggestions
from tagkin.writeback.undo_entry import pack, unpack
from tagkin.writeback.undo_schema import MIGRATIONS


@pytest.fixture
def shoot(tmp_path):
    (tmp_path / "shoot").mkdir()
    return tmp_path / "shoot"


def rename(folder, names, sidecars=True):
    """Give photos new stems all at once, as a renumbering does."""
    files = [f for f in folder.iterdir() if f.stem in names and (sidecars or f.suffix != ".xmp")]
    aside = [file.rename(file.with_name(f"_{file.name}")) for file in files]
    for file in aside:
        file.rename(file.with_stem(names[file.stem[1:]]))


def failures(results):
    return [result.cause for result in results if isinstance(result, Failure)]


def as_format_1(library):
    """Leave of the undo log what the first release kept."""
    file = library.path / "undo.sqlite"
    with closing(sqlite3.connect(file)) as database:
        rows = database.execute("SELECT id, batch, entry FROM entries").fetchall()
    file.unlink()
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(";".join(MIGRATIONS[0]))
        for number, batch, packed in rows:
            entry = {key: unpack(packed)[key] for key in ("photo", "states", "files", "keep_mtime")}
            entry["files"] = [file[:4] for file in entry["files"]]
            row = number, batch, pack(entry)
            database.execute("INSERT INTO entries VALUES (?, ?, NULL, ?)", row)


@pytest.mark.parametrize("suffix", ["jpg", "nef"])
@pytest.mark.parametrize("old_log", [False, True])
def test_undo_follows_any_renumbering(library, shoot, suffix, old_log):
    chance = random.Random(0)
    files = [photo(shoot / f"{n}.{suffix}", f"-XMP-dc:Subject=own {n}", seed=n) for n in range(4)]
    for _ in range(3):
        files = sorted(shoot.glob(f"*.{suffix}"))
        before = sorted(contents(shoot).values())
        for word in ("first", "second"):
            library.write({f: Edit([word, f"{word} {f.stem}"], ["own 1"]) for f in files[:3]})
        if old_log:
            as_format_1(library)
        new = map(str, chance.sample(range(6), 4))
        rename(shoot, dict(zip((file.stem for file in files), new, strict=True)))
        assert not failures([*library.undo(), *library.undo()])
        assert sorted(contents(shoot).values()) == before


def test_undo_follows_a_photo_that_was_renamed_and_edited_and_not_its_backup(library, shoot):
    file = photo(shoot / "b.jpg")
    backup = shutil.copy(file, shoot / "a backup.jpg")
    library.write({file: Edit(["owl"])})
    exiftool().set(new := file.rename(shoot / "c.jpg"), "-XMP-dc:Subject+=theirs")
    (result,) = library.undo()
    assert (result.file, keywords(new), keywords(backup)) == (str(new), ["theirs"], [])
    assert f"it was {file}" in result.note


def test_undo_deletes_the_sidecars_that_renamed_photos_left_behind(library, shoot):
    files = [photo(shoot / f"{n}.nef", seed=n) for n in (1, 2)]
    library.write({file: Edit(["sea", file.stem]) for file in files})
    rename(shoot, {"1": "2", "2": "3"}, sidecars=False)
    assert not failures(library.undo())
    assert sorted(contents(shoot)) == ["2.nef", "3.nef"]


def test_undo_follows_a_move_to_a_neighbouring_folder_but_leaves_a_copy_there(library, shoot):
    moved, copied, _ = (photo(shoot / f"{n}.jpg", seed=n) for n in range(3))
    library.write({moved: Edit(["sea"])})
    library.write({moved: Edit(["owl"]), copied: Edit(["owl"])})
    (other := shoot.with_name("chosen")).mkdir()
    moved, copy = moved.rename(other / "0.jpg"), shutil.copy(copied, other / "1.jpg")
    copied.unlink()
    assert len(failures([*library.undo(), *library.undo()])) == 1
    assert (keywords(moved), keywords(copy)) == ([], ["owl"])


@pytest.mark.parametrize("old_log", [False, True])
def test_another_picture_under_the_name_is_left_alone_until_ours_is_back(library, shoot, old_log):
    file, other = photo(shoot / "a.jpg", "-XMP-dc:Subject=old"), photo(shoot / "b.jpg", seed=1)
    original = file.read_bytes()
    library.write({other: Edit(["sea"])})
    library.write({file: Edit(["owl", "tree", "night"], ["old"])})
    if old_log:
        as_format_1(library)
    written = file.read_bytes()
    stranger = photo(file, "-XMP-dc:Subject=owl", seed=2).read_bytes()
    assert "no longer there" in failures(library.undo())[0]
    assert [result.file for result in library.undo()] == [str(other)]
    assert (library.undo(), file.read_bytes()) == ([], stranger)
    file.write_bytes(written)
    assert not failures(library.undo())
    assert file.read_bytes() == original


def test_an_edit_is_for_one_picture(library, shoot):
    file = photo(shoot / "a.jpg")
    edit = Edit(["owl"], fingerprint=fingerprint(file))
    exiftool().set(file, "-Rating=5")
    assert not failures(library.write({file: edit}))
    assert "another picture" in failures(library.write({photo(file, seed=1): edit}))[0]
    assert keywords(file) == []


def test_saved_suggestions_follow_their_pictures(tmp_path, shoot):
    with Library(tmp_path / "library", encoder="classic") as library:
        library.add(photo(tmp_path / "known.jpg", "-XMP-dc:Subject=sea"))
        files = [photo(shoot / f"{n}.jpg", seed=n) for n in (1, 2, 3)]
        lines = (library.suggest(f, accept=[f"word {f.stem}"]).as_dict() for f in files)
        (saved := tmp_path / "words.jsonl").write_text("\n".join(map(json.dumps, lines)))
        files[2].unlink()
        rename(shoot, {"1": "2", "2": "3"})
        results = library.write((file, Edit(words)) for file, words in read_suggestions(saved))
    assert [keywords(file) for file in files[1:]] == [["word 1"], ["word 2"]]
    assert "another picture" in results[2].cause


def test_undo_after_another_edit_brings_back_every_field(library, shoot):
    old = "-Title=Sea", "-XMP:Title-de=Meer", "-XMP-dc:Subject=a", "-XMP-dc:Subject=b"
    file = photo(shoot / "a.jpg", *old, "-IPTC:Keywords=only here", "-XPTitle=Sea")
    before = exiftool().tags(file)
    library.write({file: Edit(["c", "b"], replace=True, title="")})
    exiftool().set(file, "-XMP:Rating=5")
    library.undo()
    names = "XMP-dc:Title", "XMP-dc:Title-de", "XMP-dc:Subject", "IPTC:Keywords", "IFD0:XPTitle"
    after = exiftool().tags(file)
    assert [after[name] for name in names] == [before[name] for name in names]
    assert after["XMP-xmp:Rating"] == "5"


KILLED = """
import os, sys
from pathlib import Path
from tagkin.database import open_database
from tagkin.writeback.undo_schema import MIGRATIONS
spill = "PRAGMA cache_size = 1"  # so that the half-made change reaches the file
open_database(Path(sys.argv[1]), [MIGRATIONS[0], [spill, *MIGRATIONS[1], lambda _: os._exit(9)]])
"""


def test_a_kill_in_mid_migration_loses_no_batch(library, shoot):
    file = photo(shoot / "a.jpg")
    before = file.read_bytes()
    last = [library.write({file: Edit([word])}) for word in ("owl", "sea")][-1]
    as_format_1(library)
    assert (
        subprocess.run([sys.executable, "-c", KILLED, library.path / "undo.sqlite"]).returncode == 9
    )
    assert library.write({file: Edit(["sky"])}).id > last.id
    while library.undo():
        pass
    assert file.read_bytes() == before


def test_a_write_outranks_a_listing_on_the_right_picture_until_it_is_undone(tmp_path, shoot):
    def held(name):
        metadata = library.photo(shoot / name).metadata
        return sorted({keyword.text for keyword in metadata.keywords}), metadata.title

    for n in (1, 2):
        photo(shoot / f"{n}.jpg", seed=n)
    (listing := shoot / "list.csv").write_text("file,keywords,title\n1.jpg,a;b,One\n2.jpg,b,Two\n")
    with Library(tmp_path / "library", encoder="classic") as library:
        library.add(listing)
        library.write({shoot / "2.jpg": Edit(remove=["b"])})
        library.add(listing)
        assert held("2.jpg") == ([], "Two")
        library.undo()
        rename(shoot, {"1": "2", "2": "3"})
        library.write({shoot / "2.jpg": Edit(["c"], ["b"], title="New")})
        library.write({shoot / "3.jpg": Edit(["d"])}, placement="sidecar")
        assert (held("2.jpg"), keywords(shoot / "3.jpg")) == ((["a", "c"], "New"), ["b", "d"])
        library.undo()
        old, shoot = shoot, shutil.copytree(shoot, tmp_path / "elsewhere")
        shutil.rmtree(old)
        assert "folder is not there" in failures(library.undo())[0]
        library.add(shoot)
        assert not failures(library.undo())
        assert (held("2.jpg"), held("3.jpg")) == ((["a", "b"], "One"), (["b"], "Two"))


@pytest.mark.parametrize("seen_first", [True, False])
def test_a_manifest_with_the_names_of_before_a_renumbering_moves_no_word(
    tmp_path, shoot, seen_first
):
    def add(*words):
        rows = "".join(f"{n}.jpg,{word}\n" for n, word in enumerate(words, 1) if word)
        (listing := shoot / "list.csv").write_text(f"file,keywords\n{rows}")
        refused = sorted(failure.file for failure in library.add(listing).failures)
        held = (library.photo(shoot / f"{n}.jpg") for n in range(1, 5))
        return refused, [" ".join(k.text for k in p.metadata.keywords) if p else "" for p in held]

    for n in (1, 2, 3):
        photo(shoot / f"{n}.jpg", seed=n)
    with Library(tmp_path / "library", encoder="classic") as library:
        add("cat", "dog", "dog")
        rename(shoot, {"1": "2", "2": "3", "3": "4"})
        photo(shoot / "1.jpg", seed=9)
        if seen_first:
            library.add(shoot)
        exported = library.export(shoot / "list.csv", agency="adobe").entries
        assert [entry.keywords for entry in exported[-2:]] == [("cat",), ("dog",)]
        looked = [*library.look_all(shoot / "list.csv")]
        assert [k.text for seen in looked for k in seen.metadata.keywords] == ["cat", "dog"]
        for _ in range(2):
            refused, words = add("cat", "dog", "dog")
            assert (refused, words[:3]) == (["1.jpg", "2.jpg"], ["", "cat", "dog"])
        assert add("cat", "cat", "dog", "dog") == ([], ["cat", "cat", "dog", "dog"])
        assert add("owl", "dog", "cat", "dog") == ([], ["owl", "dog", "cat", "dog"])


def test_undo_frees_only_a_name_that_the_write_had_made_private(tmp_path, shoot):
    photo(marked := shoot / "1.jpg", "-XMP:HierarchicalSubject=People|Zyxa", seed=1)
    photo(shoot / "2.jpg", "-XMP:Subject=Zyxa's boat", "-XMP:Subject=Qorn's boat", seed=2)
    with Library(tmp_path / "library", encoder="classic") as library:
        library.add(shoot)
        library.write({marked: Edit(remove=["People|Zyxa"])})
        library.write({marked: Edit(["People|Zyxa", "People|Qorn"])})
        library.undo()
        verdicts = [library.policy().why(f"{name}'s boat") for name in ("Zyxa", "Qorn")]
        assert verdicts == ["holds a name", None]


def test_a_culled_photos_row_is_not_given_to_the_next_one(tmp_path, shoot):
    for n in (1, 2, 3):
        photo(shoot / f"{n}.jpg", seed=n)
    (listing := shoot / "list.csv").write_text("file,keywords\n1.jpg,cat\n2.jpg,dog\n3.jpg,owl\n")
    with Library(tmp_path / "library", encoder="classic") as library:
        library.add(listing)
        (shoot / "1.jpg").unlink()
        rename(shoot, {"2": "1", "3": "2"})
        causes = {failure.file: failure.cause for failure in library.add(listing).failures}
        assert (sorted(causes), causes["3.jpg"]) == (["1.jpg", "2.jpg", "3.jpg"], "no such file")
        held = [library.photo(shoot / f"{n}.jpg").metadata.keywords for n in (1, 2)]
        assert [keyword.text for (keyword,) in held] == ["dog", "owl"]
