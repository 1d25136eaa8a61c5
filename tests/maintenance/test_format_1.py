"""A library that an earlier release saved opens whole, and can be worked on."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from kept_libraries import assert_sound, bytes_of, knowledge
from scenes import words

from tagkin import Library, TagkinError
from tagkin.metadata import read_metadata
from tagkin.workspace.settings import Settings

STORED = Path(__file__).with_name("format-1")
EXPECTED = json.loads((STORED / "expected.json").read_text().replace('"pixels"', '"pixel_digest"'))
NEW, NEW_METADATA = (
    ["fingerprint", "overruled", "dismissed"],
    ["rating", "camera", "lens", "guessed", "catalogue"],
)


@pytest.fixture
def old(tmp_path, tiny):
    shutil.copytree(STORED, tmp_path / "old")
    with Library(tmp_path / "old" / "library", encoder=tiny[0]) as library:
        yield library


def assert_whole(old):
    with old.store.reading() as reader:
        photos = [asdict(p) | {"vector": reader.vector(p.id).tolist()} for p in old.photos()]
    for photo in photos:
        assert photo.pop("stable_id") == photo["id"]
        assert not any([*map(photo.pop, NEW), *map(photo["metadata"].pop, NEW_METADATA)])
    assert json.loads(json.dumps(photos, default=bytes.hex)) == EXPECTED["photos"]
    assert old.settings == Settings(sidecars="darktable", blocked=["car"], allowed=["Acme"])
    assert [match.file for match in old.search(like=np.ones(24), n=5)] == EXPECTED["nearest"]
    suggested = words(old.suggest(np.ones(24), vocabulary="library"))
    assert "quayside" in suggested and not {"car", "Ada Example"} & {*suggested}


def format_of(folder, name="library.sqlite"):
    with closing(sqlite3.connect(folder / name)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_it_holds_all_that_it_did(old):
    assert_whole(old)
    assert format_of(old.path) == 2
    with old.store.reading() as reader:
        query = "SELECT sum(guesses), count(title), count(*) - count(checksum) FROM photos"
        assert reader.database.execute(query).fetchone() == (1, 7, 0)
    assert old.related("sea", relations="snippets") and format_of(old.path, "snippets.sqlite")


def test_it_is_read_where_it_cannot_be_written(tmp_path, tiny, monkeypatch):
    def read_only(file, **options):
        if isinstance(file, Path) and file.parent == folder:
            return connect(f"{file.as_uri()}?mode=ro", uri=True, **options)
        return connect(file, **options)

    folder, connect = shutil.copytree(STORED / "library", tmp_path / "old"), sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", read_only)
    with Library(folder, encoder=tiny[0]) as library:
        assert_whole(library)
        assert library.suggest(STORED / "photos" / "0.jpg").keywords
        assert library.related("sea", relations="snippets")
        assert (library.search("has:title").total, library.search("has:guesses").total) == (7, 1)
        assert library.dump(tmp_path / "backup.jsonl").photos == len(EXPECTED["photos"])
        with pytest.raises(TagkinError, match="readonly"):
            library.configure(blocked=[])
    assert bytes_of(folder) == bytes_of(STORED / "library")


KILLED = """
import os, sqlite3, sys
from tagkin.database import connect
from tagkin.store.schema import upgrade
database = connect(sys.argv[1])
database.execute("PRAGMA cache_size = 1")  # so that changed pages reach the file
database.set_trace_callback(lambda statement: sys.argv[2] in statement and os._exit(9))
upgrade(database)
"""


@pytest.mark.parametrize("step", ["CREATE INDEX", "COMMIT"])
def test_a_kill_in_mid_migration_loses_nothing(tmp_path, tiny, step):
    folder = shutil.copytree(STORED / "library", tmp_path / "old")
    killed = subprocess.run([sys.executable, "-c", KILLED, folder / "library.sqlite", step])
    assert killed.returncode == 9 and (folder / "library.sqlite-journal").exists()
    with Library(folder, encoder=tiny[0]) as library:
        assert_whole(library)
        assert_sound(library)


@pytest.mark.parametrize("migrated", [False, True])
def test_it_is_salvaged_without_its_first_page(tmp_path, tiny, migrated):
    folder = shutil.copytree(STORED / "library", tmp_path / "old")
    if migrated:
        Library(folder, encoder=tiny[0]).close()
    with (folder / "library.sqlite").open("r+b") as file:
        file.write(bytes(4096))
    with Library(folder, encoder=tiny[0]) as library:
        assert not library.check().failed
        assert_whole(library)


@pytest.mark.parametrize("name", ["dump.jsonl", "dump.parquet"])
def test_its_dumps_restore(old, tmp_path, tiny, name):
    with Library(tmp_path / "restored", encoder=tiny[0]) as restored:
        assert not restored.add(STORED / name).failures
        assert knowledge(restored) == knowledge(old) and restored.settings == old.settings


def test_its_photos_are_followed_through_a_swap_before_they_have_fingerprints(old):
    photos = old.path.with_name("photos")
    old.relocate("/srv/photos", photos)
    for source, target in ("0", "x"), ("1", "0"), ("x", "1"):
        (photos / f"{source}.jpg").rename(photos / f"{target}.jpg")
    assert "gull" not in [k.text for k in old.look(photos / "0.jpg").metadata.keywords]
    assert old.add(photos).renamed == 2
    assert [photo.rejected for photo in old.photos(str(photos))] == [(), ("snow",), ()]
    assert all(photo.fingerprint for photo in old.photos(str(photos)))


def test_it_is_sound_and_can_be_backed_up(old, tmp_path, tiny):
    assert_sound(old)
    assert old.dump(tmp_path / "backup.parquet").keyword_lists == 2
    with Library(tmp_path / "restored", encoder=tiny[0]) as restored:
        restored.add(tmp_path / "backup.parquet")
        assert knowledge(restored) == knowledge(old)


def test_it_takes_changes_and_its_last_write_can_be_undone(old):
    photos = old.path.with_name("photos")
    assert old.relocate("/srv/photos", photos).moved == 3
    assert old.add(photos).encoded == 0
    assert [written.before.title for written in old.undo()] == ["Undo me"]
    assert not read_metadata(photos / "2.jpg").keywords
    assert old.remove("/srv/listed/0.jpg") == 1
    assert "gull" in words(old.suggest(np.ones(24), vocabulary="library"))
    assert_sound(old)
